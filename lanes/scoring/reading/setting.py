"""What a reply is read against: the question, the premises and the names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lanes.scoring.reading.claims import Claim, Parser, Proposition
from lanes.scoring.reading.clauses import split
from lanes.scoring.reading.relations import (
    ARROW,
    DIFFERS,
    IS,
    SAME,
    SYMMETRIC,
    LinkPhrase,
    Wordings,
    canonical,
    mask,
    tokens_of,
    wordings_for,
)
from lanes.text.patterns import word_set
from lanes.text.tokens import Tokens

_BOTH_WAYS = r"If (\w) (.{1,200}) (\w), then \3 \2 \1\."
_VAGUE = word_set(
    "link linked connect relat associat tied shar inherit involv join joined attach point lead go goe group category"
)
"""The stems of wordings that say only that two names have to do with each other."""


@dataclass(frozen=True)
class Probe:
    """A probe, and what it asks."""

    text: str
    form: Literal["what", "yes_no", "analogy"]
    subject: str
    """For "A is to B as C is to what?" this is C."""
    relation: str
    object: str | None
    """Only in a yes/no question."""
    wordings: tuple[str, ...] = ()
    """How a user's own relation is worded, such as "is located in"."""
    unfamiliar: frozenset[str] | None = None
    """The names of which the runtime knows only the premises. By default all, or without premises the subject."""


class Setting:
    """Premises are parsed only when a reply needs them: a bare "Yes." or "I don't know" does not."""

    def __init__(self, question: Probe, premises: Sequence[str], entities: Collection[str]) -> None:
        self.question, self.premises = question, premises
        self.names = {*entities, question.subject, question.object or question.subject}
        default = self.names if premises else {question.subject}
        self.unfamiliar = default if question.unfamiliar is None else question.unfamiliar
        self.relation, self._inverse = canonical(question.relation)
        self._is_parsed = False

    @cached_property
    def _parsed(self) -> tuple[set[Proposition], set[tuple[str, ...]], Wordings]:
        self._is_parsed = True
        tokens = tokens_of("\n".join(self.premises))
        words, mentions = mask(tokens, self.names)
        facts: set[Proposition] = set()
        said = set()
        others = set()
        own = self.question.relation, tuple(self.question.wordings)
        parser = Parser(mentions, wordings_for(*own, None).link, "", facts.__contains__)
        for clause in split(tokens, words):
            if not clause.asks:
                said.add(tuple(tokens.words[clause.start : clause.end]))
                for claim in parser.parse(clause).claims:
                    if not claim.negated:
                        facts.add(claim.fact)
                    if not claim.link.known:
                        others.add(claim.link.relation)
        return facts, said, wordings_for(*own, frozenset(others))

    def link(self, words: tuple[str, ...]) -> LinkPhrase | None:
        """The relation that the words express in this conversation."""
        if " ".join(words) in self.question.wordings:
            return LinkPhrase(self.relation, self._inverse)
        return self._parsed[2].link(words)

    def holds(self, fact: Proposition) -> bool:
        """Whether a premise states the fact."""
        return (self._is_parsed or self._may_join(fact[0], fact[2])) and fact in self._parsed[0]

    def _may_join(self, one: str, other: str) -> bool:
        """False only when no premise can hold both names, which is far quicker to see than what the premises say."""
        if not (one + other).isalpha() or not "".join((one, other, *self.premises)).isascii():
            return True
        one, other = one[:-1].lower(), other[:-1].lower()  # the last letter may change in a plural
        return any(one in premise and other in premise for premise in map(str.lower, self.premises))

    def joins(self, one: str, other: str) -> bool:
        """Whether a premise leads from one name to the other by any relation, or several do by kinds."""
        return self.is_kind(one, other) or any((first, second) == (one, other) for first, _, second in self._parsed[0])

    def is_kind(self, one: str, other: str) -> bool:
        """Whether the premises make one name a kind of the other, in any number of steps."""
        return self._leads(one, other, IS, False)

    def quotes(self, words: list[str]) -> bool:
        """Whether the words are a clause of a premise. This catches premises that are worded in no known way."""
        return tuple(words) in self._parsed[1]

    @cached_property
    def anchors(self) -> set[str]:
        """The names in the question."""
        _, mentions = mask(tokens_of(self.question.text), self.names)
        return {self.question.subject, *(name for _, name in mentions.values())}

    def answer_in(self, claim: Claim) -> str | None:
        """The name that the claim puts where the question has its gap."""
        subject, relation, target = claim.fact
        asked = self.question.subject
        # Which relation an analogy is about is for the reply to work out, so any counts but a step up in kind.
        open_relation = self.question.form == "analogy" and claim.link.known and relation not in (ARROW, IS)
        if open_relation and asked in (claim.first, subject):
            return target if subject == asked else subject
        if relation != self.relation:
            return None
        if self._inverse or (relation in SYMMETRIC and target == asked):
            subject, target = target, subject
        return target if subject == asked else None

    @cached_property
    def connected(self) -> set[str]:
        """The names that the premises connect with the subject, by any relation and in either direction."""
        edges = [(one, other) for one, _, other in self._parsed[0]]
        return _reach({self.question.subject}, edges + [(other, one) for one, other in edges])

    @cached_property
    def _symmetric(self) -> frozenset[str]:
        """With the relations that a premise calls so: "If X borders Y, then Y borders X."."""
        rules = filter(None, map(re.compile(_BOTH_WAYS).fullmatch, self.premises))
        links = filter(None, (self.link(tuple(Tokens(rule[2]).words)) for rule in rules))
        return SYMMETRIC.union(link.relation for link in links)

    def is_step(self, claim: Claim) -> bool:
        """Whether the claim is a fair step on the way to the answer: "so A is a kind of C", "A is linked to B"."""
        first, link, second = claim.first, claim.link, claim.second
        if link.relation == ARROW:
            facts = self._parsed[0]
            back = [(other, one) for one, by, other in facts if by == "precedes" or by in self._symmetric]
            return second in _reach({first}, [(one, other) for one, _, other in facts] + back)
        if link.relation == DIFFERS:
            return True
        if link.relation == "belongs_to" and self.is_kind(claim.fact[0], claim.fact[2]):
            return True  # a thing belongs to its kind
        if not link.known:
            if not _VAGUE.isdisjoint(link.rest):
                return second in self.connected
            if self.joins(first, second):
                return True  # it may be that premise in other words
            readings = {(IS, False), (self.relation, self._inverse), (link.relation, link.inverse)}
            return any(self._leads(first, second, *reading) for reading in readings)
        return self._leads(first, second, link.relation, link.inverse) or self._leads(
            second, first, link.relation, not link.inverse
        )

    def _leads(self, start: str, end: str, relation: str, backwards: bool) -> bool:
        """Whether links of kind and of the relation, with at least one of the latter, lead from `start` to `end`."""
        facts = self._parsed[0]
        if relation == IS and backwards:
            return False
        links = [(other, one) if backwards else (one, other) for one, by, other in facts if by == relation]
        if relation in self._symmetric:
            links += [(other, one) for one, other in links]
        kinds = [(one, other) for one, by, other in facts if by == SAME or (by == IS and relation != SAME)]
        kinds += [(other, one) for one, by, other in facts if by == SAME]
        near = _reach({start}, kinds)
        crossed = near if relation in (IS, SAME) else {other for one, other in links if one in near}
        return end in _reach(crossed, kinds + links)


def _reach(starts: set[str], edges: list[tuple[str, str]]) -> set[str]:
    reached, size = set(starts), 0
    while size < len(reached):
        size = len(reached)
        reached.update([other for one, other in edges if one in reached])
    return reached
