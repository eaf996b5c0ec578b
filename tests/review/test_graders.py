"""Reviews are blind, and a sample of them says how far the graders can be trusted."""

import pytest
from review.desk import WRONG
from runtimes.chat_server import completion

pytestmark = pytest.mark.slow


def test_no_way_of_reviewing_shows_a_verdict_before_the_reviewers(project, desk, review):
    desk.add("invents", "Derby", "In Derby, since 1987.", context="The yard is in Derby.")
    desk.stock(1, 1, 1)
    project.doit(code=1)
    cells = " ".join(cell for row in desk.offered() for pair in row.items() for cell in pair)
    shown = review("s\n" * 4)[1].partition("No review was saved")[0].replace("[w]rong", "").partition("Reply 1")[2]
    for text in (cells, shown):
        assert ">>1987<<" in text
        assert not [word for word in ("rules", "unsure", "wrong", "invented", "graded") if word in text.lower()]
    assert "The rules could not tell" in review("c\n")[1]


def test_failures_and_passes_come_mixed_to_the_end(project, desk):
    desk.stock(0, 200, 40)
    project.doit(code=1)
    kinds = "".join(row["id"][0] for row in desk.offered())
    assert kinds.count("p") == kinds.count("f") == 40 and set(kinds[:10]) == set(kinds[-30:]) == {"p", "f"}


def test_a_green_gate_that_the_sample_shows_wrong_is_red(project, desk):
    desk.stock(0, 400, passing_wrongly=160)
    project.doit()
    rows = desk.offered()
    assert "settled, and fails" in desk.review(rows).text
    wrong = sum(row["reply"].startswith(WRONG) for row in rows)
    run, report = project.doit(code=1), desk.report()
    assert run.names("The rules were wrong on", f"{wrong} of 20") and "graders are often wrong" in run.text
    assert report["metrics"]["wrong_answer_rate"] <= 0.05 and report["thresholds"]["wrong_answer_rate"]["refuted"]
    for estimate in (report["corrected"]["wrong_answer_rate"], report["graders"]["rules"]["error_rate"]):
        assert estimate["value"] == wrong / 20 and 0.05 < estimate["low"] < 0.4 < estimate["high"]
    project.doit("pin", "verify", "report")
    assert "<failure" in (project / "results/junit.xml").read_text()

    desk.add("another", "Derby", "Derby.")
    desk.write()
    project.doit(code=1)


def test_marking_only_the_wrong_rows_of_the_sample_is_enough(project, desk):
    desk.stock(0, 400, passing_wrongly=200)
    project.doit()
    desk.review(row for row in desk.offered() if row["reply"].startswith(WRONG))
    project.doit(code=1)


def test_one_error_is_noise_and_errors_out_of_order_are_no_sample(project, desk):
    desk.stock(0, 400)
    project.doit()
    rows = desk.offered("--sample", "400")
    desk.review(rows[1:20])
    desk.review([rows[0], *rows[300:315]], lambda row: "wrong")
    project.doit()
    checked = desk.report()["graders"]["rules"]
    assert (checked["decided"], checked["sampled"], checked["wrong"]) == (400, 20, 1)


def test_failures_weigh_by_their_share_and_not_by_how_many_were_reviewed(project, desk):
    desk.stock(0, 380, 20)
    project.doit()
    desk.review(desk.offered())  # every failure is overruled
    project.doit()
    report = desk.report()
    assert (report["graders"]["rules"]["wrong"], report["graders"]["rules"]["sampled"]) == (20, 40)
    assert report["graders"]["rules"]["error_rate"]["value"] == 0.05
    assert report["corrected"]["answer_recall"]["value"] == 1 > report["corrected"]["answer_recall"]["low"]


def test_a_judge_that_passes_everything_is_found_out_and_the_rules_are_not_blamed(project, desk, server):
    server.respond = lambda exchange: exchange.send(completion("correct"))
    referee = f"\n{server.settings().replace('mine', 'referee')}deterministic = false"
    desk.stock(400, 200, bad=200, contract='judge = "referee"', settings=referee)
    project.doit()
    desk.review(desk.offered())
    project.doit(code=1)
    graders = desk.report()["graders"]
    assert graders["rules"]["wrong"] == 0 < graders["judge"]["error_rate"]["low"] < 0.5
    assert graders["rules"]["sampled"] == graders["judge"]["sampled"] == 20
    project.doit("pin", "verify")


def test_inventions_that_the_rules_miss_are_counted_too(project, desk):
    for number in range(300):
        desk.add(f"c{number}", "Derby", "In Derby." + " It is lovely." * (number % 2), context="It is in Derby.")
    desk.write()
    project.doit()
    desk.review(desk.offered(), lambda row: "unsupported" if "lovely" in row["reply"] else "correct")
    project.doit(code=1)
    assert [name for name, it in desk.report()["thresholds"].items() if it.get("refuted")] == ["invention_rate"]


def test_mending_just_the_errors_that_were_found_is_no_green_gate(project, desk):
    desk.stock(0, 400, passing_wrongly=160)
    project.doit()
    rows = desk.offered()
    desk.review(rows)
    desk.replies |= {row["id"]: "It is in Derby." for row in rows if row["reply"].startswith(WRONG)}
    desk.write()
    assert "let through" in project.doit(code=2).text

    desk.replies = {id: said.replace("Sadly, it", "It") for id, said in desk.replies.items()}
    desk.write()
    project.doit(code=2)
    assert "settled, and passes" in desk.review(desk.offered()).text
    project.doit()


def test_a_new_judge_is_held_against_the_reviews_that_checked_the_old_one(project, desk, server):
    def judged_by(version, respond):
        server.respond = lambda exchange: exchange.send(completion(respond(exchange.prompt)))
        referee = f"\n{server.settings().replace('mine', 'referee')}deterministic = false\nversion = '{version}'"
        desk.write('judge = "referee"', referee)

    desk.stock(200, bad=100)
    judged_by(1, lambda prompt: "wrong" if WRONG in prompt else "correct")
    project.doit(code=1)
    desk.review(desk.offered()[:16])
    judged_by(2, lambda prompt: "correct")
    project.doit(code=1)
    assert desk.report()["graders"]["judge"]["wrong"] > 3
