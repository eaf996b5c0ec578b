"""Which metrics of a lane are worth breaking down by group, and which groups to look at first."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lanes.reports.stored import Head
from lanes.reports.tally import evidence_for, floor_name, total_of


def failed_metrics(heads: Iterable[Head], order: Sequence[str]) -> list[str]:
    """Those that miss a threshold, over a whole split or in some group."""
    failed = {
        evidence_for(it, name)[0] for it in heads for name, limit in it["thresholds"].items() if limit["met"] is False
    }
    return [name for name in order if name in failed]


def limit_for(head: Head, metric: str, grouping: str, group: str) -> Mapping[str, Any]:
    """The group's floor or, where it has none, the threshold that the whole split missed. Empty without either."""
    whole = head["thresholds"].get(metric, {})
    return dict(head["thresholds"].get(floor_name(metric, grouping, group), whole if whole.get("met") is False else {}))


def shortfall(head: Head, metric: str, grouping: str, group: str) -> float:
    """How far the group lies on the wrong side of its limit. 0 if it does not."""
    evidence = head["groups"].get(grouping, {}).get(group, {}).get("evidence", {}).get(metric)
    if not evidence or not evidence["of"] or not (limit := limit_for(head, metric, grouping, group)):
        return 0
    value = total_of(evidence) / evidence["of"]
    return float(max(0, limit["min"] - value if "min" in limit else value - limit["max"]))
