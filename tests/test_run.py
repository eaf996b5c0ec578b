"""`lanes.run` gives what doit gives, and leaves its caller's process as it was."""

import asyncio
import gc
import os
import re
import signal
import sys

import pytest
from driver import FABRICATION, fabrication_case

import lanes

PUBLIC = "mine/fabrication_control/v1/public"
SCORER = """
print("imported")

def conversations(case):
    return [[open("question.txt").read()]]

def score(case, replies):
    return {{"fine": {}}}
""".format


def surroundings():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    return os.getcwd(), handlers, gc.get_threshold(), gc.isenabled(), list(sys.path), dict(os.environ)


def test_it_gives_the_verdict_and_the_reports_and_disturbs_nothing(small, capfd):
    small.cases(FABRICATION, "dev", [fabrication_case(9)])
    before = surroundings()
    outcome = lanes.run("gate", root=small.root, runtime="mine", lane=["fabrication_control"], version=None)
    assert surroundings() == before and capfd.readouterr() == ("", "") and not small.processes()
    assert outcome and outcome.passed and outcome.exit_code == 0
    ((name, report),) = outcome.reports.items()
    assert (name, report.path) == (PUBLIC, small.report_path())
    assert report.metrics["refusal_recall"] == 1 and report.thresholds["fabrication_rate"] == {"max": 0.01, "met": True}
    run = small.doit("gate", timeout=60)
    assert run.calls == [] and run.out.endswith(f"\n{outcome}\n")


def test_a_failure_and_a_runtime_error_are_outcomes(small):
    small.bot('return "Yes."')
    outcome = lanes.run("gate", root=small.root)
    assert not outcome and not outcome.passed and outcome.exit_code == 1
    assert str(outcome).startswith(f"FAIL {PUBLIC}: fabrication_rate is 1.0000") and repr(outcome) == str(outcome)
    small.bot("raise OSError('no index')")
    outcome = lanes.run("gate", root=small.root)
    assert outcome.exit_code == 2 and "no index" in outcome.warnings[0]


def test_it_works_under_a_running_loop_and_each_call_sees_an_edited_scorer(small, capfd):
    small.write("cases/own/v1/contract.toml", 'format = 1\nscorer = "scorer"\nthresholds.fine.min = 1')
    small.cases("own/v1", "public", [{"id": "a"}])
    small.write("question.txt", "Who?")

    async def passes(verdict):
        small.write("scorer.py", SCORER(verdict))
        return lanes.run("gate", root=small.root, lane="own").passed

    assert [asyncio.run(passes(verdict)) for verdict in ("1 > 0", "1 < 0")] == [True, False]
    assert small.calls() == ["Who?"] and capfd.readouterr() == ("", "")


def test_a_scorer_that_ends_the_process_is_an_error_and_no_pass(small):
    small.write("cases/own/v1/contract.toml", 'format = 1\nscorer = "scorer"')
    small.cases("own/v1", "public", [{"id": "a"}])
    small.write("scorer.py", "import os\nos._exit(0)")
    with pytest.raises(lanes.LanesError, match="status 0"):
        lanes.run("gate", root=small.root)


def test_every_task_is_there(small, monkeypatch):
    monkeypatch.chdir(small.root)
    assert all(lanes.run(task) for task in ("plan", "build", "pin", "verify", "lint", "audit", "report"))
    assert {"SHA256SUMS", "summary.md"} <= set(os.listdir("results")) and len(small.calls()) == 10
    small.report_path().write_text("{}")
    outcome = lanes.run("verify:hashes")
    assert outcome.exit_code == 1 and "v1_public.json" in str(outcome)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "gaet"}, '"gate"'),
        ({"runtme": "mine"}, '"runtime"'),
        ({"lane": "fabrication"}, '"fabrication_control"'),
        ({"lane": []}, 'no lane ""'),
        ({"root": "missing"}, '"missing"'),
        ({"root": "cases"}, "no [tool.lanes]"),
        ({"task": "gate", "lane": FABRICATION, "holdout": "bot.py"}, "holdout="),
    ],
)
def test_bad_input_raises(small, monkeypatch, arguments, message):
    monkeypatch.chdir(small.root)
    with pytest.raises(lanes.LanesError, match=re.escape(message)):
        lanes.run(**arguments)
