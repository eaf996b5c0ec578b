"""The commands of the README and of the pages on building run as they stand, and every link leads somewhere."""

import re
import tomllib

import pytest
from driver import REPOSITORY, blocks

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_tests_exist(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    tests = "".join(path.read_text() for path in (REPOSITORY / "tests").rglob("test_*.py"))
    for name in re.findall(r"`(test_\w+)`", text):
        assert f"def {name}(" in tests


@pytest.mark.slow
def test_the_readme_leads_from_a_new_project_to_a_failing_case(project):
    start, measure = blocks("README.md", "sh")[2:4]
    project.run("sh", "-ec", start)
    project.root /= "my-evals"
    written = tomllib.loads((project / "pyproject.toml").read_text())
    assert written == tomllib.loads(blocks("README.md", "toml")[0])
    project.write("app.py", blocks("README.md", "python")[0])
    out = project.run("sh", "-c", measure).out
    assert "Gate failed. Gated: mine." in out
    failing = next(row["id"] for row in project.report("compositionality/v1")["cases"] if not row["passed"])
    assert f"FAIL {failing}" in out and failing in (project / "results/report.html").read_text()


@pytest.mark.slow
def test_the_commands_for_building_pinning_and_upkeep_run(project):
    project.lanes("init")
    project.doit("pin")
    for page in ("docs/build.md", "docs/reports.md", "docs/cache.md"):
        for script in blocks(page, "sh"):
            project.run("sh", "-ec", script)
    with (project / "dodo.py").open("a") as tasks:
        tasks.write(blocks("docs/build.md", "python")[0])
    assert [project.doit("publish").out.splitlines()[-1] for _ in range(2)] == [".  publish", "-- publish"]
