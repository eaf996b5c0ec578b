"""The tables that break a lane's metrics down by group."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lanes.reports.report import floor_name
from lanes.views.breakdown import failed_metrics, shortfall
from lanes.views.reports import Estimate, ReportView

_SHOWN = 12
_FOLDED = 500


class Cell(NamedTuple):
    report: ReportView
    estimate: Estimate | None
    shortfall: float


class Grouping(NamedTuple):
    name: str
    shown: list[tuple[str, list[Cell]]]
    folded: list[tuple[str, list[Cell]]]
    left_out: int
    failing: int
    """Of all its groups."""


class Breakdown(NamedTuple):
    metric: str
    has_failed: bool
    floor: float | None
    groupings: list[Grouping]


def _natural(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name


def _grouping(reports: Sequence[ReportView], metric: str, grouping: str) -> Grouping:
    names = sorted({name for it in reports for name in it.head.groups.get(grouping, ())}, key=_natural)
    rows = [
        (
            name,
            [
                Cell(it, it.estimate(metric, grouping, name), shortfall(it.head, metric, grouping, name))
                for it in reports
            ],
        )
        for name in names
    ]
    rows = [row for row in rows if any(cell.estimate for cell in row[1])]
    if len(rows) > _SHOWN or not all(map(str.isdecimal, names)):  # a few depths read best in their own order
        rows.sort(key=lambda row: -max(cell.shortfall for cell in row[1]))
    failing = sum(any(cell.shortfall for cell in cells) for _, cells in rows)
    return Grouping(grouping, rows[:_SHOWN], rows[_SHOWN:_FOLDED], len(rows[_FOLDED:]), failing)


def breakdowns(reports: Sequence[ReportView], metrics: Sequence[str]) -> Iterator[Breakdown]:
    """Of each metric that failed, or else of the first."""
    failed = failed_metrics((it.head for it in reports), metrics)
    groupings = sorted({name for it in reports for name in it.head.groups})
    for metric in failed or metrics[:1]:
        if found := [it for name in groupings if (it := _grouping(reports, metric, name)).shown]:
            floor = floor_name(metric, found[0].name, found[0].shown[0][0])
            limits = (it.head.thresholds[floor].min for it in reports if floor in it.head.thresholds)
            yield Breakdown(metric, bool(failed), next(limits, None), found)
