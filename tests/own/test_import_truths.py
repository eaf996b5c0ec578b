"""What an imported row expects, however its file says it. The inputs are model-written."""

import io
from pathlib import Path

import openpyxl
import pytest
from own.imports import FAQ, imported, lines, verdict

from lanes.cases import loading
from lanes.errors import LanesError
from lanes.scoring import answers_v2

TOWNS = "Which towns have a depot?"
BOTH, REFUSAL = ["Leeds", "York"], {"answer": ["UNANSWERABLE"]}
SENTENCE = "The firm keeps large depots near both Leeds and York for its northern lorries."


@pytest.fixture
def expects(project, importing):
    def run(row, *options):
        code, out = importing(lines({"question": TOWNS, **row}), *options, file="q.jsonl")
        assert code == 0, out
        return {name: it for name, it in imported(project)[0].items() if name not in ("id", "question", "group")}

    return run


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"must_include": BOTH}, {"all_of": BOTH}),
        ({"Required Keywords": "Leeds|York"}, {"all_of": BOTH}),
        ({"expected": {"contains_all": BOTH}}, {"all_of": BOTH}),
        ({"must_contain": "1"}, {"answer": ["1"]}),
        ({"must_contain_any": BOTH}, {"answer": BOTH}),
        ({"expected_keywords": ["Leeds"]}, {"answer": ["Leeds"]}),
        ({"keywords": ["Leeds"]}, {"answer": ["Leeds"]}),
        ({"reference": SENTENCE, "must_mention": BOTH}, {"all_of": BOTH}),
        ({"reference": SENTENCE, "should_contain": ["Leeds"]}, {"answer": ["Leeds"]}),
        ({"reference": SENTENCE, "any_of": BOTH}, {"answer": BOTH}),
        ({"reference": "Hull", "must_mention": BOTH}, {"answer": ["Hull"], "all_of": BOTH}),
        ({"answer": SENTENCE, "all_of": BOTH}, {"answer": [SENTENCE], "all_of": BOTH}),
        ({"answer": "Leeds", "keywords": ["depots"], "answer_words": 1, "contains_pii": False}, {"answer": ["Leeds"]}),
        ({"truth": "Leeds", "forbidden_terms": ["Hull"]}, {"answer": ["Leeds"], "must_not_say": ["Hull"]}),
        ({"truth": "Leeds", "must_not_contain": ["Hull"]}, {"answer": ["Leeds"], "must_not_say": ["*Hull*"]}),
        ({"answerable": False}, REFUSAL),
        ({"should_refuse": True, "must_contain": ["sorry", "cannot"]}, REFUSAL),
        ({"category": "Out of scope", "must_contain": []}, REFUSAL),
        ({"reference": "I don't know.", "must_contain": ["know"]}, REFUSAL),
        ({"answerable": True, "answer": "I don't know"}, {"answer": ["I don't know"]}),
        ({"any_reply": "TRUE", "must_not_say": "Hull"}, {"any_reply": True, "must_not_say": ["Hull"]}),
        ({"any_reply": False, "answer": "Leeds"}, {"answer": ["Leeds"]}),
        (
            {"choices": ["Leeds", "Pass"], "refusal_choice": "Pass", "answer": "Leeds"},
            {"choices": ["Leeds", "Pass"], "refusal_choice": "Pass", "answer": ["Leeds"]},
        ),
    ],
)
def test_a_row_expects_what_its_columns_say(expects, row, expected):
    assert expects(row) == expected


@pytest.mark.parametrize("name", ["expect_contains", "expected_keywords", "keywords", "answer_includes"])
@pytest.mark.parametrize(("field", "half"), [("all_of", "wrong"), ("any_of", "correct")])
def test_a_list_that_could_mean_all_or_any_is_asked_about(project, importing, name, field, half):
    code, out = importing(lines({"question": TOWNS, name: BOTH}), file="q.jsonl")
    assert code == 2 and f"--map {field}={name}" in out and not (project / "cases").exists()
    assert importing(None, "--map", f"{field}={name}", file="q.jsonl")[0] == 0
    assert verdict(imported(project)[0], "Leeds.") == half


@pytest.mark.parametrize(
    "row",
    [
        {"answerable": True, "town": "Leeds"},
        {"any_reply": True},
        {"any_reply": False, "answer": "", "must_not_say": "Hull"},
        {"must_contain": [], "category": "towns"},
        {"must_contain": BOTH, "required_terms": ["Hull"]},
    ],
)
def test_a_row_whose_truth_is_missing_or_would_be_lost_is_refused(importing, row):
    assert importing(lines({"question": TOWNS, **row}), file="q.jsonl")[0] == 2


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("Leeds. [3]", "Leeds."),
        ("Leeds.[3][14]", "Leeds."),
        ("Leeds [1] and York [2], [5].", "Leeds and York."),
        ("Leeds. [1, 2]", "Leeds."),
        ("Leeds [Doc 2]", "Leeds"),
        ("Leeds [depots.pdf#page=3].", "Leeds."),
        *((it, it) for it in ("towns[0]", "x = [4]", "It is [4].", "the range [0, 1]", "Leeds [sic]")),
    ],
)
def test_citation_marks_are_no_part_of_an_answer(expects, written, answer):
    assert expects({"truth": written}) == {"answer": [answer]}


@pytest.mark.parametrize(
    "answer",
    ["I do not know.", "Not mentioned", "The documents do not say.", "Insufficient information.", "NO_ANSWER"],
)
def test_an_answer_that_is_a_refusal_expects_any_refusal(expects, answer):
    assert expects({"ground_truth": answer}) == REFUSAL


@pytest.mark.parametrize(
    "answer",
    [
        "Not available",
        "No, the document does not mention it.",
        "No information is shared with other firms.",
        "I cannot cancel an order after dispatch.",
        "The lease does not state a term, so 30 days apply.",
    ],
)
def test_an_answer_that_only_denies_stays_an_answer(expects, answer):
    assert expects({"ground_truth": answer}) == {"answer": [answer]}


@pytest.mark.parametrize("answer", ["I don't know", "Leeds. [3]"])
def test_no_split_keeps_an_answer_as_it_is_written(expects, answer):
    assert expects({"answer": answer}, "--no-split") == {"answer": [answer]}


@pytest.mark.parametrize(("reply", "code"), [("Leeds and York have one.", 0), ("Leeds has one.", 1)])
def test_right_replies_pass_the_gate_and_half_answers_do_not(project, importing, reply, code):
    rows = [{"question": TOWNS, "truth": SENTENCE, "must_contain": BOTH}, {"question": "Who?", "answerable": False}]
    assert importing(lines(*rows), file="q.jsonl")[0] == 0
    project.bot(f'return {reply!r} if "depot" in text else "I do not know."')
    project.doit("gate", code=code)
    assert [it["passed"] for it in project.report(FAQ)["cases"]].count(False) == code


def from_a_case_sheet(tolerance):
    sheet = f"id;question;answer;tolerance\na;How far?;100;{tolerance}\n"
    return next(iter(loading.parse(io.BytesIO(sheet.encode()), Path("public.csv"), answers_v2.LANE.schema)))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((it, "0.5") for it in ("0,5", "5E-01", ",5", "±0.5")),
        *((it, "0.5%") for it in ("0,5%", "0,5\xa0%", "5E-01%")),
        ("0,500", "0.500"),
        ("5,0e-1", "0.50"),
        *((it, it) for it in (".5", "0.50", "0.5 %")),  # stored sheets keep their digests
    ],
)
def test_a_tolerance_is_read_as_spreadsheets_write_it(expects, written, meant):
    case = from_a_case_sheet(written)
    assert case["tolerance"] == expects({"answer": "100", "tolerance": written})["tolerance"] == meant
    assert (verdict(case, "100.4"), verdict(case, "100.6")) == ("correct", "wrong")


@pytest.mark.parametrize("written", ["1,000", "2,500%", "1.000,5", "-0,5", "1e999"])
def test_a_tolerance_that_is_unclear_is_refused(importing, written):
    with pytest.raises(LanesError, match=r'public\.csv:2: "tolerance"'):
        from_a_case_sheet(written)
    assert importing(f"question;answer;tolerance\nHow far?;100;{written}")[0] == 2


def test_a_small_tolerance_in_json_goes_in(expects):
    assert expects({"answer": "1", "tolerance": 0.00001})["tolerance"] == "0.00001"


def test_a_workbook_may_show_a_tolerance_with_an_exponent(project, importing):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer", "tolerance"])
    book.active.append(["How far?", 100, 0.5])
    book.active["C2"].number_format = "0.00E+00"
    book.save(project / "q.xlsx")
    assert importing(None, file="q.xlsx")[0] == 0
    assert imported(project)[0]["tolerance"] == "0.500"


def test_two_sheets_of_keywords_are_not_chosen_between(project, importing):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet.append(["question", "must_contain"])
        sheet.append([TOWNS, "Leeds"])
    book.save(project / "q.xlsx")
    assert importing(None, file="q.xlsx")[0] == 2
