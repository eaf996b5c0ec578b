"""The rest of lanes, on a lane of documents."""

import csv
import json

import pyrage
import pytest
from documents.shop import BY_INPUT, BY_LOAD, LANE, THINGS
from runtimes.chat_server import completion

pytestmark = pytest.mark.slow


def instead_of_declining(shop, words):
    shop.replace("app.py", "I don't know.", words)


def test_try_plan_and_limit_ask_and_count_only_what_they_say(shop):
    assert f"{2 * len(THINGS)} conversations would be asked" in shop.doit("plan").out
    case = shop.case_on("kettle")
    run = shop.lanes("try", "shop", "--case", case["id"])
    assert len(run.calls) == 2 and run.out.count(case["question"]) == 1
    assert "prices.md: The kettle costs $40." in run.text and case["edits"][0]["bridged"] in run.text
    assert len(shop.doit("limit=1", "split=public").calls) <= 2
    assert "0 cached" not in shop.doit("plan").out


@pytest.mark.parametrize("settings", [BY_INPUT, BY_LOAD, BY_INPUT + "samples = 2"])
def test_verify_gives_the_same_bytes(shop, settings):
    shop.configure(settings)
    shop.doit()
    shop.doit("pin")
    assert shop.doit("verify").last_line.startswith("Verify passed")
    shop.write("docs/news.md", "# News\n\nWe have moved.\n")
    assert "out of date" in shop.doit("report").text + (shop / "results/report.html").read_text()


def test_an_assistant_that_never_declines_is_named_so_and_diff_shows_the_fall(shop):
    shop.doit()
    (shop / "results").rename(shop / "before")
    instead_of_declining(shop, "It is $7 for 7 days.")
    assert "hardly ever declines" in shop.doit(code=1).text and shop.metrics()["fabrication_rate"] == 1
    assert "fabrication_rate" in shop.lanes("diff", "before", "--fail-on-regression", code=1).out
    assert "at best" in shop.doit("stop=early", "reask=all", code=1).text


@pytest.mark.parametrize(
    ("sources", "words", "advice"),
    [
        ("read(folder)", "retrieved, and not used", "does not answer from it"),
        ("'A page on boats.'", "not retrieved", "misses"),
    ],
)
def test_a_failing_row_says_whether_the_passage_was_retrieved(shop, sources, words, advice):
    said = f"""{{"surface": "I don't know.", "sources": [{{"id": "a", "text": {sources}}}]}}"""
    shop.replace("app.py", "reply(question, read(folder))", said)
    assert advice in shop.doit(code=1).text
    assert all(words in row["why"] for row in shop.report(LANE)["cases"])
    assert shop.metrics()["source_recall"] == (sources == "read(folder)")
    shop.doit("report")


@pytest.mark.parametrize(("page", "code"), [("next(Path(folder).rglob('*.md')).name", 0), ("'almanac.md'", 1)])
def test_a_reply_may_cite_a_file_of_the_documents_and_no_other(shop, page, code):
    said = f'{{"surface": reply(question, read(folder)) + " (Source: " + {page} + ")", "sources": [read(folder)]}}'
    shop.replace("app.py", "reply(question, read(folder))", said)
    shop.doit(code=code)
    assert shop.metrics()["invention_rate"] == code and shop.metrics()["pair_accuracy"] == 1


def test_unsure_replies_are_exit_2_until_a_review_settles_them(shop):
    instead_of_declining(shop, "There is no limit.")
    assert "lanes review" in shop.doit(code=2).text
    shop.lanes("review", "shop", "--export", "sheet.csv")
    rows = list(csv.DictReader((shop / "sheet.csv").open(encoding="utf-8-sig")))
    assert all("Its edition says" in row["question"] for row in rows)
    for verdict, code in (("abstained", 0), ("wrong", 1)):
        filled = "".join(f"{row['key']},{verdict}\n" for row in rows if "no limit" in row["reply"])
        shop.write("filled.csv", f"key,verdict\n{filled}")
        shop.lanes("review", "shop", "--from", "filled.csv")
        assert shop.doit(code=code).calls == []


@pytest.mark.parametrize(("verdict", "code"), [("abstained", 0), ("wrong", 1)])
def test_a_judge_is_asked_only_about_what_is_unsure(shop, server, verdict, code):
    server.respond = lambda exchange: exchange.send(completion(verdict))
    instead_of_declining(shop, "There is no limit.")
    shop.configure(f"{BY_INPUT}\n{server.settings().replace('mine', 'referee')}deterministic = false")
    shop.replace(f"cases/{LANE}/contract.toml", "[thresholds]", 'judge = "referee"\n[thresholds]')
    shop.doit(code=code)
    assert len(server.heard) == len(THINGS) and shop.report(LANE)["cases"][0]["by"] == "judge"
    shop.doit("verify:rerun")


@pytest.mark.parametrize("settings", [BY_INPUT, BY_LOAD])
def test_a_sealed_holdout_has_its_own_editions_and_leaves_none(shop, settings):
    shop.configure(settings)
    shop.doit()
    holdout = shop / f"cases/{LANE}/holdout.jsonl"
    cases = list(map(json.loads, holdout.read_text().splitlines()))
    identity = pyrage.x25519.Identity.generate()
    shop.env["LANES_HOLDOUT_KEY"] = str(shop.write("key.txt", f"{identity}\n"))
    assert (
        f"Removed {2 * len(cases)} cached replies" in shop.lanes("seal", "shop", "--to", str(identity.to_public())).out
    )
    holdout.unlink()
    shop.loads()
    run = shop.doit()
    assert len({*run.calls, *shop.loads()} - {"real"}) == 4 and shop.report(LANE, "holdout")["passed"]
    left = b"".join(it.read_bytes() for top in ("cache", "results") for it in (shop / top).rglob("*") if it.is_file())
    secrets = [text for it in cases for text in (it["question"], it["edits"][0]["bridged"])]
    assert [it for it in secrets if it.encode() in left or it in run.out] == []
    shop.replace(f"docs/{cases[0]['file']}", cases[0]["edits"][0]["sentence"], "")
    run = shop.doit("split=holdout", code=2)
    assert "--renew" in run.text and cases[0]["id"] not in run.out


def test_the_audit_stops_every_cheat_and_fails_a_lax_contract(shop):
    shop.lanes("generate", "linked", "--documents", "docs", "--like", "compositionality")
    run = shop.doit("audit")
    assert run.out.count(" fails ") == 24 and run.out.count("passes") == 2 and not run.calls
    shop.replace(f"cases/{LANE}/contract.toml", "max = 0.05", "max = 1")
    shop.replace(f"cases/{LANE}/contract.toml", "min = 0.75", "min = 0")
    assert shop.doit("audit", "lane=shop", code=1).names("never refuse", "GETS THROUGH")


def test_commands_that_do_not_apply_say_so(shop):
    assert "shop/v1" in shop.doit("stress", code=2).text
    shop.lanes("shrink", "shop", "--case", shop.case_on("kettle")["id"], code=2)


def test_the_page_shows_the_sentence_both_edits_and_both_replies(shop, visit):
    instead_of_declining(shop, "It is $7 for 7 days <b>.")
    shop.doit(code=1)
    shop.doit("report")
    page = visit(shop)
    assert "hardly ever declines" in page.inner_text("header")
    page.click("a.example")
    row = shop.report(LANE)["cases"][0]
    shown = page.inner_text("details[open] .body")
    edits = [it["edit"] for it in row["conversations"]]
    assert all(it in shown for it in (row["origin"], *edits, "It is $7 for 7 days <b>."))


def test_the_claims_of_both_twins_can_be_reviewed_however_many_are_unsure(shop, server):
    server.respond = lambda exchange: exchange.send(completion("unsure"))
    more = " ".join(f"We {verb} things for the outdoors." for verb in ("sell", "lend", "mend", "like", "test", "make"))
    said = f'{{"surface": reply(question, read(folder)).rstrip(".") + ". {more}", "sources": [read(folder)]}}'
    shop.replace("app.py", "reply(question, read(folder))", said)
    shop.configure(f"{BY_INPUT}\n{server.settings().replace('mine', 'referee')}deterministic = false")
    shop.replace(f"cases/{LANE}/contract.toml", "[thresholds]", 'judge = "referee"\nsupport = true\n[thresholds]')
    shop.doit(code=2)
    shop.lanes("review", "shop", "--export", "sheet.csv")
    rows = csv.DictReader((shop / "sheet.csv").open(encoding="utf-8-sig"))
    shop.write("filled.csv", "key,verdict\n" + "".join(f"{row['key']},correct\n" for row in rows))
    shop.lanes("review", "shop", "--from", "filled.csv")
    shop.doit()
