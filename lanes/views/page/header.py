"""What the first screen needs beside its lead: the counts that link to cases, and the tone of each card."""

from collections import Counter

from lanes.build.gate import Check
from lanes.reports.outcomes import DECLINED, ERROR, FAILED, PASSED
from lanes.types.verdict import UNSURE, WRONG
from lanes.views.reports import ReportView
from lanes.views.survey import Survey

CARDS = 4
"""Of each kind. The rest are folded."""
LABELS = {
    PASSED: "passed",
    WRONG: "wrong",
    DECLINED: "declined",
    FAILED: "failed another check",
    UNSURE: "unsure",
    ERROR: "with a runtime error",
}


def is_counted(survey: Survey, view: ReportView) -> bool:
    return view.name in survey.gated and not (view.state or view.withheld)


def tally(survey: Survey) -> tuple[int, dict[str, int]]:
    """The cases that the gate counts, and how many have each outcome."""
    views = [it for it in survey.views if is_counted(survey, it)]
    cases = sum((survey.excerpts[it.name].cases for it in views), Counter[str]())
    return sum(it.report.n for it in views), {outcome: cases[outcome] for outcome in LABELS if cases[outcome]}


def totals(survey: Survey) -> str:
    """Without the unsure cases, which the tally counts."""
    counts = {name: number for name, number in survey.verdict.counts.items() if not name.startswith("unsure")}
    return survey.verdict._replace(counts=counts).totals()


def tone(survey: Survey, check: Check) -> str:
    """A threshold that only unsure replies or errors have missed is not yet a failure."""
    if check.unsure:
        return "unsure"
    return "error" if survey.excerpts[check.job.name].against[check.name].keys() == {ERROR} else "fail"
