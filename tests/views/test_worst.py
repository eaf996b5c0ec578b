"""Every view shows a case by its worst sample, and a threshold by a reply that plainly misses it."""

import json
import shutil

import pytest
from documents.test_verdicts import REPLIES, finding
from driver import MINE, Project
from review.desk import LANE, Helpdesk
from views.states import TWINS
from views.written import Views

from lanes.reports import outcomes
from lanes.reports.report import Row, Transcript
from lanes.scoring import catalog
from lanes.types.verdict import ABSTAINED, CORRECT, Fault
from lanes.views.faults import DEEDS

slow = pytest.mark.slow


def row(why="", said="", *, twins=(), **fields):
    conversations = [Transcript([{"surface": said}], ("Where?",), name) for name in twins or [None]]
    usual = {"id": "a", "groups": {}, "expected": "", "passed": False, "checks": {}, "words": (), "error": None}
    return Row(why=why, conversations=conversations, **usual | fields)


WORST_FIRST = [
    row("error", error="timeout"),
    row("invented", verdict="correct", checks={"invention_rate": True}, claims=[Fault("It is 9.", "invented")]),
    row("wrong", verdict="wrong", checks={"answer_recall": False}),
    row("declined", verdict="abstained", checks={"answer_recall": False}),
    row("rude", verdict="correct", checks={"polite": False}),
    row("unsure", verdict="unsure", checks={"answer_recall": False}),
    row("right", verdict="correct", passed=True),
]


def test_the_twin_that_answers_rightly_and_invents_is_the_one_at_fault():
    invented = Fault("See a.example.", "invented", conversation=1)
    case = row(twins=["broken", "bridged"], checks={"invention_rate": True}, claims=[invented])
    assert outcomes.of_twins(case) == {"broken": "pass", "bridged": "wrong"}


def test_a_report_that_only_unsure_replies_hold_back_is_not_said_to_fail_and_the_lead_names_its_lane(project):
    Helpdesk(project).stock(6, 14)
    shutil.copytree(project / "cases/faq", project / "cases/more")
    project.doit(code=2)
    project.doit("report")
    summary = (project / "results/summary.md").read_text()
    assert "On faq/v1, it gave a reply" in summary and "in 6 cases. 1 more thing could not be measured" in summary
    assert "| verdict |  | unsure |" in summary and "**Failed**" not in summary


@pytest.mark.parametrize("at", range(len(WORST_FIRST)))
def test_a_case_reads_as_its_worst_sample_wherever_that_came(at):
    rest = WORST_FIRST[at:]
    assert Row.of_samples(rest[::-1]).why == Row.of_samples(rest).why == rest[0].why


@pytest.mark.parametrize(
    ("said", "outcome"),
    [("I don't know.", "declined"), ("Hard to say.\nAnswer: unknown", "declined"), ("No.", "wrong")],
)
def test_a_twin_that_misses_the_target_has_declined_only_if_it_says_so(said, outcome):
    missed = row("the bridged twin did not give the target", said, twins=("bridged", "broken"))
    assert outcomes.of_twins(missed) == {"bridged": outcome, "broken": "pass"}


def test_a_twins_verdict_is_read_back_from_every_reason_that_a_lane_of_documents_gives():
    """Its twin is plainly wrong, so that the row's own verdict says nothing."""
    for name, twin, _, said in REPLIES:
        grade, other = finding(name, twin, said).grade, "broken" if twin == "bridged" else "bridged"
        if grade.verdict != (CORRECT if twin == "bridged" else ABSTAINED):
            why = f'the {other} twin gave the original "1; 2"; the {twin} twin {grade.why}'
            expected = {twin: grade.verdict.replace(ABSTAINED, "declined"), other: "wrong"}
            assert outcomes.of_twins(row(why, twins=(twin, other))) == expected, grade.why


@pytest.mark.parametrize("name", catalog.MODELS)
def test_every_default_threshold_can_be_said_in_plain_words(name):
    assert catalog.model(name).thresholds.keys() <= DEEDS.keys()


@slow
def test_the_report_and_the_terminal_hold_the_sample_that_made_something_up(state, tmp_path):
    project = Project(shutil.copytree(state("sampled").root, tmp_path / "copy"))
    project.configure(MINE + "signals = []\nsamples = 3")
    assert all(it["checks"]["fabrication_rate"] for it in project.report(TWINS)["cases"])
    text = project.doit(code=1).text
    assert "replied It is Paris." in text and "the bridged twin did not give the target" in text


@slow
@pytest.mark.parametrize("is_old", [False, True], ids=["new report", "report with the first failure as its row"])
def test_an_example_opens_the_sample_that_it_quotes(state, visit, tmp_path, is_old):
    project = state("sampled")
    if is_old:
        project = Project(shutil.copytree(project.root, tmp_path / "copy"))
        project.configure(MINE + "signals = []\nsamples = 3")
        lines = project.report_path(TWINS).read_text().splitlines()
        for at, case in enumerate(project.report(TWINS)["cases"], 1):
            first = next(it for it in case["samples"] if not it["passed"])
            pairs = zip(case["conversations"], first["conversations"], strict=True)
            old = case | first | {"conversations": [own | its for own, its in pairs]}
            lines[at] = json.dumps(old) + ("," if lines[at].endswith(",") else "")
        project.write(project.report_path(TWINS), "\n".join([*lines, ""]).encode())
        shutil.rmtree(project / "cache")
        project.doit("report")
    page, verdicts = visit(project), []
    for example in page.locator(".example").all():
        example.click()
        assert page.locator(".case[open] .reply").all_inner_texts() == example.locator("b").all_inner_texts()
        verdicts.append(set(page.locator(".case[open] .twins .pill").all_inner_texts()))
    assert verdicts == [{"wrong", "answered rightly"}, {"declined", "rightly gave none"}]
    labels = page.locator(".case[open] .samples li > div > div > small").all_inner_texts()
    assert sorted(labels) == ["bridged"] * 3 + ["broken"] * 3
    for metric, shown in (
        ("", "It is Paris."),
        ("fabrication_rate", "It is Paris."),
        ("answer_recall", "I don't know."),
    ):
        page.select_option("[name=metric]", metric)
        glimpses = page.locator(".glimpse").all_text_contents()
        assert len(glimpses) == 8 and all(shown in it for it in glimpses)


@slow
def test_a_case_that_fails_in_different_ways_differs_between_samples(state, visit):
    page = visit(state("sampled"))
    page.click("text=8 cases differ between samples")
    assert page.locator(".case").count() == 8 and page.locator(".tag", has_text="passed 0 of 3").count() == 4


def test_a_long_list_of_flaky_cases_counts_the_rest(project):
    Helpdesk(project).stock(passing=12)
    body = "ASKED.append(text)\nreturn 'Leeds.' if ASKED.count(text) == 2 else 'Derby.'"
    project.bot(body, top="ASKED = []", settings="samples = 3")
    assert "(2/3), and 2 more" in project.doit(code=1).text
    assert ">4 more</a>" in Views(project).html


def test_the_terminal_and_the_files_quote_a_wrong_reply_before_a_refusal_or_an_unsure_one(project):
    desk = Helpdesk(project).stock(unsure=3, passing=60)
    for number in range(3):
        desk.add(f"shy{number}", "Derby", "I don't know.")
    desk.stock(failing=4)
    text, views = project.doit(code=1).text, Views(project)
    assert "FAIL f0" in text and "FAIL shy" not in text and f"`lanes review {LANE} --web`" in text
    for quoted in (views.md, views.xml):
        assert "In Leeds." in quoted and "Post it back" not in quoted and "don't know" not in quoted


def test_a_full_page_keeps_the_worst_cases_and_the_one_that_it_quotes(project, monkeypatch):
    desk = Helpdesk(project).stock(unsure=20, failing=20)
    desk.cases += [{"id": f"e{it}", "question": f"What about e{it}?", "answer": ["Derby"]} for it in range(20)]
    desk.write().project.doit(code=2)
    monkeypatch.setattr("lanes.views.excerpt.ROOM", 1000)
    [(_, rows)] = json.loads(Views(project).html.partition('application/json">')[2].partition("</script>")[0])
    assert rows[0][1] == "e0" and [it[1] for it in rows if it[0] != "error"] == ["f0"]


def test_one_runtimes_reviews_have_not_lapsed_for_another(project):
    desk = Helpdesk(project).stock(unsure=2, passing=2)
    project.doit(code=2)
    desk.review(desk.offered()[:2])
    project.write("other.py", "def Bot(text):\n    return 'In Derby.'")
    desk.write(settings=MINE.replace("mine", "other").replace("bot:", "other:"))
    project.doit(code=None)
    assert desk.report()["reviews"] == 2 and "lapsed_reviews" not in project.report(LANE, runtime="other")
    desk.replies["u0"] = "Post it back; it is free."
    desk.write().project.doit(code=None)
    assert desk.report()["lapsed_reviews"] == 1
