"""A review outlives what could not change a person's verdict, and nothing else."""

import json

import pytest

from lanes.project import reviews
from lanes.project.review_keys import Keys
from lanes.scoring.answers_v2 import LANE
from lanes.types.reply import Reply

CASE = {"id": "yard", "question": "Where is the yard?", "answer": ["Derby", "Derbyshire"]}
SAID = "It is in Leeds, by the old mill."
RELEASED = {
    "before": {"by": "rules", "verdict": "wrong"},
    "case": "yard",
    "format": 1,
    "key": "014c5a063a87ea28da532c0f8b759e6219b29d0d70bb05ed00030e9bf899e297",
    "verdict": "wrong",
}
"""What the release that brought reviews wrote for that case and reply."""


def saved(case=CASE, said=SAID, verdict="wrong"):
    return {"key": Keys(case, 0, Reply(said)).of_answer, "case": case["id"], "split": "public", "verdict": verdict}


def applies(review, case=CASE, said=SAID):
    found = reviews.Reviews(LANE, "public", {review["key"]: review})
    is_found = found.of(case, [[Reply(said)]])[0].of_answer == review
    assert found.count_lapsed("mine") == (not is_found)
    return is_found


@pytest.mark.parametrize("review", [saved(), RELEASED], ids=["format 2", "format 1"])
class TestEitherFormat:
    @pytest.mark.parametrize(
        "said",
        [
            SAID,
            f"{SAID}\n",
            "  It is in Leeds,\r\nby the  old\N{NO-BREAK SPACE}mill.",
            "It is in **Leeds**, by the _old_ `mill`.",
            "It is in ***Leeds***, **by the *old* mill**.",
            "## It is in Leeds,\n\n- by the old mill.",
            "<p>It is in <strong>Leeds</strong>,<br>by the old&nbsp;mill.</p>",
        ],
    )
    def test_it_survives_spacing_and_markup(self, review, said):
        assert applies(review, said=said)

    @pytest.mark.parametrize("said", ["It is in ~~Leeds~~, by the old mill.", "It is not in Leeds, by the old mill."])
    def test_it_lapses_when_the_reply_says_something_else(self, review, said):
        assert not applies(review, said=said)

    @pytest.mark.parametrize(
        ("answers", "expected"),
        [
            (["Derby", "Derbyshire", "DE1"], True),
            (["DE1", "Derby", "East Midlands", "Derbyshire"], True),
            (["Derby", "Derbyshire", *(f"DE{n}" for n in range(40))], True),
            (["Derby", "Derbyshire", "Leeds"], False),
            (["Derby"], False),
            (["Bath", "Derbyshire"], False),
        ],
    )
    def test_it_survives_a_new_alternative_that_the_reply_does_not_give(self, review, answers, expected):
        assert applies(review, {**CASE, "answer": answers}) == expected


def test_it_survives_the_loss_of_markup_and_another_order_of_answers():
    assert applies(saved(said="It is in **Leeds**, by the old mill.\n"), {**CASE, "answer": CASE["answer"][::-1]})


def test_a_reply_that_was_found_correct_stays_so_when_its_wording_becomes_an_answer():
    assert applies(saved(verdict="correct"), {**CASE, "answer": [*CASE["answer"], "Leeds"]})


def test_one_more_item_that_must_be_given_is_no_alternative():
    case = {**CASE, "all_of": True}
    assert not applies(saved(case, verdict="correct"), {**case, "answer": [*CASE["answer"], "DE1"]})


@pytest.mark.parametrize(
    ("one", "other"),
    [("2*3*4", "234"), ("2**3**4", "234"), ("A*", "A"), ("- 5", "5"), ("a_b_c", "abc"), ("-F", "-f"), ("1 0", "10")],
)
def test_signs_that_are_no_markup_count(one, other):
    assert not applies(saved(said=one), said=other)


def test_the_gate_says_how_many_reviews_no_longer_apply_until_they_are_made_again(project, faq, command, monkeypatch):
    def review():
        monkeypatch.setattr("sys.stdin.readline", iter(["c", "q"]).__next__, raising=False)
        command("review", "faq")

    project.doit(code=2)
    review()
    faq.replies["back"] += " Really."
    faq.write()
    assert "1 review no longer" in project.doit(code=2).last_line
    review()
    assert "1 review used" in project.doit().last_line


def test_reviewing_again_replaces_a_released_line_even_from_a_sheet_of_that_release(project, faq, command):
    faq.cases[0], faq.replies["yard"] = CASE, SAID
    faq.write()
    path = project.write("cases/faq/v1/reviews.jsonl", json.dumps({**RELEASED, "note": "kept"}))
    project.doit(code=1)
    assert faq.rows()["yard"] == ("wrong", "review")
    project.write("r.csv", f"key,verdict\n{RELEASED['key']},correct\n")
    assert command("review", "faq", "--from", "r.csv")[0] == 0
    (line,) = map(json.loads, path.read_text().splitlines())
    assert (line["format"], line["key"], line["verdict"], line["note"]) == (2, saved()["key"], "correct", "kept")
