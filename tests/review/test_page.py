"""`lanes review --web` in a real browser."""

from contextlib import ExitStack

import pytest
from review.desk import served

pytestmark = pytest.mark.slow


class Tab:
    def __init__(self, page):
        self.page = page

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.wait_for_selector("body[aria-busy=false]")

    def text(self, selector):
        return self.page.inner_text(selector)

    @property
    def case(self):
        return self.text(".where span").rpartition(" · ")[2]


@pytest.fixture
def open_tab(project, browser):
    """The test fails if a page logs anything, or asks another server for anything."""
    noise, addresses = [], []
    with ExitStack() as stack:

        def opened(*arguments, lane="faq", **options):
            addresses[:] = addresses or [stack.enter_context(served(project, *arguments, lane=lane))]
            page = stack.enter_context(browser.new_page(**options))
            page.on("console", lambda message: noise.append(message.text))
            page.on("pageerror", noise.append)
            page.on("request", lambda request: request.url == addresses[0] or noise.append(request.url))
            page.goto(addresses[0])
            page.wait_for_selector("body[aria-busy=false]")
            return Tab(page)

        yield opened
    assert not noise


def test_a_lane_goes_from_exit_2_to_a_settled_gate(project, desk, open_tab):
    desk.stock(680, 320)
    project.doit(code=2)
    offered, tab, seen = desk.offered(), open_tab(), []
    assert tab.text("#gates") == "About 43 more reviews will settle the gate."
    while tab.page.is_hidden("#pause"):
        seen.append(tab.case)
        tab.press("c")
    assert seen == [row["id"] for row in offered[:43]]
    assert "The gate passes, settled by 43 of 680 unsure replies" in tab.text("#pause")
    tab.press("w")  # no reply is shown
    assert len(desk.saved()) == 43 and "settled by 43 of 680" in project.doit().last_line
    tab.press("Enter")
    assert "To check the graders" in tab.text(".where") and "rules" not in tab.text("main")
    tab.press("w")
    assert "The rules said correct" in tab.text("#last .differs")


def test_it_says_when_the_gate_fails(project, desk, open_tab):
    desk.stock(100, bad=100)
    project.doit(code=2)
    tab = open_tab()
    tab.press("w", "w")
    assert "settled, and fails" in tab.text("#pause.fail")
    project.doit(code=1)


def test_skip_back_undo_note_and_flag(project, desk, open_tab):
    desk.stock(4, contract="[thresholds]\nanswer_recall = false\nwrong_answer_rate = { max = 0.5 }")
    project.doit(code=2)
    first, second, third, _ = (row["id"] for row in desk.offered())
    tab = open_tab()

    def saved():
        return [(it["case"], it["verdict"], it.get("note")) for it in desk.saved()]

    tab.press("s", "n")
    tab.page.keyboard.type("was <b>close</b>")
    tab.press("Enter", "w")
    assert tab.case == third and saved() == [(second, "wrong", "was <b>close</b>")]
    tab.press("b")
    assert tab.case == second and tab.page.get_attribute("[data-key=w]", "aria-pressed") == "true"
    tab.press("a")
    assert saved() == [(second, "abstained", "was <b>close</b>")]
    tab.page.reload()
    tab.page.wait_for_selector("#item h1")
    assert tab.case == third
    tab.press("z")
    assert tab.case == second and saved()[0][1] == "wrong"
    tab.press("z")
    assert saved() == []
    tab.press("ArrowLeft", "f")
    tab.page.keyboard.type("It is two months.")
    tab.press("Enter")
    assert saved() == [(first, "flagged", "It is two months.")] and tab.case == first
    tab.press("s", "s", "s", "s")
    assert "skipped" in tab.text("#pause h1")
    tab.press("Enter")
    assert tab.case == second


def test_a_second_tab_overwrites_nothing_unseen(project, desk, open_tab):
    desk.stock(3, contract="risk = 0\n[thresholds]\nanswer_recall = false\nwrong_answer_rate = { max = 0.4 }")
    project.doit(code=2)
    one, other = open_tab(), open_tab()
    one.press("w")
    other.press("c")
    assert "reviewed as wrong" in other.text("#alert") and desk.saved()[0]["verdict"] == "wrong"
    other.press("c")
    one.press("z")
    assert "reviewed as correct" in one.text("#alert") and [it["verdict"] for it in desk.saved()] == ["correct"]


HOSTILE = '<img src=x onerror="console.log(1)"><script>console.log(2)</script> [here](javascript:console.log(3)) \u202e'
TABLE = "| Way | " + " | ".join(["Considerably"] * 12) + " |\n" + "| --- " * 13 + "|\n| Post | free |"


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (360, "dark")])
def test_a_reply_is_readable_marked_and_only_text(project, desk, open_tab, width, theme):
    reply = f"## Returns\n\n- You have **two weeks**.\n- It costs $45.\n\n{TABLE}\n\n{HOSTILE} {'x' * 300}"
    sources = [{"id": HOSTILE, "text": f"Returns take 14 days and cost nothing. {HOSTILE} {TABLE} {'x' * 300}"}]
    history = [{"role": "user", "content": HOSTILE}, {"role": "assistant", "content": "*Hello* again."}]
    desk.add("c", "14 days", {"surface": reply, "sources": sources}, history=history)
    desk.write()
    project.doit(code=1)
    tab = open_tab(viewport={"width": width, "height": 740}, color_scheme=theme)
    page = tab.page
    assert tab.text("#item h1").strip() == "What about c?" and tab.text(".history em") == "Hello"
    assert tab.text(".reply strong mark.expected") == "two weeks" and tab.text(".passages .expected") == "14 days"
    assert "45" in tab.text(".reply .at-fault") and "45" in tab.text(".claims") and page.is_visible(".reply table")
    assert "<script>console.log(2)" in tab.text(".reply") and "\\u202e" in tab.text(".reply")
    assert (
        not page.query_selector("main img, main script, main a")
        and "invented" not in page.content().split("<script>")[0]
    )
    assert page.evaluate("document.documentElement.scrollWidth") == width
    brightness = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
    assert (brightness < 50) == (theme == "dark")
    tab.press("m")
    assert "**two weeks**" in tab.text(".reply")
    page.click("[data-key=u]")
    page.wait_for_selector("[data-key=u][aria-pressed=true]")
    assert "rules" not in tab.text("#last")
    tab.press("c")
    assert sorted(it["verdict"] for it in desk.saved()) == ["correct", "unsupported"] and "invented" in tab.text(
        "#last"
    )
    tab.press("b", "c")
    assert sorted(it["verdict"] for it in desk.saved()) == ["correct", "supported"]
    project.doit()


def test_it_says_so_when_the_server_has_stopped(project, desk, browser):
    desk.stock(2)
    project.doit(code=2)
    with browser.new_page() as page:
        with served(project) as address:
            page.goto(address)
            page.wait_for_selector("#item h1")
        Tab(page).press("c")
        assert page.inner_text("#alert").startswith("Not saved")


def test_a_flag_is_kept_with_its_own_note_when_a_verdict_is_clicked_in_place_of_enter(project, desk, open_tab):
    desk.stock(2)
    project.doit(code=2)
    tab = open_tab()
    tab.press("f")
    tab.page.keyboard.type("Outdated.")
    tab.page.click("[data-key=c]")
    tab.page.wait_for_selector("#last b")
    tab.press("b", "n")
    tab.page.fill("#note", "Close enough.")
    tab.press("Enter")
    assert {it["verdict"]: it["note"] for it in desk.saved()} == {"correct": "Close enough.", "flagged": "Outdated."}
