"""Edits in the middle of a run, and several runs at once."""

from contextlib import contextmanager

import pytest
from driver import FABRICATION, fabrication_case, wait_until

from lanes.system import disk

pytestmark = pytest.mark.slow

PAUSING = """
    word = open("word.txt").read()
    while "vurnik2" in text and os.path.exists("cache/scratch/pause"):
        time.sleep(0.01)
    return {"surface": f"I don't know {word} {helper.WORD}", "grounding_source": "none"}
"""


@contextmanager
def paused_in_the_third_case(project, expect):
    project.write("word.txt", "aaa")
    project.write("helper.py", "WORD = 'aaa'")
    project.write("index.bin", "aaa")
    project.bot(PAUSING, top="import os, time, helper", settings='watch = ["index.bin"]')
    project.write("cache/scratch/pause", "")
    with project.start("doit") as build:
        try:
            wait_until(lambda: len(project.calls()) == 3)
            yield
        finally:
            (project / "cache/scratch/pause").unlink()
        out = build.communicate(timeout=60)[0]
    assert build.returncode == 2 and expect in out, out
    assert not project.report_path().exists()


@pytest.mark.parametrize("name", ["word.txt", "helper.py", "index.bin"])
def test_replies_from_a_runtime_that_changed_mid_run_are_dropped(small, tmp_path, name):
    with paused_in_the_third_case(small, f"({name})"):
        before = (small / name).read_text()
        small.write(name, before.replace("aaa", "bbb"))
    small.doit()
    assert small.evidence() == small.clean_build(tmp_path / "edited")
    small.write(name, before)
    small.doit()
    assert b"bbb" not in small.report_path().read_bytes()


def test_a_case_file_edited_mid_run_gives_no_verdict_and_keeps_the_replies(small, tmp_path):
    with paused_in_the_third_case(small, "public.jsonl"):
        small.cases(FABRICATION, "public", map(fabrication_case, range(6)))
    assert len(small.doit().calls) == 1
    assert small.evidence() == small.clean_build(tmp_path / "clean")


def test_four_builds_at_once_ask_each_conversation_once(small, tmp_path):
    builds = [small.start("doit", *task) for task in ([], ["gate"], ["-n", "2"], [])]
    outputs = [build.communicate(timeout=60)[0] for build in builds]
    assert [build.returncode for build in builds] == [0] * 4, outputs
    assert len(small.calls()) == 5
    assert small.evidence() == small.clean_build(tmp_path / "clean")


LENIENT = 'format = 1\nlike = "fabrication_control/v1"\nthresholds.refusal_recall.min = 0'


def test_a_command_that_waited_for_its_turn_reads_the_project_as_it_then_is(small):
    small.bot('return {"surface": "", "grounding_source": "none"}', settings='lanes = ["own"]')
    small.cases("own/v1", "public", [fabrication_case(0)])
    small.write("cases/own/v1/contract.toml", LENIENT)
    with disk.locked(small.root):
        waiting = small.start("doit", "gate")
        assert "Waiting" in waiting.stdout.readline()
        small.write("cases/own/v1/contract.toml", LENIENT + ".9")
    with waiting:
        waiting.communicate(timeout=60)
    assert waiting.returncode == 1


def test_a_contract_that_is_edited_while_an_earlier_lane_runs_is_never_taken_as_applied(small):
    body = """
        subprocess.run('test -e done || printf .9 >> cases/own/v1/contract.toml; touch done', shell=True)
        return {"surface": "" if "vurnik9" in text else "I don't know.", "grounding_source": "none"}
    """
    small.bot(body, top="import subprocess")
    small.cases("own/v1", "public", [fabrication_case(9)])
    small.write("cases/own/v1/contract.toml", LENIENT)
    assert small.doit("gate", code=2).names("cases/own/v1", "contract")
    assert "refusal_recall is 0.0000" in small.doit("gate", code=1).text
