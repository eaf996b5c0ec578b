"""Reads what a clause says about the names in it: subject, relation and object, with pronouns resolved."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from lanes.scoring.reading.clauses import Clause, negation
from lanes.scoring.reading.relations import ARROW, COPULAS, FILLER, IS, SYMMETRIC, LinkPhrase, Mentions
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONCLUSIONS

Proposition = tuple[str, str, str]
Linker = Callable[[tuple[str, ...]], LinkPhrase | None]

_LONGEST_GAP = 12
_MARKS = word_set("| — - → ( ) [ ] > ─")
_BLANK = "•"
"""Neither breaks a clause nor is part of a wording."""
_PERSONAL = word_set("it they he she them")
_RELATIVE = word_set("which who that this latter")
_BEFORE_VERB = FILLER | word_set("in turn by extension transitivity fact to therefore thus hence come comes as well")
_BESIDE = word_set("through via by because as with from since given like than")
_ANSWER_IS = word_set("the answer is")
_JOINING = word_set("and or")
_ENTAILING = v.TELLING | verbs("mean make show guarantee")
_AFTER_SOURCE = _RELATIVE | v.TELLING
_AFTER_GERUND = (["does", "not"], ["is", "not"], ["is", "a"], ["is", "only"])
_INTRODUCING = word_set("means mean meaning follows reveals")


@dataclass(frozen=True, slots=True)
class Claim:
    """`first` and `second` are in the order of speech; `fact` puts them in the relation's order."""

    first: str
    link: LinkPhrase
    second: str
    negated: bool = False
    chained: bool = False
    """Its subject is the last claim's object, taken up by a pronoun or not repeated."""

    @property
    def fact(self) -> Proposition:
        swap = self.first > self.second if self.link.relation in SYMMETRIC else self.link.inverse
        return (self.second, self.link.relation, self.first) if swap else (self.first, self.link.relation, self.second)


class Parsed(NamedTuple):
    """One clause."""

    claims: list[Claim]
    loose: list[str]
    """The names that are in no claim."""
    before: list[str]
    """The words before the first name; all of them when there is none."""
    after: list[str]


class Parser:
    """Reads the clauses of one text in order, remembering what a pronoun may stand for."""

    def __init__(self, mentions: Mentions, link: Linker, topic: str, holds: Callable[[Proposition], bool]) -> None:
        self._mentions, self._link, self._holds, self._topic = mentions, link, holds, topic
        self.subject = self._last = topic

    def link(self, words: list[str]) -> LinkPhrase | None:
        return self._link(tuple(words[-_LONGEST_GAP:])) if words else None

    def names(self, clause: Clause) -> list[str]:
        return [self._mentions[at][1] for at in range(clause.start, clause.end) if at in self._mentions]

    def flatten(self, words: list[str]) -> list[str]:
        """`words` without the marks of a fact that is laid out: "| A | causes | B |", "A —causes→ B"."""
        flat = words.copy()
        for one, end in pairwise(self._mentions):
            start = self._mentions[one][0]
            if not 2 < end - start <= _LONGEST_GAP or words[start] not in _MARKS or words[end - 1] not in _MARKS:
                continue
            wording = [word for word in words[start:end] if word not in _MARKS]
            found = self.link(wording) if all(map(str.isalpha, wording)) else None
            if found and found.relation != ARROW and (not found.rest if found.known else len(wording) == 1):
                flat[start:end] = [_BLANK if word in _MARKS else word for word in words[start:end]]
        return flat

    def parse(self, clause: Clause) -> Parsed:
        words, base = clause.words, clause.start
        spots = [(at - base, *self._mentions[at]) for at in range(base, clause.end) if at in self._mentions]
        if not spots:
            return Parsed([], [], words, [])
        names = [name for _, _, name in spots]
        before, after = words[: spots[0][0]], words[spots[-1][1] - base :]
        gaps = [words[one[1] - base : other[0]] for one, other in pairwise(spots)]
        is_gerund = before and before[0].endswith("ing") and not before[0].endswith("thing")
        if (is_gerund and [*gaps, after][0][:2] in _AFTER_GERUND) or after == ["in", "common"]:
            return Parsed([], names, before, after)  # "following B does not make A a kind of it"
        cleft = self._cleft(before, names, gaps, after) if before or after else []
        claims = cleft or self._walk(clause, before, names, gaps, after)
        if len(claims) == 1 and len(names) == 3 and claims[0].first == names[1] and gaps[0] == ["and"]:
            claims.insert(0, replace(claims[0], first=names[0]))  # "A and B are both kinds of C"
        used = {name for claim in claims for name in (claim.first, claim.second)}
        if not claims and not before:
            self.subject = names[0]
        self._last = names[-1]
        return Parsed(claims, [name for name in names if name not in used], before, after)

    def _cleft(self, before: list[str], names: list[str], gaps: list[list[str]], after: list[str]) -> list[Claim]:
        """As in "the cause of B is A", "B is what A causes" and "it is B that A causes"."""
        if before[-2:] == ["is", "what"] and before[0] in _RELATIVE and names == [self._topic] != [self._last]:
            link = self.link([word for word in after[:_LONGEST_GAP] if word != "too"])  # "which is what A causes"
            return [Claim(self._topic, link, self._last, negation(after) is not None)] if link and link.known else []
        if len(names) != 2:
            return []
        middle, negated = self.link(gaps[0]), negation(gaps[0]) is not None
        front, back = self.link(before), self.link(after[:_LONGEST_GAP])
        plain = middle is not None and middle.relation == IS and FILLER.issuperset(gaps[0])
        if plain and front and front.known and front.relation != IS and not front.rest and not _introduces(before):
            return [Claim(names[1], front, names[0], negated)]
        if back and back.relation in SYMMETRIC and gaps[0] == ["and"]:  # "A and B are the same"
            return [Claim(names[0], back, names[1], negation(before + after) is not None)]
        if back and back.known and not back.rest and gaps[0][-1:] in (["what"], ["that"], ["which"], ["thing"]):
            return [Claim(names[1], back, names[0], negated)]
        return []

    def _walk(
        self, clause: Clause, before: list[str], names: list[str], gaps: list[list[str]], after: list[str]
    ) -> list[Claim]:
        """The claims from name to name. `current` is the one whose subject a list or a further verb may share."""
        links = [self.link(gap) for gap in gaps]
        leads = [link is not None and link.known and gap[0] != "and" for link, gap in zip(links, gaps, strict=True)]
        leads.append(False)  # for each name, whether a known relation follows it
        denied = negation(before) is not None
        current = self._opening(clause, before, names[0], denied, leads[0])
        claims, denied = ([current], False) if current else ([], denied)
        for at, (link, gap) in enumerate(zip(links, gaps, strict=True)):
            one, other, negated = names[at], names[at + 1], negation(gap) is not None
            if link is None:
                if leads[at + 1]:
                    current = None
                elif current and gap:
                    claims.append(Claim(current.first, current.link, other, current.negated or negated))
            elif gap[-1] == "and" and len(gap) > 1 and (leads[at + 1] or not COPULAS.isdisjoint(after[:1])):
                current = None  # "A causes something and B is ..."
            elif _opens_statement(link, gap, negated, leads[at + 1]):
                current, denied = None, negated
            elif not link.known and (current or gap[0] in _BESIDE):
                current = None
            elif at or not _only_links(link, before):
                current = _next_claim(current, one, link, gap, other, negated, denied)
                claims.append(current)
        if not claims:
            return self._closing(names, after, denied)
        if not claims[-1].chained:
            self.subject = claims[-1].first
        return claims

    def _closing(self, names: list[str], after: list[str], denied: bool) -> list[Claim]:
        """The claim of a clause whose object is a pronoun: "B follows it"."""
        link = self.link(after[:-1]) if after[-1:] == ["it"] else None
        if link is None or not link.known:
            return []
        back = Claim(names[-1], link, self._topic, denied or negation(after) is not None)
        readings = [back, replace(back, second=self.subject), replace(back, second=names[0])]
        readings.append(replace(back, second=self._last))
        if names == [self._topic] != [self._last]:
            readings = [replace(back, second=self._last)]
        if "it" in after[:-1]:  # "A's only link to B is that it causes it"
            readings.insert(0, replace(back, first=self._topic, second=names[-1]))
        return [next((claim for claim in readings if self._holds(claim.fact)), readings[0])]

    def _opening(self, clause: Clause, before: list[str], name: str, negated: bool, leads: bool) -> Claim | None:
        """The claim of a clause whose subject is a pronoun or is left out: "which causes C", "and so causes C"."""
        opens_another = leads and (_introduces(before) or before[:1] == ["including"])
        link = None if _ANSWER_IS.issuperset(before) or opens_another else self.link(before)
        if link is None or not link.known or link.rest or name == self._topic:
            return None
        personal = not _PERSONAL.isdisjoint(before)
        if not personal and (_is_about_evidence(before) or (before[0] == "the" and "that" in before[2:4])):
            return None  # "a chain leading to C", "that fact belongs to C"
        if link.relation == IS and FILLER.issuperset(set(before) - _PERSONAL - {"this"}):
            return None  # "It is C" offers an answer
        onward = Claim(self._last, link, name, negated, chained=self._last != self.subject)
        own = Claim(self._unspoken_subject(clause, name), link, name, negated)
        concludes = clause.lead in CONCLUSIONS or not CONCLUSIONS.isdisjoint(before)
        if not personal:
            return self._attach(clause, before, own, onward, concludes)
        if not concludes and (self._holds(own.fact) or self._holds(onward.fact)):
            return own if self._holds(own.fact) else onward
        return own if "also" in before and clause.lead == "and" else Claim(self._topic, link, name, negated)

    def _attach(self, clause: Clause, before: list[str], own: Claim, onward: Claim, concludes: bool) -> Claim | None:
        """With no personal pronoun, a clause is about the subject so far (`own`) or the last name (`onward`)."""
        opener = next((word for word in before if word in _RELATIVE or word not in _BEFORE_VERB), "")
        if opener in _RELATIVE:
            return onward if opener == "which" or self._holds(onward.fact) or not concludes else own
        apposed = clause.lead in (",", "(", "—") and before[0] in ("a", "an", "the", "itself")
        if apposed and (self._holds(onward.fact) or (own.link.relation == IS and not self._holds(own.fact))):
            return onward  # "A causes B, a kind of C"
        return own if own.link.relation != IS or opener in ("kind", "type", "sort", "form") else None

    def _unspoken_subject(self, clause: Clause, name: str) -> str:
        """The subject so far, but an opening phrase describes the next name: "Being a kind of B, A causes C"."""
        fronted = clause.lead in ("", "so") and clause.close == "," and clause.words[0] in ("as", "being", "in", "by")
        if fronted and (following := self._mentions.get(clause.end + 1)):
            return following[1]
        return self._topic if name == self.subject else self.subject


def _opens_statement(link: LinkPhrase, gap: list[str], negated: bool, leads: bool) -> bool:
    """Whether the name after the gap is a new subject: "... does not make A a kind of B"."""
    if not leads:
        return gap == ["is", "that"]
    entails = gap[-1] == "that" or (negated and gap[-1] in _ENTAILING)
    return entails or (gap[0] in _JOINING and (not link.known or _introduces(gap)))


def _only_links(link: LinkPhrase, before: list[str]) -> bool:
    """As in "the only link to A is B", which does not say what A is."""
    return link.relation == IS and before[-1:] == ["to"] and not v.EVIDENCE.isdisjoint(before)


def _next_claim(
    current: Claim | None, one: str, link: LinkPhrase, gap: list[str], other: str, negated: bool, denied: bool
) -> Claim:
    """After "and", a verb keeps the subject of the `current` claim. Otherwise its subject is the name before it."""
    if link.relation != IS and len(gap) > 2 and gap[0] == "is" and gap[-1] in COPULAS:
        link = replace(link, inverse=not link.inverse)  # "B's causes are A"
    if current and (gap[0] in _JOINING or (gap[0] in ("as", "by") and link.relation == IS)):
        return Claim(current.first, link, other, negated)
    return Claim(one, link, other, negated or denied, chained=current is not None)


def _is_about_evidence(words: list[str]) -> bool:
    """Whether a link or a fact is the subject. In "in fact" and "by this rule" it is not."""
    at = next((at for at, word in enumerate(words) if word in v.EVIDENCE or word in v.OWN_SOURCES), None)
    return (
        at is not None
        and {"in", "by", "from", "as"}.isdisjoint(words[:at])
        and _AFTER_SOURCE.isdisjoint(words[at + 1 : at + 2])
    )


def _introduces(words: list[str]) -> bool:
    """As in "it follows that" and "which means": a sentence comes next, not an object."""
    if words[-2:] == ["is", "that"]:
        return True
    if _INTRODUCING.isdisjoint(words[-3:]) or "thing" in words or "one" in words:
        return False
    return words[-1] == "that" or words[0] == "meaning" or "it" in words or not _RELATIVE.isdisjoint(words)
