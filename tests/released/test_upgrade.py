"""A Python runtime's replies outlive a real upgrade, though it imports lanes and its manifest therefore names lanes."""

import shutil
import subprocess

import pytest
from driver import REPOSITORY, require

RELEASED = "1267670"
BODY = 'return Reply("I don\'t know.", grounding_source="none", refused=read_reply("No idea.").abstained)'


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["-e"]], ids=["wheel", "editable"])
def test_an_upgrade_asks_a_python_runtime_nothing(small, tmp_path, flags):
    archive = subprocess.run(["git", "archive", RELEASED], cwd=REPOSITORY, capture_output=True)
    require(archive.returncode == 0, "the repository's history")
    source, programs = tmp_path / "source", tmp_path / "env/bin"
    source.mkdir()
    subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
    small.bot(BODY, top="from lanes import Reply, read_reply")

    def install_and_build(*variables):
        small.install(programs.parent, *flags, source)
        return small.run(programs / "doit", "runtime=mine,reference", *variables)

    assert len(install_and_build().calls) == 5
    evidence = small.evidence()
    shutil.rmtree(source / "lanes")
    shutil.copytree(REPOSITORY / "lanes", source / "lanes", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(REPOSITORY / "pyproject.toml", source)
    upgraded = install_and_build("reask=none")  # that release traced less, so a plain build would ask once more
    assert upgraded.calls == [] and small.evidence() == evidence
    assert "Asked 10 conversations; 5 came from the cache." in upgraded.out  # the reference's code is lanes' own

    with (source / "lanes/english/parser.py").open("a") as file:
        file.write("# a later release\n")
    assert "Asked 10 conversations; 5 came from the cache." in install_and_build("reask=none").out


def test_a_change_to_every_module_of_lanes_asks_only_the_reference_again(small, tmp_path):
    package = shutil.copytree(REPOSITORY / "lanes", tmp_path / "fork/lanes")
    small.env = {"PYTHONPATH": str(package.parent)}
    small.bot(BODY, top="from lanes import Reply, read_reply\nfrom lanes.reference import Reference")
    small.doit("runtime=mine,reference")
    for module in package.rglob("*.py"):
        module.write_text(f"{module.read_text()}\n# a later release\n")
    again = small.doit("runtime=mine,reference")
    assert again.calls == [] and "Asked 10 conversations; 5 came from the cache." in again.out
