"""The GitHub workflows: where they install lanes from, and what their steps do when the gate fails."""

import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from driver import REPOSITORY, require

from lanes.cli.templates import workflow

ADDRESS = "git+https://example.invalid/lanes"


def job(text):
    return yaml.safe_load(text)["jobs"]["gate"]


@pytest.mark.parametrize(
    ("settings", "origin", "source"),
    [
        ("", {"url": "file:///clone", "dir_info": {}}, ""),
        ('[project]\ndependencies = ["evallanes"]', None, ""),
        ('[project]\ndependencies = ["evallanes @ https://example.invalid/${{secrets.A}}"]', None, ""),
        (f'[dependency-groups]\ndev = ["evallanes[s3] @ {ADDRESS}@v1"]', None, f"evallanes[s3] @ {ADDRESS}@v1"),
        ('[tool.uv.sources]\nevallanes = {git = "https://example.invalid/lanes"}', None, f"evallanes @ {ADDRESS}"),
        (
            "",
            {"url": "https://me:token@example.invalid/lanes", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            f"evallanes @ {ADDRESS}@abc",
        ),
    ],
)
def test_lanes_is_installed_from_an_address_or_not_at_all(tmp_path, monkeypatch, settings, origin, source):
    (tmp_path / "pyproject.toml").write_text(settings)
    installed = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(workflow.metadata, "distribution", lambda name: installed)
    assert job(workflow.render(tmp_path)[0])["env"] == {"INSTALL_LANES_FROM": source}


@pytest.mark.slow
def test_the_steps_keep_the_cache_and_the_evidence_when_the_gate_fails(scripted):
    assert "set INSTALL_LANES_FROM" in scripted.lanes("init", "--no-cases", "--ci", "github").text
    steps = {step.get("name"): step for step in job((scripted / workflow.PATH).read_text())["steps"]}
    env = {"INSTALL_LANES_FROM": "", "GITHUB_STEP_SUMMARY": str(scripted / "step.md"), "STATUS": "failure"}

    def run(name, code):
        return scripted.run("bash", "-ec", steps[name]["run"], code=code, env=env).text

    assert "edit .github/workflows/lanes.yml" in run("Install", None)
    assert "::warning::Nothing was verified" in run("Verify", 0)
    scripted.doit("pin")
    scripted.say({1: "Yes."})
    run("Gate", 1)
    run("Verify", 1)
    run("Report", 0)
    assert "Gate failed" in (scripted / "step.md").read_text()
    after = list(steps)[list(steps).index("Gate") + 1 :]
    assert after == ["Save cache/", "Verify", "Report", "Compare with the base", "Upload results/"]
    assert all("always()" in steps[name]["if"] or "!cancelled()" in steps[name]["if"] for name in after)
    scripted.write(workflow.PATH, "mine")
    scripted.lanes("init", "--no-cases", "--ci", "github")
    assert (scripted / workflow.PATH).read_text() == "mine"


def test_our_own_workflow_has_the_steps_that_users_get():
    ours, theirs = job((REPOSITORY / workflow.PATH).read_text()), job(workflow.render(REPOSITORY)[0])
    for own, given in zip(ours["steps"][2:], theirs["steps"][2:], strict=True):
        assert own == ({**given, "run": own["run"]} if own["name"] in ("Install", "Verify") else given)


@pytest.mark.slow
def test_both_workflows_pass_actionlint(project):
    require(shutil.which("actionlint"), "actionlint on PATH")
    project.write("pyproject.toml", f'[project]\nname = "a"\ndependencies = ["evallanes @ {ADDRESS}"]\n')
    project.write("requirements.txt", "")
    project.lanes("init", "--no-cases", "--ci", "github")
    subprocess.run(["actionlint", project / workflow.PATH, REPOSITORY / workflow.PATH], check=True)
