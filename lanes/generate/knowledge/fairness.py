"""What may be labelled unanswerable. The word lists are model-written.

An answerable question rests only on what the flags declare. An unanswerable one must stay so for a generous reader,
who takes every relation as transitive, follows "is a" and "is in" across relations, and guesses at symmetry.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lanes.generate.knowledge.facts import Edge, Facts
from lanes.generate.knowledge.wording import guessed

_SAME = re.compile(
    r"^is$|\b(?:same|alias|aka|synonym\w*|identical|equal\w*|equivalent|means|known as|called|name|label|nickname"
    r"|abbreviation|acronym|stands for|redirect\w*|translat\w+|duplicate\w*|renamed)\b"
)
_MUTUAL = re.compile(
    r"\b(?:neighbou?r\w*|border\w*|adjacent|adjoins|near\w*|next to|beside|close to|touches|overlaps|intersects|meets"
    r"|met|knows|sibling|brother|sister|cousin|twin\w*|spouse|married|marries|partner\w*|\w*friend\w*|colleague|\w+mate"
    r"|similar|resembles|related|relative|connect\w*|link\w*|opposite|opposes|antonym|differ\w*|distinct|rival|ally"
    r"|enemy|competitor|peer|parallel|matches|contradicts|see also|co ?(?:author|work|star|occur|found)\w*|with)\b"
)
_UPWARD = re.compile(
    r"^is a$|^is (?:in|inside|within)$|\b(?:kind|type|sort|form|instance|subclass|subtype|subset|part|member|capital"
    r"|city|region|division|subsidiary|ancestor|parent|father|mother) of$|\b(?:located|situated|contained|lies|belongs"
    r"|precedes|before|causes|leads to)\b"
)
_DOWNWARD = re.compile(
    r"^(?:contains|includes|comprises|has|consists of)$|\b(?:superclass|category|class|location|country|continent"
    r"|descendant|child|son|daughter) of$|\b(?:follows|after|caused by)\b"
)
_NEAR = 3
_SAMPLE = 2000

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
    """Whether a path joins two names. No closure is ever built, and "too far to tell" is never taken for "no"."""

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


def may_equate(relation: str) -> bool:
    """Whether a relation, named as in a row, might say that two names are one."""
    return _SAME.search(guessed(relation).text.casefold()) is not None


class Fairness:
    def __init__(self, facts: Facts) -> None:
        self._facts, self.reach = facts, Reach(facts)
        self._same, self._down = self._worded(_SAME), self._worded(_DOWNWARD)
        up = self._worded(_UPWARD) | {at for at, each in enumerate(facts.relations) if each.transitive}
        up -= self._down
        self._all = frozenset(range(len(facts.relations)))
        self._mutual = self._same | self._worded(_MUTUAL) | set(filter(self._seems_mutual, self._all))
        both = self._same | (self._mutual & (up | self._down))
        self._carriers = Ways(up | both, self._down | both)

    def _worded(self, pattern: re.Pattern[str]) -> frozenset[int]:
        relations = self._facts.relations
        return frozenset(at for at, each in enumerate(relations) if pattern.search(each.wording.text.casefold()))

    def _seems_mutual(self, relation: int) -> bool:
        """It is declared so, or in a language that the word lists cannot judge, or often stated both ways."""
        facts = self._facts
        if facts.relations[relation].symmetric or not facts.relations[relation].wording.text.isascii():
            return facts.relations[relation].symmetric or not facts.relations[relation].transitive
        back = [a != b and Edge(b, relation, a) in facts for a, _, b in facts.edges(relation, 200)]
        return sum(back) * 10 > len(back)

    def may_be_mutual(self, relation: int) -> bool:
        return relation in self._mutual

    def declared(self, relation: int) -> Ways:
        own = frozenset([relation])
        return Ways(own, own if self._facts.relations[relation].symmetric else frozenset())

    def unbridged(self, claim: Edge) -> bool:
        start, relation, end = claim
        carriers = self._carriers.reversed() if relation in self._down else self._carriers
        ways = Ways(carriers.along | {relation}, carriers.against | ({relation} & self._mutual))
        if start == end or self.reach.never(start, end, ways):
            return start != end
        # A relation that runs in long circles, as "borders" does, is plainly not transitive.
        return (
            relation not in self._carriers.along | self._carriers.against
            and self.reach.distance(start, end, ways, _NEAR) == NO_PATH
            and self.reach.on_one_cycle(start, end, ways)
        )

    def strangers(self, one: int, other: int) -> bool:
        """No fact, or two in a row, leads from either to the other. One might imply the relation that is asked."""
        ways = Ways(self._all)
        return all(self.reach.distance(one, other, each, 2) == NO_PATH for each in (ways, ways.reversed()))

    def silent(self, subject: int, other: int) -> bool:
        """No fact of any relation has that subject and that object."""
        return self.reach.distance(subject, other, Ways(self._all), 1) == NO_PATH

    def distinct(self, one: int, other: int) -> bool:
        """Nothing says that they are the same: no chain of other names, and no circle such as each being the other."""
        never = self.reach.never
        return one != other and (never(one, other, self._carriers) or never(other, one, self._carriers))

    def may_mean_same(self, relation: int) -> bool:
        return relation in self._same or not self._facts.relations[relation].wording.text.isascii()

    def unrelated(self, stated: int, asked: int) -> bool:
        """The two take different sorts of object, so that one does not imply the other as "mother" does "parent"."""
        edges = self._facts.edges(stated, _SAMPLE)
        return not any(self._facts.around(edge.object, asked, incoming=True) for edge in edges)
