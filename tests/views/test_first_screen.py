"""In a real browser, the first screen says whether the assistant passed, what it got wrong, and what to do next."""

import re

import pytest

pytestmark = pytest.mark.slow

PHONE = {"width": 390, "height": 844}
REVIEW = "lanes review faq/v1 --web"

# The tone, some words of the finding, some of the next step, and the counts.
OPENINGS = {
    "green": ("pass", "“mine” passed", "Nothing has to be mended", ["10 passed"]),
    "red": ("fail", "made up an answer where there was none", "takes another value", ["5 passed", "5 wrong"]),
    "sampled": ("fail", "in 8 of 24 samples", "Read the replies", ["8 wrong", "8 declined"]),
    "mixed": ("fail", "wrong answer, in 9 of 84", "Read the", ["70 passed", "9 wrong", "1 declined", "4 unsure"]),
    "unsure": ("error", "not plainly right or wrong in 6 cases", REVIEW, ["14 passed", "6 unsure"]),
    "reviewed": ("pass", "random sample of reviews", "Nothing has to be mended", ["230 passed", "170 unsure"]),
    "judged": ("fail", "wrong answer, in 3 of 20", "Read the replies", ["17 passed", "3 wrong"]),
    "typed": ("fail", "wrong answer, in 1 of 3", "Read the replies", ["1 passed", "1 wrong", "1 declined"]),
    "erring": ("error", "an error in place of a reply in 3", "provenance.json", ["6 passed", "3 with a runtime error"]),
    "stale": ("error", "The project has changed", "Run doit,", []),
    "stressed": ("pass", "But “mine” does worse", "doit stress seed=1", ["15 passed"]),
}


def ids(page):
    return page.locator(".case .id").all_text_contents()


@pytest.mark.parametrize("name", OPENINGS)
def test_it_says_what_happened_and_what_to_do_without_a_metrics_name(state, visit, name):
    tone, finding, step, counts = OPENINGS[name]
    page = visit(state(name), viewport=PHONE)
    said, to_do = page.locator(f".verdict.{tone} .lead").all_inner_texts()
    assert finding in said and step in to_do and not re.search(r"_(rate|recall|accuracy)", said + to_do)
    assert page.locator(".tally a").all_inner_texts() == counts
    box = page.locator(".lead.next").bounding_box()
    assert box["y"] + box["height"] < PHONE["height"] / 2
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for link, text in zip(page.locator(".tally a").all(), counts, strict=True):
        link.click()
        assert page.inner_text("#found").split()[0] == text.split()[0]


def test_the_example_is_plainly_wrong_and_the_filter_tells_the_failures_apart(state, visit):
    page = visit(state("mixed"))
    assert page.locator(".example b").all_inner_texts() == ["In Leeds."]
    assert "in 9 of 84 cases. 4 unsure replies count against it too. The gate allows 4." in page.inner_text(".findings")
    found = {}
    for outcome in ("wrong", "declined", "unsure"):
        page.select_option("[name=outcome]", outcome)
        found[outcome] = {id.rstrip("0123456789") for id in ids(page)}
        assert set(page.locator(".case > summary > .pill").all_inner_texts()) == {outcome}
    assert found == {"wrong": {"f"}, "declined": {"shy"}, "unsure": {"u"}}


def test_unsure_cases_have_a_next_step_wherever_they_are_shown(state, visit):
    page = visit(state("mixed"))
    page.click(".tally .unsure")
    for place in (".findings", ".lane", "#next", ".case[open] dl"):
        assert REVIEW in page.inner_text(place), place


def test_replies_that_a_sample_has_spoken_for_are_not_called_failing(state, visit):
    page = visit(state("reviewed"))
    assert page.inner_text("#found") == "400 of 400 cases, 0 failing, 170 unsure"
    assert "until reviews or a judge settle it" in page.inner_text(".lane .about")
    page.click(".tally .unsure")
    assert "need no review" in page.inner_text("#next") and "if wrong, counts against" in page.inner_text(".case[open]")
    page.click(".lane >> text=30 reviews used")
    assert len(ids(page)) == 30 and "decided by\na review" in page.inner_text(".case[open] dl")


def test_the_judges_reason_is_in_the_example_and_in_its_case(state, visit):
    page = visit(state("judged"))
    assert "It leaves out the month." in page.inner_text(".example")
    page.click(".example")
    assert "decided by\nthe judge" in page.inner_text(".case[open] dl") and page.locator(".reason").count() == 1


def test_a_typed_answer_is_quoted_with_its_prose(state, visit):
    page = visit(state("typed"))
    assert page.locator(".example b").all_inner_texts() == ["I went by the newest page. Answer: Leeds"]
    assert "Answer: Leeds" in page.inner_text(".glimpse")
    page.click(".example")
    assert "decided by\nits typed answer" in page.inner_text(".case[open] dl")


def test_a_threshold_that_only_errors_or_unsure_replies_miss_is_not_called_wrong(state, visit):
    for name, tone, words in (("erring", "error", "3 runtime errors count"), ("unsure", "unsure", "6 unsure replies")):
        lines = visit(state(name)).locator(".findings li")
        assert lines.count() and all(it.get_attribute("class") == tone for it in lines.all())
        assert all(text.startswith(words) for text in lines.all_inner_texts())


def test_a_stale_report_shows_nothing_as_green(state, visit):
    page = visit(state("stale"))
    assert page.locator(".case").count() and not page.locator(".pass:visible").count()
    assert "app.py" in page.inner_text(".findings")


def test_a_failing_stress_run_is_reached_from_a_phone_and_text_only_is_explained(state, visit):
    page = visit(state("stressed"), viewport=PHONE)
    assert page.inner_text("h1") == "Gate passed on text only"
    assert re.search("just the text of its replies.*not measured: .*trace_evidence_present", page.inner_text("header"))
    page.click("nav >> text=Stress")
    assert page.inner_text(".stress .pill") == "does worse"
    assert 0 < page.locator(".stress td.fail").first.bounding_box()["y"] < PHONE["height"]
