"""The workflow's check on a pull request, for a model that samples."""

import random

import pytest
import yaml
from manual.reader import GIT
from paying.questions import answer_sums, ask_sums

from lanes.cli.templates import workflow


@pytest.mark.slow
def test_a_fall_beyond_noise_is_shown_and_fails_the_job_only_on_request(project, server):
    rng, project.env = random.Random(0), GIT
    ask_sums(project, 80)
    answer_sums(server, lambda *_: rng.random() < 0.95)
    project.configure(server.settings("samples = 3"))
    project.lanes("init", "--no-cases", "--ci", "github")
    project.doit("gate")
    project.run("sh", "-ec", "git init -q && git add . && git commit -qm base && git commit -qm change --allow-empty")
    answer_sums(server, lambda *_: rng.random() < 0.8)
    project.doit("gate", code=None)

    steps = yaml.safe_load((project / workflow.PATH).read_text())["jobs"]["gate"]["steps"]
    step = next(step for step in steps if step.get("name") == "Compare with the base")
    summary = project.root.parent / "summary.md"
    env = {**step["env"], "RUNNER_TEMP": str(summary.parent), "GITHUB_STEP_SUMMARY": str(summary)}
    project.run("bash", "-ec", step["run"], env=env)
    assert "answer_recall got worse, beyond noise" in summary.read_text()
    project.run("bash", "-ec", step["run"], env=env | {"FAIL_ON_REGRESSION": "true"}, code=1)
