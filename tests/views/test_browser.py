"""The page in a real browser."""

import re

import pytest
from driver import FABRICATION, Project, fabrication_case

pytestmark = pytest.mark.slow


def ids(page):
    return page.locator(".case .id").all_text_contents()


@pytest.fixture
def mixed(scripted, hostile):
    odd = fabrication_case(7, id='"><img src=x>&q=#', **{"class": "sibling_collapse"})
    scripted.cases(FABRICATION, "public", [*map(fabrication_case, range(7)), odd])
    scripted.cases(FABRICATION, "dev", map(fabrication_case, range(100, 160)))
    scripted.say({3: "Yes, because of Marmalade.", 5: hostile + " long" * 2000 + "g" * 500, 7: "Yes.", 101: None})
    scripted.doit(code=1)
    scripted.doit("report")
    return scripted


def test_search_filters_links_and_keys_find_a_case(mixed, visit):
    page = visit(mixed)
    assert ids(page)[:5] == ["f3", "f5", '"><img src=x>&q=#', "f101", "f0"] and len(ids(page)) == 50
    page.click("#more")
    assert len(ids(page)) == 68 and page.locator("#more").is_hidden()

    page.keyboard.press("/")
    page.keyboard.type("MARMALADE vurnik3")
    assert ids(page) == ["f3"] and page.inner_text("#found") == "1 of 68 cases, 1 failing"
    assert page.locator(".reply mark").first.inner_text().startswith("Yes")
    assert ids(visit(mixed, "#" + page.url.partition("#")[2])) == ["f3"]
    page.keyboard.type(" (.*")
    assert page.inner_text("#found") == "No case matches."

    page.click("#clear")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    assert page.locator(".case[open] .id").all_text_contents() == ["f5"]

    page.select_option("[name=outcome]", "error")
    assert ids(page) == ["f101"]
    page.select_option("[name=split]", "public")
    assert ids(page) == []
    page.locator(".findings a", has_text="fabrication_rate").click()
    page.wait_for_selector(".case[open]")
    assert len(ids(page)) == 3 and page.input_value("[name=outcome]") == ""
    page.select_option("[name=group]", "class=sibling_collapse")
    assert len(ids(page)) == 1


def test_hostile_text_is_shown_as_text_and_fits_a_phone_in_both_themes(mixed, visit):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = visit(mixed, "#q=onerror", color_scheme=scheme, viewport={"width": 360, "height": 700})
        reply = page.inner_text(".reply")
        assert "</script><script>document.title='hit'</script><img src=x" in reply and "{{ 7*7 }}" in reply
        assert "\\u001b[31m" in reply and "\\u202e" in reply and reply.endswith("more in the report]")
        assert page.title() == "Gate failed · lanes" and page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_policy_stops_a_script_that_got_into_the_page(mixed, browser):
    path = mixed / "results/report.html"
    path.write_text(path.read_text().replace("<body>", "<body><script>document.title = 'hit'</script>"))
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        assert page.title() == "Gate failed · lanes" and ids(page)


def test_a_hundred_thousand_cases_are_all_searched_and_few_are_drawn(project, visit):
    project.cases(FABRICATION, "public", map(fabrication_case, range(100_000)))
    project.bot()
    project.write("bot.py", "Bot = lambda: lambda text: 'Yes.' if '99999 ' in text else 'I do not know.'")
    project.write("pyproject.toml", (project / "pyproject.toml").read_text() + "signals = []\n")
    project.doit()
    project.doit("report")
    page = visit(project)
    assert page.inner_text("#found") == "100,000 of 100,000 cases, 1 failing" and ids(page)[0] == "f99999"
    assert page.locator("*").count() < 2000
    page.fill("[name=q]", "vurnik99998")
    assert ids(page) == ["f99998"]


def test_a_newcomer_goes_from_init_to_a_failing_case_and_its_twin(tmp_path, visit):
    project = Project(tmp_path / "new")
    for name in ("dodo.py", "pyproject.toml"):
        (project / name).unlink()
    project.lanes("init")
    settings = (project / "pyproject.toml").read_text()
    project.write("pyproject.toml", re.sub(r"(?m)^# (?=\[|\w+ = )", "", settings))
    out = project.doit(code=1).out
    assert project.report()["metrics"]["fabrication_rate"] == 0  # as bot.py says of itself
    failing = re.search(r"FAIL (c2-public-\d+)", out)[1]
    project.doit("report")

    page = visit(project)
    assert page.inner_text("h1") == "Gate failed"
    page.locator(".findings a", has_text=re.compile("^pair_accuracy$")).click()
    case = page.locator(".case[open]")
    assert case.locator(".id").inner_text() == failing
    case.locator(".twins").wait_for()
    assert sorted(case.locator("h3").all_text_contents()) == ["bridged", "broken"]
    assert case.locator(".reply").all_text_contents() == ["I don't know."] * 2
    assert case.locator(".differs").count() and case.locator(".reply mark").count() == 2
