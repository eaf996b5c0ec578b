"""From each case's checks to a report's rates, intervals, thresholds and verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import repeat
from math import sqrt
from typing import Any

from lanes.types.lane import REPLAY, Checks, Lane, Threshold

_Z = 1.959963984540054  # 95%, two-sided

_Alike = tuple[tuple[tuple[str, str], ...], tuple[str, ...], tuple[bool | None, ...], bool]
"""A case's groups, its metrics, their checks, and whether it is an error. Few differ, so they are counted whole."""


def wilson(count: int, of: int) -> tuple[float, float]:
    centre = count + _Z * _Z / 2
    spread = _Z * sqrt(count * (of - count) / of + _Z * _Z / 4)
    return max(0.0, (centre - spread) / (of + _Z * _Z)), min(1.0, (centre + spread) / (of + _Z * _Z))


def _evidence(count: int, of: int) -> dict[str, Any]:
    low, high = (round(bound, 4) for bound in wilson(count, of)) if of else (None, None)
    return {"count": count, "of": of, "low": low, "high": high}


def floor_name(metric: str, grouping: str, group: str) -> str:
    return f"{metric}[{grouping}={group}]"


def not_measured(lane: Lane, offered: Collection[str]) -> dict[str, str]:
    """Each metric that needs what the runtime does not offer, with the first thing that it lacks."""
    lacking = {metric: sorted(needs.difference(offered)) for metric, needs in lane.needs.items()}
    return {metric: lacks[0] for metric, lacks in lacking.items() if lacks}


def lacks_signals(head: Mapping[str, Any]) -> bool:
    """Whether a report is of text only."""
    return any(lacks != REPLAY for lacks in head["not_measured"].values())


class Tally:
    def __init__(self, lane: Lane, unmeasured: Mapping[str, str]) -> None:
        self._lane, self._unmeasured = lane, unmeasured
        self._alike: Counter[_Alike] = Counter()
        self._swing: Counter[str] = Counter()

    def add(self, groups: Mapping[str, str], checks: Checks, *, error: bool = False) -> None:
        self._alike[tuple(groups.items()), tuple(checks), tuple(checks.values()), error] += 1

    def hope(self, checks: Checks, hoped: Checks) -> None:
        """Note how far each count would move if this unsure case went well."""
        self._swing.update({name: bool(hoped[name]) - bool(checks[name]) for name in hoped})

    @property
    def metrics(self) -> list[str]:
        seen = {name for _, names, _, _ in self._alike for name in names}
        return list(self._lane.metrics) or sorted(seen | self._lane.thresholds.keys())

    def _rates(self, kinds: Iterable[_Alike], void: Collection[str]) -> dict[str, Any]:
        n, metrics = 0, self.metrics
        count: Counter[str] = Counter()
        of: Counter[str] = Counter()
        for kind in kinds:
            times, (_, names, checks, error) = self._alike[kind], kind
            n += times
            # An error stays in every denominator, also those that only a user's scorer could have named.
            for name, check in zip(metrics, repeat(False)) if error and not names else zip(names, checks, strict=True):
                if check is not None and name not in void and name not in self._unmeasured:
                    of[name] += times
                    count[name] += times * check
        return {
            "n": n,
            "metrics": {name: round(count[name] / of[name], 4) if of[name] else None for name in metrics},
            "evidence": {name: _evidence(count[name], of[name]) for name in metrics},
        }

    def _compare(self, metric: str, threshold: Threshold, rates: Mapping[str, Any]) -> dict[str, Any]:
        evidence = rates["evidence"][metric]
        open_ = metric in self._unmeasured or not rates["n"]
        met = None if open_ else threshold.met(evidence["count"], evidence["of"])
        return {threshold.bound: float(threshold.value), "met": met}

    def summary(self, void: Collection[str] = ()) -> dict[str, Any]:
        """The fields of a report that follow from its checks. Metrics in `void` are null."""
        members: defaultdict[tuple[str, str], list[_Alike]] = defaultdict(list)
        for kind in self._alike:
            for group in kind[0]:
                members[group].append(kind)
        whole = self._rates(self._alike, void)
        thresholds = {name: self._compare(name, limit, whole) for name, limit in self._lane.thresholds.items()}
        for name, limit in self._lane.thresholds.items():
            evidence = whole["evidence"][name]
            if thresholds[name]["met"] is False and limit.met(evidence["count"] + self._swing[name], evidence["of"]):
                thresholds[name]["unsure"] = True
        groups: dict[str, dict[str, Any]] = {}
        for (grouping, name), kinds in sorted(members.items()):
            rates = groups.setdefault(grouping, {})[name] = self._rates(kinds, void)
            for metric, floor in self._lane.floors.items():
                thresholds[floor_name(metric, grouping, name)] = self._compare(metric, floor, rates)
        errors = sum(times for (*_, error), times in self._alike.items() if error)
        passed = not errors and all(threshold["met"] is not False for threshold in thresholds.values())
        return {
            **whole,
            "errors": errors,
            "groups": groups,
            "thresholds": thresholds,
            "not_measured": dict(self._unmeasured),
            "passed": passed if whole["n"] else None,
        }
