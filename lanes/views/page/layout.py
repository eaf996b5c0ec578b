"""Arranges the reports as the page draws them: by lane, then by metric, with the runtimes side by side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lanes.system.text import count
from lanes.types.lane import COINCIDENCE
from lanes.views.metrics import Metrics, by_lane, measured, rate
from lanes.views.reports import ReportView
from lanes.views.survey import Survey

_GROUPS_SHOWN = 30


@dataclass(frozen=True)
class Estimate:
    value: float
    count: int
    of: int
    low: float
    high: float
    tone: str


@dataclass(frozen=True)
class Line:
    """One runtime on one metric."""

    runtime: str
    main: ReportView
    splits: Mapping[str, Estimate | None]
    flag: str


@dataclass(frozen=True)
class Chart:
    metric: str
    lower_is_better: bool
    bound: str
    limit: float | None
    lines: Sequence[Line]


@dataclass(frozen=True)
class Breakdown:
    metric: str
    grouping: str
    rows: Mapping[str, Sequence[Estimate | None]]
    unshown: int


@dataclass(frozen=True)
class Section:
    lane: str
    mains: Mapping[str, ReportView]
    """For each runtime, its public report or else the first that it has."""
    others: Sequence[str]
    """The splits shown beside the main one."""
    charts: Sequence[Chart]
    breakdowns: Sequence[Breakdown]
    notes: Mapping[str, Sequence[str]]


def _estimate(report: ReportView, evidence: Mapping[str, Any] | None, threshold: str) -> Estimate | None:
    value = measured(evidence)
    if evidence is None or value is None:
        return None
    met = report.head["thresholds"].get(threshold, {}).get("met")
    tone = {True: "unsure" if report.state else "pass", False: "fail", None: "none"}[met]
    tone = "stale" if report.state == "out of date" else tone
    return Estimate(value, evidence["count"], evidence["of"], evidence["low"], evidence["high"], tone)


def _flag(metrics: Metrics, metric: str, dev: Estimate | None, public: Estimate | None) -> str:
    """Intervals that do not even overlap are a cautious test that the two splits differ."""
    if not dev or not public or metric == COINCIDENCE or "stale" in (dev.tone, public.tone):
        return ""
    if dev.low <= public.high and public.low <= dev.high:
        return ""
    better, worse = ("dev", "public") if metrics.gain(metric, dev.value - public.value) > 0 else ("public", "dev")
    return f"{better} is clearly better than {worse}: tuned to {better}?"


def _chart(metrics: Metrics, metric: str, mains: Mapping[str, ReportView], reports: Sequence[ReportView]) -> Chart:
    lines = []
    for runtime, main in mains.items():
        own = [report for report in reports if report.runtime == runtime]
        splits = {it.split: _estimate(it, it.head["evidence"].get(metric), metric) for it in own}
        lines.append(Line(runtime, main, splits, _flag(metrics, metric, splits.get("dev"), splits.get("public"))))
    current = min(mains.values(), key=lambda report: report.state == "out of date")
    limit = current.head["thresholds"].get(metric, {})
    bound = "min" if "min" in limit else "max" if limit else ""
    return Chart(metric, metric in metrics.lower_is_better, bound, limit.get(bound), lines)


def _natural(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name


def _breakdowns(metric: str, mains: Sequence[ReportView]) -> Iterator[Breakdown]:
    for grouping in sorted({name for report in mains for name in report.head["groups"]}):
        groups = [report.head["groups"].get(grouping, {}) for report in mains]
        names = sorted({name for own in groups for name in own}, key=_natural)
        rows = {
            name: [
                _estimate(report, own.get(name, {}).get("evidence", {}).get(metric), f"{metric}[{grouping}={name}]")
                for report, own in zip(mains, groups, strict=True)
            ]
            for name in names[:_GROUPS_SHOWN]
        }
        yield Breakdown(metric, grouping, rows, len(names) - len(rows))


def _notes(reports: Sequence[ReportView]) -> dict[str, list[str]]:
    notes: dict[str, list[str]] = {}
    for report in reports:
        head = report.head
        for note in (
            report.note,
            report.withheld and "sealed, so no case is shown",
            head["errors"] and count(head["errors"], "runtime error"),
            head["truncated"] and f"{count(head['truncated'], 'reply', 'replies')} cut off",
        ):
            if note and (head["n"] or report.withheld):
                notes.setdefault(note, []).append(f"{report.runtime} {report.split}")
    return notes


def lanes(survey: Survey) -> list[Section]:
    sections = []
    for lane, reports in by_lane(survey.reports).items():
        metrics = survey.metrics[lane]
        mains: dict[str, ReportView] = {}
        for report in reports:
            if report.split == "public" or report.runtime not in mains:
                mains[report.runtime] = report
        others = [split for split in ("dev", "holdout") if any(it.split == split and it.head["n"] for it in reports)]
        charts = [_chart(metrics, metric, mains, reports) for metric in metrics.names]
        breakdowns = [it for metric in metrics.names[:1] for it in _breakdowns(metric, list(mains.values()))]
        sections.append(Section(lane, mains, others, charts, breakdowns, _notes(reports)))
    faulty = {*survey.violations, *(problem.subject for problem in survey.verdict.problems)}
    return sorted(sections, key=lambda section: faulty.isdisjoint(report.name for report in section.mains.values()))


def gist(report: ReportView, metrics: Metrics) -> str:
    """The one figure that says most about a report: the first that fails, or else its lane's first."""
    head = report.head
    if report.state == "out of date" or head["errors"]:
        return report.state if report.state == "out of date" else count(head["errors"], "runtime error")
    failed = [name for name, limit in head["thresholds"].items() if limit["met"] is False]
    for name in [name for name in metrics.names if name in failed] or ([] if failed else metrics.names):
        if (value := measured(head["evidence"].get(name))) is not None:
            return f"{name} {rate(value)}"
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
