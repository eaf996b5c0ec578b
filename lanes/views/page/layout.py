"""Arranges the reports as the page draws them: by lane, then by metric, with the runtimes side by side."""

import re
from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

from lanes.system.text import count
from lanes.types.lane import COINCIDENCE
from lanes.views.metrics import Metrics, by_lane, rate
from lanes.views.reports import Estimate, ReportView
from lanes.views.survey import Survey


def _natural(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name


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
        filled = {report.split for report in reports if report.head["n"]}
        self.others = [split for split in ("dev", "holdout") if split in filled]
        """The splits shown beside the main one."""

    def threshold(self, metric: str) -> tuple[str, float | None]:
        """Its bound and its value, from a report that is not out of date if there is one."""
        current = min(self.mains.values(), key=lambda report: report.state == "out of date")
        limit = current.head["thresholds"].get(metric, {})
        bound = "min" if "min" in limit else "max" if limit else ""
        return bound, limit.get(bound)

    def estimates(self, runtime: str, metric: str) -> dict[str, Estimate | None]:
        return {report.split: report.estimate(metric) for report in self.reports if report.runtime == runtime}

    def axis(self, metric: str, *, groups: bool = False) -> Axis:
        """From 0 to 1, or as much further as a mean needs."""
        found = [report.estimate(metric) for report in self.reports]
        for grouping, names in self.groupings().items() if groups else ():
            found += [report.estimate(metric, grouping, name) for report in self.mains.values() for name in names]
        values = [value for it in found if it for value in ((it.value,) if groups else it.interval or (it.value,))]
        values += [0, 1, self.threshold(metric)[1] or 0]
        return Axis(floor(min(values)), ceil(max(values)))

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

    def groupings(self) -> dict[str, list[str]]:
        """The names of the groups in each."""
        found: dict[str, set[str]] = {}
        for report in self.mains.values():
            for grouping, groups in report.head["groups"].items():
                found.setdefault(grouping, set()).update(groups)
        return {grouping: sorted(found[grouping], key=_natural) for grouping in sorted(found)}

    def notes(self) -> dict[str, list[str]]:
        notes: dict[str, list[str]] = {}
        for report in self.reports:
            head = report.head
            for note in (
                report.note,
                report.withheld and "sealed, so no case is shown",
                head["errors"] and count(head["errors"], "runtime error"),
                *report.caveats,
                head.get("unsure") and f"{count(head['unsure'], 'unsure case')}, counted against it",
                head.get("reviews") and f"{count(head['reviews'], 'review')} used",
            ):
                if note and (head["n"] or report.withheld):
                    notes.setdefault(note, []).append(f"{report.runtime} {report.split}")
        return notes


def sections(survey: Survey) -> list[Section]:
    """The lanes that keep the gate from passing come first."""
    found = [Section(lane, reports, survey.metrics[lane]) for lane, reports in by_lane(survey.reports).items()]
    faulty = {*survey.violations, *(problem.subject for problem in survey.verdict.problems)}
    return sorted(found, key=lambda section: faulty.isdisjoint(report.name for report in section.mains.values()))


def gist(report: ReportView, metrics: Metrics) -> str:
    """The one figure that says most about a report: the first that fails, or else its lane's first."""
    head = report.head
    if report.state == "out of date" or head["errors"]:
        return report.state if report.state == "out of date" else count(head["errors"], "runtime error")
    failed = [name for name, limit in head["thresholds"].items() if limit["met"] is False]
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
        passing = report.head["n"] - excerpt.failures - len(excerpt.passing)
        if (failing or passing) and not report.withheld:
            parts = [count(number, f"{kind} case") for number, kind in ((failing, "failing"), (passing, "passing"))]
            lacking[report.name] = " and ".join(part for part in parts if not part.startswith("0"))
    return lacking


def filters_for(threshold: str) -> dict[str, str]:
    """The filters that find the cases behind a threshold, or behind a floor in one group."""
    floor = re.fullmatch(r"(\w+)\[(\w+=.*)\]", threshold, re.DOTALL)
    return {"metric": floor[1], "group": floor[2]} if floor else {"metric": threshold}
