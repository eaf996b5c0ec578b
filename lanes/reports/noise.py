"""The thresholds that other cases of the same kind, or another run, could put on the other side."""

from collections.abc import Iterator
from math import ceil

from lanes.reports.statistics import times_as_many
from lanes.reports.stored import Head
from lanes.reports.tally import evidence_for, total_of
from lanes.system.text import count

_SHOWN = 4


def _sentences(head: Head) -> Iterator[str]:
    for name, threshold in sorted(head["thresholds"].items(), key=lambda pair: pair[0] not in head["metrics"]):
        evidence, limit = evidence_for(head, name)[1], threshold.get("min", threshold.get("max"))
        low, high = evidence["low"], evidence["high"]
        if threshold["met"] is None or low is None or not low < limit < high:
            continue
        value, cases = total_of(evidence) / evidence["of"], evidence["of"] / head.get("samples", 1)
        remedy = "at just that score, no number of cases would settle it"
        if abs(value - limit) > 1e-9:
            factor = times_as_many(value, high if limit > value else low, limit, is_rate="count" in evidence)
            needed = ceil(cases * factor) + 1
            step = 10 ** max(0, len(str(needed)) - 2)
            remedy = f"about {ceil(needed / step) * step:,} cases would settle it, and it has {round(cases):,}"
        yield f"the threshold {limit:g} lies inside the interval of {name}, {low:.3f} to {high:.3f}; {remedy}"


def within_noise(head: Head) -> list[str]:
    """Floors come last."""
    found = list(_sentences(head))
    more = [f"the same holds for {count(len(found) - _SHOWN, 'more threshold')}"] * (len(found) > _SHOWN)
    return found[:_SHOWN] + more
