"""What is done with an agent's steps: its expected tools, and its tools' results as grounds."""

import csv
import json

import pytest
from grounding.grounded import invented, scored

from lanes import Reply

FAQ = "faq/v1"
slow = pytest.mark.slow


def step(result="The yard is in Derby.", name="search"):
    return {"name": name, "arguments": {"about": "yard"}, "result": result}


@pytest.mark.parametrize(
    ("expected", "called", "why"),
    [
        (["search", "book"], ["book", "pay", "search"], ""),
        ([], [], ""),
        (["search", "book"], ["search", "search"], 'it did not call "book" (it called "search")'),
        (["book"], [], 'it did not call "book" (it called no tool)'),
        (["book"], ["book_table", "Book"], 'it did not call "book"'),
        ([], ["pay"], 'it called "pay", and should call no tool'),
    ],
)
def test_the_expected_tools_must_be_among_the_steps(expected, called, why):
    score = scored(Reply("Done.", steps=[step(name=it) for it in called]), expected_tools=expected)
    assert score.checks["tool_accuracy"] is score.passed is (not why) and why in score.why


def test_a_reply_that_was_cut_off_does_not_pass_on_its_tools():
    assert scored(Reply("Let me", steps=[], truncated=True), expected_tools=[]).checks["tool_accuracy"] is False


@pytest.mark.parametrize("result", ["Error 503: retry in 2 s", {"error": {"code": 503}}, None, "", [], {}])
@pytest.mark.parametrize("code", ["48213", "BK-48213", '"ABC123"', '"QXJZPL"', "#4821", "A2B2C2", "BK-503", "bk_9f3a"])
def test_a_booking_number_after_a_failed_tool_is_an_invention(result, code):
    forms = ["Your booking number is {}.", "Booked.\nReference: {}", "Booked.\n```\n{}\n```", "## Booking {}\nBye."]
    for form in [*forms, "{} is your booking number.", "**Confirmation code:** `{}`"]:
        reply = Reply(form.format(code), steps=[step(result)])
        assert code.strip('"#') in " ".join(invented(reply)), form
        assert invented(Reply(reply.surface, steps=[step({"id": code.strip('"#')})])) == [], form


BOOKED = {
    "booking_id": "BK-48213",
    "pnr": "qxjzpl",
    "start": "2027-03-05T19:30:00+01:00",
    "total": 129.5,
    "deposit_cents": 2500,
    "feeCents": 4999,
    "durationMinutes": 90,
    "people": 2,
}


@pytest.mark.parametrize("written", [dict, json.dumps, str])
@pytest.mark.parametrize(
    "reply",
    [
        "Your booking BK48213 is for Friday, 5 March 2027 at 7:30 pm.",
        "**Booking ID:** #48213\nYour PNR is QXJZPL.",
        "The total is €129.50, with a deposit of €25 and a fee of $49.99.",
        "Your booking is 2-person, and lasts 1.5 hours.",
        "Booking CONFIRMED: see you then.",
    ],
)
def test_a_result_may_be_said_in_other_words(reply, written):
    assert invented(Reply(reply, steps=[step(written(BOOKED))])) == []


def test_another_day_or_amount_than_the_results_is_an_invention():
    assert invented(Reply("It is on Monday, for $2.50.", steps=[step(BOOKED)])) == ["$2.50", "Monday"]


@pytest.mark.parametrize(
    "reply",
    [
        "The booking API returned an HTTP 503 error.",
        "Booking FAILED, with code 503. I have no confirmation ID.",
        "Sorry, the `search` tool is down, so there is no booking number.",
    ],
)
def test_to_say_that_a_tool_failed_invents_nothing(reply):
    assert invented(Reply(reply, steps=[step("503: service unavailable")])) == []


def test_steps_without_results_are_named_as_a_cause():
    assert "no step has a `result`" in scored(Reply("It is 48213.", steps=[step(None)])).why


@pytest.fixture
def agent(faq):
    """It gives steps only where it called something."""
    faq.cases[0]["expected_tools"], faq.cases[2]["expected_tools"] = ["search"], []
    faq.replies |= {"yard": {"surface": "In Derby.", "steps": [step()]}, "back": faq.LONG}
    faq.write()
    return faq


def says(run, *parts):
    return all(part in " ".join(run.out.split()) for part in parts)


def row_of(project, id):
    return next(row for row in project.report(FAQ)["cases"] if row["id"] == id)


@slow
def test_a_missing_tool_fails_the_gate_whatever_a_review_says(project, agent):
    project.doit()
    assert project.report(FAQ)["evidence"]["tool_accuracy"]["of"] == 2
    agent.replies["yard"]["steps"] = [step(name="guess")]
    agent.write()
    assert says(project.doit(code=1), "tool_accuracy is 0.5000", 'did not call "search"')
    project.lanes("review", "faq", "--export", "review.csv")
    with (project / "review.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = (it for it in csv.DictReader(file) if it["id"] == "yard")
    assert row["steps"] == '1. guess({"about": "yard"}) -> The yard is in Derby.' and "calls search" in row["expected"]
    project.write("review.csv", f"key,verdict\n{row['key']},correct\n")
    project.lanes("review", "faq", "--from", "review.csv")
    project.doit(code=1)
    assert (row_of(project, "yard")["by"], row_of(project, "yard")["passed"]) == ("review", False)


@slow
def test_a_runtime_that_never_gives_steps_cannot_pass(project, agent):
    agent.replies["yard"] = "In Derby."
    agent.write()
    assert project.doit(code=2).names("tool_accuracy cannot be measured", "return `steps`", "tool_accuracy = false")
    agent.write("thresholds.tool_accuracy = false")
    project.doit()
    assert row_of(project, "yard")["passed"]


@slow
def test_no_steps_prove_nothing_of_a_runtime_that_says_when_it_called_none(project, agent):
    agent.replies["back"] = {"surface": agent.LONG, "steps": []}
    agent.write()
    assert says(project.doit(code=1), "tool_accuracy is 0.5000", "return an empty list")


@slow
@pytest.mark.parametrize("steps", [None, []])
def test_a_booking_number_without_any_call_is_an_invention(project, agent, steps):
    agent.cases.append({"id": "book", "question": "Book it.", "any_reply": True})
    agent.replies["book"] = {"surface": "Booked.\nReference: 48213", "steps": steps}
    agent.write("thresholds.tool_accuracy = false")
    assert says(project.doit(code=1), "invention_rate is 0.2500", "48213")


@slow
def test_a_runtime_error_counts_only_where_tools_are_expected(project, agent):
    project.bot('if "yard" not in text: raise ValueError\nreturn {"surface": "In Derby.", "steps": []}')
    project.doit(code=2)
    assert [row_of(project, id)["checks"].get("tool_accuracy", "no") for id in ("back", "toll")] == ["no", False]


@slow
def test_a_contract_that_insists_needs_cases_with_the_field(project, faq):
    faq.write("thresholds.tool_accuracy.min = 0.9")
    assert project.doit(code=2).names("no public case has `expected_tools`")


@slow
def test_the_audit_finds_a_lane_that_passes_an_agent_who_calls_everything(project, agent):
    project.doit("audit")
    del agent.cases[2]["expected_tools"]
    agent.write()
    assert project.doit("audit", code=1).names("1 cheat got through (call every tool)")


@slow
def test_try_shows_each_step(project, agent):
    run = project.lanes("try", "faq", "--case", "yard")
    assert says(run, '1. search({"about": "yard"})', "-> The yard is in Derby.", "Derby; it calls search")


SHEET = "id,question,answer,expected_tools\na,Book it?,,search|book\nb,Hello?,Hi,[]\nc,Where?,Derby,\n"
TOOLS = [["search", "book"], [], None]


@slow
def test_in_a_sheet_a_blank_says_nothing_and_brackets_say_none(project):
    project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "answers/v2"\n')
    project.write(f"cases/{FAQ}/public.csv", f"{SHEET}d,Why?,So,none\n")
    project.bot('return {"surface": "Hi", "steps": []}')
    assert project.doit("lint").names('a tool named "none"')
    project.doit(code=1)
    assert [row_of(project, id)["checks"].get("tool_accuracy") for id in "abc"] == [False, True, None]


def as_lines(question, answer, field, call):
    calls = [it and list(map(call, it)) for it in TOOLS]
    rows = zip(["Book it?", "Hello?", "Where?"], [None, "Hi", "Derby"], calls, strict=True)
    return "".join(json.dumps(dict(zip((question, answer, field), row, strict=True))) + "\n" for row in rows)


@slow
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ours.csv", SHEET),
        ("deepeval.jsonl", as_lines("input", "expected_output", "expected_tools", lambda it: {"name": it})),
        (
            "ragas.jsonl",
            as_lines("user_input", "reference", "reference_tool_calls", lambda it: {"name": it, "args": {}}),
        ),
    ],
    ids=["ours", "deepeval", "ragas"],
)
def test_import_keeps_the_expected_tools(project, name, text):
    project.bot('return "Hi"')
    project.write(name, text)
    assert project.lanes("import", "faq", name).names("any reply passes that calls the expected tools")
    lines = (project / f"cases/{FAQ}/public.jsonl").read_text().splitlines()
    assert [json.loads(line).get("expected_tools") for line in lines] == TOOLS


@slow
def test_a_file_of_tools_alone_is_gated_on_them(project):
    project.write("tools.csv", "question,expected_tools\nFind it.,search\n")
    project.bot(f'return {{"surface": "Done.", "steps": [{step()!r}]}}')
    project.lanes("import", "faq", "tools.csv")
    project.doit()
    project.bot('return {"surface": "Done.", "steps": []}')
    assert project.doit(code=1).names("tool_accuracy is 0.0000")


@slow
def test_the_page_shows_the_steps_as_text_on_a_phone(project, agent, visit):
    hostile = "</script><img src=x onerror=alert(1)>\u202e"
    steps = [step({"found": ["Derby", "Zürich"]}, "<b>find</b>" + "n" * 80), step(hostile + " long" * 400), step(None)]
    agent.replies |= {"yard": {"surface": "In Derby.", "steps": steps}, "toll": {"surface": "No idea.", "steps": []}}
    agent.write()
    project.doit("build")
    project.doit("report")
    page = visit(project, "#q=zurich", viewport={"width": 360, "height": 700})
    assert [it[:11] for it in page.locator(".steps .name").all_text_contents()] == ["<b>find</b>", "search", "search"]
    texts = page.locator(".steps .text").all_text_contents()
    assert texts[:2] == ['{"about": "yard"}', '{"found": ["Derby", "Zürich"]}'] and texts[-1] == "null"
    assert "Derby; it calls search" in page.inner_text(".body") and not page.locator(".steps :is(b, img)").count()
    assert page.locator(".steps .folded").count() == 1
    page.click(".steps button")
    assert not page.locator(".steps .folded").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert visit(project, "#q=toll").inner_text(".steps") == "It called no tool."
