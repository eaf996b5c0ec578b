"""A budget holds across processes, retries, turns, baselines and tasks, and the next command carries on."""

import itertools

import pytest
from driver import COMPOSITION, FABRICATION, composition_case, fabrication_case
from paying.questions import PRICE, USAGE, answer_sums, ask_sums
from runtimes.chat_server import completion

import lanes

slow = pytest.mark.slow


def test_max_calls_is_spent_exactly_and_nothing_is_asked_twice(project, server):
    ask_sums(project, 25)
    answer_sums(server)
    project.configure(server.settings("max_calls = 13\nworkers = 2\nconcurrency = 4"))
    assert "has reached its max_calls = 13; to carry on, run again with reask=none" in project.doit(code=2).text
    assert len(server.heard) == 13 and not project.report_path("sums/v1").exists()
    project.configure(server.settings("max_calls = 12\nworkers = 2\nconcurrency = 4"))
    project.doit("reask=none")
    assert len(server.heard) == len({prompt for prompt, *_ in server.heard}) == 25


@slow
@pytest.mark.parametrize("status", [429, 500, 400])
def test_retries_count_as_calls(project, server, status):
    ask_sums(project, 30)
    turn = itertools.count()
    server.respond = lambda it: it.send(completion(), 200 if next(turn) % 3 == 0 else status)
    project.configure(server.settings("max_calls = 20\nretries = 3\nworkers = 2\nconcurrency = 3"))
    assert "mine: 20 calls" in project.doit(code=2).text and len(server.heard) == 20


@slow
def test_no_conversation_is_begun_that_max_calls_would_cut(project, server):
    project.cases(COMPOSITION, "public", map(composition_case, range(6)))
    project.configure(server.settings("max_calls = 8\nturn_by_turn = true\nconcurrency = 6\ndeterministic = false"))
    plan = project.doit("plan").text
    assert "about 18 calls" in plan and "more than its max_calls = 8" in plan
    for code, calls in ((2, 6), (2, 12), (1, 18)):
        project.doit("reask=none", code=code)
        assert len(server.heard) == calls


@slow
def test_max_cost_is_exceeded_at_most_by_the_calls_in_flight(project, server):
    project.cases(COMPOSITION, "public", map(composition_case, range(40)))
    server.respond = lambda exchange: exchange.send(completion() | {"usage": USAGE})
    project.configure(server.settings(PRICE + "max_cost = 2\nturn_by_turn = true\nworkers = 2\nconcurrency = 2"))
    assert "has reached its max_cost = 2" in project.doit(code=2).text
    assert 10 <= len(server.heard) <= 13


def test_max_cost_is_an_error_where_cost_cannot_be_known(project, server):
    ask_sums(project, 20)
    answer_sums(server, usage=None)
    project.configure(server.settings(PRICE + "max_cost = 2"))
    assert "its cost cannot be known" in project.doit(code=2).text and len(server.heard) == 1


@slow
def test_the_unconstrained_baseline_shares_the_budget(project, server):
    project.cases(FABRICATION, "public", map(fabrication_case, range(5)))
    project.configure(server.settings('max_calls = 7\nbaseline = "unconstrained"'))
    assert 'runtime "mine" has reached its max_calls' in project.doit(code=2).text and len(server.heard) == 7


@slow
def test_verify_try_python_and_an_outside_holdout_keep_to_it(small):
    small.doit("pin")
    small.bot(settings="max_calls = 2")
    small.cases("../secret", "more", map(fabrication_case, range(10, 20)))
    assert len(small.doit("verify", code=2).calls) == 2
    run = small.doit("lane=fabrication_control", "holdout=secret/more.jsonl", code=2)
    assert len(run.calls) == 2 and "max_calls = 2" in run.text and "vurnik" not in run.text
    small.cases(FABRICATION, "public", map(fabrication_case, range(20, 40)))
    assert len(small.lanes("try", "fabrication_control", code=2).calls) == 2
    outcome = lanes.run("gate", root=small.root)
    assert outcome.exit_code == 2 and "max_calls" in str(outcome)
