"""Whether a path joins two names. No closure is ever built, and "too far to tell" is never taken for "no"."""

from collections.abc import Iterator
from typing import NamedTuple

from lanes.authoring.generate.facts import Facts

NO_PATH = -1

_BUDGET = 1500
"""Facts that one search may look at."""
_MOST_ORDERS = 4
"""Each takes a pass over all the facts."""


class Ways(NamedTuple):
    """The relations that a path may follow from subject to object, and those that it may follow the other way."""

    along: frozenset[int]
    against: frozenset[int] = frozenset()

    def reversed(self) -> "Ways":
        return Ways(self.against, self.along)


class Reach:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._orders: dict[Ways, list[int]] = {}

    def next_to(self, nodes: list[int], ways: Ways, most: int) -> list[int] | None:
        """The nodes one step on. None if that takes more than `most` facts."""
        facts, found = self._facts, []
        for node in nodes:
            for relations, incoming in ((ways.along, False), (ways.against, True)):
                spans = [facts.around(node, incoming=incoming)] if relations else []
                if spans and len(spans[0]) > 8 * len(relations):
                    spans = [facts.around(node, relation, incoming=incoming) for relation in sorted(relations)]
                most -= sum(map(len, spans))
                if most < 0:
                    return None
                steps = (facts.step(at, incoming=incoming) for span in spans for at in span)
                found += [other for relation, other in steps if relation in relations]
        return found

    def distance(self, start: int, end: int, ways: Ways, most: int = _BUDGET) -> int | None:
        """The length of the shortest path of up to `most` facts, or NO_PATH. None if it is too far to tell."""
        seen, fronts, budget = ({start}, {end}), [[start], [end]], _BUDGET
        for length in range(1, most + 1):
            for side in (0, 1) if len(fronts[0]) <= len(fronts[1]) else (1, 0):
                found = self.next_to(fronts[side], ways.reversed() if side else ways, budget)
                if found is not None:
                    break
            else:
                return None
            if not seen[1 - side].isdisjoint(found):
                return length
            fronts[side] = sorted(set(found) - seen[side])
            if not fronts[side]:
                return NO_PATH
            seen[side].update(fronts[side])
            budget -= len(found) + 8
        return NO_PATH

    def never(self, start: int, end: int, ways: Ways) -> bool:
        """True only if it is certain that no path of any length leads from one to the other."""
        if (order := self._orders.get(ways)) and order[start] <= order[end]:
            return order[start] < order[end]
        found = self.distance(start, end, ways)
        if found is None and (order := self._order(ways)):
            return order[start] < order[end]
        return found == NO_PATH

    def on_one_cycle(self, one: int, other: int, ways: Ways) -> bool:
        order = self._order(ways)
        return order is not None and order[one] == order[other]

    def _order(self, ways: Ways) -> list[int] | None:
        if ways not in self._orders and len(self._orders) < _MOST_ORDERS:
            onward: dict[int, list[int]] = {}
            for relation in sorted(ways.along | ways.against):
                for subject, _, other in self._facts.edges(relation):
                    if relation in ways.along:
                        onward.setdefault(subject, []).append(other)
                    if relation in ways.against:
                        onward.setdefault(other, []).append(subject)
            self._orders[ways] = _components(onward, len(self._facts.names))
        return self._orders.get(ways)


def _components(onward: dict[int, list[int]], size: int) -> list[int]:
    """Numbers the strongly connected components so that no path leads to a higher number. Tarjan's, unrolled."""
    component, visit, low = [0] * size, [0] * size, [0] * size
    unplaced: list[int] = []
    path: list[tuple[int, Iterator[int]]] = []
    visits = components = 0

    def enter(node: int) -> None:
        nonlocal visits
        visits += 1
        visit[node] = low[node] = visits
        unplaced.append(node)
        path.append((node, iter(onward.get(node, ()))))

    for root in range(size):
        if not visit[root]:
            enter(root)
        while path:
            node, others = path[-1]
            for other in others:
                if not visit[other]:
                    enter(other)
                    break
                if not component[other]:
                    low[node] = min(low[node], visit[other])
            else:
                path.pop()
                if low[node] == visit[node]:
                    components += 1
                    while not component[node]:
                        component[unplaced.pop()] = components
                else:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
    return component
