"""A rate reads the same in every view, and only 0 and 1 themselves look like 0 and 1."""

import re
import shutil

import pytest

from lanes.build.stress.running import StressResult
from lanes.build.stress.scores import INVENTED, RIGHT, Finding, Stressed, Trial, Tried, scored
from lanes.reports.report import Evidence
from lanes.views import stress
from lanes.views.figures import with_brackets, with_range

SCORER = """
def conversations(case):
    return [["Hello."]] if case["id"] == "c0" else [[case["id"]]]

def score(case, replies):
    return {"right": case["id"] != "c0", "rare": case["id"] == "c0"}
"""


def test_one_failure_in_2500_is_never_shown_as_perfect(project):
    project.bot()
    project.write("marks.py", SCORER)
    thresholds = "[thresholds]\nright = { min = 0.9 }\nrare = { max = 0.1 }\n"
    project.write("cases/big/v1/contract.toml", f'format = 1\nscorer = "marks"\n{thresholds}')
    project.cases("big/v1", "public", [{"id": f"c{number}"} for number in range(2500)])
    shown = {"doit": project.doit().out, "limit": project.doit("limit=2500").out, "table": project.lanes("table").out}
    project.doit("report")
    shown["summary"] = (project / "results/summary.md").read_text()
    shown["page"] = (project / "results/report.html").read_text().partition("<main")[2].partition("<script")[0]
    shutil.copytree(project / "results", project / "earlier")
    project.write("marks.py", SCORER.replace('"c0", "rare"', '"c1", "rare"'))
    project.doit()
    shown["diff"] = project.lanes("diff", "earlier").out
    for view, text in shown.items():
        text = text.replace("&gt;", ">").replace("&lt;", "<")
        assert ">0.999" in text and "<0.001" in text, view
        assert not re.search(r"\b[01]\.000\b(?!\s+noise)", text), view


@pytest.mark.parametrize("shown", [with_range, with_brackets])
def test_a_figure_is_not_rounded_twice(shown):
    assert shown(Evidence(100_000, 0.9999, 1.0, count=99_999)).startswith(">0.999 ")


def test_stress_shows_one_failure_in_many_as_the_other_views_do():
    tried = [Tried(1, {RIGHT: int(number > 0), INVENTED: int(number == 0)}, number) for number in range(2500)]
    public = Finding(Trial("public"), 2500, scored([(it, it) for it in tried]))
    result = StressResult([Stressed("mine", "lane/v1", "1", 2500, public, [], [])], {}, {})
    (row,) = (line.text for line in stress.details(result) if line.text.startswith("  public"))
    assert re.findall(r"[<>]?\d\.\d+", row) == [">0.999", "0.998", ">0.999", "<0.001", "<0.001", "0.002"]
