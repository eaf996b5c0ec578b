"""The order of a lane's metrics and which way each is better, learnt without running any code of the user's."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lanes.errors import LanesError
from lanes.project import folders
from lanes.project.layout import Layout
from lanes.reports.report import rate as rate
from lanes.scoring import catalog
from lanes.views.reports import Estimate, ReportView


@dataclass(frozen=True)
class Metrics:
    names: Sequence[str]
    lower_is_better: frozenset[str]
    about: str = ""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """None are known for a scorer of the user's."""


def metrics_of(layout: Layout, reports: Sequence[ReportView]) -> Metrics:
    """For reports of one lane."""
    like: str | None = reports[0].lane
    with suppress(LanesError, ValueError):
        like = folders.load(layout, reports[0].lane).contract.like
    present = {name for report in reports for name in report.head.metrics}
    limits = {name: limit for report in reports for name, limit in report.head.thresholds.items()}
    lane = catalog.model(like) if like in catalog.MODELS else None
    known = [it.name for it in lane.metrics if it.name in present] if lane else []
    others = sorted(present.difference(known), key=lambda name: (name not in limits, name))
    lower = {name for name in others if name in limits and limits[name].max is not None}
    if lane is None:
        return Metrics(others, frozenset(lower))
    lower |= {it.name for it in lane.metrics if it.lower_is_better}
    meanings = {it.name: it.meaning for it in lane.metrics if it.meaning}
    return Metrics([*known, *others], frozenset(lower), lane.about, meanings)


def by_lane(reports: Iterable[ReportView]) -> dict[str, list[ReportView]]:
    lanes: dict[str, list[ReportView]] = {}
    for report in reports:
        lanes.setdefault(report.lane, []).append(report)
    return dict(sorted(lanes.items()))


def with_interval(it: Estimate | None) -> str:
    if it is None:
        return "not measured"
    return rate(it.value) + (" [{:.3f}, {:.3f}]".format(*it.interval) if it.interval else "")
