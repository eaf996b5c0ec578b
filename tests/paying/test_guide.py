"""The guide to a paid model runs as it is written, and so does the workflow's check on a pull request."""

import random

import pytest
import yaml
from driver import blocks
from paying.questions import answer_sums, ask_sums

from lanes.cli.templates import workflow

PAGE = "docs/pay-for-a-model.md"
AUTHOR = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


@pytest.mark.slow
def test_the_guide_leads_from_a_plan_to_a_check_on_a_pull_request(project, server):
    rng, project.env = random.Random(0), AUTHOR
    ask_sums(project, 80, lane="faq/v1")
    answer_sums(server, lambda *_: rng.random() < 0.95)
    project.configure(blocks(PAGE, "toml")[0].replace("http://127.0.0.1:8080/v1", server.url))
    project.run("git", "init", "-q", "-b", "main")
    text = project.run("bash", "-ec", "".join(blocks(PAGE, "sh"))).text
    assert "rests on a guess" in text and "rests on the average of 60 conversations" in text and "flaky cases" in text
    assert "No regression in public beyond noise" in text and len(server.heard) == 60 + 2 * 240

    steps = yaml.safe_load((project / workflow.PATH).read_text())["jobs"]["gate"]["steps"]
    step = next(step for step in steps if step.get("name") == "Compare with the base")
    project.run("git", "commit", "-q", "--allow-empty", "-m", "The pull request")
    answer_sums(server, lambda *_: rng.random() < 0.8)
    project.doit("gate", code=None)
    summary = project.root.parent / "summary.md"
    env = {**step["env"], "RUNNER_TEMP": str(summary.parent), "GITHUB_STEP_SUMMARY": str(summary)}
    project.run("bash", "-ec", step["run"], env=env)
    assert "answer_recall got worse, beyond noise" in summary.read_text()
    project.run("bash", "-ec", step["run"], env=env | {"FAIL_ON_REGRESSION": "true"}, code=1)
