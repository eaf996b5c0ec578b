"""Which metrics of a lane are worth breaking down by group, and which groups to look at first."""

from collections.abc import Iterable, Sequence

from lanes.reports.report import Report, floor_name


def failed_metrics(heads: Iterable[Report], order: Sequence[str]) -> list[str]:
    """Those that miss a threshold, over a whole split or in some group."""
    failed = {it.subject(name)[0] for it in heads for name in it.violated}
    return [name for name in order if name in failed]


def shortfall(report: Report, metric: str, grouping: str, group: str) -> float:
    """How far the group lies on the wrong side of its floor or, without one, of a threshold that the split missed."""
    missed = report.thresholds[metric] if metric in report.violated else None
    requirement = report.thresholds.get(floor_name(metric, grouping, group), missed)
    value = report.evidence_for(metric, grouping, group).value
    if value is None or requirement is None:
        return 0
    bound, limit = requirement.threshold
    return max(0, float(limit) - value if bound == "min" else value - float(limit))
