"""The `recorded` kind, and `lanes export`."""

import csv
import io
import json
from itertools import islice

import openpyxl
import pyrage
import pytest
from driver import REPOSITORY
from runtimes.plugging import DEPOT, FAQ, HISTORY, OWNER, faq, files_that_hold, replies, table

from lanes.asking.recording import Recording
from lanes.asking.requests import Label
from lanes.errors import LanesError
from lanes.project import config
from lanes.reference import Reference

slow = pytest.mark.slow

RIGHT = {"q1": "Leeds.", "q2": "I don't know."}


def record(project, name, content, settings=""):
    project.write(name, content if isinstance(content, (str, bytes)) else json.dumps(content))
    project.configure(table("recorded", f'file = "{name}"\n{settings}'))


def found(project, name, content, settings="", id="q1", question="Where is the depot?"):
    record(project, name, content, settings)
    recording = Recording(config.load(project.root).runtimes["mine"], project.root)
    rows = recording.find(Label("faq/v1/public", id, question), [f"Some context.\n\n{question}"])
    return rows if isinstance(rows, str) else rows[0].reply


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "id,reply\nq0,No.\nq1,Leeds.\nq1,Leeds.\n"),
        ("r.csv", "ID;Reply;Answer\r\nq1;Leeds.;Bath\r\n".encode("utf-16")),
        ("r.csv", "id,question,reply\nlog-7,  where is  the depot?,Leeds.\n"),
        ("r.csv", "id,question,reply\nq1,Who owns it?,No.\nq2,Where is the depot?,Leeds.\n"),
        ("r.csv", "id,reply\nq1,No.\nfaq/v1/public/q1,Leeds.\n"),
        ("r.tsv", 'question\treply\n"Some context.\n\nWhere is the depot?"\tLeeds.\n'),
        ("r.jsonl", '{"id": "q1", "reply": null}\n{"id": "q1", "reply": "Leeds.", "meta": {"ms": 7}}\n'),
        ("r.json", '{"id": "q0", "reply": "No."}\n{"id": "q1", "reply": "Leeds."}\n'),
        ("r.json", [{"id": "q1", "reply": "Leeds."}]),
        ("r.json", {"id": "q1", "reply": "Leeds."}),
        ("r.json", {"q1": "Leeds.", "q2": None}),
        ("r.json", {"q1": {"reply": "Leeds."}}),
        ("r.json", {"Where is the depot?": "Leeds."}),
        pytest.param("r.json", {"q1": "Leeds.", **{str(id): "x" * 100 for id in range(20_000)}}, id="large"),
    ],
)
def test_a_reply_is_found_by_its_id_or_its_question(project, name, content):
    assert found(project, name, content) == {"surface": "Leeds."}


def test_columns_take_other_names_and_more_fields(project):
    row = {"n": 7.0, "output": "It is Leeds.", "reply": "old", "final": "Leeds", "sources": ["a"], "refused": False}
    fields = found(project, "r.jsonl", row, 'columns = { id = "n", reply = "output", answer = "final" }', id="7")
    assert fields == {"surface": "It is Leeds.", "answer": "Leeds", "sources": ["a"], "refused": False}


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("r.csv", "id,reply\nq0,Leeds.\n", 'has no reply for "q1"'),
        ("r.json", {"q1": None}, 'has no reply for "q1"'),
        ("r.jsonl", '{"id": "q0", "reply": ""}\n{"id": "q1", "error": "outage"}', 'has no reply for "q1"'),
        ("r.csv", "id,question,reply\nq1,Where was the depot?,Leeds.\n", "with another question (line 2)"),
        ("r.csv", "question,reply\nWhere is the depot?,A\nWhere is the depot?,B\n", "(line 2 and line 3)"),
    ],
)
def test_a_conversation_without_one_sure_reply_has_none(project, name, content, says):
    assert says in found(project, name, content, "empty_is_refusal = true")


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("r.csv", "id,reply\nq9,A\nq9,B\n", r'the id "q9" has different replies \(line 2 and line 3\)'),
        ("r.json", '{"q9": "A", "q9": "B"}', 'the id "q9" has different replies'),
        ("r.csv", "question,answer\nWhere?,Leeds\n", 'there is no column "reply".*columns = '),
        ("r.jsonl", '{"id": "q1", "output": "A"}', r'there is no column "reply" \(it has: id, output\)'),
        ("r.csv", "prompt,reply\nWhere?,Leeds\n", 'there is no column "id" or "question"'),
        ("r.csv", "id,reply,refused\nq1,A,perhaps\n", 'r.csv:2: "refused" is "perhaps"'),
        ("r.json", {"data": [{"id": "q1", "reply": "A"}]}, 'the key "data" holds no reply'),
        ("r.json", '{"q1": "A",\n}', "r.json:2: it is not JSON"),
    ],
)
def test_a_bad_file_says_where_and_what_to_do(project, name, content, says):
    with pytest.raises(LanesError, match=says):
        found(project, name, content)


def test_unused_rows_are_counted_a_missing_one_is_an_error_and_an_edit_is_seen(project):
    faq(project)
    record(project, "r.json", {**RIGHT, "q3": "Bath."})
    for _ in range(2):
        assert 'r.json: 1 of 3 rows unused, starting with the key "q3"' in project.doit().text
    record(project, "r.json", {"q1": "Leeds."})
    assert 'r.json has no reply for "q2"' in project.doit(code=2).text


@slow
def test_an_empty_reply_is_a_refusal_only_on_request(project):
    faq(project)
    record(project, "r.json", {**RIGHT, "q2": ""})
    unasked = project.doit(code=None)
    assert unasked.code and "set empty_is_refusal = true" in unasked.text
    record(project, "r.json", {**RIGHT, "q2": ""}, "empty_is_refusal = true")
    project.doit()
    assert replies(project)[1] == {"surface": "", "refused": True}


@slow
@pytest.mark.parametrize("deterministic", ["true", "false"])
def test_two_cases_that_ask_the_same_keep_their_own_replies(project, deterministic):
    faq(project, DEPOT, {**DEPOT, "id": "q2"})
    record(project, "r.json", {"q1": "Leeds.", "q2": "Bath."}, f"deterministic = {deterministic}")
    project.doit("pin", "verify")
    assert replies(project) == [{"surface": "Leeds."}, {"surface": "Bath."}]


def exported(project, name, lane="faq", *more):
    project.lanes("export", lane, name, *more)
    return [json.loads(line) for line in (project / name).read_text().splitlines()]


@slow
def test_one_row_is_never_scored_for_two_questions_and_an_export_tells_them_apart(project):
    faq(project)
    faq(project, {**OWNER, "id": "q1", "question": "Who built it?"}, split="dev")
    record(project, "r.json", RIGHT)
    assert "fits both faq/v1/dev/q1 and faq/v1/public/q1" in project.doit("gate", code=2).text
    assert [row["id"] for row in exported(project, "a.jsonl")] == ["faq/v1/dev/q1", "faq/v1/public/q1", "q2"]
    assert [row["id"] for row in exported(project, "b.jsonl", FAQ, "--split", "public")] == ["faq/v1/public/q1", "q2"]
    record(project, "r.json", {"faq/v1/public/q1": "Leeds.", "q2": "I don't know."})
    project.doit("gate")


@slow
def test_twins_go_out_without_their_labels_and_come_back_without_a_replay(project):
    lane = "compositionality/v2"
    with (REPOSITORY / "cases" / lane / "public.jsonl").open() as lines:
        cases = list(map(json.loads, islice(lines, 40)))
    project.cases(lane, "public", cases)
    rows = exported(project, "out.jsonl", "compositionality")
    assert {tuple(row) for row in rows} == {("id", "question", "turns")} and len({row["id"] for row in rows}) == 80
    assert not files_that_hold(project, "bridged")[1:]
    leading = [row["turns"][:-1] == case["bridged"]["premises"] for row, case in zip(rows[::2], cases, strict=True)]
    assert 10 < sum(leading) < 30
    record(project, "r.json", {row["id"]: list(map(Reference(), row["turns"]))[-1].surface for row in rows})
    assert "a file of replies cannot be replayed" in project.doit().text
    assert project.report(lane)["metrics"]["replay_determinism"] is None


@slow
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.json", "out.jsonl"])
def test_an_export_keeps_text_as_text_and_is_read_back(project, name):
    awkward = {
        **DEPOT,
        "id": "=1+1",
        "question": '=HYPERLINK("x")\t, Zoë\x1b?',
        "context": "-a\r\n\u2028b",
        "note": "hush",
    }
    faq(project, awkward, {**OWNER, "id": "007", "history": HISTORY, "must_not_say": ["hush"]})
    project.lanes("export", "faq", name)
    path = project / name
    if name == "out.xlsx":
        book = openpyxl.load_workbook(path)
        assert {cell.data_type for row in book.active for cell in row[:2]} == {"s"}
        book.active["C2"], book.active["C3"] = RIGHT.values()
        book.save(path)
    elif name == "out.csv":
        with path.open(encoding="utf-8-sig", newline="") as sheet:
            rows = list(csv.DictReader(sheet))
        assert [rows[0][name][:2] for name in ("id", "question")] == ["'=", "'-"]
        with path.open("w", newline="") as sheet:
            filled = ([row["id"], row["question"], reply] for row, reply in zip(rows, RIGHT.values(), strict=True))
            csv.writer(sheet).writerows([rows[0], *filled])
    else:
        text = path.read_text()
        rows = json.loads(text) if name == "out.json" else list(map(json.loads, text.splitlines()))
        assert "hush" not in text and "Leeds" not in text and rows[1]["messages"][:2] == HISTORY
        path.write_text(
            "\n".join(json.dumps({**row, "reply": it}) for row, it in zip(rows, RIGHT.values(), strict=True))
        )
    project.configure(table("recorded", f'file = "{name}"'))
    assert "unused" not in project.doit().out
    before = path.read_bytes()
    assert "is already there" in project.lanes("export", "faq", name, code=2).text and path.read_bytes() == before


@slow
def test_a_sealed_holdout_is_never_exported_and_sealing_clears_its_recorded_replies(project):
    faq(project)
    faq(project, {**DEPOT, "id": "h1", "question": "Where is the hush?"}, split="holdout")
    record(project, "r.json", {**RIGHT, "h1": "Leeds, hush."})
    project.doit()
    identity = pyrage.x25519.Identity.generate()
    project.env = {"LANES_HOLDOUT_KEY": str(project.write("key", str(identity)))}
    assert "Removed 1 cached reply" in project.lanes("seal", "faq", "--to", str(identity.to_public())).text
    assert [row["id"] for row in exported(project, "out.jsonl")] == ["q1", "q2"]
    assert "is never exported" in project.lanes("export", "faq", "more.jsonl", "--split", "holdout", code=2).text
    assert "unused" not in project.doit().out and project.report(FAQ, "holdout")["errors"] == 0
    assert {path.name for path in files_that_hold(project, "hush")} == {"holdout.jsonl", "r.json"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "id,reply,error\nq1,,timeout\n"),
        ("r.jsonl", '{"id": "q1", "reply": "I do not know.", "error": {"code": 500}}\n'),
        ("r.json", {"q1": {"reply": "I do not know.", "error": "HTTP 500"}}),
    ],
)
def test_a_row_with_an_error_holds_no_reply(project, name, content):
    assert "has no reply" in found(project, name, content, "empty_is_refusal = true")


def test_a_row_that_was_tried_again_after_an_error_is_used(project):
    assert found(project, "r.csv", "id,reply,error\nq1,,timeout\nq1,Leeds.,False\n") == {"surface": "Leeds."}


STEP = {"name": "find", "arguments": {"q": 1}, "result": "ok"}


@pytest.mark.parametrize(
    ("cells", "settings", "steps"),
    [
        ({"steps": json.dumps([STEP])}, "", [STEP]),
        ({"steps": "[]"}, "", []),
        ({"steps": "3", "Tool calls": json.dumps([{"tool": "find", "args": {"q": 1}, "output": "ok"}])}, "", [STEP]),
        ({"tools_called": "['find']"}, "", [{"name": "find", "arguments": None, "result": None}]),
        ({"trace": json.dumps([STEP]), "tool_calls": '["other"]'}, 'columns = { steps = "trace" }', [STEP]),
        ({"steps": '["Think.", "Answer."]', "tool_calls": "2"}, "", None),
        ({"steps": ""}, "", None),
    ],
)
def test_a_cell_holds_steps(project, cells, settings, steps):
    text = io.StringIO()
    csv.writer(text).writerows([["id", "reply", *cells], ["q1", "Leeds.", *cells.values()]])
    assert found(project, "r.csv", text.getvalue(), settings).get("steps") == steps


@slow
def test_steps_that_are_unreadable_or_unfinished_fail_their_case(project):
    faq(project)
    calling = {"role": "assistant", "tool_calls": [{"id": "a", "name": "find", "args": {}}]}
    rows = {"q1": {"reply": "Leeds.", "steps": '[{"name": "find"'}, "q2": {"reply": "Wait.", "steps": [calling]}}
    record(project, "r.json", rows)
    project.doit(code=2)
    assert replies(project) == ["protocol", "incomplete"]
