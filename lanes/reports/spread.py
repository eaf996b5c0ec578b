"""Sums for the evidence that counting cannot give: means of numbers, and rates over clusters."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from lanes.reports.statistics import UNIT, Sums, units
from lanes.types.lane import Checks

Group = tuple[str, str]
"""A grouping, and a name in it."""
WHOLE: Group = ("", "")
_EVERY = ""
"""In place of a metric's name, for a runtime error in a lane whose metrics only its scorer knows."""


class Spread:
    def __init__(self) -> None:
        self.means: set[str] = set()
        """The metrics for which some case gave a number."""
        self.unbounded: set[str] = set()
        """Those with a number outside 0 to 1."""
        self._alone: defaultdict[tuple[Group, str], Sums] = defaultdict(Sums)
        self._clusters: defaultdict[tuple[Group, str], dict[object, list[int]]] = defaultdict(dict)

    def _values(self, checks: Checks) -> Iterator[tuple[str, int]]:
        for name, check in checks.items() or [(_EVERY, False)]:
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

    def sums(self, group: Group, metric: str, *, lower_is_better: bool) -> Sums:
        """A runtime error counts as 0, except in a mean where that need not be the worst."""
        found, errors = replace(self._alone[group, metric]), {}
        if not (metric in self.unbounded or (lower_is_better and metric in self.means)):
            found.add(1, 0, times=self._alone[group, _EVERY].n)
            errors = {cluster: n for cluster, (n, _) in self._clusters[group, _EVERY].items()}
        for cluster, (n, total) in self._clusters[group, metric].items():
            found.add(n + errors.pop(cluster, 0), total)
        for n in errors.values():
            found.add(n, 0)
        return found
