"""Arranges the reports as the page draws them: by lane, then by metric, with the runtimes side by side."""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, floor
from typing import NamedTuple

from lanes.pipeline.gate import cut_off
from lanes.pipeline.status import State
from lanes.system.text import count
from lanes.types.lane import COINCIDENCE
from lanes.views.metrics import Metrics, by_lane, rate
from lanes.views.page.groups import Breakdown, breakdowns
from lanes.views.reports import Estimate, ReportView
from lanes.views.survey import Survey


class Axis(NamedTuple):
    start: int
    end: int

    @property
    def ticks(self) -> list[str]:
        return [f"{value:g}" for value in (self.start, (self.start + self.end) / 2, self.end)]

    def at(self, value: float) -> float:
        """As a share of its length."""
        return (value - self.start) / (self.end - self.start)


class Section:
    """One lane, as the template asks about it."""

    def __init__(self, lane: str, reports: Sequence[ReportView], metrics: Metrics) -> None:
        self.lane, self.reports, self.metrics = lane, reports, metrics
        self.mains: dict[str, ReportView] = {}
        """For each runtime, its public report or else the first that it has."""
        for report in reports:
            if report.split == "public" or report.runtime not in self.mains:
                self.mains[report.runtime] = report
        filled = {report.split for report in reports if report.head.n}
        self.others = [split for split in ("dev", "holdout") if split in filled]
        """The splits shown beside the main one."""

    def threshold(self, metric: str) -> tuple[str, float | None]:
        """Its bound and its value, from a report that is not out of date if there is one."""
        current = min(self.mains.values(), key=lambda report: report.state is State.OUT_OF_DATE)
        limit = current.threshold(metric)
        return (limit.bound, float(limit.value)) if limit else ("", None)

    def estimates(self, runtime: str, metric: str) -> dict[str, Estimate | None]:
        return {report.split: report.estimate(metric) for report in self.reports if report.runtime == runtime}

    def axis(self, metric: str, others: Iterable[float] = ()) -> Axis:
        """From 0 to 1, or as much further as a mean needs."""
        found = [report.estimate(metric) for report in self.reports]
        values = [value for it in found if it for value in it.interval or (it.value,)]
        values += [0, 1, self.threshold(metric)[1] or 0, *others]
        return Axis(floor(min(values)), ceil(max(values)))

    def measured(self, *, yes: bool = True) -> list[str]:
        return [name for name in self.metrics.names if any(it.estimate(name) for it in self.reports) == yes]

    def flag(self, runtime: str, metric: str) -> str:
        """Intervals that do not even overlap are a cautious test that the two splits differ."""
        splits = self.estimates(runtime, metric)
        dev, public = splits.get("dev"), splits.get("public")
        if not dev or not public or metric == COINCIDENCE or "stale" in (dev.tone, public.tone):
            return ""
        if not (dev.interval and public.interval):
            return ""
        if dev.interval[0] <= public.interval[1] and public.interval[0] <= dev.interval[1]:
            return ""
        higher, lower = ("dev", "public") if dev.value > public.value else ("public", "dev")
        better, worse = (lower, higher) if metric in self.metrics.lower_is_better else (higher, lower)
        return f"{better} is clearly better than {worse}: tuned to {better}?"

    def breakdowns(self) -> Iterator[tuple[Breakdown, Axis]]:
        for it in breakdowns(list(self.mains.values()), self.metrics.names):
            rows = (cells for grouping in it.groupings for _, cells in (*grouping.shown, *grouping.folded))
            yield it, self.axis(it.metric, (cell.estimate.value for cells in rows for cell in cells if cell.estimate))

    def notes(self) -> dict[str, list[str]]:
        notes: dict[str, list[str]] = {}
        for report in self.reports:
            head = report.head
            for note in (
                report.note,
                report.withheld and "sealed, so no case is shown",
                cut_off(head),
            ):
                if note and (head.n or report.withheld):
                    notes.setdefault(note, []).append(f"{report.runtime} {report.split}")
        return notes


def tallies(report: ReportView) -> Iterator[tuple[str, dict[str, str]]]:
    """What else its figures rest on, each with the filters that find those cases."""
    head = report.head
    for field, noun, rest, filters in (
        ("errors", "runtime error", "", {"outcome": "error"}),
        ("unsure", "unsure case", ", counted against it", {"outcome": "unsure"}),
        ("judged", "case", " put to the judge", {"by": "judge"}),
        ("reviews", "review", " used", {"by": "review"}),
    ):
        if getattr(head, field):
            yield count(getattr(head, field), noun) + rest, filters


def sections(survey: Survey) -> list[Section]:
    """The lanes that keep the gate from passing come first."""
    found = [Section(lane, reports, survey.metrics[lane]) for lane, reports in by_lane(survey.reports).items()]
    faulty = {*survey.violations, *(problem.subject for problem in survey.verdict.problems)}
    return sorted(found, key=lambda section: faulty.isdisjoint(report.name for report in section.mains.values()))


def gist(report: ReportView, metrics: Metrics) -> str:
    """The one figure that says most about a report: the first that fails, or else its lane's first."""
    head = report.head
    if report.state is State.OUT_OF_DATE or head.errors:
        return report.state.value if report.state is State.OUT_OF_DATE else count(head.errors, "runtime error")
    failed = head.violated
    for name in [name for name in metrics.names if name in failed] or ([] if failed else metrics.names):
        if estimate := report.estimate(name):
            return f"{name} {rate(estimate.value)}"
    return count(len(failed), "threshold") + " not met" if failed else ""


def left_out(survey: Survey) -> dict[str, str]:
    """For each report that the page does not hold whole, what it lacks."""
    lacking = {}
    for report in survey.reports:
        excerpt = survey.excerpts[report.name]
        failing = excerpt.failures - len(excerpt.failing)
        passing = report.head.n - excerpt.failures - len(excerpt.passing)
        if (failing or passing) and not report.withheld:
            parts = [count(number, f"{kind} case") for number, kind in ((failing, "failing"), (passing, "passing"))]
            lacking[report.name] = " and ".join(part for part in parts if not part.startswith("0"))
    return lacking


def filters_for(threshold: str) -> dict[str, str]:
    """The filters that find the cases behind a threshold, or behind a floor in one group."""
    floor = re.fullmatch(r"(\w+)\[(\w+=.*)\]", threshold, re.DOTALL)
    return {"metric": floor[1], "group": floor[2]} if floor else {"metric": threshold}
