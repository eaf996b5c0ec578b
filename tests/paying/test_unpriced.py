"""A call that may have been billed counts against `max_cost`, though it told no tokens."""

import sys

import pytest
from driver import MINE
from paying.questions import PRICE, USAGE, ask_sums
from runtimes.chat_server import completion

from lanes.runtimes.meter import budget_of
from lanes.types.runtime import Price, Runtime

slow = pytest.mark.slow

BUDGET = PRICE + "max_cost = 0.7\ntimeout = 1\n"
"""The fourth call reaches it."""


def budget_with(price, max_cost):
    return budget_of(Runtime("mine", "openai", {}, price=Price(price, price), max_cost=max_cost))


def test_it_counts_as_the_dearest_call_even_if_that_comes_later():
    budget = budget_with(1, 10)
    budget.pay((1_000_000, 0))
    budget.pay_unpriced(2)
    assert not budget.take(1)
    budget.pay((1_000_000, 2_000_000))
    assert budget.take(1) == "max_cost"


@pytest.mark.parametrize(("price", "calls"), [(1000, 3), (10, 5)])
def test_the_budget_ends_though_no_call_is_ever_priced(price, calls):
    budget = budget_with(price, 5)
    for _ in range(calls):
        assert not budget.take(1)
        budget.pay_unpriced(1)
    assert budget.take(1) == "max_cost"


def hang_up(exchange):
    exchange.close_connection = True


FAULTS = {
    "a timeout": lambda it: it.server.closing.wait(30),
    "a broken connection": hang_up,
    "a gateway's timeout": lambda it: it.send({}, 504),
    "no JSON": lambda it: it.send(b"{oops"),
}


@slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_servers_fault_counts(project, server, fault):
    ask_sums(project, 9)
    server.respond = lambda it: FAULTS[fault](it) if server.heard[1:] else it.send(completion() | {"usage": USAGE})
    project.configure(server.settings(BUDGET))
    text = project.doit(code=2).text
    assert len(server.heard) == 4 and "cost at least 0.2000" in text and "3 calls failed without `usage`" in text


@slow
def test_a_call_that_was_turned_away_is_free(project, server):
    ask_sums(project, 9)
    statuses = iter([200, 429, 503, *[400] * 8])
    server.respond = lambda it: it.send(completion() | {"usage": USAGE}, next(statuses))
    project.configure(server.settings(PRICE + "max_cost = 0.3"))
    assert "may have been billed" not in project.doit(code=2).text and len(server.heard) == 11


BOT = """
import asyncio, json, os, sys, time

def reply(text):
    with open("calls.log", "a") as log:
        log.write("called\\n")
    return {{"surface": "1000", "usage": {usage}}} if "is 0 " in text else None

{start} answer(text):
    return reply(text) or {fault}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        print(json.dumps({{"id": request["id"], "turns": [answer(request["turns"][0])]}}), flush=True)
"""
FUNCTION = MINE.replace("Bot", "answer")
COMMAND = f'[tool.lanes.runtimes.mine]\nkind = "command"\ncommand = ["{sys.executable}", "bot.py"]\nversion = "1"\n'
WAYS = {
    "a function hangs": (FUNCTION, "def", "time.sleep(30)"),
    "an async function hangs": (FUNCTION, "async def", "await asyncio.sleep(30)"),
    "a function raises": (FUNCTION, "def", "1 / 0"),
    "a worker dies": (FUNCTION, "def", "os._exit(1)"),
    "a program dies": (COMMAND, "def", "os._exit(1)"),
    "a program gives no reply": (COMMAND, "def", "None"),
}


@slow
@pytest.mark.parametrize("way", WAYS)
def test_a_fault_of_the_users_code_counts(project, way):
    ask_sums(project, 9)
    settings, start, fault = WAYS[way]
    project.configure(settings + BUDGET)
    project.write("bot.py", BOT.format(usage=USAGE, start=start, fault=fault))
    run = project.doit(code=2)
    assert len(run.calls) == 4 and "mine: 4 calls" in run.text and "has reached its max_cost" in run.text
