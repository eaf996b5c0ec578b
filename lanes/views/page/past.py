"""Lays out the page's history: a chart for each metric, with a step of equal width for each commit."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple, TypeVar

from lanes.reports.report import Report
from lanes.views.figures import decisive_with_brackets
from lanes.views.history.timelines import Point, Timeline, upheavals, verdict_of
from lanes.views.survey import Survey

HEIGHT = 1000
"""Of a chart, in its own units. Each step is one unit wide."""
_MOST_LISTED = 50
_TONES = {"passes": "pass", "fails": "fail", "unsure": "unsure", "errors": "error"}

Value = TypeVar("Value")


class Step(NamedTuple):
    value: float
    low: float
    high: float
    limit: float | None
    tone: str


def _step(report: Report, metric: str, *, is_stale: bool) -> Step | None:
    evidence, required = report.decisive(metric), report.thresholds.get(metric)
    if evidence.value is None:
        return None
    tone = "none" if not required else "pass" if required.met else "unsure" if required.unsure else "fail"
    tone = "stale" if is_stale else "error" if verdict_of(report) == "errors" else tone
    low, high = evidence.interval or (evidence.value, evidence.value)
    return Step(evidence.value, low, high, float(required.threshold.value) if required else None, tone)


def _bounds(values: Sequence[float]) -> tuple[float, float]:
    """Round ones. From 0 to 1, a rise from 0.02 to 0.06 would not show."""
    low, high = min(values), max(values)
    if low == high:
        return min(low, 0), max(high, 1)
    unit = 10.0 ** floor(log10((high - low) / 2))
    return floor(round(low / unit, 6)) * unit, ceil(round(high / unit, 6)) * unit


def _runs(values: Iterable[Value | None]) -> Iterator[tuple[int, int, Value]]:
    """Where each stretch of equal values starts and ends. None is a gap."""
    start = 0
    for value, same in groupby(values):
        end = start + len(list(same))
        if value is not None:
            yield start, end, value
        start = end


class Chart:
    def __init__(self, metric: str, points: Sequence[Point], *, is_stale: bool) -> None:
        self.metric, self._points = metric, points
        self.steps = [_step(it.report, metric, is_stale=is_stale and not it.commit) for it in points]
        self.bottom, self.top = _bounds([it for step in self.steps if step for it in step[:4] if it is not None])
        required = points[-1].report.thresholds.get(metric)
        self.threshold = required and required.threshold

    def y(self, value: float) -> int:
        return round(HEIGHT * (self.top - value) / (self.top - self.bottom))

    @property
    def band(self) -> str:
        return "".join(
            f"M{start} {self.y(it.low)}H{end}V{self.y(it.high)}H{start}z" for start, end, it in _runs(self.steps)
        )

    @property
    def limit(self) -> str:
        """Equal limits are joined, so that the dashes run on."""
        limits = (step.limit if step else None for step in self.steps)
        return "".join(f"M{start} {self.y(limit)}H{end}" for start, end, limit in _runs(limits))

    @property
    def lines(self) -> dict[str, str]:
        """By tone. Each step rises from the one before, unless that was of other cases."""
        paths: dict[str, list[str]] = {}
        for start, end, step in _runs(self.steps):
            before = self.steps[start - 1] if start else None
            is_joined = before and len({it.report.cases_sha256 for it in self._points[start - 1 : start + 1]}) == 1
            rise = f"{self.y(before.value)}V" if before and is_joined else ""
            paths.setdefault(step.tone, []).append(f"M{start} {rise}{self.y(step.value)}H{end}")
        return {tone: "".join(parts) for tone, parts in paths.items()}

    def text(self, point: Point) -> str:
        return decisive_with_brackets(point.report, self.metric)

    @property
    def has_moved(self) -> bool:
        return len({step and step.value for step in self.steps}) > 1


class Listed(NamedTuple):
    at: int
    point: Point
    verdict: str
    tone: str
    upheavals: list[str]


class Trend(NamedTuple):
    """One report over time."""

    name: str
    points: Sequence[Point]
    charts: list[Chart]
    changes: list[int]
    """The points at which the cases changed."""
    listed: list[Listed]
    """The last points, newest first."""
    is_stale: bool


def _trend(timeline: Timeline, *, is_stale: bool) -> Trend:
    points, listed = timeline.points, []
    for at in reversed(range(len(points))[-_MOST_LISTED:]):
        report = points[at].report
        verdict = "out of date" if is_stale and not points[at].commit else verdict_of(report)
        done = list(upheavals(points[at - 1].report, report)) if at else []
        listed.append(Listed(at, points[at], verdict, _TONES.get(verdict, "none"), done))
    cases = [point.report.cases_sha256 for point in points]
    changes = [at for at in range(1, len(points)) if cases[at] != cases[at - 1]]
    charts = [Chart(name, points, is_stale=is_stale) for name in timeline.metrics]
    return Trend(timeline.place.name, points, charts, changes, listed, is_stale)


def trends(survey: Survey) -> list[Trend]:
    """Of each report that has had more than one version. The gated ones come first."""
    stale = {view.name for view in survey.views if view.is_out_of_date}
    found = [_trend(it, is_stale=it.place.name in stale) for it in survey.timelines if it.points[1:]]
    return sorted(found, key=lambda trend: trend.name not in survey.gated)
