"""A user's facts as sorted integers: small enough for millions, and the same in whatever order the rows came."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lanes.cases import tables
from lanes.cases.sheets import WantedColumns
from lanes.errors import LanesError, suggest
from lanes.generate.dice import Dice
from lanes.generate.knowledge import wording
from lanes.generate.knowledge.wording import Wording, can_be_asked, likeness, readable
from lanes.system.disk import shown
from lanes.system.text import clip

Triple = tuple[str, str, str]
"""Subject, relation and object, as written."""

_COLUMNS = ("subject", "relation", "object")
_ALIASES = {
    **dict.fromkeys(("head", "s"), "subject"),
    **dict.fromkeys(("predicate", "property", "p", "r"), "relation"),
    **dict.fromkeys(("tail", "o"), "object"),
}
_WANTED = WantedColumns(_COLUMNS, _COLUMNS, _ALIASES, headerless=True)
_TRIES = 4
_PARAPHRASES = dict.fromkeys(("is located in", "is situated in", "is in", "lies in"), ("is part of", "belongs to"))


class Edge(NamedTuple):
    subject: int
    relation: int
    object: int


@dataclass(frozen=True)
class Declared:
    """What the flags say about relations, which they name as the rows do."""

    transitive: Collection[str] = ()
    symmetric: Collection[str] = ()
    wordings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Relation:
    name: str
    wording: Wording
    transitive: bool
    symmetric: bool
    paraphrases: tuple[str, ...] = ()
    """What a reply may say for it, where the reader would otherwise hear another relation."""


def _names_its_columns(path: Path) -> bool:
    try:
        return any(tables.rows(path, replace(_WANTED, headerless=False)))
    except LanesError:
        return False


def rows_of(path: Path) -> Iterator[Triple]:
    """Without a known header, a first row that shares nothing with the others may be a header in other words."""
    rows = ((line, (row["subject"], row["relation"], row["object"])) for line, row in tables.texts(path, _WANTED))
    for line, first in islice(rows, 1):
        yield first
        words, is_alone, relations, others = set(map(str.casefold, first)), True, set(), 0
        for _, row in rows:
            if is_alone := is_alone and words.isdisjoint(map(str.casefold, row)):
                relations.add(row[1])
                others += 1
            yield row
        if is_alone and others > 2 * len(relations) and not _names_its_columns(path):
            raise LanesError(
                f'{shown(path)}:{line}: "{clip(", ".join(first), 80)}" may be a header or a fact, since no other row '
                f"has any part of it; name the columns {', '.join(_COLUMNS)} in a header row, in its place or above it"
            )


class Facts:
    """Names that read alike are one node, so that nothing which might follow is missed. No case shows such a node.

    Relations that read alike are one relation. Every fact is kept in the direction in which it is worded.
    """

    def __init__(self, rows: Iterable[Triple], declared: Declared) -> None:
        names: dict[str, int] = {}
        spellings: dict[str, int] = {}
        numbered = array("i")
        for one, by, other in rows:
            numbered.append(names.setdefault(one, len(names)))
            numbered.append(spellings.setdefault(by, len(spellings)))
            numbered.append(names.setdefault(other, len(names)))
        nodes = self._number(list(names))
        del names
        relations, renumbered = _relations(list(spellings), declared)
        self._size, self._width = size, width = len(self.names), len(relations)
        packed = set()
        for first, spelling, second in zip(numbered[::3], numbered[1::3], numbered[2::3], strict=True):
            relation, flipped = renumbered[spelling]
            first, second = (second, first) if flipped else (first, second)
            packed.add((nodes[first] * width + relation) * size + nodes[second])
        self._out = sorted(packed)
        del packed
        self._in = sorted((key % size * width + key // size % width) * size + key // size // width for key in self._out)
        self._places = [array("i") for _ in relations]
        for at, key in enumerate(self._out):
            self._places[key // size % width].append(at)
        self.relations = [self._with_article(at, relation) for at, relation in enumerate(relations)]
        self._worded = {word for relation in relations for word in relation.wording.text.casefold().split()}

    def _number(self, written: list[str]) -> Sequence[int]:
        shown = list(map(readable, written))
        keys = list(map(likeness, shown))
        nodes = array("i", bytes(4 * len(keys)))
        self.names: list[str] = []
        self.likenesses: list[str] = []
        self.alike: dict[int, set[str]] = {}
        last = 0
        for at in sorted(range(len(keys)), key=keys.__getitem__):
            if not self.names or keys[at] != keys[last]:
                self.names.append(shown[at])
                self.likenesses.append(keys[at])
            else:
                self.alike.setdefault(len(self.names) - 1, {written[last]}).add(written[at])
            nodes[at], last = len(self.names) - 1, at
        return nodes

    def _with_article(self, at: int, relation: Relation) -> Relation:
        """It is "the capital of" while no object has two, and otherwise "a capital of"."""
        if not relation.wording.noun:
            return relation
        unique = not relation.symmetric and len({edge.object for edge in self.edges(at)}) == self.count(at)
        worded = relation.wording.with_article(unique=unique and not relation.transitive)
        return replace(relation, wording=worded)

    def __len__(self) -> int:
        return len(self._out)

    def count(self, relation: int) -> int:
        return len(self._places[relation])

    def edge(self, relation: int, at: int) -> Edge:
        rest, other = divmod(self._out[self._places[relation][at]], self._size)
        return Edge(rest // self._width, relation, other)

    def edges(self, relation: int, most: int | None = None) -> Iterator[Edge]:
        """All of them, or about `most` at even steps."""
        count = self.count(relation)
        return (self.edge(relation, at) for at in range(0, count, max(1, count // (most or count))))

    def __contains__(self, edge: Edge) -> bool:
        key = (edge.subject * self._width + edge.relation) * self._size + edge.object
        at = bisect_left(self._out, key)
        return at < len(self._out) and self._out[at] == key

    def around(self, node: int, relation: int | None = None, *, incoming: bool = False) -> range:
        """Where the node's facts are, for `step`. A range, because a hub may have a million."""
        keys = self._in if incoming else self._out
        low = (node * self._width + (relation or 0)) * self._size
        start = bisect_left(keys, low)
        return range(start, bisect_left(keys, low + self._size * (self._width if relation is None else 1), start))

    def step(self, at: int, *, incoming: bool = False) -> tuple[int, int]:
        """A fact's relation, and the node at its far end."""
        rest, other = divmod((self._in if incoming else self._out)[at], self._size)
        return rest % self._width, other

    def can_show(self, node: int) -> bool:
        name = self.names[node]
        return node not in self.alike and can_be_asked(name) and (name == "A" or name.casefold() not in self._worded)


def _relations(spellings: list[str], declared: Declared) -> tuple[list[Relation], list[tuple[int, bool]]]:
    """The relations in order of wording, and for each spelling its relation and whether its rows are turned round."""
    flags = {"--transitive": declared.transitive, "--symmetric": declared.symmetric, "--wording": declared.wordings}
    for flag, named in flags.items():
        for name in sorted(set(named).difference(spellings)) if spellings else ():
            raise LanesError(f'{flag}: no fact has the relation "{clip(name)}"; {clip(suggest(name, spellings), 400)}')
    own = declared.wordings
    # "LOCATEDIN" reads as "locatedIn" does: the spelling that shows most words speaks for those like it.
    clearest = sorted(spellings, key=lambda name: (name in own, name.isascii(), len(wording.words_in(name)), name))
    spokesman = {likeness(name): name for name in clearest}
    speaks = {name: name if name in own else spokesman[likeness(name)] for name in spellings}
    worded = {name: wording.given(own[by]) if by in own else wording.guessed(by) for name, by in speaks.items()}
    groups: dict[str, list[str]] = {}
    for name in sorted(spellings):
        groups.setdefault(_reading(worded[name]), []).append(name)
    relations, numbers = list[Relation](), dict[str, int]()
    for reading, group in sorted(groups.items()):
        name = next((name for name in group if name in own), speaks[group[0]])
        transitive, symmetric = (not set(group).isdisjoint(flags[flag]) for flag in ("--transitive", "--symmetric"))
        numbers[reading] = len(relations)
        loosely = tuple(each for each in _PARAPHRASES.get(reading, ()) if each not in groups)
        relations.append(Relation(name, worded[name], transitive, symmetric, loosely))
    return relations, [(numbers[_reading(worded[name])], worded[name].flipped) for name in spellings]


def _reading(worded: Wording) -> str:
    """Articles aside, "is a part of" is "is part of"."""
    words = worded.text.casefold().split()
    return " ".join(word for word in words if word not in ("a", "an", "the") or word == words[-1])


class Chain(NamedTuple):
    relation: int
    nodes: list[int]
    edges: list[Edge]
    """As the facts state them, which for a symmetric relation may be against the order of `nodes`."""

    @property
    def claim(self) -> Edge:
        return Edge(self.nodes[0], self.relation, self.nodes[-1])


class Chains:
    """Draws chains of facts at random, and says what a few facts give under the declared rules."""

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
                if other not in nodes:
                    nodes.append(other)
        return edges
