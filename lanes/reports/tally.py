"""From each case's checks to a report's rates, intervals, thresholds and verdict."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from itertools import repeat
from typing import Any

from lanes.reports.spread import WHOLE, Group, Spread
from lanes.reports.statistics import UNIT, Interval, wilson
from lanes.types.lane import REPLAY, Checks, Lane, Threshold

_Alike = tuple[tuple[tuple[str, str], ...], tuple[str, ...], tuple[float | None, ...], bool]
"""A case's groups, its metrics, their checks, and whether it is an error. Few differ, so they are counted whole."""


def bounds(interval: Interval | None) -> dict[str, float | None]:
    low, high = (round(bound, 4) + 0.0 for bound in interval) if interval else (None, None)  # never -0.0
    return {"low": low, "high": high}


def total_of(evidence: Mapping[str, Any]) -> Any:
    """A rate's count, or a mean's sum."""
    return evidence["sum" if "sum" in evidence else "count"]


def floor_name(metric: str, grouping: str, group: str) -> str:
    return f"{metric}[{grouping}={group}]"


def evidence_for(head: Mapping[str, Any], threshold: str) -> tuple[str, Mapping[str, Any]]:
    """The metric that a threshold is about, and its evidence: over the split, or in one group for a floor."""
    floor = re.fullmatch(r"(\w+)\[(\w+)=(.*)\]", threshold, re.DOTALL)
    if floor and threshold not in head["evidence"]:
        return floor[1], head["groups"][floor[2]][floor[3]]["evidence"][floor[1]]
    return threshold, head["evidence"][threshold]


def not_measured(lane: Lane, offered: Collection[str]) -> dict[str, str]:
    """Each metric that needs what the runtime does not offer, with the first thing that it lacks."""
    lacking = {metric: sorted(needs.difference(offered)) for metric, needs in lane.needs.items()}
    return {metric: lacks[0] for metric, lacks in lacking.items() if lacks}


def lacks_signals(head: Mapping[str, Any]) -> bool:
    """Whether a report is of text only."""
    return any(lacks != REPLAY for lacks in head["not_measured"].values())


class Tally:
    def __init__(self, lane: Lane, unmeasured: Mapping[str, str], samples: int = 1, *, has_copies: bool) -> None:
        self._lane, self._unmeasured, self._samples = lane, unmeasured, samples
        self._alike: Counter[_Alike] = Counter()
        self._spread = Spread() if lane.has_numbers or lane.cluster or samples > 1 or has_copies else None

    def add(self, groups: Mapping[str, str], checks: Checks, error: bool, cluster: object) -> None:
        """One sample of one case."""
        values = tuple(checks.values())
        if self._spread:
            self._spread.add(groups.items(), cluster, checks)
            values = tuple(False if type(value) is float else value for value in values)
        self._alike[tuple(groups.items()), tuple(checks), values, error] += 1

    @property
    def metrics(self) -> list[str]:
        seen = {name for _, names, _, _ in self._alike for name in names}
        return list(self._lane.metrics) or sorted(seen | self._lane.thresholds.keys())

    def _evidence(self, group: Group, metric: str, count: int, of: int) -> dict[str, Any]:
        spread = self._spread
        if not (of and spread and (spread.is_clustered or metric in spread.means)):
            return {"count": count, "of": of, **bounds(wilson(count, of) if of else None)}
        sums = spread.sums(group, metric, lower_is_better=metric in self._lane.lower_is_better)
        clusters = {"clusters": sums.clusters} if spread.is_clustered else {}
        if metric not in spread.means:
            return {"count": count, "of": of, **clusters, **bounds(sums.of_rate())}
        interval = sums.of_mean(is_share=metric not in spread.unbounded) if sums.n else None
        return {"sum": sums.total / UNIT, "of": sums.n, **clusters, **bounds(interval)}

    def _rates(self, group: Group, kinds: Iterable[_Alike], void: Collection[str]) -> dict[str, Any]:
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
                    count[name] += times * bool(check)
        evidence = {name: self._evidence(group, name, count[name], of[name]) for name in metrics}
        values = {name: round(total_of(it) / it["of"], 4) + 0.0 if it["of"] else None for name, it in evidence.items()}
        return {"n": n // self._samples, "metrics": values, "evidence": evidence}

    def _compare(self, metric: str, threshold: Threshold, rates: Mapping[str, Any]) -> dict[str, Any]:
        evidence = rates["evidence"][metric]
        open_ = metric in self._unmeasured or not rates["n"]
        is_fit = "sum" in evidence or 0 <= threshold.value <= 1  # every rate is below a max of 5, meant as 5%
        met = None if open_ else is_fit and threshold.met(Fraction(str(total_of(evidence))), evidence["of"])
        return {threshold.bound: float(threshold.value), "met": met}

    def summary(self, errors: int, swings: Counter[str], void: Collection[str]) -> dict[str, Any]:
        """The fields of a report that follow from its checks.

        `swings` says how far each count would move if the unsure cases went well. Metrics in `void` are null.
        """
        members: defaultdict[tuple[str, str], list[_Alike]] = defaultdict(list)
        for kind in self._alike:
            for group in kind[0]:
                members[group].append(kind)
        whole = self._rates(WHOLE, self._alike, void)
        thresholds = {name: self._compare(name, limit, whole) for name, limit in self._lane.thresholds.items()}
        for name, limit in self._lane.thresholds.items():
            evidence, swing = whole["evidence"][name], swings[name]
            if swing and thresholds[name]["met"] is False and limit.met(evidence["count"] + swing, evidence["of"]):
                thresholds[name]["unsure"] = True
        groups: dict[str, dict[str, Any]] = {}
        for (grouping, name), kinds in sorted(members.items()):
            rates = groups.setdefault(grouping, {})[name] = self._rates((grouping, name), kinds, void)
            for metric, floor in self._lane.floors.items():
                thresholds[floor_name(metric, grouping, name)] = self._compare(metric, floor, rates)
        passed = not errors and all(threshold["met"] is not False for threshold in thresholds.values())
        return {
            **whole,
            "errors": errors,
            "groups": groups,
            "thresholds": thresholds,
            "not_measured": dict(self._unmeasured),
            "passed": passed if whole["n"] else None,
        }
