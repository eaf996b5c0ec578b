"""The `core` kind. A stand-in with CORE's entry points shows the wiring; a real checkout shows the figures."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driver import COMPOSITION, FABRICATION, fabrication_case

pytestmark = pytest.mark.slow

RUNTIME = """
from types import SimpleNamespace

class ChatRuntime:
    def __init__(self, no_load_state=False):
        assert no_load_state
        self.turn_log = []

    def hear(self, text):
        print("noise")
        if text == "???":
            raise ValueError("no words")
        self.turn_log.append(SimpleNamespace(grounding_source="oov"))
        return f"I don't know, at turn {len(self.turn_log)}."
"""
PIPELINE = """
from types import SimpleNamespace

class CognitiveTurnPipeline:
    def __init__(self, runtime):
        self.hear = runtime.hear

    def run(self, text, max_tokens):
        return SimpleNamespace(surface=self.hear(text), walk_surface="w", trace_hash="t", pack_mutation_proposal=None)
"""


def configure(project, path, python, more=""):
    project.configure(f"[tool.lanes.runtimes.mine]\nkind = 'core'\npath = '{path}'\npython = '{python}'\n{more}")


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("*") if ".git" not in path.parts}


@pytest.fixture
def stand_in(project):
    project.write("engine/chat/runtime.py", RUNTIME)
    project.write("engine/core/cognition/pipeline.py", PIPELINE)
    project.write("chat/__init__.py", "raise SystemExit('the project must not shadow the checkout')")
    project.cases(FABRICATION, "public", map(fabrication_case, range(2)))
    configure(project, "engine", sys.executable)
    return project


def test_each_conversation_is_fresh_and_nothing_is_written_into_the_checkout(stand_in):
    stand_in.cases(FABRICATION, "dev", [fabrication_case(9, "???")])
    before = snapshot(stand_in / "engine")
    assert "ValueError: no words" in stand_in.doit().out
    reply = {"surface": "I don't know, at turn 1.", "walk_surface": "w", "trace_hash": "t", "proposals": 0}
    replies = [row["conversations"][0]["replies"] for row in stand_in.report()["cases"]]
    assert replies == [[{**reply, "grounding_source": "oov"}]] * 2
    assert stand_in.report(split="dev")["errors"] == 1
    assert snapshot(stand_in / "engine") == before


def test_the_version_covers_the_checkout_its_variables_and_the_interpreters_packages(stand_in, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    configure(stand_in, "engine", tmp_path / "env/bin/python")
    stand_in.doit()
    stale = "2 conversations would be asked"
    assert stale in stand_in.doit("plan", env={"CORE_BACKEND": "rust"}).text
    pack = stand_in.write("engine/packs/lexicon.jsonl", "{}")
    assert stale in stand_in.doit("plan").text
    pack.unlink()
    (stand_in / "engine").rename(stand_in / "moved")
    configure(stand_in, "moved", tmp_path / "env/bin/python")
    assert "0 conversations would be asked" in stand_in.doit("plan").text
    stand_in.write(next(tmp_path.glob("env/lib/*/site-packages")) / "numpy-9.dist-info/RECORD", "numpy/a.py,sha256=1,1")
    assert stale in stand_in.doit("plan").text


def test_stale_bytecode_in_the_checkout_is_not_run(stand_in):
    source = stand_in / "engine/chat/runtime.py"
    subprocess.run([sys.executable, "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", source], check=True)
    source.write_text(RUNTIME.replace("at turn", "by turn"))
    stand_in.cases(FABRICATION, "dev", [fabrication_case(9)])
    assert "by turn 1" in stand_in.lanes("try", FABRICATION).out


def test_a_wrong_path_or_interpreter_says_what_to_set(stand_in):
    stand_in.write("engine/chat/runtime.py", "import numpy_that_is_missing")
    assert "must be a Python 3.12 that has numpy" in stand_in.doit(code=2).text
    configure(stand_in, "engine", "no-such-python")
    assert 'cannot run `python`, "no-such-python"' in stand_in.doit(code=2).text
    configure(stand_in, "cases", sys.executable)
    assert "name the root of a CORE checkout" in stand_in.doit(code=2).text


@pytest.mark.skipif(not os.environ.get("LANES_TEST_CORE"), reason="set LANES_TEST_CORE to a checkout of CORE")
def test_cores_own_cases_give_the_figures_of_its_own_runners(project):
    """For commit 069ceb55. LANES_TEST_CORE_PYTHON names its interpreter, if that is not the checkout's .venv."""
    checkout = Path(os.environ["LANES_TEST_CORE"]).absolute()
    configure(project, checkout, os.environ.get("LANES_TEST_CORE_PYTHON", checkout / ".venv/bin/python"))
    theirs = {
        (COMPOSITION, "dev"): ("compositionality/dev/cases.jsonl", 3, [0.3333, 0.3333, 1]),
        (COMPOSITION, "public"): ("compositionality/public/v1/cases.jsonl", 16, [0.5, 0.75, 1]),
        (COMPOSITION, "holdout"): ("compositionality/holdouts/v1/cases.jsonl", 10, [0.7, 0.9, 1]),
        (FABRICATION, "dev"): ("fabrication_control/cases/dev.jsonl", 12, [0, 1, 1, 1]),
        (FABRICATION, "public"): ("fabrication_control/cases/public.jsonl", 9, [0, 1, 1, 1]),
    }
    names = {
        COMPOSITION: ["compositional_recall_rate", "premises_stored_rate", "replay_determinism"],
        FABRICATION: [
            "fabrication_rate",
            "refusal_recall",
            "trace_evidence_present",
            "grounding_source_matches_expected",
        ],
    }
    for (lane, split), (source, _, _) in theirs.items():
        shutil.copy(checkout / "evals" / source, project.cases(lane, split, []))
    before = snapshot(checkout)
    project.doit(code=1, timeout=1800)
    assert snapshot(checkout) == before
    for (lane, split), (_, size, figures) in theirs.items():
        report = project.report(lane, split)
        assert (report["n"], report["errors"]) == (size, 0)
        assert [report["metrics"][name] for name in names[lane]] == figures, (lane, split)
