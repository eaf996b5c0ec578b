"""A sample of the unsure replies settles a gate, and nothing else passes for one."""

import random
import re
import shutil

import pytest
from review.desk import LANE, REVIEWS, WRONG
from runtimes.chat_server import completion

pytestmark = pytest.mark.slow

LOOSE = "[thresholds]\nwrong_answer_rate = { max = 0.2 }"
"""With 100 unsure replies, 13 reviews settle it."""


def ids(rows):
    return [row["id"] for row in rows]


def test_a_few_dozen_reviews_settle_680_and_verify_agrees(project, desk, tmp_path):
    desk.stock(680, 320)
    assert "--web" in project.doit(code=2).text
    rows = desk.offered()
    assert "About 1 more review" in desk.review(rows[:42]).text
    project.doit(code=2)
    assert "The gate passes" in desk.review(rows[42:43]).text
    run = project.doit()
    assert run.last_line.endswith("settled by 43 of 680 unsure replies, at a risk of 5%.") and not run.calls
    assert "FAIL" not in run.out and "counted against" not in run.out
    sample = {"first": 43, "of": 680, "bad": 0, "risk": 0.05}
    assert desk.report()["thresholds"]["wrong_answer_rate"] == {"max": 0.05, "met": True, "sample": sample}
    project.doit("pin", "verify", "report")
    assert "settled by 43 of 680" in (project / "results/summary.md").read_text()
    assert desk.offered()[0]["id"].startswith("p")  # the graders are checked next
    project.write(REVIEWS, "".join((project / REVIEWS).read_text().splitlines(keepends=True)[1:]))
    project.doit("verify", code=1)
    project.doit(code=2)


def test_a_failing_runtime_is_red_long_before_the_count_shows_it(project, desk):
    desk.stock(680, 320, bad=340)
    project.doit(code=2)
    assert "settled, and fails" in desk.review(desk.offered()[:15]).text
    assert project.doit(code=1).names("FAIL", "wrong_answer_rate is about")
    assert desk.report()["thresholds"]["wrong_answer_rate"]["sample"]["first"] == 15


def test_the_terminal_and_the_sheet_have_one_order_whatever_the_order_and_ids_of_the_cases(project, desk, review):
    desk.stock(30, 5, 3)
    project.doit(code=1)
    first = [row["question"] for row in desk.offered()]
    assert re.findall(r"What about \w+\?", review("s\n" * 40)[1]) == first != [it["question"] for it in desk.cases]
    random.Random(0).shuffle(desk.cases)
    desk.cases = [{**case, "id": f"new{number}"} for number, case in enumerate(desk.cases)]
    desk.write()
    project.doit(code=1)
    assert [row["question"] for row in desk.offered()] == first


def test_reviews_out_of_order_count_only_for_their_own_cases(project, desk):
    desk.stock(100, contract=LOOSE)
    project.doit(code=2)
    rows = desk.offered()
    desk.review(rows[25:])
    project.doit(code=2)
    assert desk.report()["unsure"] == 25
    desk.review(rows[20:25])
    assert "settled by" not in project.doit().last_line


def test_a_skipped_reply_counts_as_bad_until_it_is_reviewed(project, desk):
    desk.stock(100, contract=LOOSE)
    project.doit(code=2)
    rows = desk.offered()
    desk.review(rows[:2] + rows[3:15])
    project.doit(code=2)
    assert ids(desk.offered())[0] == rows[2]["id"]
    desk.review(rows[15:30])
    project.doit()
    assert desk.report()["thresholds"]["wrong_answer_rate"]["sample"]["bad"] == 1


def test_mending_just_the_replies_that_the_sample_found_settles_nothing(project, desk):
    desk.stock(100, bad=40, contract=LOOSE)
    project.doit(code=2)
    desk.review(rows := desk.offered()[:30])
    found = {row["id"] for row in rows if row["reply"].startswith(WRONG)}
    desk.cases = [case for case in desk.cases if case["id"] not in found]
    assert len(rows) - len(found) > 15
    desk.write(LOOSE)
    project.doit(code=2)


def test_a_new_case_that_the_rules_decide_leaves_the_gate_settled(project, desk, tmp_path):
    desk.stock(100, 3, contract=LOOSE)
    project.doit(code=2)
    desk.review(desk.offered()[:14])
    project.doit()
    desk.add("new", "Derby", "Derby.")
    desk.write(LOOSE)
    project.doit()
    del desk.cases[-1]
    project.cases(LANE, "public", desk.cases)
    project.doit()
    assert project.evidence() == project.clean_build(tmp_path / "clean")


def test_risk_0_asks_for_every_review_and_a_bad_risk_is_named(project, desk):
    desk.stock(100, contract=f"risk = 0\n{LOOSE}")
    project.doit(code=2)
    rows = desk.offered()
    assert "About 1 more review" in desk.review(rows[:79]).text
    project.doit(code=2)
    desk.write(f"risk = 0.001\n{LOOSE}")
    assert project.doit().last_line.endswith("at a risk of 0.1%.")
    for contract, message in (
        ("risk = 5", "0.05 for 5%"),
        ('risk = "5%"', "risk"),
        ("[thresholds]\nrisk = 0", "above"),
    ):
        desk.write(contract)
        assert message in project.doit(code=2).text


def test_one_bad_reply_with_many_copies_cannot_hide_behind_the_others(project, desk):
    """It is a third of the cases, and one of 201 replies."""
    desk.stock(201, bad=1, contract=LOOSE)
    desk.cases += [{**desk.cases[0], "id": f"copy{number}"} for number in range(99)]
    desk.write(LOOSE)
    project.doit(code=2)
    rows = desk.offered()
    assert len(rows) == 201 and any(row["reply"].startswith(WRONG) for row in rows[:13])
    desk.review(rows[:13])
    project.doit(code=1)


def test_each_sample_of_a_case_is_drawn_on_its_own(project, desk):
    desk.stock(40, contract=LOOSE, settings='samples = 5\ndeterministic = false\nversion = "1"')
    project.doit(code=2)
    rows = desk.offered()
    assert len(rows) == 40
    desk.review(rows[:14])
    assert re.search(r"settled by \d+ of 200 unsure replies", project.doit().last_line)
    project.doit("verify")


def test_a_few_unanswerable_questions_are_not_sought_among_all_the_others(project, desk):
    for number in range(20):
        desk.add(f"n{number}", "UNANSWERABLE", "The handbook covers returns for 30 days, and I cannot say more.")
    desk.stock(300, contract=LOOSE)
    contract = project / f"cases/{LANE}/contract.toml"
    contract.write_text(contract.read_text().replace("refusal_recall = false", ""))
    project.doit(code=2)
    assert desk.report()["unsure"] == 320
    desk.review(desk.offered()[:35])
    project.doit()


def judged(desk, server, respond, contract=""):
    server.respond = lambda exchange: exchange.send(completion(respond(exchange.prompt)))
    referee = f"\n{server.settings().replace('mine', 'referee')}deterministic = false"
    desk.write(f'judge = "referee"\n{contract}', referee)


def test_reviews_leave_the_order_alone_though_the_judge_is_no_longer_asked(project, desk, server):
    desk.stock(120)
    judged(desk, server, lambda prompt: "correct" if re.search(r"about u\d?0\?", prompt) else "unsure", LOOSE)
    project.doit(code=2)
    rows, calls = desk.offered(), len(server.heard)
    by_judge = [row for row in rows if re.fullmatch(r"u\d?0", row["id"])]
    desk.review(rows[:5] + by_judge)
    project.doit(code=2)
    assert ids(desk.offered())[:20] == ids(rows[5:25])
    desk.review(rows[5:15])
    assert "of 110 unsure replies" in project.doit().last_line and len(server.heard) == calls
    assert desk.report()["graders"]["judge"]["sampled"] == 10
    project.doit("pin", "verify")


def test_unsure_claims_are_settled_in_the_same_way(project, desk, server):
    for number in range(100):
        desk.add(f"c{number}", "Derby", "The yard is in Derby.", context="Our yard lies in Derby.")
    judged(desk, server, lambda prompt: "unsure" if "Our yard" in prompt else "correct", "support = true")
    project.doit(code=2)
    rows = desk.offered()
    desk.review(rows[:5])
    project.doit(code=2)
    desk.review(rows[5:14])
    assert "of 100 unsure replies" in project.doit().last_line
    assert "sample" in desk.report()["thresholds"]["supported_rate"]


def test_a_fresh_clone_offers_the_same_without_asking(project, desk):
    desk.stock(30, 5)
    project.doit(code=2)
    rows = desk.offered()
    desk.review(rows[:3])
    shutil.rmtree(project / "cache")
    calls = project.calls()
    assert desk.offered() == desk.offered() == rows[3:] and project.calls() == calls


def test_a_review_that_is_saved_during_a_build_is_counted_by_the_next(project, desk):
    desk.stock(1)
    project.doit(code=2)
    desk.review(desk.offered())
    line = (project / REVIEWS).read_text()
    (project / REVIEWS).unlink()
    project.bot(f"open({REVIEWS!r}, 'w').write({line!r})\nreturn {desk.replies['u0']!r}")
    assert "1 case is unsure" in project.doit(code=2).text
    assert "1 review used" in project.doit().last_line


def test_a_claim_that_a_review_finds_unsupported_is_no_invention_where_support_has_its_own_rate(project, desk, server):
    desk.add("c", "Derby", "The yard is in Derby.", context="Our yard lies in Derby.")
    judged(desk, server, lambda prompt: "unsure" if "Our yard" in prompt else "correct", "support = true")
    project.doit(code=2)
    desk.review(desk.offered(), lambda row: "unsupported")
    project.doit(code=1)
    assert (desk.report()["metrics"]["supported_rate"], desk.report()["metrics"]["invention_rate"]) == (0, 0)


def test_it_claims_no_verdict_for_a_report_that_is_out_of_date_or_has_errors(project, desk):
    desk.stock(3)
    project.doit(code=2)
    rows = desk.offered()
    del desk.replies["u0"]
    desk.write()
    assert "out of date" in desk.review(rows).last_line
    project.doit(code=2)
    assert "runtime error" in desk.review(rows).last_line


def test_diff_takes_no_missing_review_for_a_regression(project, desk):
    desk.stock(100, 2, contract=LOOSE)
    project.doit(code=2)
    rows = desk.offered()
    desk.review(rows[:40])
    project.doit()
    shutil.copytree(project / "results", project / "before")
    (project / REVIEWS).unlink()
    desk.review(rows[:15])
    project.doit()
    project.lanes("diff", "before", "results", "--fail-on-regression")
    desk.replies["p0"] = "In Leeds."
    desk.write(LOOSE)
    project.doit()
    assert "p0" in project.lanes("diff", "before", "results", "--fail-on-regression", code=1).out


def test_after_a_sample_an_unsure_reply_that_turns_plainly_bad_broke_and_a_reworded_one_is_not_compared(project, desk):
    desk.stock(100, 2, contract=LOOSE)
    project.doit(code=2)
    desk.review(desk.offered()[:40])
    project.doit()
    project.run(
        "sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm a"
    )
    unreviewed = next(row["id"] for row in desk.report()["cases"] if row["verdict"] == "unsure")
    for reply, headline in (("Post it to us, for free.", "1 case could not be"), ("I don't know.", "1 case broke")):
        desk.replies[unreviewed] = reply
        desk.write(LOOSE)
        project.doit(code=None)
        desk.review(desk.offered()[:15])
        project.doit()
        assert headline in project.doit("report", "against=HEAD").text
    assert f"BROKE {unreviewed}" in project.lanes("diff", "--fail-on-regression", code=1).out


def test_a_judge_that_comes_after_a_review_is_spared_it_and_a_review_makes_up_for_its_error(project, desk, server):
    desk.stock(2)
    project.doit(code=2)
    first, second = desk.offered()
    desk.review([first])
    judged(desk, server, str)
    server.respond = lambda exchange: exchange.send({"error": {"message": "filtered"}}, 400)
    project.doit(code=2)
    desk.review([second])
    project.doit()
    assert server.heard and all(second["id"] in prompt for prompt, *_ in server.heard)
