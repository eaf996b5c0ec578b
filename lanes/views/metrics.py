"""The order of a lane's metrics and which way each is better, learnt without running any code of the user's."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lanes.errors import LanesError
from lanes.project import folders
from lanes.project.layout import Layout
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
    present = {name for report in reports for name in report.head["metrics"]}
    limits = {name: limit for report in reports for name, limit in report.head["thresholds"].items()}
    lane = catalog.model(like) if like in catalog.MODELS else None
    known = [name for name in lane.metrics if name in present] if lane else []
    others = sorted(present.difference(known), key=lambda name: (name not in limits, name))
    lower = {name for name in others if "max" in limits.get(name, ())}
    if lane is None:
        return Metrics(others, frozenset(lower))
    return Metrics([*known, *others], frozenset(lower | lane.lower_is_better), lane.about, lane.meanings)


def by_lane(reports: Iterable[ReportView]) -> dict[str, list[ReportView]]:
    lanes: dict[str, list[ReportView]] = {}
    for report in reports:
        lanes.setdefault(report.lane, []).append(report)
    return dict(sorted(lanes.items()))


def rate(value: float) -> str:
    """To three places, except that only 0 and 1 themselves may look like 0 and 1."""
    return "<0.001" if 0 < value < 0.0005 else ">0.999" if 0.9995 <= value < 1 else f"{value:.3f}"


def with_interval(it: Estimate | None) -> str:
    if it is None:
        return "not measured"
    return rate(it.value) + (" [{:.3f}, {:.3f}]".format(*it.interval) if it.interval else "")
