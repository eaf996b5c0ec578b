"""Lanes made by a contract.toml: like a built-in one, or with the user's scorer."""

import os
import py_compile
import re

import pytest
from driver import FABRICATION, REPOSITORY, fabrication_case

MEMORY = "memory/v1"
LIKE = f'format = 1\nlike = "{FABRICATION}"\n'
SCORER = """
import sys

def conversations(case):
    return {conversations}

def score(case, replies):
    {score}
"""


def scored_by(project, score='return {"fine": True}', conversations='[["Hello."]]', threshold="fine"):
    project.bot()
    project.cases("own/v1", "public", [{"id": 1}])
    project.write("cases/own/v1/contract.toml", f'format = 1\nscorer = "judge"\nthresholds.{threshold}.min = 1\n')
    return project.write("judge.py", SCORER.format(score=score, conversations=conversations))


def test_editing_the_scorer_rescores_without_asking_even_past_stale_bytecode(project):
    scorer = scored_by(project, 'return {"fine": 1 < 2}')
    py_compile.compile(str(scorer), doraise=True)
    assert project.doit().calls == ["Hello."]
    before = scorer.stat()
    scorer.write_text(scorer.read_text().replace("<", ">"))
    os.utime(scorer, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.doit(code=1).calls == []
    assert project.report("own/v1")["metrics"] == {"fine": 0}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"score": "return case['word']"}, "judge.score .*\"1\".*judge.py.*KeyError: 'word'"),
        ({"score": "sys.exit(0)"}, "judge.score .* failed.*SystemExit"),
        ({"conversations": "sys.exit(0)"}, "judge.conversations .* failed"),
        ({"score": "pass\nsys.exit(0)"}, 'importing "judge" failed'),
        ({"score": "return {'fine': 'yes'}"}, "judge.score .*'yes'"),
        ({"score": "return {'fine': float('nan')}"}, "judge.score .*nan"),
        ({"conversations": "['Hello.']"}, "judge.conversations .*Hello"),
        ({"threshold": "fien"}, '"fien".*"fine"'),
    ],
)
def test_a_faulty_scorer_is_exit_2_with_its_cause(project, fault, message):
    scored_by(project, **fault)
    assert re.search(message, project.doit("gate", code=2).text)


def test_a_contract_replaces_and_drops_thresholds(project):
    contract = """
        format = 1
        like = "fabrication_control/v2"
        cluster = "article"
        thresholds = { fabrication_rate = { max = 0.02 }, trace_evidence_present = false }
        splits = { public = "evals/cases.jsonl" }
    """
    project.write("cases/mine/v1/contract.toml", contract)
    project.write("evals/cases.jsonl", (REPOSITORY / "cases/fabrication_control/v2/dev.jsonl").read_bytes())
    project.doit()
    thresholds = project.report("mine/v1", runtime="reference")["thresholds"]
    assert (thresholds["fabrication_rate"]["max"], thresholds["refusal_recall"]["min"]) == (0.02, 0.95)
    assert "trace_evidence_present" not in thresholds


def test_cases_kept_elsewhere_are_scored_and_watched(project):
    project.bot()
    project.write(f"cases/{FABRICATION}/contract.toml", 'format = 1\n[splits]\npublic = "../evals/public.jsonl"\n')
    for cases in (1, 2):
        project.cases("../../evals", "public", map(fabrication_case, range(cases)))
        assert len(project.doit().calls) == 1 and project.report()["n"] == cases


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2\nnovelty = 1", "upgrade lanes"),
        ('like = "answers"', "`format`"),
        ("format = 1", "like ="),
        ('format = 1\nlike = "answer"', '"answers/v2"'),
        ('format = 1\nscorer = "judge.py"', "without .py"),
        (LIKE + "[threshold]", '"thresholds"'),
        (LIKE + "thresholds.refusal_recal.min = 1", '"refusal_recall"'),
        (LIKE + "thresholds.refusal_recal = false", '"refusal_recall"'),
        (LIKE + "thresholds.fabrication_rate.min = 0", "max"),
        (LIKE + "thresholds.refusal_recall.min = 95", "0 to 1"),
        (LIKE + "thresholds.refusal_recall.min = nan", "0 to 1"),
        (LIKE + "thresholds.refusal_recall = 0", "{ min = 0.9 }"),
        (LIKE + 'splits.public = "gone.jsonl"', '"gone.jsonl"'),
        (LIKE + 'splits.test = "dodo.py"', '"test"'),
        (LIKE + 'splits.public = "a.jsonl.age"', "holdout"),
    ],
)
def test_a_bad_contract_is_named_with_its_remedy(project, text, message):
    project.write("cases/own/v1/contract.toml", text)
    project.cases("own/v1", "dev", [fabrication_case(0)])
    assert project.doit("build", code=2).names("contract.toml: ", message)


@pytest.mark.parametrize("threshold", ["{ min = 0 }", "false"])
def test_a_built_in_lane_cannot_be_loosened(project, threshold):
    project.write(f"cases/{FABRICATION}/contract.toml", f"format = 1\nthresholds.refusal_recall = {threshold}")
    assert project.doit(code=2).names("contract.toml: ", "frozen")
