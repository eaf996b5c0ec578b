"""From each case's checks to a report's rates, intervals and thresholds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from lanes.reports.report import Evidence, Figures, Requirement, Row, floor_name
from lanes.reports.statistics import UNIT, Interval, Sums, units, wilson
from lanes.types.lane import Checks, Lane, Threshold

Group = tuple[str, str]
"""A grouping, and a name in it."""
WHOLE: Group = ("", "")
_EVERY = ""
"""In place of a metric's name, for a runtime error in all those that only a user's scorer knows."""

_Alike = tuple[tuple[Group, ...], tuple[str, ...], tuple[float | None, ...]]
"""A case's groups, its metrics and their checks. Few differ, so they are counted whole."""


def bounds(interval: Interval | None) -> tuple[float | None, float | None]:
    if interval is None:
        return None, None
    return round(interval[0], 4) + 0.0, round(interval[1], 4) + 0.0  # never -0.0


class _Spread:
    """Sums for the evidence that counting cannot give: means of numbers, and rates over clusters."""

    def __init__(self) -> None:
        self.means: set[str] = set()
        """The metrics for which some case gave a number."""
        self.unbounded: set[str] = set()
        """Those with a number outside 0 to 1."""
        self._alone: defaultdict[tuple[Group, str], Sums] = defaultdict(Sums)
        self._clusters: defaultdict[tuple[Group, str], dict[object, list[int]]] = defaultdict(dict)

    def _values(self, checks: Checks) -> Iterator[tuple[str, int]]:
        for name, check in checks.items():
            if type(check) is float:
                self.means.add(name)
                if not 0 <= check <= 1:
                    self.unbounded.add(name)
                yield name, units(check)
            elif check is not None:
                yield name, UNIT if check else 0

    def add(self, groups: Iterable[Group], cluster: object, checks: Checks) -> None:
        values = list(self._values(checks))
        for group in (WHOLE, *groups):
            for name, value in values:
                if cluster is None:
                    self._alone[group, name].add(1, value)
                else:
                    pair = self._clusters[group, name].setdefault(cluster, [0, 0])
                    pair[0] += 1
                    pair[1] += value

    @property
    def is_clustered(self) -> bool:
        return any(self._clusters.values())

    def sums(self, group: Group, metric: str, *, lower_is_better: bool, by_scorer: bool) -> Sums:
        """A runtime error counts as 0, except in a mean where that need not be the worst."""
        found, errors = replace(self._alone[group, metric]), {}
        if by_scorer and not (metric in self.unbounded or (lower_is_better and metric in self.means)):
            found.add(1, 0, times=self._alone[group, _EVERY].n)
            errors = {cluster: n for cluster, (n, _) in self._clusters[group, _EVERY].items()}
        for cluster, (n, total) in self._clusters[group, metric].items():
            found.add(n + errors.pop(cluster, 0), total)
        for n in errors.values():
            found.add(n, 0)
        return found


class Tally:
    def __init__(self, lane: Lane, unmeasured: Mapping[str, str], samples: int = 1, *, has_copies: bool) -> None:
        self._lane, self._unmeasured, self._samples = lane, unmeasured, samples
        self._built_in = lane.built_in_metrics
        self._resting = {metric.name: metric.rests_on for metric in lane.metrics if metric.rests_on}
        self._unasked = set(self._resting)
        self._lacking = {basis: name for name, basis in reversed(self._resting.items())}
        """What no reply has had so far, each with the first metric that rests on it, whose check would show it."""
        self._alike: Counter[_Alike] = Counter()
        self._spread = _Spread() if lane.has_numbers or lane.cluster or samples > 1 or has_copies else None

    def add(self, row: Row, cluster: object) -> None:
        groups = tuple(row.groups.items())
        for sample in row.samples or (row,):
            checks = sample.checks
            if sample.error is not None and self._lane.is_open:
                checks = checks | {_EVERY: False}
            if self._lacking and sample.error is None:
                self._unasked.difference_update(checks)
                self._lacking = {basis: name for basis, name in self._lacking.items() if checks.get(name) is None}
            values = tuple(checks.values())
            if self._spread:
                self._spread.add(groups, cluster, checks)
                values = tuple(False if type(value) is float else value for value in values)
            self._alike[groups, tuple(checks), values] += 1

    @property
    def metrics(self) -> list[str]:
        """In the order shown."""
        return [*(name for name in self._built_in if name not in self._unasked), *self._scorers_metrics()]

    @property
    def unmeasured(self) -> dict[str, str]:
        """Each metric with what it lacks."""
        asked = {name: basis for name, basis in self._resting.items() if name not in self._unasked}
        return {**self._unmeasured, **{name: basis for name, basis in asked.items() if basis in self._lacking}}

    def _scorers_metrics(self) -> list[str]:
        if not self._lane.is_open:
            return []
        given = {name for _, names, _ in self._alike for name in names}
        return sorted(given.union(self._lane.thresholds).difference(self._built_in, [_EVERY]))

    def _evidence(self, group: Group, metric: str, count: int, of: int) -> Evidence:
        spread = self._spread
        if not (of and spread and (spread.is_clustered or metric in spread.means)):
            return Evidence(of, *bounds(wilson(count, of) if of else None), count=count)
        lower_is_better = self._lane.metric(metric).lower_is_better
        sums = spread.sums(group, metric, lower_is_better=lower_is_better, by_scorer=metric not in self._built_in)
        clusters = sums.clusters if spread.is_clustered else None
        if metric not in spread.means:
            return Evidence(of, *bounds(sums.of_rate()), count=count, clusters=clusters)
        interval = sums.of_mean(is_share=metric not in spread.unbounded) if sums.n else None
        return Evidence(sums.n, *bounds(interval), sum=sums.total / UNIT, clusters=clusters)

    def _figures(self, group: Group, kinds: Iterable[_Alike], void: Collection[str]) -> Figures:
        n, unmeasured = 0, self.unmeasured
        count: Counter[str] = Counter()
        of: Counter[str] = Counter()
        for kind in kinds:
            times, (_, names, checks) = self._alike[kind], kind
            n += times
            for name, check in zip(names, checks, strict=True):
                if check is not None and name not in void and name not in unmeasured:
                    of[name] += times
                    count[name] += times * bool(check)
        for name in self._scorers_metrics():  # an error stays in every denominator
            of[name] += of[_EVERY]
        evidence = {name: self._evidence(group, name, count[name], of[name]) for name in self.metrics}
        values = {name: None if it.value is None else round(it.value, 4) + 0.0 for name, it in evidence.items()}
        return Figures(n=n // self._samples, metrics=values, evidence=evidence)

    def figures(self, void: Collection[str] = ()) -> tuple[Figures, dict[str, dict[str, Figures]]]:
        """Of the whole split, and by grouping and group. The metrics in `void` are null."""
        members: defaultdict[Group, list[_Alike]] = defaultdict(list)
        for kind in self._alike:
            for group in kind[0]:
                members[group].append(kind)
        groups: dict[str, dict[str, Figures]] = {}
        for (grouping, name), kinds in sorted(members.items()):
            groups.setdefault(grouping, {})[name] = self._figures((grouping, name), kinds, void)
        return self._figures(WHOLE, self._alike, void), groups

    def _requirement(self, metric: str, threshold: Threshold, figures: Figures, swing: int = 0) -> Requirement:
        evidence, requirement = figures.evidence[metric], Requirement.of(threshold, None)
        if figures.n and metric not in self.unmeasured:
            total = Fraction(str(evidence.total))
            is_fit = evidence.sum is not None or 0 <= threshold.value <= 1  # any rate meets a max of 5, meant as 5%
            requirement.met = is_fit and threshold.met(total, evidence.of)
            requirement.unsure = bool(swing) and not requirement.met and threshold.met(total + swing, evidence.of)
        return requirement

    def requirements(
        self, whole: Figures, groups: Mapping[str, Mapping[str, Figures]], swings: Counter[str]
    ) -> dict[str, Requirement]:
        """`swings` says how far each count would move if the unsure cases went well."""
        thresholds = {name: it for name, it in self._lane.thresholds.items() if name in whole.evidence}
        found = {name: self._requirement(name, it, whole, swings[name]) for name, it in thresholds.items()}
        for grouping, members in groups.items():
            for group, figures in members.items():
                for metric, floor in self._lane.floors.items():
                    found[floor_name(metric, grouping, group)] = self._requirement(metric, floor, figures)
        return found
