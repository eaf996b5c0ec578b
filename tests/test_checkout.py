"""The repository as a newcomer gets it: cloned, or installed somewhere else."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from driver import BIN, REPOSITORY, Project
from manual.pages import blocks_of, shown
from manual.reader import Reader, is_set_up, new_folder

IN_A_CLONE, ITS_TESTS = shown("README.md", "&& doit"), shown("README.md", "&& pytest")
INSTALLS = {"git": shown("README.md", "git+https://"), "wheel": shown("README.md", "pip wheel")}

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


def without_this_environment(*folders):
    """So that only what a test installs can be found."""
    others = [folder for folder in os.environ["PATH"].split(os.pathsep) if folder != str(BIN)]
    return {"PATH": os.pathsep.join([*map(str, folders), *others]), "PYTHONPATH": "", "PIP_COMPILE": "0"}


def test_each_of_the_readmes_ways_to_install_is_run_here_or_by_ci():
    set_up = {block.text for block in blocks_of("README.md") if is_set_up("README.md", block)}
    assert set_up == {IN_A_CLONE, ITS_TESTS, *INSTALLS.values()}
    (search,) = re.findall(r"test_line=\$\((.*)\)", (REPOSITORY / ".ci/run").read_text())
    assert subprocess.check_output(search, shell=True, cwd=REPOSITORY, text=True) == ITS_TESTS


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
def test_the_readmes_first_line_installs_it_in_a_clone_and_prints_little(tmp_path):
    clone, python = fresh_clone(tmp_path / "clone"), tmp_path / "bin/python3"
    python.parent.mkdir()
    python.symlink_to(os.path.realpath(sys.executable))
    out = clone.run("sh", "-c", IN_A_CLONE, env=without_this_environment(python.parent), timeout=600).out
    built = out[out.index(".  reference") :].splitlines()  # after whatever pip has to say
    assert len(built) <= 10 and sum("not in the cache" in line for line in built) == 1
    assert [line[:3] for line in built].count("ok ") == 4 and built[-1].startswith("Gate passed")
    assert clone.run("git", "status", "--porcelain").out == ""


def installed_outside(tmp_path, source):
    """An empty folder, whose commands come from a new environment. The clone is gone, and its evidence is given too."""
    clone, outside = fresh_clone(tmp_path / "clone"), new_folder(tmp_path / "outside")
    outside.run(sys.executable, "-m", "venv", tmp_path / "env")
    outside.env = without_this_environment(tmp_path / "env/bin")
    script = INSTALLS[source].replace("https://HOST/OWNER/REPOSITORY", clone.root.as_uri())
    outside.run("sh", "-ec", script.replace("PATH/TO/CLONE", str(clone.root)), timeout=600)
    committed = clone.evidence()
    shutil.rmtree(clone.root)
    assert outside.run("python", "-c", "import lanes; print(lanes.__file__)").out.startswith(str(tmp_path / "env"))
    return outside, committed


def follow_the_readme(project):
    reader = Reader(project, "README.md")
    for words, verdict in (("lanes generate", "Gate failed"), ("sed -i", "Gate passed")):
        assert verdict in reader.through(words).out
        assert verdict in project.run("doit", "report").out
        assert "Gift wrapping" in (project / "results/report.html").read_text()
    reader.finish()


@pytest.mark.slow
def test_installed_from_a_git_address_it_runs_the_readmes_example(tmp_path):
    follow_the_readme(installed_outside(tmp_path, "git")[0])


@pytest.mark.slow
def test_installed_from_a_wheel_it_runs_the_readmes_example_and_rebuilds_the_committed_bytes(tmp_path):
    outside, committed = installed_outside(tmp_path, "wheel")
    follow_the_readme(outside)
    outside.run("sh", "-ec", "lanes init ../demo; cd ../demo; doit pin gate verify:hashes; doit verify split=dev")
    outside.root = tmp_path / "demo"
    assert outside.evidence() == committed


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
