import json

import pytest
from driver import REPOSITORY
from review.desk import fill, sheet

pytestmark = pytest.mark.slow

FAQ = "faq/v1"
REVIEWS = f"cases/{FAQ}/reviews.jsonl"


def test_a_review_settles_an_unsure_case_and_the_gate_counts_it(project, faq, review):
    project.doit(code=2)
    code, out = review("what\nc\nq\n")
    assert code == 0 and "Reply 1: mine/faq/v1/public, back" in out and out.endswith("The gate is settled, and passes.")
    run = project.doit()
    assert run.calls == [] and run.out.splitlines()[-1].endswith("1 review used.")
    assert faq.rows()["back"] == ("correct", "review")
    assert "0 warnings" in project.doit("lint", "pin", "verify").out
    assert "back" not in review("s\ns\n")[1]


def test_it_offers_the_unsure_then_failures_and_passes_alike(project, faq, review):
    faq.replies["yard"] = "=Bath"
    faq.write()
    project.doit(code=1)
    review("", "--export", "all.csv")
    first, *others = [(row["id"], row["reply"][:2]) for row in sheet(project / "all.csv")]
    assert first == ("back", "Po") and sorted(others) == [("toll", "I "), ("yard", "'=")]
    review("", "--export", "few.csv", "--sample", "0")
    assert [row["id"] for row in sheet(project / "few.csv")] == ["back", "yard"]
    fill(project / "all.csv", ["", " Correct", "correct."], delimiter=";", encoding="utf-16")
    out = review("", "--from", "all.csv")[1]
    assert "yard: you said correct. The rules said wrong" in out and "wrong on 1 of 2 verdicts" in out
    project.doit(code=2)
    assert faq.rows() == {"yard": ("correct", "review"), "back": ("unsure", "rules"), "toll": ("abstained", "review")}


def test_a_flag_reaches_the_author_and_goes_when_the_case_is_mended(project, faq, review):
    project.doit(code=2)
    review("f\nIt is two months.\nq\n")
    assert "1 case is flagged" in project.doit(code=2).last_line and faq.rows()["back"] == ("unsure", "rules")
    assert project.doit("lint").names('"back"', "It is two months.")
    review("", "--export", "r.csv")
    assert sheet(project / "r.csv")[-1]["id"] == "back"
    faq.cases[1]["answer"] = ["a month"]
    faq.write()
    project.doit()
    assert not {"flagged", "lapsed_reviews"} & project.report(FAQ).keys()
    assert "0 warnings" in project.doit("lint").out


def test_a_review_can_fail_a_pass_and_be_changed(project, faq, review):
    del faq.cases[1]
    faq.write()
    project.doit()
    review("w\nw\n")
    project.doit(code=1)
    review("a\na\n", "--again")
    assert len((project / REVIEWS).read_text().splitlines()) == 2
    project.doit(code=1)
    assert set(faq.rows().values()) == {("abstained", "review")}


@pytest.mark.parametrize(("change", "code"), [("reply", 2), ("answer", 2), ("id", 0), ("group", 0)])
def test_a_changed_reply_or_case_voids_its_review(project, faq, review, change, code):
    project.doit(code=2)
    review("", "--export", "r.csv")
    fill(project / "r.csv", ["correct", "", ""])
    review("", "--from", "r.csv")
    faq.replies["other"] = faq.replies["back"] = faq.replies["back"] + " Really." * (change == "reply")
    faq.cases[1] |= {"answer": {"answer": [faq.LONG + " Or not."]}, "id": {"id": "other"}, "group": {"group": "g"}}.get(
        change, {}
    )
    faq.write()
    project.doit(code=code)
    assert ("left out 1 verdict" in review("", "--from", "r.csv")[1]) == bool(code)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda line: line[:-20], ":2: "),
        (lambda line: "<<<<<<< HEAD", ":2: "),
        (lambda line: line.replace('"key":"', '"key":"0'), 'whole "key"'),
        (lambda line: line.replace('"verdict":"correct"', '"verdict":"corect"'), 'did you mean "correct"'),
        (lambda line: line.replace('"verdict":"correct"', '"verdict":"wrong"'), "another verdict"),
        (lambda line: line.replace('"format":2', '"format":3'), "it has format 3"),
    ],
)
def test_a_damaged_line_is_an_error_and_is_not_overwritten(project, faq, review, damage, message):
    project.doit(code=2)
    review("c\n")
    line = (project / REVIEWS).read_text().strip()
    content = project.write(REVIEWS, f"{line}\n{damage(line)}\n".encode()).read_bytes()
    assert message in project.doit("gate", code=2).text
    assert review("c\n")[0] == 2 and (project / REVIEWS).read_bytes() == content


def test_a_sheet_that_changes_a_review_says_so(project, faq, review):
    project.doit(code=2)
    review("", "--export", "r.csv")
    review("c\n")
    fill(project / "r.csv", ["wrong", "", ""])
    assert '"back" was reviewed as correct, and is now wrong' in review("", "--from", "r.csv")[1]


def test_mistakes_lose_nothing(project, faq, review):
    assert "run `doit lane=faq` first" in review()[1]
    project.doit(code=2)
    review("", "--export", "r.csv")
    assert "no row has a verdict" in review("", "--from", "r.csv")[1]
    fill(project / "r.csv", ["correct", "fine", ""])
    assert "may hold verdicts" in review("", "--export", "r.csv")[1]
    assert 'r.csv:3: "verdict" is "fine"' in review("", "--from", "r.csv")[1]
    assert not (project / REVIEWS).exists()
    faq.cases.pop()
    faq.write()
    assert "is of other cases" in review()[1]
    project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "compositionality/v1"')
    assert "takes no reviews" in review()[1]


@pytest.mark.parametrize("lane", ["compositionality/v2", "fabrication_control/v2"])
def test_each_twin_is_reviewed_on_its_own(project, review, lane):
    case = json.loads((REPOSITORY / "cases" / lane / "dev.jsonl").read_text().partition("\n")[0])
    project.cases(lane, "public", [case])
    project.bot(f"return '{case['subject']} is a wooden tool.'", settings="signals = []")
    project.doit(code=1)
    review("", "--export", "r.csv", lane=lane)
    assert sorted(row["twin"] for row in sheet(project / "r.csv")) == ["bridged", "broken"]
    fill(project / "r.csv", ["correct", ""])
    review("", "--from", "r.csv", lane=lane)
    project.doit(code=1)
    fill(project / "r.csv", ["correct", "correct"])
    review("", "--from", "r.csv", lane=lane)
    assert project.doit().out.splitlines()[-1].endswith("2 reviews used.")
    assert project.report(lane)["cases"][0]["by"] == "review"
