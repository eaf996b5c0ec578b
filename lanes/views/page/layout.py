"""Arranges the reports as the page draws them: by lane, then by metric, with the runtimes side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil, floor
from typing import NamedTuple

from lanes.build.gate import cut_off
from lanes.build.stress.scores import CONTEXT, DEPTH, Stressed
from lanes.reports.report import Evidence, floor_name
from lanes.system.text import count
from lanes.types.lane import COINCIDENCE
from lanes.views.faults import gravity
from lanes.views.figures import corrected_texts, failed_metrics, grader_texts, shortfall
from lanes.views.reports import LaneView, ReportView
from lanes.views.survey import Survey

_COMPARED = 3
_GROUPS_SHOWN = 12
_GROUPS_FOLDED = 500


class Axis(NamedTuple):
    start: int
    end: int

    @property
    def ticks(self) -> list[str]:
        return [f"{value:g}" for value in (self.start, (self.start + self.end) / 2, self.end)]

    def at(self, value: float) -> float:
        """As a share of its length."""
        return (value - self.start) / (self.end - self.start)


class Mark(NamedTuple):
    """One figure of one report, as it is drawn."""

    view: ReportView
    evidence: Evidence
    tone: str
    shortfall: float


def _mark(view: ReportView, metric: str, grouping: str = "", group: str = "") -> Mark:
    report = view.report
    requirement = report.thresholds.get(floor_name(metric, grouping, group) if grouping else metric)
    met = requirement.met if requirement else None
    tone = "stale" if view.is_out_of_date else "fail" if met is False else "pass" if met and not view.state else "none"
    evidence = report.evidence_for(metric, grouping, group) if grouping else report.decisive(metric)
    return Mark(view, evidence, tone, shortfall(report, metric, grouping, group))


class Grouping(NamedTuple):
    name: str
    shown: list[tuple[str, list[Mark]]]
    folded: list[tuple[str, list[Mark]]]
    left_out: int
    failing: int
    """Of all its groups."""


def _natural(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name


def _grouping(views: Sequence[ReportView], metric: str, grouping: str) -> Grouping:
    names = sorted({name for view in views for name in view.report.groups.get(grouping, ())}, key=_natural)
    rows = [(name, [_mark(view, metric, grouping, name) for view in views]) for name in names]
    rows = [(name, marks) for name, marks in rows if any(mark.evidence.of for mark in marks)]
    if len(rows) > _GROUPS_SHOWN or not all(map(str.isdecimal, names)):  # a few depths read best in their own order
        rows.sort(key=lambda row: -max(mark.shortfall for mark in row[1]))
    failing = sum(any(mark.shortfall for mark in marks) for _, marks in rows)
    shown, folded = rows[:_GROUPS_SHOWN], rows[_GROUPS_SHOWN:_GROUPS_FOLDED]
    return Grouping(grouping, shown, folded, len(rows[_GROUPS_FOLDED:]), failing)


class Breakdown(NamedTuple):
    metric: str
    has_failed: bool
    floor: float | None
    groupings: list[Grouping]
    axis: Axis


class Section:
    """One lane, as the template asks about it."""

    def __init__(self, lane: LaneView) -> None:
        self.lane = lane
        self.mains: dict[str, ReportView] = {}
        """For each runtime, its public report or else the first that it has."""
        for view in lane.views:
            if view.split == "public" or view.runtime not in self.mains:
                self.mains[view.runtime] = view
        filled = {view.split for view in lane.views if view.report.n}
        self.others = [split for split in ("dev", "holdout") if split in filled]
        """The splits shown beside the main one."""
        self.measured = [name for name in lane.metrics if any(it.report.evidence_for(name).of for it in lane.views)]

    def threshold(self, metric: str) -> tuple[str, float]:
        """Its bound and its value, from a report that is not out of date if there is one."""
        having = [view for view in self.lane.views if metric in view.report.metrics]
        limit = min(having, key=lambda view: (view.is_out_of_date, view.split != "public")).threshold(metric)
        return (limit.bound, float(limit.value)) if limit else ("", 0)

    def marks(self, runtime: str, metric: str) -> dict[str, Mark]:
        """For each split in which it was measured."""
        marks = (_mark(view, metric) for view in self.lane.views if view.runtime == runtime)
        return {mark.view.split: mark for mark in marks if mark.evidence.of}

    def axis(self, metric: str, others: Iterable[float] = ()) -> Axis:
        """From 0 to 1, or as much further as a mean needs."""
        found = [view.report.evidence_for(metric) for view in self.lane.views]
        values = [value for it in found for value in it.interval or [it.value or 0]]
        values += [0, 1, self.threshold(metric)[1], *others]
        return Axis(floor(min(values)), ceil(max(values)))

    def flag(self, runtime: str, metric: str) -> str:
        """Intervals that do not even overlap are a cautious test that the two splits differ."""
        marks = self.marks(runtime, metric)
        intervals = {split: it.evidence.interval for split, it in marks.items() if not it.view.is_out_of_date}
        dev, public = intervals.get("dev"), intervals.get("public")
        if not dev or not public or metric == COINCIDENCE or (dev[0] <= public[1] and public[0] <= dev[1]):
            return ""
        higher, lower = ("dev", "public") if dev > public else ("public", "dev")
        better, worse = (lower, higher) if self.lane.metrics[metric].lower_is_better else (higher, lower)
        return f"{better} is clearly better than {worse}: tuned to {better}?"

    def breakdowns(self) -> Iterator[Breakdown]:
        """Of each metric that failed, or else of the first."""
        views = list(self.mains.values())
        failed = failed_metrics((view.report for view in views), self.lane.metrics)
        groupings = sorted({name for view in views for name in view.report.groups})
        for metric in failed or list(self.lane.metrics)[:1]:
            if found := [it for name in groupings if (it := _grouping(views, metric, name)).shown]:
                name = floor_name(metric, found[0].name, found[0].shown[0][0])
                floors = (view.report.thresholds[name].min for view in views if name in view.report.thresholds)
                values = (mark.evidence.value or 0 for it in found for _, row in it.shown + it.folded for mark in row)
                yield Breakdown(metric, bool(failed), next(floors, None), found, self.axis(metric, values))

    def notes(self) -> dict[str, list[str]]:
        notes: dict[str, list[str]] = {}
        for view in self.lane.views:
            for note in (view.note, view.withheld and "sealed, so no case is shown", cut_off(view.report)):
                if note and (view.report.n or view.withheld):
                    notes.setdefault(note, []).append(f"{view.runtime} {view.split}")
        return notes

    def compared(self) -> list[str]:
        """The metrics that stand for every runtime in the overview: the gravest that any fails, or else the first."""
        failed = failed_metrics((view.report for view in self.mains.values()), self.measured)
        return sorted(failed, key=gravity)[:_COMPARED] or self.measured[:1]

    def main_mark(self, runtime: str, metric: str) -> Mark:
        return _mark(self.mains[runtime], metric)


def sections(survey: Survey) -> list[Section]:
    """The lanes that keep the gate from passing come first."""
    faulty = {*survey.violations, *(problem.subject for problem in survey.verdict.problems)}
    return sorted(map(Section, survey.lanes), key=lambda it: faulty.isdisjoint(view.name for view in it.mains.values()))


def tallies(view: ReportView) -> list[tuple[str, dict[str, str]]]:
    """What else its figures rest on, each with the filters that find those cases."""
    report = view.report
    kinds = (
        (report.errors, "runtime error", "", {"outcome": "error"}),
        (report.unsure, "unsure case", "" if report.is_settled else ", counted against it", {"outcome": "unsure"}),
        (report.unsure_claims, "case", " with an unsure claim", {"outcome": "unsure-claim"}),
        (report.judged, "case", " put to the judge", {"by": "judge"}),
        (report.reviews, "review", " used", {"by": "review"}),
    )
    return [(count(number, noun) + rest, filters) for number, noun, rest, filters in kinds if number]


def by_reviews(view: ReportView) -> Iterator[str]:
    """What a sample of reviews shows."""
    report = view.report
    if report.sample:
        yield f"It is {report.sample}."
    yield from grader_texts(report.graders)
    yield from corrected_texts(report.corrected)


def left_out(survey: Survey) -> Iterator[tuple[str, str]]:
    """Each report that the page does not hold whole, and what it lacks."""
    for view in survey.views:
        failing, passing = survey.excerpts[view.name].left_out
        parts = [count(n, noun) for n, noun in ((failing, "failing case"), (passing, "passing case")) if n]
        if parts and not view.withheld:
            yield view.name, " and ".join(parts)


def filters_for(view: ReportView, threshold: str) -> dict[str, str]:
    """The filters that find the cases behind a threshold, or behind a floor in one group."""
    metric, grouping, group = view.report.subject(threshold)
    return {"metric": metric, "group": f"{grouping}={group}"} if grouping else {"metric": metric}


class Point(NamedTuple):
    label: int
    cases: int
    rates: Mapping[str, Evidence]
    is_public: bool


def curves(stressed: Stressed) -> Iterator[tuple[str, list[Point]]]:
    """Of `doit stress`, each with its title."""
    for curve, title in ((CONTEXT, "Unrelated premises added"), (DEPTH, "Depth of the chain")):
        if not (findings := [it for it in stressed.findings if it.trial.curve == curve and it.scores]):
            continue
        starts = [(it.trial.at, it) for it in stressed.depths] if curve == DEPTH else [(0, findings[0])]
        points = [Point(at, it.cases, {m: s.public for m, s in it.scores.items()}, True) for at, it in starts]
        points += [Point(it.trial.at, it.cases, {m: s.rate for m, s in it.scores.items()}, False) for it in findings]
        yield title, sorted(points, key=lambda point: point.label)
