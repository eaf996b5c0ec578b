"""`lanes history` and the page's history read the reports that git holds, and say where git has too little."""

import json
import shutil

import pytest
from driver import FABRICATION, REPOSITORY, Project, fabrication_case

from lanes.reports import stored

REPORT = f"results/mine/{FABRICATION}_public.json"


def commit(project, subject, said=None):
    if said is not None:
        project.say(said)
    project.doit(code=None)
    project.git("add", "-A")
    project.git("commit", "-qm", subject)
    return project.git("rev-parse", "HEAD").out.strip()


def history(project, *arguments):
    return json.loads(project.lanes("history", "--json", *arguments).out)


def rates(project, *arguments):
    (report,) = history(project, *arguments)["reports"]
    return [it["metrics"]["fabrication_rate"]["value"] for it in report["commits"]]


def events(project, id):
    (report,) = history(project, "--case", id)["reports"]
    return [(it["event"], it["subject"]) for it in report["commits"]]


def page(project, *variables):
    project.doit("report", *variables)
    return (project / "results/report.html").read_text()


@pytest.fixture(scope="module")
def _committed(_built, tmp_path_factory):
    project = type(_built)(tmp_path_factory.mktemp("committed"))
    shutil.copytree(_built.root, project.root, dirs_exist_ok=True)
    project.write(".gitignore", "cache/\ncalls.log\n__pycache__/\n.doit.db*\nprovenance.json\n")
    project.git("init", "-q", "-b", "main")
    commit(project, "Begin")
    commit(project, "Guess <b>boldly</b> \x1b[31m", {1: "Yes, it does.", 10: "Yes."})
    project.write("notes.txt", "No report changes here.")
    commit(project, "Take notes")
    project.cases(FABRICATION, "public", map(fabrication_case, range(1, 21)))
    commit(project, "Add cases")
    commit(project, "Stop guessing", {})
    return project


@pytest.fixture
def past(_committed, tmp_path):
    """A case breaks, the cases change, and it is mended."""
    project = type(_committed)(tmp_path / "project")
    shutil.copytree(_committed.root, project.root, dirs_exist_ok=True)
    return project


def test_each_metric_is_printed_for_each_commit_that_changed_the_report(past):
    out = past.lanes("history", "fabrication_control")
    broke = past.git("rev-parse", "HEAD~3").out[:8]
    assert out.names(broke, "fails", "0.100*", "0.900*", "Guess") and out.names("fabrication_rate", "at most 0.01")
    assert "Take notes" not in out.out and "\x1b" not in out.out and "not committed" not in out.out
    assert out.out.index("Guess") < out.out.index("the cases changed") < out.out.index("Add cases")
    commits = history(past)["reports"][0]["commits"]
    assert [(it["n"], it["cases_changed"]) for it in commits] == [(10, False), (10, False), (20, True), (20, False)]
    evidence = past.report()["evidence"]["fabrication_rate"]
    expected = {"value": 0, "low": 0, "high": evidence["high"], "min": None, "max": 0.01, "met": True}
    assert commits[-1]["metrics"]["fabrication_rate"] == expected
    assert rates(past) == [0, 0.1, 0.1, 0] and rates(past, "--limit", "2") == [0.1, 0]
    assert "--limit left out 3 older reports" in past.lanes("history", "--case", "f1", "--limit", "1").text


def test_what_is_not_committed_comes_last_and_a_stale_report_is_named(past):
    past.say({2: "Yes."})
    assert "Out of date now: mine/fabrication_control/v1/public" in past.lanes("history").text
    assert "The last report is out of date" in page(past)
    past.doit(code=1)
    assert "The last report is out of date" not in page(past)
    assert past.lanes("history").names("now", "0.050*", "not committed")
    assert events(past, "f2") == [("first", "Begin"), ("broke", "not committed")]


def test_a_case_is_traced_to_the_commits_at_which_it_flipped(past):
    assert [kind for kind, _ in events(past, "f1")] == ["first", "broke", "mended"]
    assert events(past, "f10") == [("added", "Add cases"), ("mended", "Stop guessing")]
    assert events(past, "f0") == [("first", "Begin"), ("removed", "Add cases")]
    out = past.lanes("history", "--case", "f1")
    assert out.names(past.git("rev-parse", "HEAD~3").out[:8], "Guess") and out.names("after", "Yes, it does.")
    assert "No flip" in past.lanes("history", "--case", "f2").out


def test_a_case_that_was_rewritten_did_not_flip(past):
    past.cases(FABRICATION, "public", [fabrication_case(2, "Does vurnik7 cause rain?")])
    commit(past, "Ask another thing", {7: "Yes."})
    assert events(past, "f2") == [("first", "Begin"), ("edited", "Ask another thing")]


def test_a_loosened_threshold_is_marked(past):
    past.cases("own/v1", "public", map(fabrication_case, range(4)))
    for limit in (0.1, 0.5):
        contract = f'format = 1\nlike = "{FABRICATION}"\n[thresholds]\nfabrication_rate = {{ max = {limit} }}'
        past.write("cases/own/v1/contract.toml", contract)
        commit(past, "Set the limit", {1: "Yes."})
    assert past.lanes("history", "own").names("threshold on fabrication_rate", "from at most 0.1 to at most 0.5")


def test_the_reports_of_every_release_are_read_from_git_as_from_a_file():
    paths = list((REPOSITORY / "tests/frozen").rglob("results/*/*/*_public.json"))
    assert paths
    for path in paths:
        last = list(stored.rows(path))[-1]
        with path.open("rb") as lines:
            assert stored.scan(path, lines, last.id) == (stored.read(path), last)


def test_a_merge_is_one_step(past):
    past.git("checkout", "-qb", "side")
    commit(past, "Break two", {2: "Yes.", 3: "Yes."})
    commit(past, "Mend one", {2: "Yes."})
    past.git("checkout", "-q", "main")
    past.git("merge", "-q", "--no-ff", "-m", "Merge the side", "side")
    assert rates(past) == [0, 0.1, 0.1, 0, 0.05] and events(past, "f2")[1:] == [("broke", "Merge the side")]


def test_history_follows_the_results_to_another_folder(past):
    past.git("mv", "results", "the évidence")
    settings = (past / "pyproject.toml").read_text()
    past.write("pyproject.toml", settings.replace("[tool.lanes]\n", '[tool.lanes]\nresults_dir = "the évidence"\n'))
    commit(past, "Move them", {2: "Yes."})
    assert rates(past) == [0, 0.1, 0.1, 0, 0.05]


def test_a_project_may_lie_in_a_folder_of_a_repository_whatever_the_settings_of_git(scripted):
    scripted.git("init", "-q", "..")
    for setting in ("diff.relative", "log.follow", "log.showSignature"):
        scripted.git("config", setting, "true")
    scripted.git("config", "log.showRoot", "false")
    scripted.git("config", "color.ui", "always")
    commit(scripted, "Begin")
    commit(scripted, "Guess", {1: "Yes."})
    assert rates(scripted) == [0, 0.1]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda report: b"<<<<<<< ours", "damaged"),
        (lambda report: report[:-40], "damaged"),
        (lambda report: b"", "empty"),
        (lambda report: report.replace(b'"format":1', b'"format":9'), "format 9"),
    ],
)
def test_an_unreadable_old_report_is_left_out_with_a_note(past, damage, cause):
    whole = (past / REPORT).read_bytes()
    past.write(REPORT, damage(whole))
    past.git("commit", "-qam", "Spoil it")
    spoilt = past.git("rev-parse", "HEAD").out[:8]
    past.write(REPORT, whole)
    commit(past, "Guess again", {2: "Yes."})
    (note,) = history(past)["notes"]
    assert spoilt in note and cause in note and rates(past) == [0, 0.1, 0.1, 0, 0.05]
    assert note in page(past) and 'class="value fail"' in page(past)
    compared = page(past, "against=HEAD~1")
    assert "HEAD~1 has a report that cannot be read" in compared and "No case broke" not in compared


@pytest.mark.parametrize(
    ("option", "note", "values"), [("--depth=2", "is shallow", [0.1, 0]), ("--filter=blob:none", "lacks it", [0])]
)
def test_a_clone_without_the_whole_past_says_so(past, tmp_path, option, note, values):
    past.git("config", "uploadpack.allowFilter", "true")
    past.git("clone", "-q", option, past.root.as_uri(), str(tmp_path / "clone"))
    clone = Project.__new__(Project)
    clone.root, clone.env = tmp_path / "clone", {}
    assert note in clone.lanes("history").text and rates(clone) == values
    assert note in page(clone) and 'id="cases"' in page(clone)


def test_without_commits_there_is_a_note_and_the_rest(scripted, tmp_path):
    def check(note):
        assert note in scripted.lanes("history").text and rates(scripted) == [0]
        assert note in page(scripted) and "Gate passed" in page(scripted)

    check("not in a git repository")
    scripted.git("init", "-q")
    check("no commit yet")
    scripted.git("commit", "-q", "--allow-empty", "-m", "Nothing")
    check("It begins when you commit")
    scripted.env = {"PATH": str(tmp_path / "nothing")}
    scripted.doit()
    check("cannot run git")


def test_a_case_that_was_sealed_later_is_not_shown_from_earlier_commits(past):
    past.cases(FABRICATION, "holdout", [fabrication_case(99, "Does vurnik99 cause secrets?")])
    commit(past, "Add a holdout", {99: "Yes."})
    commit(past, "Mend it", {})
    assert "secrets" in past.lanes("history", "--case", "f99").out
    (past / f"cases/{FABRICATION}/holdout.jsonl").rename(past / f"cases/{FABRICATION}/holdout.jsonl.age")
    for arguments in ((), ("--split", "holdout")):
        out = past.lanes("history", "--case", "f99", *arguments, code=2).text
        assert "sealed" in out and "secrets" not in out
    assert "secrets" not in page(past, "against=HEAD~1")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["fabrication"], '"fabrication_control"'),
        (["--case", "F1"], '"f1"'),
        (["--case", "unheard-of"], "lanes table --cases"),
        (["--limit", "0"], "1 or more"),
        (["--split", "dev"], "public"),
    ],
)
def test_a_mistake_gets_its_remedy(past, arguments, remedy):
    assert remedy in past.lanes("history", *arguments, code=2).text


def test_the_page_leaves_out_the_oldest_commits_once_it_has_read_its_fill(past, monkeypatch):
    monkeypatch.setattr("lanes.views.survey._HISTORY_BYTES", (past / REPORT).stat().st_size + 1)
    assert "Left out 2 older commits" in page(past) and "2 reports" in page(past)


@pytest.mark.slow
def test_the_page_draws_each_metric_with_its_interval_its_threshold_and_the_change_of_cases(past, visit):
    past.doit("report")
    shown = visit(past)
    assert shown.locator(".trend h3").is_visible()
    chart = shown.locator('.trends [data-metric="fabrication_rate"]')
    chart.scroll_into_view_if_needed()

    def box(selector):
        return chart.locator(selector).evaluate("it => it.getBoundingClientRect().toJSON()")

    whole, failing, limit, band, changed = map(box, ("svg", ".value.fail", ".limit", ".band", ".changed"))
    top = float(chart.locator(".scale span").first.inner_text())

    def value(y):
        return top * (whole["bottom"] - y) / whole["height"]

    def step(x):
        return 4 * (x - whole["left"]) / whole["width"]

    assert [value(failing["top"]), value(limit["top"]), value(band["top"])] == pytest.approx(
        [0.1, 0.01, 0.404], abs=0.02
    )
    assert [step(failing["left"]), step(failing["right"]), step(changed["left"])] == pytest.approx([1, 3, 2], abs=0.05)
    shown.click(".commits summary")
    assert "Guess <b>boldly</b>" in shown.inner_text(".commits") and not shown.locator(".commits b").count()
