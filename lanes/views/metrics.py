"""The order of a lane's metrics and which way each is better, learnt without running any code of the user's."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lanes.errors import LanesError
from lanes.project import folders
from lanes.scoring import catalog
from lanes.views.sheets import Sheet


@dataclass(frozen=True)
class Metrics:
    names: Sequence[str]
    lower_is_better: frozenset[str]

    def gain(self, name: str, change: float) -> float:
        """A change, signed so that more is better."""
        return -change if name in self.lower_is_better else change


def metrics_of(root: Path, sheets: Sequence[Sheet]) -> Metrics:
    """For reports of one lane."""
    like: str | None = sheets[0].lane
    with suppress(LanesError, ValueError):
        like = folders.load(root, sheets[0].lane).contract.like
    present = {name for sheet in sheets for name in sheet.head["metrics"]}
    limits = {name: limit for sheet in sheets for name, limit in sheet.head["thresholds"].items()}
    lane = catalog.model(like) if like in catalog.MODELS else None
    known = [name for name in lane.metrics if name in present] if lane else []
    others = sorted(present.difference(known), key=lambda name: (name not in limits, name))
    lower = {name for name in others if "max" in limits.get(name, ())}
    return Metrics([*known, *others], frozenset(lower.union(lane.lower_is_better if lane else ())))


def by_lane(sheets: Iterable[Sheet]) -> dict[str, list[Sheet]]:
    lanes: dict[str, list[Sheet]] = {}
    for sheet in sheets:
        lanes.setdefault(sheet.lane, []).append(sheet)
    return dict(sorted(lanes.items()))


def rate(value: float) -> str:
    """To three places, except that only 0 and 1 themselves may look like 0 and 1."""
    return "<0.001" if 0 < value < 0.0005 else ">0.999" if 0.9995 <= value < 1 else f"{value:.3f}"


def measured(evidence: Mapping[str, Any] | None) -> float | None:
    """The rate before rounding."""
    return evidence["count"] / evidence["of"] if evidence and evidence["of"] else None


def with_interval(evidence: Mapping[str, Any] | None) -> str:
    value = measured(evidence)
    if evidence is None or value is None:
        return "not measured"
    return f"{rate(value)} [{evidence['low']:.3f}, {evidence['high']:.3f}]"
