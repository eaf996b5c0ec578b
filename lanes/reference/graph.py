"""The proposition graph, and the published rules as a search over it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lanes.english import Fact
from lanes.english.relations import IS, SAME_AS

TRANSITIVE = frozenset({IS, "causes", "precedes", "follows", "grounds", "belongs_to"})
INVERSES = {"precedes": "follows", "follows": "precedes", "contrasts_with": "contrasts_with"}
NOT_INHERITED = frozenset({"means", SAME_AS})
"""is(A, B) and R(B, C) do not give R(A, C) for these."""
NOT_GENERALISED = frozenset({"means", "contrasts_with", SAME_AS})
"""R(A, B) and is(B, C) do not give R(A, C) for these."""


class SourcedFact(NamedTuple):
    fact: Fact
    source: str


class Graph:
    """Facts by the names in them, on top of a shared graph that is never changed. Order is that of arrival."""

    def __init__(self, beneath: "Graph | None" = None) -> None:
        self._beneath = beneath
        self._links: dict[str, dict[Fact, SourcedFact]] = {}

    def add(self, fact: Fact, source: str) -> None:
        for name in (fact.subject, fact.object):
            self._links.setdefault(name, {}).setdefault(fact, SourcedFact(fact, source))

    def around(self, name: str) -> Iterator[tuple[SourcedFact, str]]:
        """Each link that touches the name, with the name at its other end."""
        for fact, link in self._links.get(name, {}).items():
            yield link, fact.object if fact.subject == name else fact.subject
        if self._beneath:
            yield from self._beneath.around(name)

    def __contains__(self, name: str) -> bool:
        return name in self._links or (self._beneath is not None and name in self._beneath)


_Place = tuple[str, bool]
"""A name, and whether the path to it has crossed a link of the relation that was asked."""


@dataclass(frozen=True)
class Derivation:
    """All that a subject stands in one relation to."""

    objects: dict[str, SourcedFact | None]
    """Nearest first. The link is there for an object that only an inverse gives."""
    steps: dict[_Place, tuple[_Place, SourcedFact]]

    def chain(self, name: str) -> list[SourcedFact]:
        """A shortest chain of facts from the subject to one of its objects."""
        if inverse := self.objects[name]:
            return [inverse]
        links, place = [], (name, True)
        while place in self.steps:
            place, link = self.steps[place]
            links.append(link)
        return links[::-1]

    def furthest(self) -> list[str]:
        """The objects at which a chain ends."""
        passed = {before for before, _ in self.steps.values()}
        return [name for name in self.objects if (name, True) not in passed]


def derive(graph: Graph, relation: str, subject: str) -> Derivation:
    """Breadth first, visiting each place once, so neither depth nor a cycle matters."""
    start = (subject, False)
    steps: dict[_Place, tuple[_Place, SourcedFact]] = {}
    queue = deque([start])
    while queue:
        name, crossed = place = queue.popleft()
        for link, other in graph.around(name):
            if _may_follow(link.fact, name, relation, crossed):
                reached = (other, crossed or link.fact.relation == relation)
                if reached != start and reached not in steps:
                    steps[reached] = (place, link)
                    queue.append(reached)
    objects: dict[str, SourcedFact | None] = {name: None for name, crossed in steps if crossed}
    for link, other in graph.around(subject):
        if link.fact.object == subject and INVERSES.get(link.fact.relation) == relation:
            objects.setdefault(other, link)
    return Derivation(objects, steps)


def _may_follow(fact: Fact, name: str, relation: str, crossed: bool) -> bool:
    if fact.relation == SAME_AS:
        return True  # either name stands for the other
    if fact.subject != name:
        return False
    if fact.relation == relation:
        return not crossed or relation in TRANSITIVE
    return fact.relation == IS and relation not in (NOT_GENERALISED if crossed else NOT_INHERITED)
