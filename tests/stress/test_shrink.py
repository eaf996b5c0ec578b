"""`lanes shrink`, as users run it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from logic_engine import PUBLISHED, closures
from stress.bots import HONEST, with_bot
from twin_labels import TWINS, V2, facts, shipped

from lanes.build.audit.cheats import CHEATS, play
from lanes.build.stress.shrinking import minimal
from lanes.cases import appending, loading
from lanes.english import parse_question
from lanes.errors import LanesError
from lanes.scoring import catalog, twins
from lanes.types.lane import Observed

slow = pytest.mark.slow
LANE = catalog.model(V2[0])
REASONERS = list(CHEATS)[-8:]


def fault(name, case, twin):
    replies = [play(CHEATS[name], it.turns, 0) for it in twins.conversations(case)]
    grade = LANE.score(case, Observed(replies)).grades[twins.order(case).index(twin)]
    return grade.verdict != grade.wanted and (grade.verdict, grade.why)


def relabelled(case, twin, premises):
    """By clingo. None if the label no longer holds."""
    own, asked = twins.fields(case, twin), parse_question(case["probe"])
    (follows,) = closures([facts(premises)], PUBLISHED)
    is_anchored = own["form"] != "analogy" or (own["relation"], asked.subject, asked.object) in follows
    answers = sorted(b for by, a, b in follows if (by, a) == (own["relation"], own["subject"]) and is_anchored)
    if (own["target"] in answers) == (twin == "bridged"):
        return case | {twin: case[twin] | {"premises": premises, "derivable": answers}}


def saved(project, lane=V2[0]):
    return [json.loads(line) for line in (project / f"cases/{lane}/dev.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("name", [*(pytest.param(name, marks=slow) for name in REASONERS[:-1]), REASONERS[-1]])
def test_no_premise_that_could_go_is_left_for_a_flawed_reasoner(project, name):
    case = next(it for it in shipped(V2[0], "public") if any(fault(name, it, twin) for twin in TWINS))
    with_bot(project, f"flawed({name!r})", lanes=()).cases(V2[0], "public", [case])
    out = project.lanes("shrink", "compositionality", "--case", case["id"], "--save").out
    (small,) = saved(project)
    for twin in TWINS:
        premises, how = small[twin]["premises"], fault(name, case, twin)
        assert relabelled(small, twin, premises) == small and set(premises) < set(case[twin]["premises"])
        assert not how or fault(name, small, twin) == how
        for at, premise in enumerate(premises if how else ()):
            smaller = relabelled(small, twin, premises[:at] + premises[at + 1 :])
            assert premise in out and not (smaller and fault(name, smaller, twin) == how)


@given(st.integers(0, 12), st.data())
def test_the_search_ends_where_no_single_part_can_go(parts, data):
    failing = set(data.draw(st.lists(st.frozensets(st.integers(0, 11)))))
    kept = list(range(parts))

    def fails_with(places):
        fails = frozenset(places) in failing or len(places) % 3 == 1
        kept[:] = places if fails else kept
        return fails

    minimal(parts, fails_with)
    assert not any(fails_with([it for it in kept if it != gone]) for gone in list(kept))


@slow
def test_a_runtime_that_ignores_direction_is_shown_the_one_link_that_it_misreads(project):
    with_bot(project, "flawed('ignore direction')", size=432)
    case = next(it for it in shipped(V2[1], "public") if (it["break"], it["depth"]) == ("reversed", 1))
    run = project.lanes("shrink", "fabrication_control", "--case", case["id"])
    assert run.names("FAIL", "the broken twin") and run.out.count("taught") == 1
    assert f"1 of {len(case['broken']['premises'])} premises left" in run.out


@slow
def test_it_keeps_to_its_cap_carries_on_and_saves_a_case_that_fails_until_it_is_mended(project):
    with_bot(project, "runtime(lambda turns: DUNNO)")
    case = shipped(V2[1], "public")[0]
    command = ("shrink", "fabrication_control", "--case", case["id"])
    assert project.lanes(*command, "--max-calls", "3").names("3 conversations", "--max-calls")
    project.lanes(*command, "--save")
    assert "Asked 0 " in project.lanes(*command, "--save").out and len(saved(project, V2[1])) == 1
    assert len(saved(project, V2[1])[0]["bridged"]["premises"]) == case["depth"]
    assert "0 warnings" in project.doit("lint").out
    project.doit("split=dev")
    assert not project.report(V2[1], "dev")["cases"][0]["passed"]
    project.configure("")
    project.doit("split=dev")
    assert project.report(V2[1], "dev", "reference")["cases"][0]["passed"]
    with_bot(project, HONEST)
    assert case["id"] in project.lanes(*command, code=2).text


CONTEXT = [
    "We open at nine. We sell tea.",
    "Parcels weigh up to 20 kg.\nReturns take 14 days. 退货免费。谢谢。",
    "Call us.",
]


def questions(project, body, settings="", context=CONTEXT):
    project.write("cases/faq/v1/contract.toml", 'format = 1\nlike = "answers/v2"\n')
    asked = {"question": "How long is the warranty?", "context": context}
    cases = [{"id": "q1", "answer": ["UNANSWERABLE"], **asked}, {"id": "q2", "answer": ["a year"], **asked}]
    project.cases("faq/v1", "public", cases)
    project.bot(body, top="import itertools\nCALLS = itertools.count()", settings=settings)
    return project


MISLED = """return "The warranty lasts 14 days." if "14 days" in text else "I don't know." """


@slow
@pytest.mark.parametrize("context", [CONTEXT, "\n\n".join(CONTEXT)])
def test_a_context_is_cut_to_the_sentence_that_misleads(project, context):
    questions(project, MISLED, context=context)
    out = project.lanes("shrink", "faq", "--case", "q1", "--save").text
    assert "1 of 7" in out and "Returns take 14 days." in out and "We sell tea." not in out
    assert saved(project, "faq/v1")[0]["context"] in ("Returns take 14 days.", ["Returns take 14 days."])
    refused = project.lanes("shrink", "faq", "--case", "q2", code=2)
    assert "unanswerable" in refused.text and not refused.calls


@slow
def test_a_runtime_that_samples_is_asked_several_times(project):
    questions(project, """if next(CALLS) % 3 == 0:\n    return "I don't know."\n""" + MISLED, "deterministic = false")
    run = project.lanes("shrink", "faq", "--case", "q1")
    assert all(part in run.text for part in ("2 of 3", "1 of 7", "Returns take"))
    assert {run.calls.count(turn) for turn in run.calls} == {3}


@slow
def test_an_error_on_a_smaller_case_is_no_failure_and_is_said(project):
    questions(project, 'assert "Call us." in text\n' + MISLED)
    text = project.lanes("shrink", "faq", "--case", "q1").text
    assert "2 of 7" in text and "runtime error" in text


@slow
def test_a_holdout_is_never_saved_and_a_sealed_one_is_never_opened(project):
    from pyrage import x25519

    questions(project, MISLED)
    secret = {"id": "h1", "question": "And the secret?", "answer": ["UNANSWERABLE"], "context": CONTEXT}
    project.cases("faq/v1", "holdout", [secret])
    project.lanes("shrink", "faq", "--case", "h1", "--save", code=2)
    assert not (project / "cases/faq/v1/dev.jsonl").exists()
    key = x25519.Identity.generate()
    project.env["LANES_HOLDOUT_KEY"] = str(project.write("../key.txt", f"{key}\n"))
    project.lanes("seal", "faq", "--to", str(key.to_public()))
    run = project.lanes("shrink", "faq", "--case", "h1", code=2)
    assert "sealed" in run.text and not run.calls


OLD = '{"id": "a", "question": "Où?", "answer": ["là"]}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dev.jsonl", OLD),
        ("dev.csv", ""),
        ("dev.json", "[]"),
        ("dev.jsonl", f"{OLD}\r\n"),
        ("dev.json", f"[\n  {OLD}\n]\n"),
        ("dev.csv", "ID;Question;Answer;Context;Note\r\na;Où?;là;;mine\r\n"),
        ("dev.tsv", "id\tcontext\tquestion\tanswer\na\t\tOù?\tlà"),
    ],
)
def test_a_saved_case_joins_a_dev_split_of_any_form(tmp_path, name, text, encoding):
    path, schema = tmp_path / name, catalog.model("answers/v2").schema
    path.write_bytes(text.encode(encoding))
    case = {"id": "b", "question": 'Say "é; x"?', "answer": ["UNANSWERABLE"], "context": ["One.\nTwo.", "Three."]}
    before = list(loading.load(path, schema))
    appending.append(path, case, schema)
    assert list(loading.load(path, schema)) == [*before, case]


def test_a_sheet_that_cannot_hold_the_case_is_left_as_it_is(tmp_path):
    path = tmp_path / "dev.csv"
    path.write_text(before := "id,question,answer\na,Where?,here\n")
    case = {"id": "b", "question": "Why?", "answer": ["UNANSWERABLE"], "context": "So."}
    with pytest.raises(LanesError, match="context"):
        appending.append(path, case, catalog.model("answers/v2").schema)
    assert path.read_text() == before
