"""In a real browser, a page of many runtimes and lanes can be read, compared, and returned to."""

import re

import pytest

pytestmark = pytest.mark.slow

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}

SPLIT_WORDS = """pills => pills.flatMap(pill => [...pill.textContent.matchAll(/\\S+/g)].filter(word => {
    const range = document.createRange();
    range.setStart(pill.firstChild, word.index), range.setEnd(pill.firstChild, word.index + word[0].length);
    return range.getClientRects().length > 1 || pill.scrollWidth > pill.clientWidth + 1;
}).map(word => word[0]))"""
SPARE_WIDTH = """menu => {
    const copy = menu.cloneNode(true);
    copy.style.width = "max-content", document.body.append(copy);
    return menu.offsetWidth - copy.offsetWidth;
}"""


@pytest.fixture
def crowded(state):
    return state("crowded")


def is_in_view(page, locator):
    return 0 <= locator.bounding_box()["y"] < page.viewport_size["height"] - 20


@pytest.mark.parametrize("viewport", [DESK, PHONE], ids=["desk", "phone"])
def test_a_case_beyond_show_more_is_in_view_and_in_its_place_after_a_reload(crowded, visit, viewport):
    page = visit(crowded, viewport=viewport)
    while page.locator(".case").count() <= 60:
        page.click("#more")
    case = page.locator(".case").nth(60)
    case.locator("summary").click()
    name = case.get_attribute("data-name")
    page.reload()
    page.wait_for_timeout(200)  # a browser restores its old place only after the load
    assert page.locator(".case[open]").get_attribute("data-name") == name == case.get_attribute("data-name")
    assert is_in_view(page, case)


@pytest.mark.parametrize("selector", [".findings li a", ".overview .pill >> nth=4", ".overview th a >> nth=3"])
def test_back_returns_to_the_link_that_was_followed(crowded, visit, selector):
    page = visit(crowded, viewport=DESK)
    link = page.locator(selector).first
    link.focus()
    page.keyboard.press("Enter")
    page.wait_for_function("location.hash")
    assert not is_in_view(page, link)
    page.go_back()
    page.wait_for_function("link => document.activeElement === link", arg=link.element_handle(), timeout=2000)
    assert is_in_view(page, link)
    page.go_forward()
    page.wait_for_function("link => document.activeElement !== link", arg=link.element_handle(), timeout=2000)
    assert not is_in_view(page, link)


def test_a_phone_gets_a_short_page_with_a_link_to_every_part(crowded, visit):
    page = visit(crowded, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollHeight") < 10_000
    assert page.locator("nav a:visible").all_inner_texts()[1:] == ["Metrics", "History", "Cost", "Cases"]
    assert page.locator("nav div").evaluate("it => it.scrollWidth <= it.clientWidth")
    assert not page.locator(".chart:visible").count()
    page.click("nav >> text=Metrics")
    page.click(".overview th a >> nth=2")
    assert is_in_view(page, page.locator(".chart:visible").first)
    page.click("nav >> text=Cost")
    assert is_in_view(page, page.locator("tr.total"))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_no_pill_breaks_a_word_and_no_menu_cuts_off_a_lane(state, crowded, visit):
    for project in (state("mixed"), crowded):
        page = visit(project, viewport=DESK)
        assert page.locator(".pill:visible").evaluate_all(SPLIT_WORDS) == []
    assert page.locator("[name=lane]").evaluate(SPARE_WIDTH) >= -1
    assert page.locator("nav div, .scroll").evaluate_all("its => its.every(it => it.scrollWidth <= it.clientWidth)")


def test_the_overview_compares_runtimes_on_the_same_metrics(crowded, visit):
    row = visit(crowded).locator(".overview tr", has_text="fabrication_control/v2")
    eager, shy, _ = ([it.split() for it in cell.locator("div").all_inner_texts()] for cell in row.locator("td").all())
    assert [it[0] for it in eager] == [it[0] for it in shy] == ["fabrication_rate", "refusal_recall", "answer_recall"]
    assert (eager[0][1:], shy[0][1:], shy[2][1:]) == (["✕", "1.000"], ["0.000"], ["✕", "0.000"])


def test_cost_has_a_total_and_one_format_and_ends_with_what_is_unknown(crowded, visit):
    section = visit(crowded).locator("[aria-labelledby=cost]")
    total, *costs = section.locator("[data-label=Cost]").all_inner_texts()
    assert costs[10:] == ["unknown"] * 5 and all(re.fullmatch(r"<?\d+\.\d\d", it) for it in costs[:10])
    amounts = [0 if it.startswith("<") else float(it) for it in costs[:10]]
    assert amounts == sorted(amounts, reverse=True)
    assert float(total.removeprefix("≥ ")) == pytest.approx(sum(amounts), abs=0.05)
    assert f"at least {total[2:]}" in section.inner_text() and "First text" not in section.inner_text()
