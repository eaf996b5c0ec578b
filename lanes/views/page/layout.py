"""Arranges the reports as the page draws them: by lane, then by metric, with the runtimes side by side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lanes.scoring.lane import COINCIDENCE
from lanes.system.terminal import count
from lanes.views.metrics import Metrics, by_lane, measured, rate
from lanes.views.sheets import Sheet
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
    main: Sheet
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
    mains: Mapping[str, Sheet]
    """For each runtime, its public report or else the first that it has."""
    others: Sequence[str]
    """The splits shown beside the main one."""
    charts: Sequence[Chart]
    breakdowns: Sequence[Breakdown]
    notes: Mapping[str, Sequence[str]]


def _estimate(sheet: Sheet, evidence: Mapping[str, Any] | None, threshold: str) -> Estimate | None:
    value = measured(evidence)
    if evidence is None or value is None:
        return None
    met = sheet.head["thresholds"].get(threshold, {}).get("met")
    tone = {True: "unsure" if sheet.state else "pass", False: "fail", None: "none"}[met]
    tone = "stale" if sheet.state == "out of date" else tone
    return Estimate(value, evidence["count"], evidence["of"], evidence["low"], evidence["high"], tone)


def _flag(metrics: Metrics, metric: str, dev: Estimate | None, public: Estimate | None) -> str:
    """Intervals that do not even overlap are a cautious test that the two splits differ."""
    if not dev or not public or metric == COINCIDENCE or "stale" in (dev.tone, public.tone):
        return ""
    if dev.low <= public.high and public.low <= dev.high:
        return ""
    better, worse = ("dev", "public") if metrics.gain(metric, dev.value - public.value) > 0 else ("public", "dev")
    return f"{better} is clearly better than {worse}: tuned to {better}?"


def _chart(metrics: Metrics, metric: str, mains: Mapping[str, Sheet], sheets: Sequence[Sheet]) -> Chart:
    lines = []
    for runtime, main in mains.items():
        own = [sheet for sheet in sheets if sheet.runtime == runtime]
        splits = {it.split: _estimate(it, it.head["evidence"].get(metric), metric) for it in own}
        lines.append(Line(runtime, main, splits, _flag(metrics, metric, splits.get("dev"), splits.get("public"))))
    current = min(mains.values(), key=lambda sheet: sheet.state == "out of date")
    limit = current.head["thresholds"].get(metric, {})
    bound = "min" if "min" in limit else "max" if limit else ""
    return Chart(metric, metric in metrics.lower_is_better, bound, limit.get(bound), lines)


def _natural(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name


def _breakdowns(metric: str, mains: Sequence[Sheet]) -> Iterator[Breakdown]:
    for grouping in sorted({name for sheet in mains for name in sheet.head["groups"]}):
        groups = [sheet.head["groups"].get(grouping, {}) for sheet in mains]
        names = sorted({name for own in groups for name in own}, key=_natural)
        rows = {
            name: [
                _estimate(sheet, own.get(name, {}).get("evidence", {}).get(metric), f"{metric}[{grouping}={name}]")
                for sheet, own in zip(mains, groups, strict=True)
            ]
            for name in names[:_GROUPS_SHOWN]
        }
        yield Breakdown(metric, grouping, rows, len(names) - len(rows))


def _notes(sheets: Sequence[Sheet]) -> dict[str, list[str]]:
    notes: dict[str, list[str]] = {}
    for sheet in sheets:
        head = sheet.head
        for note in (
            sheet.note,
            sheet.withheld and "sealed, so no case is shown",
            head["errors"] and count(head["errors"], "runtime error"),
            head["truncated"] and f"{count(head['truncated'], 'reply', 'replies')} cut off",
        ):
            if note and (head["n"] or sheet.withheld):
                notes.setdefault(note, []).append(f"{sheet.runtime} {sheet.split}")
    return notes


def lanes(survey: Survey) -> list[Section]:
    sections = []
    for lane, sheets in by_lane(survey.sheets).items():
        metrics = survey.metrics[lane]
        mains: dict[str, Sheet] = {}
        for sheet in sheets:
            if sheet.split == "public" or sheet.runtime not in mains:
                mains[sheet.runtime] = sheet
        others = [split for split in ("dev", "holdout") if any(it.split == split and it.head["n"] for it in sheets)]
        charts = [_chart(metrics, metric, mains, sheets) for metric in metrics.names]
        breakdowns = [it for metric in metrics.names[:1] for it in _breakdowns(metric, list(mains.values()))]
        sections.append(Section(lane, mains, others, charts, breakdowns, _notes(sheets)))
    faulty = {*survey.violations, *(problem.subject for problem in survey.verdict.problems)}
    return sorted(sections, key=lambda section: faulty.isdisjoint(sheet.name for sheet in section.mains.values()))


def gist(sheet: Sheet, metrics: Metrics) -> str:
    """The one figure that says most about a report: the first that fails, or else its lane's first."""
    head = sheet.head
    if sheet.state == "out of date" or head["errors"]:
        return sheet.state if sheet.state == "out of date" else count(head["errors"], "runtime error")
    failed = [name for name, limit in head["thresholds"].items() if limit["met"] is False]
    for name in [name for name in metrics.names if name in failed] or ([] if failed else metrics.names):
        if (value := measured(head["evidence"].get(name))) is not None:
            return f"{name} {rate(value)}"
    return count(len(failed), "threshold") + " not met" if failed else ""


def left_out(survey: Survey) -> dict[str, str]:
    """For each report that the page does not hold whole, what it lacks."""
    lacking = {}
    for sheet in survey.sheets:
        sample = survey.samples[sheet.name]
        failing = sample.failures - len(sample.failing)
        passing = sheet.head["n"] - sample.failures - len(sample.passing)
        if (failing or passing) and not sheet.withheld:
            parts = [count(number, f"{kind} case") for number, kind in ((failing, "failing"), (passing, "passing"))]
            lacking[sheet.name] = " and ".join(part for part in parts if not part.startswith("0"))
    return lacking


def filters_for(threshold: str) -> dict[str, str]:
    """The filters that find the cases behind a threshold, or behind a floor in one group."""
    floor = re.fullmatch(r"(\w+)\[(\w+=.*)\]", threshold, re.DOTALL)
    return {"metric": floor[1], "group": floor[2]} if floor else {"metric": threshold}
