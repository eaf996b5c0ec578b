"""In a real browser, the page shows why the gate is red, and to whoever is sent its address."""

import json

import pytest
from driver import MINE, Project
from stress.bots import SOURCE
from twin_labels import V2, shipped

from lanes.scoring import catalog
from lanes.views.marking import around, first_spans

slow = pytest.mark.slow
FAQ, COMPOSING = "faq/v1", V2[0]
HEBREW = "המחיר הוא 45 שקלים!"
FILLER = "Thank you for your patience. " * 300
REPLIES = {
    "q1": "I don’t know.",
    "q10": "I don't know.\r\nSorry.",
    "q11": HEBREW,
    "q12": f"{FILLER}The code is swordfish. {FILLER}",
    "q13": "Either Derby or Bath.",
    "q14": None,
}
SHOP = """
import itertools, json, re
SAID, CALLS = json.load(open("said.json")), itertools.count()

def Bot(text):
    id = re.search(r"q\\d+", text)[0]
    said = SAID.get(id, "Derby.") if id != "q15" else ["Derby.", "Bath."][next(CALLS) % 2]
    return {"surface": said + "", "sources": [f"The page on {id}."], "usage": {"input_tokens": 90, "output_tokens": 9}}
"""
FORGETFUL = """
def Bot():
    reference, turns = Reference(), []

    def reply(text):
        turns.append(text)
        said = dict(vars(reference(text)))
        if "Jade avoids pasta." in turns and text.endswith("?"):
            said["surface"] = play(CHEATS["ignore direction"], turns, 0)[-1].surface
        if text == "Lace reveals soap.":
            said["proposals"] = 0
        if text == "Opera causes hockey.":
            said["surface"] = f"Noted as {hash(text)}."
        return said

    return reply
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """2,100 groups, of which the failing ones sort last, and a second runtime."""
    project = Project(tmp_path_factory.mktemp("shop"))
    cases = [
        {
            "id": f"q{n}",
            "question": f"Where is q{n}?",
            "answer": ["Derby"],
            "group": f"{'z' * (f'q{n}' in REPLIES)}g{n}",
        }
        for n in range(2100)
    ]
    cases[11] |= {"question": "מה המחיר של q11?", "group": "מחירים (2)"}
    cases[12] |= {"must_not_say": ["swordfish"], "context": "A line of the manual.\n" * 60}
    project.cases(FAQ, "public", cases)
    project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "answers/v2"\nthresholds.answer_recall.min = 1')
    project.write("said.json", json.dumps(REPLIES).encode())
    project.write("bot.py", SHOP)
    second = MINE.replace("mine", "a_second_runtime_with_a_long_name")
    project.configure(f"{MINE}samples = 2\nprice = {{ input = 1, output = 2 }}\n{second}gate = false")
    project.doit(code=2)
    project.doit("report")
    return project


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """One broken twin is answered, which is within the lane's threshold and below its group's floor."""
    project = Project(tmp_path_factory.mktemp("twins"))
    first, second, *rest = shipped(COMPOSING, "public")
    project.cases(COMPOSING, "public", [first, second, *[it for it in rest if it["break"] == "missing"][:40]])
    project.write("bot.py", SOURCE.replace("Bot = {bot}", FORGETFUL))
    project.configure(MINE)
    project.doit(code=1)
    project.doit("report")
    return project


def opened(page):
    return page.locator(".case[open] .id").all_text_contents()


def case(visit, project, id, lane=FAQ, **options):
    page = visit(project, f"#case=mine/{lane}/public/{id}", **options)
    assert opened(page) == [id]
    return page


@slow
def test_the_address_names_the_open_case_and_keeps_the_filters(shop, visit):
    page = visit(shop)
    page.select_option("[name=outcome]", "fail")
    page.locator(".case > summary").nth(2).click()
    third = opened(page)
    assert opened(visit(shop, "#" + page.url.partition("#")[2])) == third != [page.locator(".id").first.inner_text()]
    for link in ("nav .wide >> nth=0", "nav .brand", "nav .end"):
        page.click(link)
        again = visit(shop, "#" + page.url.partition("#")[2])
        assert (opened(again), again.input_value("[name=outcome]")) == (third, "fail")
    page.locator(".case[open] > summary").click()
    assert "case=" not in page.url and "outcome=fail" in page.url
    assert case(visit, shop, "q2050").locator(".case").count() == 50
    assert "is not among them" in visit(shop, "#case=mine/faq/v1/public/gone").inner_text("#found")


@slow
def test_a_search_singles_out_an_id_and_minds_no_kind_of_quote(shop, visit):
    page = visit(shop, "#runtime=mine")
    for words, ids in {"Q1": ["q1"], "don't": ["q1", "q10"], "DON’T": ["q1", "q10"], '"know. sorry"': ["q10"]}.items():
        page.fill("[name=q]", words)
        assert page.locator(".id").all_text_contents() == ids
    assert page.inner_text(".reply") == "I don't know.\nSorry."
    page.fill("[name=q]", '"q1"')
    assert page.locator(".id").count() == 50


EDGES = """box => {
    const text = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), range = document.createRange();
    const first = text.nextNode();
    range.setStart(first, 0), range.setEnd(first, 1);
    const start = range.getBoundingClientRect().x, last = text.lastChild() ?? box.lastChild;
    const end = last.nodeType === 3 ? last : last.lastChild;
    range.setStart(end, end.length - 1), range.setEnd(end, end.length);
    return [start, range.getBoundingClientRect().x];
}"""


@slow
def test_right_to_left_text_runs_right_to_left_and_moves_nothing_around_it(shop, visit):
    page = case(visit, shop, "q11")
    for selector in (".reply", ".probe", "dd .tag bdi"):
        start, end = page.locator(f".case[open] {selector}").evaluate(EDGES)
        assert end < start, selector
    page.locator(".case[open] > summary").click()
    asked, replied = (
        it.bounding_box() for it in page.locator(".case", has_text=HEBREW).first.locator(".glimpse bdi").all()
    )
    assert asked["x"] + asked["width"] < replied["x"]


@slow
def test_the_groups_that_fail_come_first_in_the_metric_that_failed(shop, visit):
    page = visit(shop)
    (table,) = page.locator(".groups").all()
    assert table.locator("h3").inner_text().startswith("answer_recall")
    failing = table.locator("tr:has(td.fail) bdi").all_inner_texts()
    assert {"zg1", "zg14", "g15", "מחירים (2)"} <= set(failing) and len(failing) == 7
    assert "2,088 more groups, of which 0 fail" in table.inner_text()
    page.select_option("[name=group]", "group=zg13")
    assert page.locator("[name=group] option:disabled").text_content().startswith("and 100 more")


@slow
def test_errors_unsure_cases_samples_and_cost_are_shown(shop, visit):
    page = visit(shop)
    assert "mine/provenance.json" in page.inner_text(".findings .error")
    page.click(".findings .error a")
    page.wait_for_selector(".case[open]")
    assert opened(page) == ["q14"] and "provenance.json" in page.inner_text(".case[open] dl >> nth=0")
    page.click("text=1 unsure case, counted against it >> nth=0")
    page.wait_for_selector(".case[open] .tag:text('partly unsure')")  # Bath is not in its sources
    assert opened(page) == ["q13"] and "decided by\nthe rules" in page.inner_text(".case[open] dl >> nth=0")
    assert "The page on q13." in page.inner_text(".case[open]")
    page.click(".note.samples a:has-text('q15')")
    page.wait_for_selector(".case[open] .samples .pill.pass")
    assert page.locator(".case[open] .samples .text").all_inner_texts() == ["Derby.", "Bath."]
    assert "377,820" in page.inner_text("[aria-labelledby=cost]") and "`" not in page.inner_text("header")


@slow
def test_a_long_reply_folds_around_its_deciding_words_and_the_arrows_read_through_it(shop, visit):
    page = case(visit, shop, "q12")
    reply, mark = page.locator(".case[open] .reply"), page.locator(".case[open] .reply mark")
    page.wait_for_function("document.querySelector('.case[open] .reply').scrollTop > 0")
    box, words = reply.bounding_box(), mark.bounding_box()
    assert mark.inner_text() == "swordfish" and box["y"] < words["y"] < box["y"] + box["height"] < box["y"] + 200
    for button in page.locator(".case[open] button").all():
        button.click()
    assert reply.bounding_box()["height"] > 2 * box["height"]
    page.locator(".case[open] > summary").focus()
    presses = 0
    while page.evaluate("document.activeElement.parentNode.open"):
        bottom = page.evaluate("document.querySelector('.case[open]').getBoundingClientRect().bottom - innerHeight")
        page.keyboard.press("ArrowDown")
        presses += 1
    assert presses > 5 and bottom <= 0


@slow
@pytest.mark.parametrize("name", ["shop", "twins"])
def test_nothing_is_off_the_edge_of_a_phone(request, visit, name):
    page = visit(request.getfixturevalue(name), "#outcome=fail", viewport={"width": 360, "height": 700})
    past = "its => its.filter(it => it.checkVisibility() && it.getBoundingClientRect().right > 360).length"
    assert page.locator("main :is(th, td, h2, h3, p, .pill, .text, summary, select)").evaluate_all(past) == 0
    assert page.locator(".scroll").evaluate_all("its => its.every(it => it.scrollWidth <= it.clientWidth)")


@slow
def test_a_failed_floor_has_an_example_that_says_which_twin_went_wrong(twins, visit):
    page = visit(twins)
    assert "The floor is 0.5" in page.inner_text(".groups summary") and "the target does not follow" in page.inner_text(
        ".about"
    )
    assert catalog.model(COMPOSING).metric("pair_accuracy").meaning in page.inner_text(".charts")
    page.click(".example")
    page.wait_for_selector(".case[open]")
    verdicts = dict(zip(*(page.locator(f".talk {it}").all_inner_texts() for it in ("h3", ".pill")), strict=True))
    assert opened(page) == ["c2-public-002"] and verdicts == {"broken": "wrong", "bridged": "answered rightly"}


@slow
def test_a_replay_that_differs_and_a_premise_that_was_not_stored_are_shown_at_their_turn(twins, visit):
    page = case(visit, twins, "c2-public-001", COMPOSING)
    faults = page.locator(".fault").evaluate_all(
        "its => its.map(it => [it.previousSibling.firstChild.innerText, it.innerText])"
    )
    assert ["Lace reveals soap.", "This premise was not stored."] in faults
    turn, text = next(it for it in faults if "replay" in it[1])
    assert turn == "Opera causes hockey." and "First: Noted as " in text and "Then: Noted as " in text


@pytest.mark.parametrize("at", [0, 90, 100, 5000, 9990])
def test_a_cut_keeps_the_deciding_words_and_counts_what_it_hides(at):
    text = "x " * at + "The  Code" + " y" * (9990 - at)
    cut = around(text, first_spans(text, ["the code", "absent"]), 200, "<{}>")
    hidden = [int(part.partition(">")[0]) for part in cut.split("<")[1:]]
    assert "The  Code" in cut and len(cut) < 250
    assert len(cut) - sum(len(f"<{it}>") for it in hidden) + sum(hidden) == len(text)


@pytest.mark.parametrize("name", catalog.MODELS)
def test_every_lane_and_metric_says_what_it_means(name):
    lane = catalog.model(name)
    assert lane.about and all(metric.meaning for metric in lane.metrics)
