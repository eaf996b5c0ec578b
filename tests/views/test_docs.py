"""The commands in the docs run as they are written."""

import pytest
from driver import MINE, REPOSITORY, blocks

pytestmark = pytest.mark.slow

AUTHOR = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def follow(project, page):
    for path in (REPOSITORY / "cases").rglob("*.jsonl"):  # `lanes init` keeps lanes that are already there
        project.write(path.relative_to(REPOSITORY), b"".join(path.read_bytes().splitlines(keepends=True)[:12]))
    project.run("git", "init", "-q", "-b", "main")
    return project.run("bash", "-ec", "".join(blocks(f"docs/{page}", "sh")), env=AUTHOR, timeout=600).text


def test_reading_the_results(project):
    project.lanes("init", "--no-cases")
    project.configure(MINE)
    text = follow(project, "read-the-results.md")
    assert "Regression" in text and "No regression" in text and r"\begin{tabular}" in text
    assert (project / "cases.csv").read_text().startswith('"runtime","lane"')


def test_running_in_ci(project):
    text = follow(project, "gate-in-ci.md")
    assert "Gate passed" in text and "No regression" in text
    assert (project / ".github/workflows/lanes.yml").exists()
    assert project.run("git", "status", "--porcelain").out == ""
