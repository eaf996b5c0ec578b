"""The commands of the README and of the manual run as they stand, and every link leads somewhere."""

import re
import shutil

import pytest
from driver import REPOSITORY, blocks, write_shown_files

from lanes.cli.commands import COMMANDS
from lanes.cli.goals import GOALS
from lanes.project.selection import VARIABLES
from lanes.runtimes.kinds import KINDS, kind_of

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_manual_names_every_task_command_and_setting():
    text = "".join(page.read_text() for page in PAGES)
    settings = {name for kind in KINDS for name in kind_of(kind).shapes}
    names = [*(name.partition(":")[0] for name in GOALS), *COMMANDS, *VARIABLES, *settings]
    assert [name for name in names if not re.search(rf"(`|doit |lanes |\n){name}\b", text)] == []


@pytest.mark.slow
def test_the_readme_leads_to_a_red_gate_and_a_green_one_and_the_tutorial_on_to_ci(project):
    for name in ("dodo.py", "pyproject.toml"):
        (project / name).unlink()
    write_shown_files(project, "README.md")
    *_, red, green = blocks("README.md", "sh")
    out = project.run("sh", "-ec", red, code=1).out
    assert all(part in out for part in blocks("README.md", "console")[0].split("...\n"))
    out = project.run("sh", "-ec", green).out
    assert "FAIL" not in out and "0.000-0.390" in out and "Gate passed" in out
    look, renew, add, keep = blocks("docs/tutorial.md", "sh")
    assert "0 conversations asked" in project.run("sh", "-ec", look).out
    assert "1 renewed" in project.run("sh", "-ec", renew).out
    write_shown_files(project, "docs/tutorial.md")
    assert "Asked 3 conversations" in project.run("sh", "-ec", add).out
    assert "Audit passed" in project.run("sh", "-ec", keep).out


@pytest.mark.slow
def test_the_commands_of_the_reference_run_and_the_first_build_is_short(project):
    project.lanes("init")
    first = project.doit().out.splitlines()
    assert len(first) <= 10 and sum("not in the cache" in line for line in first) == 1
    assert [line[:3] for line in first].count("ok ") == 4 and first[-1].startswith("Gate passed")
    project.doit("pin")
    project.run("sh", "-ec", blocks("docs/reference.md", "sh")[0])
    with (project / "dodo.py").open("a") as tasks:
        tasks.write(blocks("docs/reference.md", "python")[0])
    assert [project.doit("publish").last_line for _ in range(2)] == [".  publish", "-- publish"]


SHELL = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    said = ["", "same"] if request["turns"][1:] else ["A downpour, hello."]
    print(json.dumps({"id": request["id"], "turns": said}), flush=True)
"""


@pytest.mark.slow
def test_a_contributor_adds_a_lane_a_kind_and_a_grader_with_a_file_and_a_name_each(project, tmp_path):
    package = shutil.copytree(REPOSITORY / "lanes", tmp_path / "fork/lanes")
    additions = {
        "scoring/echo_v1.py": ("scoring/catalog.py", "BUILT_IN = (", '"echo/v1", '),
        "runtimes/shell.py": ("runtimes/kinds.py", "KINDS = (", '"shell", '),
        "scoring/grading/sameness.py": ("reports/judging.py", "METHODS = {", '"shell": "sameness", '),
    }
    for (name, (file, table, entry)), code in zip(
        additions.items(), blocks("docs/contributing.md", "python"), strict=True
    ):
        (package / name).write_text(code)
        (package / file).write_text((package / file).read_text().replace(table, table + entry))
    project.env = {"PYTHONPATH": str(package.parent)}
    project.write("bot.py", SHELL)
    project.configure('[tool.lanes.runtimes.mine]\nkind = "shell"\nline = "python bot.py"')
    project.cases("echo/v1", "public", [{"id": "e", "word": "hello"}])
    project.cases("faq/v1", "public", [{"id": "q", "question": "What stopped it?", "answer": ["heavy rain"]}])
    project.write(
        "cases/faq/v1/contract.toml",
        'format = 1\nlike = "answers/v2"\njudge = "mine"\nthresholds.refusal_recall = false',
    )
    project.doit()
    assert (
        project.report("echo/v1")["metrics"] == {"echo_rate": 1}
        and project.report("faq/v1")["cases"][0]["by"] == "judge"
    )
