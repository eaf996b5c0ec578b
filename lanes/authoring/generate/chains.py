"""Draws chains of facts at random, and says what a few facts give under the declared rules."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from lanes.authoring.dice import Dice
from lanes.authoring.generate.facts import Edge, Facts

_TRIES = 4


class Chain(NamedTuple):
    relation: int
    nodes: list[int]
    edges: list[Edge]
    """As the facts state them, which for a symmetric relation may be against the order of `nodes`."""

    @property
    def claim(self) -> Edge:
        return Edge(self.nodes[0], self.relation, self.nodes[-1])


class Chains:
    def __init__(self, facts: Facts, dice: Dice) -> None:
        self._facts, self._dice = facts, dice

    def draw(self, relation: int, depth: int, avoid: Collection[int] = ()) -> Chain | None:
        """A random fact, grown at both ends to `depth` facts or as far as it will go."""
        facts, dice = self._facts, self._dice
        edge = facts.edge(relation, dice.below(facts.count(relation)))
        nodes, edges = [edge.subject, edge.object], [edge]
        if edge.subject == edge.object or any(node in avoid or not facts.can_show(node) for node in nodes):
            return None
        symmetric = facts.relations[relation].symmetric
        if symmetric and dice.one_in(2):
            nodes.reverse()
        for backward in dice.shuffled((False, True)):
            while len(edges) < depth:
                end = nodes[0 if backward else -1]
                sides = dice.shuffled((False, True)) if symmetric else [backward]
                found = (self.beside(end, relation, {*avoid, *nodes}, incoming=side) for side in sides)
                if (more := next(filter(None, found), None)) is None:
                    break
                edges.append(more)
                nodes.insert(0 if backward else len(nodes), more.object if more.subject == end else more.subject)
        return Chain(relation, nodes, edges)

    def beside(self, node: int, relation: int | None, avoid: Collection[int], *, incoming: bool = False) -> Edge | None:
        """A random fact of the node, under that relation or any, whose other end is new."""
        span = self._facts.around(node, relation, incoming=incoming)
        for _ in range(_TRIES if span else 0):
            found, other = self._facts.step(self._dice.pick(span), incoming=incoming)
            if other not in avoid and self._facts.can_show(other):
                return Edge(other, found, node) if incoming else Edge(node, found, other)
        return None

    def derivable(self, edges: Iterable[Edge], subject: int, relation: int) -> set[int]:
        declared = self._facts.relations[relation]
        pairs = [(one, other) for one, by, other in edges if by == relation]
        pairs += [(other, one) for one, other in pairs if declared.symmetric]
        reached, size = {other for one, other in pairs if one == subject}, 0
        while declared.transitive and size < len(reached):
            size = len(reached)
            reached.update([other for one, other in pairs if one in reached])
        return reached - {subject}

    def onward(self, subject: int, relation: int, most: int) -> list[Edge] | None:
        """Every fact of the relation that lies ahead of the subject. None if there are more than `most`."""
        nodes, edges = [subject], list[Edge]()
        for node in nodes:
            span = self._facts.around(node, relation)
            if len(edges) + len(span) > most:
                return None
            for _, other in map(self._facts.step, span):
                edges.append(Edge(node, relation, other))
                nodes += [other] * (other not in nodes)
        return edges
