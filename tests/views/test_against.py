"""`doit report against=REVISION` puts what broke first, and never says that nothing did when it cannot tell."""

import shutil

import pytest
import yaml
from driver import COMPOSITION, FABRICATION, MINE, composition_case, fabrication_case

from lanes.cli.templates import workflow


@pytest.fixture
def changed(scripted, hostile):
    """Since its commit, five cases broke and one was mended."""
    scripted.say({0: "Yes."})
    scripted.doit(code=1)
    scripted.commit()
    scripted.git("branch", "-M", "main")
    scripted.say({1: hostile, **dict.fromkeys(range(2, 6), "Yes, always.")})
    scripted.doit(code=1)
    return scripted


def views(project):
    return [(project / "results" / name).read_text() for name in ("report.html", "summary.md")]


def test_the_summary_begins_with_what_broke(changed):
    assert "5 cases broke since main, and 1 was mended." in changed.doit("report", "against=main").text
    summary = views(changed)[1]
    assert summary.index("**Broke** `f2`") < summary.index("after: `Yes, always.`") < summary.index("**Failed**")
    assert "before: `I don't know.`" in summary and "\n# heading" not in summary and "\n::error" not in summary
    changed.doit("report")
    assert not any("broke since" in view for view in views(changed))


def test_only_a_whole_comparison_says_plainly_that_nothing_broke(scripted):
    def headline():
        return scripted.doit("report", "against=HEAD").text

    scripted.say({0: "Yes."})
    scripted.doit(code=1)
    scripted.commit()
    assert "No case broke since HEAD. Gate" in headline()
    scripted.say({0: "Yes.", 1: "Yes."})
    assert "Could not compare with HEAD" in headline() and "out of date" in views(scripted)[1]
    scripted.say({})
    scripted.cases(FABRICATION, "public", map(fabrication_case, range(1, 10)))
    scripted.doit()
    assert "Something got worse" in headline() and "deleted or replaced: f0" in views(scripted)[0]
    assert all("Gate passed" in view and "Nothing has to be mended" not in view for view in views(scripted))


@pytest.mark.parametrize("retired", ["runtime", "lane"])
def test_a_report_that_is_only_left_over_is_not_compared_with_itself(scripted, retired):
    scripted.cases(COMPOSITION, "public", [composition_case(1)])
    scripted.doit(code=None)
    scripted.commit()
    if retired == "lane":
        shutil.rmtree(scripted / "cases/compositionality")
    else:
        scripted.configure(MINE.replace("mine", "renamed"))
    scripted.doit(code=None)
    assert "left over" in scripted.lanes("diff", "--fail-on-regression", code=2).text
    assert "Could not compare with HEAD" in scripted.doit("report", "against=HEAD").text


def test_where_git_has_too_little_there_is_a_note_and_the_rest_of_the_page(scripted):
    def check(note):
        assert f"Could not compare with main: {note}" in scripted.doit("report", "against=main").text
        assert all(note in view and "Gate passed" in view and "No case broke" not in view for view in views(scripted))

    check("this folder is not in a git repository")
    scripted.git("init", "-q", "-b", "main")
    check("git has no commit yet")
    scripted.git("commit", "-q", "--allow-empty", "-m", "Nothing")
    check("it has no reports under")
    scripted.git("checkout", "-qb", "other")
    scripted.commit()
    scripted.git("clone", "-q", "--depth=1", scripted.root.as_uri(), "../clone")
    shutil.rmtree(scripted / ".git")
    (scripted / "../clone/.git").rename(scripted / ".git")
    check("this shallow clone lacks it")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["report", "against=mian"], 'did you mean "main"'),
        (["report", "against="], "like against=main"),
        (["report", "against=--output=x"], "cannot begin with"),
        (["gate", "against=main"], "only for `doit report`"),
    ],
)
def test_a_mistake_gets_its_remedy(changed, arguments, remedy):
    assert remedy in changed.doit(*arguments, code=2).text


@pytest.mark.slow
def test_the_workflow_compares_a_pull_request_with_its_base(changed, tmp_path):
    changed.git("checkout", "-qb", "request")
    changed.commit()
    changed.git("checkout", "-q", "--detach", "main")
    changed.git("merge", "-q", "--no-ff", "-m", "Merge", "request")
    checkout, *steps = yaml.safe_load(workflow.render(changed.root)[0])["jobs"]["gate"]["steps"]
    step, summary = next(it for it in steps if it.get("name") == "Report"), tmp_path / "summary.md"
    assert checkout["with"]["fetch-depth"] == 0 and "'pull_request' && 'HEAD^1' || ''" in step["env"]["BASE"]
    for base in ("", "HEAD^1"):
        env = {"STATUS": "failure", "BASE": base, "GITHUB_STEP_SUMMARY": str(summary)}
        changed.run("bash", "-ec", step["run"], env=env)
        assert ("5 cases broke" in summary.read_text()) == bool(base)


@pytest.mark.slow
def test_the_first_screen_has_the_replies_side_by_side_as_text(changed, visit):
    changed.doit("report", "against=main")
    page = visit(changed)
    before, after = page.locator(".flip").first.locator(".sides > div").all()
    assert "I don't know." in before.inner_text() and "<script>document.title='hit'" in after.inner_text()
    assert page.title() != "hit" and page.locator(".flip:visible").count() == 3 and page.locator(".flip").count() == 6
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        left, right = before.bounding_box(), after.bounding_box()
        assert left["y"] == right["y"] < 700 and left["x"] + left["width"] <= right["x"] < width - right["width"]
    page.click(".flip a:has-text('f2')")
    assert "Yes, always." in page.locator("#list details[open]").inner_text()
