"""Tokens, cost and latency are shown and estimated, and never enter the evidence."""

import csv
import io
import re
import sys

import pytest
from driver import MINE
from paying.questions import PRICE, USAGE, answer_sums, ask_sums
from runtimes.chat_server import completion

from lanes.runtimes.meter import Meter
from lanes.runtimes.worker.metering import tokens_in
from lanes.types.runtime import Runtime


def table(project, *flags):
    return list(csv.DictReader(io.StringIO(project.lanes("table", "--format", "csv", *flags).out)))


def on_the_page(project):
    return dict(re.findall(r'<td data-label="([^"]*)">([^<]*)</td>', (project / "results/report.html").read_text()))


def test_a_few_cases_measure_the_cost_and_fill_the_cache(project, server):
    ask_sums(project, 20)
    answer_sums(server)
    project.configure(server.settings(PRICE + 'max_tokens = 10\nversion = "1"'))
    text = project.doit("plan").text
    assert "mine: about 20 calls, cost 0.90 to 1.90. That rests on a guess" in text and not server.heard

    text = project.doit("limit=4").text
    assert "no report was written and nothing was gated" in text and not (project / "results").exists()
    assert "mine: 4 calls, 400 tokens in and 80 out, cost 0.8000; latency" in text
    assert {int(prompt.split()[2]) % 4 for prompt, *_ in server.heard} == {0, 1, 2, 3}
    assert "about 16 calls, cost about 3.20. That rests on the average of 4 conversations" in project.doit("plan").text
    assert "gates and pins nothing" in project.doit("gate", "limit=4", code=2).text

    text = project.doit().text
    assert (
        len(server.heard) == 20 and "cost 3.20" in text and "saved about 400 tokens in and 80 out, cost 0.8000" in text
    )
    project.doit("limit=2")
    (row,) = table(project)
    assert [float(row[name]) for name in ("input_tokens", "output_tokens", "cost", "saved")] == [2000, 400, 4, 0.8]
    assert 0 < float(row["latency_median"]) <= float(row["latency_p95"])
    assert not any(b"token" in content or b"latency" in content for content in project.evidence().values())
    assert "The cache saved about 2,000 tokens in and 400 out, cost 4.00" in project.doit().text
    project.doit("report")
    shown = on_the_page(project)
    assert [shown[name] for name in ("Tokens in", "Tokens out", "Cost", "Saved by the cache")] == [
        "2,000",
        "400",
        "4.00",
        "4.00",
    ]


def test_what_is_unknown_is_never_shown_as_nothing(project, server):
    ask_sums(project, 3)
    answer_sums(server, usage=None)
    project.configure(server.settings(PRICE))
    assert "mine: 3 calls, tokens and cost unknown; latency" in project.doit().text
    assert "saved an unknown amount" in project.doit("reask=none").text
    assert "| unknown | unknown | unknown | unknown |" in project.lanes("table").out
    assert table(project)[0]["cost"] == ""


@pytest.mark.slow
def test_tasks_in_one_command_show_the_reports_cost_once(project, server):
    ask_sums(project, 3)
    answer_sums(server)
    project.configure(server.settings(PRICE))
    project.doit("pin", "verify", "report")
    assert len(server.heard) == 6 and float(table(project)[0]["cost"]) == 0.6
    assert on_the_page(project)["Cost"] == "0.6000"


def test_a_judges_cost_is_included(project, server):
    ask_sums(project, 3, contract='judge = "grader"')
    project.configure(server.settings(PRICE) + server.settings(PRICE).replace("mine", "grader").replace("tiny", "big"))
    said = {"tiny": "It might be 1000, 1001 or 1002.", "big": "correct"}
    server.respond = lambda exchange: exchange.send(completion(said[exchange.body["model"]]) | {"usage": USAGE})
    assert "grader: As a judge, up to 3 more calls, cost unknown" in project.doit("plan").text
    text = project.doit().text
    assert "grader: 3 calls, 300 tokens in and 60 out, cost 0.6000" in text
    assert float(table(project)[0]["cost"]) == 1.2


PROGRAM = """
import json, sys
for line in sys.stdin:
    reply = {"surface": "1000", "usage": {"input_tokens": 100, "output_tokens": 20}}
    print(json.dumps({"id": json.loads(line)["id"], "turns": [reply]}), flush=True)
"""
WAYS = {
    "a Reply": (MINE.replace("Bot", "f"), "import lanes\ndef f(text): return lanes.Reply('1000', usage={USAGE})"),
    "a conversation": (MINE, "class Bot:\n  def __call__(self, text): return {{'surface': '1000', 'usage': {USAGE}}}"),
    "a message": (
        MINE.replace("Bot", "f") + 'reply = "m"\n',
        "async def f(text): return {{'m': {{'content': '1000', 'usage_metadata': {USAGE}}}}}",
    ),
    "a path": (
        MINE.replace("Bot", "f") + 'reply = { surface = "a", usage = "{input: i, output: o}" }\n',
        "def f(text): return {{'a': '1000', 'i': 100, 'o': 20}}",
    ),
    "a program": (
        f'[tool.lanes.runtimes.mine]\nkind = "command"\ncommand = ["{sys.executable}", "bot.py"]\nversion = "1"\n',
        "",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_a_replys_usage_is_counted_capped_and_not_stored(project, way):
    ask_sums(project, 4)
    settings, code = WAYS[way]
    project.configure(f"{settings}{PRICE}max_cost = 0.5")
    project.write("bot.py", code.format(USAGE=USAGE) or PROGRAM)
    assert "3 calls, 300 tokens in and 60 out, cost 0.6000" in project.doit("build", code=2).text
    assert "1 call, 100 tokens in" in project.doit("build").text
    assert project.report("sums/v1")["cases"][0]["conversations"][0]["replies"] == [{"surface": "1000"}]


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 37}, (5, 32)),
        ({"input_tokens": 5, "output_tokens": 0, "cache_read_input_tokens": 90}, (95, 0)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": -1, "completion_tokens": 2}, None),
        ({"prompt_tokens": float("nan"), "completion_tokens": True}, None),
        ({"total_tokens": 9}, None),
        ("heavy", None),
    ],
)
def test_usage_is_read_as_providers_send_it(usage, tokens):
    assert tokens_in([{"usage": usage}]) == tokens


@pytest.mark.parametrize(
    "response",
    [
        {"usage": {"prompt_tokens": 90, "completion_tokens": 7, "cache_read_input_tokens": 80}},
        {"usage": {"input_tokens": 90, "output_tokens": 7, "total_tokens": 97, "cache_read_input_tokens": 80}},
        {"usage": {"inputTokens": 10, "outputTokens": 7, "totalTokens": 97, "cacheReadInputTokens": 80}},
        {"usageMetadata": {"promptTokenCount": 90, "candidatesTokenCount": 2, "thoughtsTokenCount": 5}},
        {"usageMetadata": {"promptTokenCount": 90, "cachedContentTokenCount": 80, "thoughtsTokenCount": 7}},
        {"usage_metadata": {"prompt_token_count": 90, "candidates_token_count": 2, "total_token_count": 97}},
        {"usage": {"billed_units": {"input_tokens": 90.0, "output_tokens": 7.0}, "tokens": {"input_tokens": 300}}},
        {"meta": {"billed_units": {"input_tokens": 90, "output_tokens": 7}}},
        {"prompt_eval_count": 90, "eval_count": 7},
        {"tokens_evaluated": 90, "tokens_predicted": 7, "tokens_cached": 80},
        {"usage_metadata": None, "response_metadata": {"token_usage": {"prompt_tokens": 90, "completion_tokens": 7}}},
        {"input": 1, "output": 2, "response_metadata": {"prompt_eval_count": 90, "eval_count": 7}},
    ],
)
def test_each_providers_own_shape_is_read_and_no_cached_token_counts_twice(response):
    assert tokens_in([response]) == (90, 7)


def test_latency_is_true_to_one_percent():
    meter = Meter(Runtime("mine", "python", {}))
    for milliseconds in range(1, 201):
        meter.note_calls({"spent": [1000 * milliseconds, None, 1, 0]}, is_answered=True)
    assert (meter.spent.latency(0.5), meter.spent.latency(0.95)) == pytest.approx((0.1, 0.19), rel=0.01)


@pytest.mark.slow
def test_a_task_of_the_users_keeps_its_own_limit(small):
    with (small / "dodo.py").open("a") as tasks:
        tasks.write(
            "\nfrom doit import get_var\ndef task_mine(): return {'actions': [f\"echo top {get_var('limit')}\"]}"
        )
    text = small.doit("score", "mine", "limit=all").text
    assert "top all" in text and "Gate passed" in text and "limit= is left to your own tasks" in text
