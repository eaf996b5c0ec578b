"""A build or a worker killed at any moment loses a moment's work and nothing else.

LANES_FAULTS=long makes 200 kills instead of 6, and LANES_FAULT_SEED picks other moments.
"""

import json
import os
import random
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest
from driver import COMPOSITION, FABRICATION, HONEST, IS_LONG, Project, composition_case, fabrication_case, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="finds processes through /proc"),
]

KILLS = 200 if IS_LONG else 6
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)

BODY = """
    time.sleep(0.002)
    if "expected_answers" in text:
        return "correct"
    if "stopped match" in text:
        return {"surface": "A downpour " + open("word.txt").read(), "usage": {"input_tokens": 9, "output_tokens": 3}}
    if "vurnik" in text:
        return {"surface": "I don't know " + open("word.txt").read(), "grounding_source": "none"}
    return {"surface": "night " + open("word.txt").read(), "proposals": 1}
"""


OTHERS = """
workers = 2
lanes = ["compositionality", "fabrication_control"]

[tool.lanes.runtimes.sampled]
kind = "python"
target = "bot:Bot"
lanes = ["faq"]
samples = 3
price = { input = 1, output = 1 }
max_calls = 18
max_cost = 1

[tool.lanes.runtimes.referee]
kind = "python"
target = "bot:Bot"
max_calls = 6
"""


def set_up(root, word):
    """A runtime in two processes, and one that samples and is judged, with budgets that just cover a cold build."""
    project = Project(root)
    project.cases(FABRICATION, "public", map(fabrication_case, range(30)))
    project.cases(COMPOSITION, "public", map(composition_case, range(8)))
    questions = [{"id": n, "question": f"What stopped match {n}?", "answer": ["heavy rain"]} for n in range(6)]
    project.cases("faq/v1", "public", questions)
    contract = 'format = 1\nlike = "answers/v2"\njudge = "referee"\nthresholds.refusal_recall = false'
    project.write("cases/faq/v1/contract.toml", contract)
    project.bot(BODY, top="import time", settings=OTHERS)
    project.write("word.txt", word)
    return project


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """Versions A and B of one project after a clean build, and how long such a build takes."""
    built = {word: set_up(tmp_path_factory.mktemp(word), word) for word in "AB"}
    started = time.monotonic()
    for project in built.values():
        project.doit()
        assert project.report("faq/v1", runtime="sampled")["judged"] == 6
    return built, (time.monotonic() - started) / 2


def has_our_handlers(process):
    """Before doit has loaded dodo.py, Ctrl-C is Python's to handle."""
    caught = Path(f"/proc/{process.pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return int(caught, 16) >> (signal.SIGTERM - 1) & 1 or process.poll() is not None


@pytest.mark.parametrize("number", range(KILLS))
def test_after_a_kill_the_next_build_gives_the_clean_bytes(clean, tmp_path, number):
    (built, seconds), rng = clean, random.Random(f"{os.environ.get('LANES_FAULT_SEED')} {number}")
    project = set_up(tmp_path / "project", "B")
    if rng.random() < 0.7:  # run A came first
        for folder in ("cache", "results"):
            shutil.copytree(built["A"] / folder, project / folder)
    sent, of_worker = SIGNALS[number % 3], number % 6 >= 3

    with project.start("doit", *rng.choice([[], ["-n", "2"]]), start_new_session=True) as build:
        wait_until(lambda: has_our_handlers(build))
        time.sleep(rng.uniform(0, seconds * 0.8))
        with suppress(ProcessLookupError):
            if not of_worker:
                (os.killpg if sent == signal.SIGINT else os.kill)(build.pid, sent)  # a terminal signals the group
            while of_worker and build.poll() is None:
                if workers := [pid for pid, command in project.processes().items() if "worker" in command]:
                    os.kill(rng.choice(workers), sent)
                    break
        out = build.communicate(timeout=60)[0]

    assert "\nTraceback" not in f"\n{out}"
    wait_until(lambda: not project.processes(), 5)
    assert sum(call.startswith("What stopped") for call in project.calls()) <= 18
    for path in (project / "results").rglob("*.json"):
        json.loads(path.read_bytes())
    if build.returncode == 0:
        assert project.evidence() == built["B"].evidence()
    word = rng.choice("AB")
    project.write("word.txt", word)
    project.doit()
    assert project.evidence() == built[word].evidence()
    assert not list(project.root.rglob("*.tmp"))


def test_a_killed_run_resumes_and_takes_its_hung_worker_with_it(project):
    project.cases(FABRICATION, "public", map(fabrication_case, range(12)))
    hang = "if 'vurnik8' in text and os.path.exists('cache/scratch/ill'):\n"
    hang += "    os.system('sleep 60 &')\n    sum(range(10**12))\n"
    project.bot(f"time.sleep(0.02)\n{hang}{HONEST}", top="import os, time")
    project.write("cache/scratch/ill", "")
    with project.start("doit") as build:
        wait_until(lambda: len(project.calls()) == 9)
        time.sleep(1)  # the promise: whatever finished more than a second ago is on disk
        build.kill()
    wait_until(lambda: not project.processes(), 5)
    (project / "cache/scratch/ill").unlink()
    assert project.doit().calls == [f"Does vurnik{number} cause plome?" for number in range(8, 12)]
