"""Scores that are numbers, and cases that are not independent."""

import json
import random
from importlib.util import find_spec

import pytest
from driver import require

from lanes.reports.statistics import Sums, student_bound, units

LANE = "brief/v1"
SCORER = """
def conversations(case):
    return [[case["say"]]]

def score(case, replies):
    words = len(replies[0][0].surface.split())
    return {"words": words, "share": words / 30, "said": words > 0}
"""


def brief(project, thresholds, sizes=(1, 2, 3, 10), extra="", body='return "word " * int(text)'):
    project.write("counter.py", SCORER)
    project.write(f"cases/{LANE}/contract.toml", f'format = 1\nscorer = "counter"\n{extra}\n[thresholds]\n{thresholds}')
    cases = [{"id": f"c{at}", "say": f"{size}{' ' * at}", "page": at // 2} for at, size in enumerate(sizes)]
    project.cases(LANE, "public", cases)
    project.bot(body)


def test_a_number_is_a_mean_with_an_interval_in_every_view(project):
    brief(project, "words = { max = 3.5 }")
    out = project.doit(code=1).text
    assert "words is 4.0000" in out and "at most 3.5" in out and "4.000 -2.496 to 10.496" in out
    report = project.report(LANE)
    assert report["evidence"]["words"] == {"sum": 16, "of": 4, "low": -2.4961, "high": 10.4961}
    assert report["evidence"]["share"]["low"] == 0 and report["evidence"]["said"]["count"] == 4
    assert [(row["passed"], row["why"]) for row in report["cases"]][2:] == [
        (True, "no check failed"),
        (False, "words is 10"),
    ]
    assert b'"share":0.033333333,' in project.report_path(LANE).read_bytes()
    assert "4.000 [-2.496, 10.496]" in project.lanes("table").out
    project.doit("report")
    assert "-2.496 to 10.496" in (project / "results/report.html").read_text()


def test_a_mean_meets_a_threshold_that_it_equals(project):
    brief(project, "share = { max = 0.2 }\nwords = { min = 6 }", sizes=(3, 6, 9))
    project.doit()


def test_a_metric_is_a_rate_or_a_mean_and_not_both(project):
    brief(project, "words = { min = 1 }", sizes=(0, 5))
    project.write("counter.py", SCORER.replace('"words": words', '"words": words or False'))
    assert project.doit(code=2).names("counter.score", '"words"')


def test_a_runtime_error_improves_no_mean(project):
    brief(project, "words = { max = 5 }\nshare = { min = 0.1 }", sizes=(6, "x"))
    project.doit(code=2)
    report = project.report(LANE)
    assert report["metrics"] == {"words": 6, "share": 0.1, "said": 0.5} and not report["thresholds"]["words"]["met"]


def test_a_single_number_has_no_interval(project):
    brief(project, "words = { max = 9 }", sizes=[2])
    project.doit("gate", "report")
    assert project.report(LANE)["evidence"]["words"] == {"sum": 2, "of": 1, "low": None, "high": None}
    assert "| 2.000 |" in project.lanes("table").out


def test_a_rate_is_not_passed_by_a_threshold_that_was_meant_as_a_percentage(project):
    brief(project, "said = { max = 5 }")
    assert '"said" is a rate' in project.doit(code=2).text and project.report(LANE)["passed"] is False


def test_diff_goes_by_the_size_of_the_changes_and_not_by_their_count(project):
    brief(project, "words = { min = 1 }", extra="")
    project.doit()
    project.run("sh", "-ec", "git init -q . && git add -A && git -c user.name=a -c user.email=a@b commit -qm a")
    project.bot('return "word " * (int(text) + 1 if int(text) != 10 else 2)')
    project.doit()
    (change,) = json.loads(project.lanes("diff", "HEAD", "--json").out)["reports"]
    words = change["metrics"]["words"]
    assert (words["worse"], words["better"], words["shift"]) == (1, 3, -1.25) and "words got worse" in change[
        "regressions"
    ]


def test_clusters_widen_the_intervals_and_a_misspelt_one_is_named(project):
    brief(project, "said = { min = 0.5 }", sizes=[0, 0, 1, 1] * 10, extra='cluster = "page"')
    project.doit()
    evidence = project.report(LANE)["evidence"]["said"]
    assert evidence["clusters"] == 20 and evidence["low"] < 0.3  # of 40 independent cases, it would be 0.352
    brief(project, "said = { min = 0.5 }", extra='cluster = "pgae"')
    assert project.doit().names("`cluster`", '"pgae"')


@pytest.mark.slow
@pytest.mark.parametrize("clusters", [2, 7, 300])
def test_intervals_and_tests_agree_with_statsmodels(clusters):
    require(find_spec("statsmodels"), "the readers extra")
    from scipy import stats
    from statsmodels.api import OLS

    draw, sums, values, names = random.Random(clusters), Sums(), [], []
    for name in range(clusters):
        level = draw.gauss(0.1, 1)
        own = [round(draw.gauss(level, 1), 6) for _ in range(draw.randint(1, 9))]
        sums.add(len(own), sum(map(units, own)))
        values, names = values + own, names + [name] * len(own)
    fit = OLS(values, [1] * len(values)).fit(cov_type="cluster", cov_kwds={"groups": names}, use_t=True)
    assert sums.of_mean(is_share=False) == pytest.approx(tuple(fit.conf_int()[0]), abs=1e-4)
    assert sums.p_of_zero() == pytest.approx(fit.pvalues[0], rel=1e-4)
    assert student_bound(clusters * 1000) == pytest.approx(stats.t.ppf(0.975, clusters * 1000), abs=3e-4)
