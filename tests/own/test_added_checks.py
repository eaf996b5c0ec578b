"""A contract with both `like` and `scorer`."""

import json
import shutil

import pyrage
import pytest
from documents.shop import LANE, Shop
from driver import REPOSITORY

pytestmark = pytest.mark.slow

FAQ = "faq/v1"
STYLE = '{"brief": len(text) < 20, "length": len(text)}'
GRADER = '[tool.lanes.runtimes.grader]\nkind = "python"\ntarget = "grader:grade"\n'


def scorer(project, checks=STYLE, first="pass", more=""):
    body = f"    text = replies[0][-1].surface\n    {first}\n    return {checks}\n"
    project.write("style.py", f"def score(case, replies):\n{body}{more}")


def contract(faq, *lines, settings=""):
    faq.write("\n".join(['scorer = "style"', *lines, ""]), settings)


def rows(project):
    return {row["id"]: row for row in project.report(FAQ)["cases"]}


@pytest.fixture
def plain(project, faq):
    """The rules settle every case."""
    faq.replies["back"] = faq.LONG
    scorer(project)
    contract(faq)
    return faq


def test_a_check_fails_its_row_and_fails_the_gate_only_with_a_threshold(project, plain):
    project.doit()
    back = rows(project)["back"]
    assert (back["passed"], back["verdict"]) == (False, "correct") and back["why"].endswith("; brief is false")
    contract(plain, "thresholds.length.max = 20")
    assert project.doit(code=1).names("FAIL", "length is")
    assert project.report(FAQ)["metrics"]["answer_recall"] == 1


@pytest.mark.parametrize(
    ("checks", "line", "message"),
    [
        ('{"answer_recall": True}', "", "another name"),
        (STYLE, "thresholds.breif.min = 1", 'did you mean "brief"'),
        (STYLE, "thresholds.answer_recal.min = 1", 'did you mean "answer_recall"'),
        (STYLE, "thresholds.answer_recal = false", 'did you mean "answer_recall"'),
        (STYLE, "thresholds.wrong_answer_rate.max = 5", "0 to 1"),
        (STYLE, "thresholds.wrong_answer_rate.min = 0", "takes a max"),
        (STYLE, "thresholds.brief.max = 5", "0 to 1"),
    ],
)
def test_a_name_or_limit_that_does_not_fit_is_exit_2(project, plain, checks, line, message):
    scorer(project, checks)
    contract(plain, line)
    assert message in project.doit(code=2).text


def test_unused_conversations_are_named_once(project, plain):
    scorer(project, more='\ndef conversations(case):\n    return [["Hello."]]\n')
    run = project.doit()
    assert run.text.count("conversations is not used") == 1 and "Hello." not in run.calls


def test_checks_outlast_the_judge_and_the_scorer_cannot_change_the_case(project, faq):
    scorer(project, first="case.clear(); replies[0].clear()")
    project.write("grader.py", 'def grade(text):\n    return "correct"\n')
    contract(faq, 'judge = "grader"', settings=GRADER)
    project.doit()
    back = rows(project)["back"]
    assert (back["by"], back["passed"], back["checks"]["brief"]) == ("judge", False, False)
    assert back["checks"]["answer_recall"] and faq.LONG in back["expected"]


def test_neither_hope_nor_a_review_lifts_a_failed_check(project, faq):
    scorer(project)
    contract(faq)
    project.doit(code=2)
    contract(faq, "thresholds.brief.min = 1")
    project.doit(code=1)
    thresholds = project.report(FAQ)["thresholds"]
    assert thresholds["answer_recall"]["unsure"] and not thresholds["brief"].get("unsure")
    project.run("sh", "-c", "printf 'c\\nq\\n' | lanes review faq")
    project.doit(code=1)
    assert (rows(project)["back"]["by"], rows(project)["back"]["passed"]) == ("review", False)


@pytest.mark.parametrize("samples", [1, 2])
def test_a_runtime_error_counts_once_in_each_metric(project, plain, samples):
    contract(plain, "thresholds.length.max = 20")
    scorer(project, '{"brief": True, "length": 10, "half": 0.5}')
    project.bot('assert "yard" not in text\nreturn "I don\'t know."', settings=f"samples = {samples}")
    project.doit(code=2)
    report = project.report(FAQ)
    counted = {name: it["of"] / samples for name, it in report["evidence"].items()}
    assert counted == {**dict.fromkeys(counted, 3), "answer_recall": 2, "refusal_recall": 1, "length": 2}
    assert [report["metrics"][name] for name in ("brief", "half", "length")] == [0.6667, 0.3333, 10]


def test_stop_early_counts_the_checks_of_unsure_cases(project, faq):
    faq.cases = [{**faq.cases[1], "id": str(at), "question": f"How do I return item {at}?"} for at in range(40)]
    faq.replies = {case["id"]: faq.replies["back"] for case in faq.cases}
    scorer(project)
    contract(faq, "thresholds.brief.min = 1", "thresholds.refusal_recall = false")
    run = project.doit("stop=early", code=1)
    assert run.names("brief", "at best") and len(run.calls) < 40
    assert "0 warnings" in project.doit("lint").out


def test_an_edited_scorer_rescores_and_the_views_show_it(project, plain):
    scorer(project, '{"brief": True}')
    contract(plain, "thresholds.brief.min = 1")
    project.doit()
    shutil.copytree(project / "results", project / "before")
    scorer(project)
    assert "the scorer changed" in project.lanes("diff", "before", code=None).text
    assert project.doit(code=1).calls == []
    assert "brief" in project.lanes("diff", "before", "--fail-on-regression", code=1).out
    project.doit("report", code=None)
    assert "brief is false" in (project / "results/report.html").read_text()
    shutil.rmtree(project / "cache")
    assert "thresholds changed" not in project.lanes("diff", "before", code=None).text


@pytest.mark.parametrize("like", ["squad", "fabrication_control/v2", "compositionality/v1"])
def test_any_lane_keeps_its_own_results(project, plain, like):
    shipped = REPOSITORY / f"cases/{like}/public.jsonl"
    cases = plain.cases if like == "squad" else list(map(json.loads, shipped.read_text().splitlines()[:4]))
    project.bot()
    scorer(project, '{"heard": len(replies) > 0}')
    for lane, line in (("with/v1", 'scorer = "style"'), ("without/v1", "")):
        project.write(f"cases/{lane}/contract.toml", f'format = 1\nlike = "{like}"\n{line}')
        project.cases(lane, "public", cases)
    assert "has no such metric" not in project.doit(code=1).text
    added, alone = project.report("with/v1"), project.report("without/v1")
    assert added["metrics"] == alone["metrics"] | {"heard": 1} and added["thresholds"] == alone["thresholds"]


def test_a_lane_of_documents_keeps_its_checks_in_the_audit_and_is_muted_when_sealed(tmp_path):
    shop = Shop(tmp_path / "shop").stock()
    shop.lanes("generate", "shop", "--documents", "docs")
    scorer(shop, '{"both": len(replies) == 2}', first='print("heard", case["question"])')
    shop.replace(f"cases/{LANE}/contract.toml", "[thresholds]", 'scorer = "style"\n[thresholds]\nboth = { min = 1 }')
    holdout, identity = shop / f"cases/{LANE}/holdout.jsonl", pyrage.x25519.Identity.generate()
    questions = [json.loads(line)["question"] for line in holdout.read_text().splitlines()]
    shop.env["LANES_HOLDOUT_KEY"] = str(shop.write("key.txt", f"{identity}\n"))
    shop.lanes("seal", "shop", "--to", str(identity.to_public()))
    holdout.unlink()
    out = shop.doit().out
    assert "heard" in out and not any(question in out for question in questions)
    assert shop.metrics()["both"] == shop.report(LANE, "holdout")["metrics"]["both"] == 1
    assert "heard" in shop.doit("audit").out
