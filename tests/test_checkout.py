"""The repository as a newcomer gets it: cloned, or installed somewhere else."""

import re
import shutil
import subprocess
import sys

import pytest
from driver import REPOSITORY, Project

COMMIT = "git init -q . && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm all"


def fresh_clone(folder):
    """Holds what a commit of the working tree would."""
    listing = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=REPOSITORY, text=True)
    clone = Project(folder)
    for name in filter(None, listing.split("\0")):
        if (REPOSITORY / name).exists():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, clone / name)
    clone.run("sh", "-c", COMMIT)
    return clone


@pytest.mark.slow
def test_a_fresh_clone_rebuilds_its_committed_bytes_anywhere(tmp_path):
    clone = fresh_clone(tmp_path / "ein anderer Ordner ü")
    shutil.rmtree(clone / "results/reference")
    elsewhere = {"LC_ALL": "C", "TZ": "Asia/Kathmandu", "PYTHONHASHSEED": "4242"}
    clone.run("doit", "-n", "2", env=elsewhere)
    assert clone.run("git", "status", "--porcelain").out == ""
    clone.run("sh", "-c", "cd results && sha256sum --strict -c SHA256SUMS")
    clone.doit("verify:hashes")
    clone.doit("verify", "split=dev")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_when_installed_outside_the_checkout(tmp_path, source):
    clone, outside = fresh_clone(tmp_path / "clone"), Project(tmp_path / "outside")
    requirement = f"git+file://{clone.root}"
    if source == "wheel":
        clone.run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, timeout=300)
        (requirement,) = tmp_path.glob("*.whl")
    outside.install("env", requirement)
    committed = clone.evidence()
    shutil.rmtree(clone.root)
    build = "doit pin gate verify:hashes && doit verify split=dev"
    outside.run("sh", "-c", f". env/bin/activate && lanes init demo && cd demo && {build}")
    outside.root /= "demo"
    assert outside.evidence() == committed
    outside.run("../env/bin/doit", "report")
    assert "Gate passed" in (outside / "results/report.html").read_text()


def test_init_adds_what_is_missing_and_overwrites_nothing(project):
    mine = {"pyproject.toml": "[project]\nname = 'x'", "bot.py": "# mine", ".gitignore": "*.log"}
    for name, text in mine.items():
        project.write(name, text)
    project.write("cases/compositionality/v1/public.csv", "mine")
    project.lanes("init")
    files = {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
    assert all((project / name).read_text().startswith(text) for name, text in mine.items())
    assert "\n[tool.lanes]\n" in (project / "pyproject.toml").read_text()
    assert not (project / "cases/compositionality/v1/public.jsonl").exists()
    assert (project / "cases/fabrication_control/v1/public.jsonl").stat().st_size
    project.lanes("init")
    assert files == {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
    project.lanes("init", "bare", "--no-cases")
    assert (project / "bare/dodo.py").exists() and not (project / "bare/cases").exists()


@pytest.mark.slow
def test_init_says_how_much_the_built_in_lanes_will_ask(project):
    said = re.search(r"will ask mine ([\d,]+) conversations", project.lanes("init", "--kind", "http").text)
    assert f"{said[1]} conversations would be asked" in project.doit("plan").out
    assert "will ask" not in project.lanes("init", "bare", "--kind", "http", "--no-cases").text
