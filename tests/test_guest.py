"""lanes lives in an existing repository, and never overwrites, removes or hides a file that it did not write."""

import shutil

import pytest
import yaml
from driver import FABRICATION, MINE, Project, fabrication_case

WORKFLOW = ".github/workflows/lanes.yml"
COMMIT = "git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm all"


def snapshot(project, names):
    return {name: (project / name).read_bytes() for name in names}


def test_files_of_the_users_outlast_every_command(small):
    theirs = ["results/summary.md", "results/report.html", "results/.notes.tmp", "results/mine/provenance.json"]
    theirs += ["results/run/1/v1_dev.json", "cache/v1/index.bin", "cache/v2/index.bin", "cache/v1/.a.0123abcd.tmp"]
    for name in theirs:
        small.write(name, '{"mine": 1}')
    before = snapshot(small, theirs)
    assert small.doit("pin").names("warning", "provenance.json")
    assert small.doit("report", code=2).names("summary.md", "results_dir")
    small.doit("clean")
    for words in (["check"], ["prune", "--max-size", "0b"], ["forget", "mine"]):
        small.lanes("cache", *words)
    assert snapshot(small, theirs) == before


def test_a_file_of_the_users_that_is_named_like_a_report_stops_the_build(small):
    path = small.write(f"results/mine/{FABRICATION}_summary.json", "my notes")
    assert small.doit(code=2).names("error", "v1_summary.json")
    small.doit("clean")
    assert path.read_text() == "my notes"
    path.unlink()
    small.doit()
    path = small.write(f"results/mine/{FABRICATION}_dev.json", "my notes")
    small.doit("gate", "report")
    small.doit("clean")
    assert path.read_text() == "my notes"


@pytest.mark.parametrize("split", ["public", "dev", "summary"])
def test_a_file_that_has_taken_the_place_of_a_report_is_set_aside(small, split):
    small.cases(FABRICATION, "dev", [fabrication_case(9)])
    small.doit()
    evidence = small.evidence()
    small.report_path(split=split).write_text('{"mine": 1}')
    if split == "dev":
        (small / f"cases/{FABRICATION}/dev.jsonl").unlink()  # so that its report would be removed
    small.doit("gate", "build")
    (kept,) = (small / "cache/set-aside").rglob("*.json")
    assert kept.read_text() == '{"mine": 1}' and (split == "dev" or small.evidence() == evidence)
    small.lanes("cache", "prune", "--max-size", "0b")
    assert kept.exists()


def test_our_own_views_are_replaced_and_cleaned(small):
    small.doit("gate", "report")
    small.doit("report")
    small.doit("clean")
    assert [path.name for path in (small / "results").iterdir()] == ["mine"]


@pytest.mark.slow
def test_init_chooses_other_folders_and_everything_follows_them(tmp_path):
    project = Project(tmp_path / "repository")
    theirs = ["cache/__init__.py", "results/summary.md", "cases/court/2020.txt"]
    for name in theirs:
        project.write(name, "# mine")
    project.write("pyproject.toml", '[project]\nname = "app"\n')
    project.run("git", "init", "-q")
    said = project.lanes("init", "--ci", "github").text
    assert all(f'{name}_dir = "lanes-{name}"' in said for name in ("cases", "results", "cache"))
    steps = {
        step.get("name"): step for step in yaml.safe_load((project / WORKFLOW).read_text())["jobs"]["gate"]["steps"]
    }
    paths = [steps[name]["with"]["path"] for name in ("Restore cache/", "Save cache/", "Upload results/")]
    assert paths == ["lanes-cache", "lanes-cache", "lanes-results"] and "lanes-cache/**" in steps["Save cache/"]["if"]
    for lane in (project / "lanes-cases").glob("*/v2"):  # the others show as much, in a fraction of the time
        shutil.rmtree(lane)
    project.doit("pin")
    env = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "STATUS": "success"}
    out = "".join(project.run("bash", "-ec", steps[name]["run"], env=env).out for name in ("Gate", "Verify", "Report"))
    assert "Verify passed" in out and "Gate passed" in (tmp_path / "summary").read_text()
    project.run("sh", "-ec", COMMIT)
    tracked = project.run("git", "ls-files").out.splitlines()
    assert {*theirs, "lanes-results/SHA256SUMS"} <= {*tracked} and not any("lanes-cache" in name for name in tracked)
    assert "No regression" in project.lanes("diff", "--fail-on-regression").out
    project.doit("clean")
    left = [path for name in ("cache", "results", "cases") for path in (project / name).rglob("*") if path.is_file()]
    assert len(left) == 3 and set(snapshot(project, theirs).values()) == {b"# mine"}


def test_init_in_a_project_that_is_set_up_hides_none_of_its_files_and_warns_of_ignored_results(small):
    small.write("cache/__init__.py", "")
    small.write(".gitignore", "results/\n")
    small.run("git", "init", "-q")
    assert small.lanes("init", "--no-cases", "--ci", "github").names("results/SHA256SUMS", ".gitignore:1")
    assert small.doit("pin").names("results/", ".gitignore:1")
    assert small.run("git", "check-ignore", "cache/__init__.py", "cache/v1/stamps").out == "cache/v1/stamps\n"
    assert "path: cache/v1\n" in (small / WORKFLOW).read_text()


@pytest.mark.slow
def test_folders_may_be_nested_or_outside_and_their_files_are_no_inputs(small, tmp_path):
    small.write("calls.log", "")
    small.bot(top="import os\nlist(os.walk('.'))")
    shutil.move(small / "cases", small / "my cases")
    small.configure(f'cases_dir = "my cases/"\nresults_dir = "./out/it\'s here"\ncache_dir = "{tmp_path}/far"\n{MINE}')
    small.lanes("init", "--no-cases", "--ci", "github")
    small.doit("pin", "report")
    assert small.doit("gate", "verify:hashes").calls == []
    assert not any((small / name).exists() for name in ("cases", "results", "cache")) and (tmp_path / "far/v1").is_dir()
    verify = yaml.safe_load((small / WORKFLOW).read_text())["jobs"]["gate"]["steps"][-4]
    assert "Verify passed" in small.run("bash", "-ec", verify["run"]).out
    small.run("git", "init", "-q")
    assert "text: unset" in small.run("git", "check-attr", "text", "out/it's here/SHA256SUMS").out
    small.cases(FABRICATION, "public", [fabrication_case(9)])
    assert small.doit("gate").names("Not enforced", f" cases/{FABRICATION}/public.jsonl")


@pytest.mark.parametrize(
    "setting",
    [
        'results_dir = "."',
        'cache_dir = "results"',
        'results_dir = "cases/results"',
        'cases_dir = "dodo.py"',
        "cases_dir = 'evals\\cases'",
        'cache_dir = "$HOME/cache"',
    ],
)
def test_a_folder_that_cannot_serve_is_refused(small, setting):
    small.configure(f"{setting}\n{MINE}")
    assert small.doit("lint", code=2).names("pyproject.toml", f"`{setting.split()[0]}`")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_init_notices_a_pyproject_that_doit_cannot_parse(project, encoding):
    path = project.write("pyproject.toml", "[project]\n".encode(encoding))
    assert project.lanes("init", code=2).names("pyproject.toml", "BOM")
    assert path.read_text(encoding) == "[project]\n" and not (project / "bot.py").exists()


def test_import_and_seal_work_from_a_subfolder(project):
    import pyrage

    root = project.root
    project.root = project.write("data/sheets/faq.csv", "question,answer\nWhere?,Paris\n").parent
    for split in ("public", "holdout"):
        project.lanes("import", "faq", "faq.csv", "--split", split)
    project.lanes("seal", "faq", "--to", str(pyrage.x25519.Identity.generate().to_public()))
    assert (root / "cases/faq/v1/holdout.jsonl.age").exists() and len(list(project.root.iterdir())) == 1


def test_init_gives_no_starter_to_a_project_that_has_a_runtime_and_a_lane(project):
    project.configure('[tool.lanes.runtimes.mine]\nkind = "python"\ntarget = "app:answer"')
    project.cases("faq/v1", "public", [{"id": "q", "question": "Where?", "answer": "Leeds"}])
    out = project.lanes("init", "--no-cases", "--ci", "github")
    assert not (project / "bot.py").exists() and out.last_line == "Next, run `doit`."
