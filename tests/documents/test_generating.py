"""`lanes generate` with documents, the team's questions and a writer, and `--renew` when the documents change."""

import json

import pytest
from documents.shop import BY_INPUT, LANE, THINGS
from runtimes.chat_server import completion

slow = pytest.mark.slow


def cases_of(shop, lane):
    return list(map(json.loads, shop.lines(lane).values()))


def test_every_fact_gives_a_case_and_the_splits_are_all_there(shop):
    assert sorted(path.name for path in (shop / "cases" / LANE).iterdir()) == [
        "contract.toml",
        "dev.jsonl",
        "holdout.jsonl",
        "public.jsonl",
    ]
    assert len(shop.lines()) == len(THINGS)
    kettle = shop.case_on("kettle")
    assert (kettle["file"], kettle["original"]) == ("prices.md", "$40") and kettle["target"] != "$40"


@slow
def test_compositionality_needs_the_second_page(shop):
    shop.lanes("generate", "linked", "--documents", "docs", "--like", "compositionality")
    shop.doit("lane=linked")
    shop.replace("app.py", 'rglob("*.md")', 'rglob("[!s]*.md")')
    shop.doit("lane=linked", code=1)
    assert shop.metrics("linked/v1")["answer_recall"] == 0


@slow
def test_size_limits_the_public_split(shop):
    shop.lanes("generate", "few", "--documents", "docs", "--size", "5")
    assert len((shop / "cases/few/v1/public.jsonl").read_text().splitlines()) == 5


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--documents", "nowhere"], "no such folder"),
        (["--documents", "."], "a runtime could read the answers"),
        (["--documents", "thin"], "A fact is an amount"),
        (["--documents", "docs", "--no-premises"], "goes only with --facts"),
        (["--documents", "docs", "--map", "question=Q"], "goes only with --questions"),
        (["--documents", "docs", "--writer", "nobody"], 'no runtime "nobody"'),
        (["--facts", "facts.tsv", "--writer", "mine"], "goes only with --documents"),
        (["--renew"], 'no lane "new"'),
    ],
)
def test_bad_input_says_what_to_do_and_writes_nothing(shop, flags, words):
    shop.write("thin/a.md", "# Hello\n\nThe kettle costs $40.\n")
    assert words in shop.lanes("generate", "new", *flags, code=2).text and not (shop / "cases/new").exists()


def test_only_the_teams_questions_are_asked_and_the_rest_are_named_with_the_reason(shop):
    shop.write(
        "faq.csv",
        """\
        id,Asked,Expected
        kettle,What will a kettle set me back?,It is $40.
        kayak,How long can I keep the kayak?,two weeks
        tent,Price of the tent?,310
        who,What do you sell?,things for the outdoors
        yacht,What does a yacht cost?,$77
        none,Do you deliver?,UNANSWERABLE
        chance,How much is delivery to Leeds?,$85
        """,
    )
    mapped = ("--map", "question=Asked", "--map", "answer=Expected")
    run = shop.lanes("generate", "faq", "--documents", "docs", "--questions", "faq.csv", *mapped)
    assert {it["id"]: it["question"] for it in cases_of(shop, "faq/v1")} == {
        "kettle": "What will a kettle set me back?",
        "kayak": "How long can I keep the kayak?",
        "tent": "Price of the tent?",
    }
    for words in (
        "4 of 7 questions",
        "or a name: who",
        "do not state its answer: yacht",
        "no answer: none",
        ": chance",
    ):
        assert words in run.text
    shop.doit("lane=faq")


@slow
def test_a_teams_questions_work_in_another_language(shop):
    pages = "Der Urlaub beträgt 30 Tage im Jahr. Die Probezeit dauert 6 Monate. Das Jobticket kostet 49 € im Monat."
    shop.write("de/regeln.md", f"# Regeln\n\n{pages}\n")
    shop.write("faq.csv", "question,answer\nWie viel Urlaub gibt es?,30 Tage\nWas kostet das Jobticket?,49 €\n")
    shop.lanes("generate", "faq", "--documents", "de", "--questions", "faq.csv")
    assert sorted(it["original"] for it in cases_of(shop, "faq/v1")) == ["30 Tage", "49 €"]


@slow
def test_a_writer_words_questions_once_within_its_budget_and_cannot_leak(shop, server):
    def write(exchange):
        thing = next(it for it in THINGS if it in exchange.prompt)
        own = {"kettle": "Why is the kettle $40, and how much is it?", "tent": "I don't know.", "stove": "Is it hot?"}
        exchange.send(completion(own.get(thing, f"Sure!\nWhat is the figure for the {thing}?")))

    server.respond, flags = write, ("--documents", "docs", "--writer", "pen")
    pen = server.settings().replace("mine", "pen")
    shop.configure(f"{BY_INPUT}\n{pen}max_calls = 3")
    assert "max_calls" in shop.lanes("generate", "worded", *flags, code=2).text and len(server.heard) == 3
    shop.configure(f"{BY_INPUT}\n{pen}")
    assert "gives the value away (1)" in shop.lanes("generate", "worded", *flags).text
    shop.lanes("generate", "again", *flags)
    assert len(server.heard) == len(THINGS) and shop.lines("again/v1") == shop.lines("worded/v1")
    cases = cases_of(shop, "worded/v1")
    assert sum(it["worded_by"] == "writer" for it in cases) == len(THINGS) - 3
    assert not any(it["original"] in prompt + it["question"] for it in cases for prompt, _, _ in server.heard)
    shop.doit("lane=worded", "runtime=mine")


CHANGES = {
    "its value changes": lambda shop: shop.replace("docs/prices.md", "kettle costs $40", "kettle costs $43"),
    "its words change": lambda shop: shop.replace("docs/prices.md", "kettle costs", "kettle now costs"),
    "a new page restates it": lambda shop: shop.write("docs/sale.md", "# Sale\n\nA kettle is forty dollars.\n"),
    "it is gone": lambda shop: shop.replace("docs/prices.md", "The kettle costs $40.", ""),
    "a link gives it away": lambda shop: shop.write("docs/sale.md", "# Sale\n\nBuy [the $40 kettle](prices.md).\n"),
}


@pytest.mark.parametrize("change", [pytest.param(it, marks=[slow] * bool(at)) for at, it in enumerate(CHANGES)])
def test_a_stale_case_is_exit_2_and_renewing_keeps_every_other(shop, change):
    shop.doit()
    before, id = shop.lines(), shop.case_on("kettle")["id"]
    CHANGES[change](shop)
    run = shop.doit(code=2)
    assert id in run.out and "`lanes generate shop/v1 --renew`" in run.out and not run.calls
    shop.doit("lint", code=2)
    assert id in shop.lanes("generate", "shop", "--renew").text
    after = shop.lines()
    assert before.pop(id) != after.pop(id, None) and before == after
    assert (id in shop.lines()) == (change not in ("it is gone", "a link gives it away"))
    shop.doit()


@slow
def test_a_page_that_touches_no_fact_is_asked_about_again_and_needs_no_renewal(shop):
    shop.doit()
    shop.write("docs/news.md", "# News\n\nWe have moved.\n")
    run = shop.doit()
    assert "the documents or their edits changed" in run.out and len(run.calls) == 2 * len(THINGS)
    assert len(list((shop / "cache/v1/editions" / LANE).iterdir())) == 2
    before = shop.lines()
    assert "0 renewed, 0 dropped" in shop.lanes("generate", "shop", "--renew").text and shop.lines() == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"target": "$1"}, '"target" is not what'),
        ({"page": {"file": "../../out.md", "bridged": ["x"], "broken": ["y"]}}, "inside the documents"),
    ],
)
def test_a_case_that_was_edited_by_hand_into_a_false_one_is_refused(shop, change, words):
    first, *rest = (shop / f"cases/{LANE}/public.jsonl").read_text().splitlines()
    shop.cases(LANE, "public", [{**json.loads(first), **change}, *map(json.loads, rest)])
    assert words in shop.doit(code=2).text
