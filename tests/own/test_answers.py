"""`lanes import`, and how the lane that it makes judges replies."""

import json
import re

import openpyxl
import pytest
from own.imports import FAQ, imported

METRICS = {"answer_recall", "wrong_answer_rate", "refusal_recall"}
BOTH = "question,answer\nWho?,Ada\nWhy?,UNANSWERABLE\n"


def gated(project):
    project.bot()
    project.doit("build", "lane=faq")
    return set(project.report(FAQ)["thresholds"])


def test_an_error_stays_in_the_denominators_of_its_question_only(project, importing):
    importing(BOTH + "Where?,Bath\n")
    project.bot('return 1 / 0 if text == "Where?" else "Ada" if text == "Who?" else "I do not know."')
    project.doit(code=2)
    evidence = {name: (it["count"], it["of"]) for name, it in project.report(FAQ)["evidence"].items()}
    assert evidence == {"answer_recall": (1, 2), "refusal_recall": (1, 1), "wrong_answer_rate": (0, 3)}


def test_a_contract_of_the_first_release_opens_with_todays_grader(project, faq):
    del faq.cases[1]
    for reply, code in (("I don't know.", 0), ("I do not know, but the toll is 5 euros.", 1)):
        faq.replies["toll"] = reply
        faq.write()
        project.doit(code=code)
        evidence = project.evidence()
        project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "answers"\n')
        assert project.doit(code=code).calls == [] and project.evidence() == evidence


def test_csv_xlsx_and_json_lines_import_alike(project, importing):
    header = ["ID", "Question", "Answer", "Context", "Must not say"]
    rows = [[7, "How many, Zoë?", "1,000|a thousand", "See: “A”.", "ten"], [8, "Why?", "unanswerable", None, None]]
    book = openpyxl.Workbook()
    for row in (["FAQ"], header, *rows):
        book.active.append(row)
    book.save(project / "q.xlsx")
    objects = [dict(zip(header, row, strict=True)) for row in rows]
    objects[0]["Answer"] = ["1,000", "a thousand"]
    for file, text in {
        "q.xlsx": None,
        "q.jsonl": "\n".join(map(json.dumps, objects)),
        "q.csv": "\r\n".join(";".join(str(cell or "") for cell in row) for row in (header, *rows)).replace("7", "7.0"),
    }.items():
        text = text and text.replace("\n8;", "\n8.0;")
        assert importing(text, file=file)[0] == 0
        first, second = imported(project)
        assert (first["context"], first["question"]) == ("See: “A”.", "How many, Zoë?")
        assert (first["id"], first["answer"], first["must_not_say"]) == ("7", ["1,000", "a thousand"], ["ten"])
        assert second == {"id": "8", "question": "Why?", "answer": ["UNANSWERABLE"]}
        (project / f"cases/{FAQ}/public.jsonl").unlink()


def test_a_mapped_column_wins_over_one_with_our_name(project, importing):
    text = "Prompt,answer,Gold\nWho?,the model's,Ada\n"
    assert importing(text, "--map", "question=prompt", "--map", "answer=Gold")[0] == 0
    assert [(case["question"], case["answer"]) for case in imported(project)] == [("Who?", ["Ada"])]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (BOTH + "Where?,\n", (), 'q.csv:4: "answer".*UNANSWERABLE'),
        (BOTH + "Where?,|\n", (), 'q.csv:4: "answer"'),
        (BOTH + ",Bath\n", (), 'q.csv:4: "question"'),
        (BOTH + "Where?,Bath|unanswerable\n", (), "q.csv:4: .*UNANSWERABLE"),
        ("id,question,answer\n1,A?,a\n1,B?,b\n", (), 'q.csv:3: "id".*line 2'),
        ('question,answer,must_not_say\nA?,a,"b, c"\n', (), "q.csv:2: .*must_not_say"),
        ("question,answer\n", (), "q.csv: .*no questions"),
        ("questions,answer\nA?,a\n", (), 'rename "questions"'),
        (BOTH, ("--map", "qestion=A"), '"question"'),
        (BOTH, ("--map", "group=Topic"), '"Topic"'),
        (BOTH, ("--version", "../v1"), '"../v1"'),
        (None, (), "q.csv: "),
    ],
)
def test_a_bad_sheet_is_named_and_nothing_is_written(project, importing, text, options, message):
    code, out = importing(text, *options)
    assert code == 2 and re.search(message, out) and not (project / "cases").exists()


@pytest.mark.parametrize(
    ("row", "off", "hole"),
    [
        ("Who?,Ada", "refusal_recall", "no row is UNANSWERABLE"),
        ("Why?,UNANSWERABLE", "answer_recall", "always refuses"),
    ],
)
def test_a_sheet_of_one_kind_gates_only_what_it_can_measure_and_says_so(project, importing, row, off, hole):
    assert hole in importing(f"question,answer\n{row}\n")[1]
    assert gated(project) == METRICS - {off}
    (project / f"cases/{FAQ}/public.jsonl").unlink()
    assert off in importing(BOTH)[1]


def test_more_splits_can_be_added_and_nothing_is_overwritten(project, importing):
    importing(BOTH)
    contract = project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "answers"\n# mine\n')
    other = "question,answer\nWhere?,Bath\n"
    code, out = importing(other)
    assert code == 2 and "public.jsonl" in out and len(imported(project)) == 2
    assert importing(other, "--split", "dev")[0] == 0 and len(imported(project, "dev")) == 1
    assert "# mine" in contract.read_text() and gated(project) == METRICS
    assert importing(other, name="compositionality")[0] == 2


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("How?,N/A", "write UNANSWERABLE"),
        ("How?,Unanswerble", "write UNANSWERABLE"),
        ("who?,Bob", "line 2"),
    ],
)
def test_a_weak_row_is_imported_with_a_warning(project, importing, row, warning):
    code, out = importing(f"{BOTH}{row}\n")
    assert code == 0 and re.search(f"q.csv:4: .*{warning}", out)


def test_lint_warns_of_a_weak_answer_in_a_split_kept_as_a_sheet(project):
    project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "answers/v2"\n')
    project.write(f"cases/{FAQ}/public.csv", "id,question,answer\n1,How?,N/A\n")
    assert project.doit("lint").names("public.csv:2:", '"N/A"')


@pytest.mark.parametrize(
    ("key", "meant"), [("must_not_says", "must_not_say"), ("mustNotSay", "must_not_say"), ("contxt", "context")]
)
def test_a_misspelt_field_cannot_make_a_case_easier(project, faq, key, meant):
    case = {"id": "a", "question": "Who?", "answer": ["Ada"], "expected_total": 3, "content_type": "text"}
    project.cases(FAQ, "public", [case])
    project.doit("lint")
    project.cases(FAQ, "public", [case | {key: ["Bob"]}])
    assert project.doit(code=2).names("public.jsonl:1:", f'"{key}"', f'"{meant}"')
