"""`lanes history` for a terminal, and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from lanes.reports.report import Report
from lanes.system.text import Line, clip, count, wrap
from lanes.views.diff import flip_lines
from lanes.views.figures import figure
from lanes.views.history.case import BROKE, MENDED, Event
from lanes.views.history.timelines import Point, Timeline, upheavals, verdict_of

_WIDTH, _LEAST_SUBJECT = 80, 30


def _cell(report: Report, metric: str) -> str:
    estimated, missed = "≈" if report.is_estimate(metric) else "", "*" if metric in report.violated else ""
    return f"{estimated}{figure(report.decisive(metric))}{missed}"


def _title(metric: str, report: Report) -> str:
    return f"{metric}, {report.thresholds[metric].threshold}" if metric in report.thresholds else metric


def _cells(point: Point, metrics: Sequence[str]) -> list[str]:
    report = point.report
    return [point.label, point.date, f"{report.n:,}", verdict_of(report), *(_cell(report, name) for name in metrics)]


def table(timeline: Timeline) -> Iterator[Line]:
    """Each metric's name has a line to itself, so that its column can be as narrow as a figure."""
    points, metrics, heads = timeline.points, timeline.metrics, ["commit", "date", "cases", "verdict"]
    rows = [[*heads, *("|" for _ in metrics)], *(_cells(point, metrics) for point in points)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def joined(cells: Sequence[str]) -> str:
        return "  " + " ".join(map(str.ljust, cells, widths))

    yield Line(timeline.place.name, "bold")
    for at, name in enumerate(metrics):
        yield Line(joined([*("" for _ in heads), *"|" * at, _title(clip(name, 60), points[-1].report)]), "dim")
    yield Line(joined(rows[0]).rstrip(), "dim")
    for before, point, cells in zip([None, *points], points, rows[1:], strict=False):
        for text in upheavals(before.report, point.report) if before else ():
            yield Line(f"  -- {text}", "yellow")
        line = joined(cells)
        subject = clip(point.subject, max(_LEAST_SUBJECT, _WIDTH - len(line) - 1))
        yield Line(f"{line} {subject}".rstrip(), "red" if point.report.passed is False else "")


def legend(timelines: Sequence[Timeline]) -> str:
    reports = [point.report for timeline in timelines for point in timeline.points]
    parts = ["There is a row for each commit that changed a report."]
    if any(name in it.metrics for it in reports for name in it.violated):
        parts.append("* marks a figure that missed its threshold.")
    if any(it.is_estimate(name) for it in reports for name in it.metrics):
        parts.append("≈ marks an estimate from reviews.")
    return " ".join([*parts, "`--case ID` shows where one case flipped."])


def _happened(event: Event) -> str:
    row = event.point.row
    if row is None:
        return "removed"
    standing = "passes" if row.passed else f"fails: {row.why}"
    words = {"first": standing, BROKE: f"BROKE: {row.why}", MENDED: f"mended: {row.why}"}
    return words.get(event.kind, f"{event.kind}, and {standing}")


def story(timeline: Timeline, id: str, events: Sequence[Event]) -> Iterator[Line]:
    yield Line(f"{timeline.place.name}: {clip(id, 80)}", "bold")
    for event in events:
        point, style = event.point, {BROKE: "red", MENDED: "green"}.get(event.kind, "")
        yield Line("  " + " ".join(filter(None, (point.label, point.date, clip(point.subject, 58)))), style)
        yield Line(wrap(clip(_happened(event), 400), "    "), style)
        if event.flip and event.before:
            yield from flip_lines(event.flip, is_mended=event.kind == MENDED)
            yield Line(f"    {'since':<8}{event.before.label}, whose report is the one before", "dim")
    flips, reports = sum(bool(event.flip) for event in events), count(len(timeline.points), "report")
    yield Line(f"{count(flips, 'flip') if flips else 'No flip'} in {reports}.")


def _commit(point: Point) -> dict[str, Any]:
    return {"commit": point.commit and point.commit.id, "date": point.date or None, "subject": point.subject}


def _metric(report: Report, name: str) -> dict[str, Any]:
    evidence, limit = report.decisive(name), report.thresholds.get(name)
    bounds = {"min": limit.min, "max": limit.max, "met": limit.met} if limit else dict.fromkeys(("min", "max", "met"))
    return {"value": evidence.value, "low": evidence.low, "high": evidence.high, **bounds}


def table_as_json(timeline: Timeline) -> dict[str, Any]:
    points = timeline.points
    rows = [
        {
            **_commit(point),
            "n": point.report.n,
            "passed": point.report.passed,
            "errors": point.report.errors,
            "cases_changed": bool(before and before.report.cases_sha256 != point.report.cases_sha256),
            "metrics": {name: _metric(point.report, name) for name in point.report.metrics},
        }
        for before, point in zip([None, *points], points, strict=False)
    ]
    return {"name": timeline.place.name, "commits": rows}


def story_as_json(timeline: Timeline, events: Sequence[Event]) -> dict[str, Any]:
    rows = [
        {
            **_commit(event.point),
            "event": event.kind,
            "passed": event.point.row and event.point.row.passed,
            "flip": event.flip and asdict(event.flip),
        }
        for event in events
    ]
    return {"name": timeline.place.name, "commits": rows}
