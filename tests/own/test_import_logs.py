"""Logs without expected answers, and the sources that a row expects. The inputs are model-written."""

import csv
import io
import json
import re

import openpyxl
import pytest
from own.imports import FAQ, imported, lines, without_ids

QUESTION, PASSAGE = "How long do I have?", "Return it within 30 days."
TRUE, ALSO_TRUE, INVENTED = "You have 30 days.", "It is 30 days.", "You have 90 days."
LOGS = {
    "ragas": lambda reply: {"user_input": QUESTION, "response": reply, "retrieved_contexts": [PASSAGE]},
    "old ragas": lambda reply: {
        "question": QUESTION,
        "answer": reply,
        "contexts": [PASSAGE],
        "ground_truth": "90 days",
    },
    "deepeval": lambda reply: {"input": QUESTION, "actual_output": reply, "retrieval_context": [PASSAGE]},
    "one id": lambda reply: {"id": 7, "Query": QUESTION, "Output": reply, "sources": [{"id": "a", "text": PASSAGE}]},
    "own ids": lambda reply: {"uuid": f"r{len(reply)}{reply[9]}", "query": QUESTION, "reply": reply, "docs": [PASSAGE]},
}
NESTED = {
    "langsmith": lambda reply: {
        "inputs": {"question": QUESTION},
        "outputs": {"answer": reply, "context": [{"page_content": PASSAGE}]},
        "reference_outputs": {"answer": "90 days"},
    },
    "messages": lambda reply: {
        "messages": [{"role": "user", "content": QUESTION}],
        "response": reply,
        "sources": [PASSAGE],
    },
}
ragas = LOGS["ragas"]


def content(file, rows):
    if file.endswith(".jsonl"):
        return lines(*rows)
    cells = [list(rows[0]), *([it if isinstance(it, str) else json.dumps(it) for it in row.values()] for row in rows)]
    if file.endswith(".csv"):
        csv.writer(text := io.StringIO()).writerows(cells)
        return text.getvalue().encode()
    book = openpyxl.Workbook()
    for row in cells:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def follow(project, rows, *options, file="log.jsonl"):
    """Imports a log, and pastes the runtime that is printed."""
    project.write(file, content(file, rows))
    run = project.lanes("import", "faq", file, "--no-answers", *options)
    project.configure(re.search(r"(?s)\[tool\.lanes.*?\n\n", run.out)[0])
    return run


def inventions(project):
    evidence = project.report(FAQ, runtime="faq-log")["evidence"]["invention_rate"]
    return evidence["count"], evidence["of"]


@pytest.mark.parametrize(
    ("tool", "file"),
    [*((tool, "log.jsonl") for tool in LOGS | NESTED), *((tool, "log.csv") for tool in LOGS), ("ragas", "log.xlsx")],
)
def test_each_reply_to_a_repeated_question_is_checked_and_stays_out_of_its_case(project, tool, file):
    follow(project, list(map((LOGS | NESTED)[tool], [TRUE, INVENTED, ALSO_TRUE])), file=file)
    assert without_ids(project) == [{"question": QUESTION, "any_reply": True}] * 3
    project.doit(code=1)
    assert inventions(project) == (1, 3)


def test_a_clean_log_passes_and_the_import_says_what_that_leaves_open(project):
    failed = {"user_input": QUESTION, "response": None, "error": "timeout"}
    run = follow(project, [failed, ragas(TRUE) | {"reference": "30 days"}, ragas(TRUE), ragas("I don't know.")])
    assert "NOT checked" in run.text and "always declines" in run.text and run.names('"reference"', "left out")
    project.doit()
    assert inventions(project) == (0, 3)
    assert "0 warnings" in project.doit("lint").text
    project.lanes("export", "faq", "out.jsonl")
    assert [json.loads(it)["question"] for it in (project / "out.jsonl").read_text().splitlines()] == [QUESTION] * 3


def test_a_reply_is_held_against_the_context_of_its_own_row(project):
    rows = [{"question": QUESTION, "context": f"Return it within {days} days.", "answer": TRUE} for days in (30, 60)]
    assert "--map sources=context" in follow(project, rows).text
    project.doit(code=1)
    assert inventions(project) == (1, 2)


def test_other_columns_can_be_named(project):
    rows = [{"question": QUESTION, "context": PASSAGE, "said": [{"text": INVENTED}]}]
    follow(project, rows, "--map", "reply=said[0].text", "--map", "sources=context")
    assert without_ids(project) == [{"question": QUESTION, "any_reply": True}]
    project.doit(code=1)


def test_a_log_without_grounds_is_never_green(project):
    assert "--map sources=" in follow(project, [{"question": QUESTION, "response": INVENTED}]).text
    assert "invention_rate cannot be measured" in project.doit(code=2).text


def test_forbidden_phrases_stay_gated(project):
    follow(project, [ragas(TRUE) | {"must_not_say": ["you have"]}])
    assert project.doit(code=1).names("FAIL", "wrong_answer_rate")


def test_questions_alone_are_asked_once_and_without_what_was_retrieved(project, importing):
    code, out = importing(lines(ragas(TRUE), ragas(INVENTED)), "--no-answers", "--ignore", "response", file="q.jsonl")
    assert code == 0 and "--map context=" in out
    assert without_ids(project) == [{"question": QUESTION, "any_reply": True}]


@pytest.mark.parametrize(
    ("row", "options", "remedy"),
    [
        (ragas(TRUE), [], "--no-answers"),
        (ragas(TRUE) | {"reference": ""}, [], "--no-answers"),
        ({"question": QUESTION, "any_reply": True}, [], "--no-answers"),
        (ragas(TRUE), ["--map", "reply=response"], "--no-answers"),
        (ragas(TRUE), ["--no-answers", "--map", "answer=response"], "--map reply="),
        (ragas(TRUE), ["--no-answers", "--format", "squad"], "leave out"),
        (ragas(TRUE) | {"output": INVENTED}, ["--no-answers"], "--map reply=output"),
        (ragas({"text": TRUE}), ["--no-answers"], "--map reply="),
        (ragas(TRUE) | {"error": "timeout"}, ["--no-answers"], "every row has an error"),
        (ragas(TRUE), ["q.jsonl", "--no-answers"], "join the files"),
    ],
)
def test_what_cannot_be_gated_is_refused_with_the_way_out(project, importing, row, options, remedy):
    code, out = importing(lines(row), *options, file="q.jsonl")
    assert code == 2 and remedy in out and not (project / "cases").exists()


def test_a_log_does_not_join_a_lane_that_gates_answers(project, importing):
    assert importing("question,answer\nWhere?,Leeds\n", "--split", "dev")[0] == 0
    code, out = importing(lines(ragas(TRUE)), "--no-answers", file="q.jsonl")
    assert code == 2 and "answer_recall = false" in out and not (project / f"cases/{FAQ}/public.jsonl").exists()


def test_the_next_log_keeps_the_contract_and_answers_are_said_to_be_ungated(project, importing):
    follow(project, [ragas(TRUE)])
    (project / f"cases/{FAQ}/public.jsonl").unlink()
    follow(project, [ragas(TRUE), ragas(INVENTED)])
    project.doit(code=1)
    (project / f"cases/{FAQ}/public.jsonl").unlink()
    out = importing("question,answer\nWhere?,Leeds\n")[1]
    assert "answer_recall can be measured" in out and "wrong_answer_rate can be measured" in out


@pytest.mark.parametrize("file", ["q.jsonl", "q.csv", "q.xlsx"])
@pytest.mark.parametrize(
    ("column", "given", "expected"),
    [
        ("expected_sources", "a.md|b.md", ["a.md", "b.md"]),
        ("Expected Source", "Return it, unused, within 30 days", ["Return it, unused, within 30 days"]),
        ("reference_context_ids", [3, 4], ["3", "4"]),
        ("expected_retrieved_context", [{"doc_uri": "a.md", "content": PASSAGE}], ["a.md"]),
        ("gold_passages", [{"title": "Returns", "text": PASSAGE}], [PASSAGE]),
        ("relevant_docs", {"a": 2, "b": 0}, ["a"]),
        ("relevant_doc_ids", [], None),
        ("expected_source", "N/A", None),
        ("reference_contexts", [PASSAGE], None),
    ],
)
def test_expected_sources_reach_the_case(project, importing, file, column, given, expected):
    project.write(file, content(file, [{"question": QUESTION, "answer": "30 days", column: given}]))
    assert importing(None, file=file)[0] == 0
    assert imported(project)[0].get("expected_sources") == expected


def test_ids_between_commas_are_asked_about(importing):
    code, out = importing('question,answer,relevant_docs\nWhere?,Leeds,"a.md, b.md"\n')
    assert code == 2 and "put | between items" in out


@pytest.mark.parametrize(("retrieved", "code"), [(3, 0), (4, 1)])
def test_the_ids_that_ragas_expects_are_sought_among_those_it_retrieved(project, retrieved, code):
    follow(project, [ragas(TRUE) | {"retrieved_context_ids": [retrieved], "reference_context_ids": [3]}])
    project.doit(code=code)
    assert "0 warnings" in project.doit("lint").text
    project.lanes("export", "faq", "out.jsonl")
    assert json.loads((project / "out.jsonl").read_text()).keys() == {"id", "question", "turns"}
