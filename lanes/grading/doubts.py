"""Why an answer that stands in a reply may not be what the reply answers. A doubt makes it unsure, never wrong."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from lanes.grading.finding import Mention, Search, stems_of
from lanes.grading.rivals import is_date, rivals, value_of
from lanes.grading.terms import GRAMMAR, Term
from lanes.grading.values import Moment
from lanes.reading import read_reply
from lanes.reading.clauses import NEGATIONS
from lanes.reading.tokens import word_set

_UNSAYING = NEGATIONS | word_set("whether if unless suppose instead unlike except excluding without besides")
_QUALIFYING = word_set(
    """new north south east west northern southern eastern western upper lower vice deputy assistant former ex non
    anti"""
)
_BOUNDS = word_set("than over under above below before after exceeding beyond nearly almost < > ≠")
_HEARSAY = re.compile(
    r"(?<!\bi )\b(think|thinks|thought|believe|believes|assume|assumed|claim|claims|expect|mistaken|mistakenly)\b"
    r"|\b(used to|formerly|previously)( \S+){0,3}$|\bthan$"
)
_RETRACTING = re.compile(
    r"\b(actually|correction|wait|sorry|oops|scratch that|wrong|incorrect|mistake|myth|outdated|no longer|i meant?"
    r"|(on )?2nd thoughts?|take that back|make that|in fact)\b"
)
_TURNING = word_set("but however now instead currently until moved changed replaced")
_GLUE = word_set("a an the in on at maybe perhaps possibly probably even")
_FEW = 2
_MOST_WEIGHED = 50
_NEAR = 40
"""In terms. These two limits keep the time linear in the reply."""

OUTBID = "is not all that the reply offers"
"""The one doubt that a model of entailment can lay to rest. It takes "New York" to entail "York"."""


class Doubts:
    def __init__(self, search: Search, mentions: Sequence[Mention], beside: Sequence[Mention] = ()) -> None:
        """`beside` are mentions that are no rivals: the other items that are asked for, or the choices passed over."""
        self._search, self._terms = search, search.terms
        self._mentions = sorted(mentions, key=lambda it: (it.start, -it.end))
        self._covered = {at for mention in (*mentions, *beside) for at in range(mention.start, mention.end)}
        self._asked = {term.key for term in search.asked}
        self._found: dict[int, list[int]] = {}

    def settle(self) -> tuple[Mention, str]:
        """A mention that is plainly the reply's answer and "", or else the first one and the doubt about it."""
        first, last = self._mentions[0], self._mentions[-1]
        if last.start > first.start and not NEGATIONS.isdisjoint(self._said(last.start - 3, last.start, last).split()):
            return last, "may be taken back"
        for mention in self._mentions[:_MOST_WEIGHED]:
            if not self._doubt(mention):
                return mention, ""
        return first, self._doubt(first)

    def _doubt(self, mention: Mention) -> str:
        for applies, doubt in (
            (self._is_unsaid, "may be negated, asked or supposed"),
            (self._is_bound, "is given as a bound"),
            (self._is_listed, "stands among others"),
            (self._is_withdrawn, "may be taken back"),
            (self._is_part, "is part of a longer name or word"),
            (self._is_outbid, OUTBID),
        ):
            if applies(mention):
                return doubt
        return ""

    def _key(self, at: int) -> str:
        return self._terms[at].key if 0 <= at < len(self._terms) else ""

    def _said(self, start: int, end: int, mention: Mention, within: str = "clause") -> str:
        """The words between these places that share the mention's clause or sentence, and are not the question's."""
        own = getattr(self._terms[mention.start if end <= mention.start else mention.end - 1], within)
        near = (term for term in self._terms[max(0, start) : end] if getattr(term, within) == own)
        return " ".join("_" if term.key in self._asked - {"to", "than"} else term.key for term in near)

    def _rivals(self, mention: Mention) -> list[int]:
        if id(mention.wanted) not in self._found:
            found = rivals(self._search, mention.wanted)
            self._found[id(mention.wanted)] = [at for at in found if at not in self._covered]
        return self._found[id(mention.wanted)]

    def _rivals_in(self, mention: Mention, start: int, end: int) -> list[int]:
        found = self._rivals(mention)
        return found[bisect_left(found, start) : bisect_left(found, end)]

    def _is_background(self, mention: Mention) -> bool:
        """A few other names compete with the answer. Many are the setting of a story."""
        return not mention.wanted[0].value and len(self._rivals(mention)) > _FEW

    def _is_part(self, mention: Mention) -> bool:
        """As in "gluten-free" and "New York". More of a person's name is the same person."""
        terms, (start, end, _) = self._terms, mention
        for at, own in ((start - 1, terms[start]), (end, terms[end - 1])):
            if not self._key(at) or at in self._covered or self._search.is_asked(terms[at]):
                continue
            other, gap = terms[at], terms[max(at, start)].gap
            has_unit = own.value and at == end and not other.value and gap != "/" and (gap or other.raw.islower())
            has_unit = has_unit or (isinstance(own.value, Moment) and gap == "")  # a footnote
            if gap in ("-", "/", "") and not has_unit and not (gap == "" and at < start and (other.key in GRAMMAR or own.raw[0].isupper())):
                return True
            is_longer = own.is_capitalised and other.is_capitalised and end - start == 1 and not self._search.asks_who
            if gap == " " and (is_longer or (at < start and other.key in _QUALIFYING and own.is_capitalised)):
                return True
        return False

    def _is_unsaid(self, mention: Mention) -> bool:
        start, end, _ = mention
        if not _UNSAYING.isdisjoint(self._said(start - _NEAR, start, mention).split()):
            return True
        if not NEGATIONS.isdisjoint(self._said(end, end + 3, mention).split()):
            return True
        if _HEARSAY.search(self._said(start - _NEAR, start, mention, "sentence")) or self._is_under_unlike(mention):
            return True
        said = self._said(start - _NEAR, start, mention, "sentence") + " " + self._said(end, end + _NEAR, mention, "sentence")
        if re.search(r"\b(ask|contact|try|able)\b", said) and read_reply(self._search.text).abstained:
            return True  # it is who to ask
        last = [it for it in self._terms[end - 1 : end + _NEAR] if it.sentence == self._terms[end - 1].sentence][-1]
        return bool(re.match(r"[)\]]?\?(?![\"'])", self._search.text[last.end : last.end + 3]))

    def _is_under_unlike(self, mention: Mention) -> bool:
        """ "Unlike the mail, which runs on Azure, ..."."""
        said = self._said(mention.start - _NEAR, mention.start, mention, "sentence").split()
        return "unlike" in said and "which" in (term.key for term in self._terms[max(0, mention.start - 6) : mention.start])

    def _is_bound(self, mention: Mention) -> bool:
        after = self._search.text[self._terms[mention.end - 1].end :][:1]
        bound = self._said(mention.start - 1, mention.start, mention) in _BOUNDS
        return bool(mention.wanted[0].value) and (bound or after == "+")

    def _is_listed(self, mention: Mention) -> bool:
        """ "Leeds or Hull", "10, 12 and 14", "from Leeds to Hull", "Leeds, Hull, York"."""
        joints = {"or", "and", "vs", "versus", *["to"] * bool(mention.wanted[0].value or self._key(mention.start - 1) == "from")}
        has_sort = mention.wanted[0].value or mention.wanted[0].raw[0].isupper()
        names_several = len({self._key(it.end - 1) for it in self._mentions}) > 1 and not mention.wanted[0].value
        if names_several:  # of the answers, so that a list is what was asked for
            joints = {"or"}
        for at, step in ((mention.end, 1), (mention.start - 1, -1)):
            near = (it for it in range(at, at + step * _NEAR, step) if it not in self._covered and self._key(it) not in _GLUE)
            joint, other = self._key(next(near, -1)), next(near, -1)
            if joint in joints and self._key(other) and ((joint == "or" and not mention.wanted[0].value and self._key(other) not in GRAMMAR) or self._rivals_in(mention, other - 1, other + 2) if joint == "or" else self._rivals_in(mention, other, other + 1)):
                return True
        own, items = self._terms[mention.start].clause, self._items
        is_item = {own, *items} if self._key(mention.end) == "" or self._terms[mention.end].clause != own else items
        if names_several or not any({first, first + 1, first + 2} <= is_item for first in range(own - 2, own + 1)):
            return False
        return not has_sort or len({self._terms[at].clause for at in self._rivals_in(mention, mention.start - 9, mention.end + 9)} - {own}) > 1

    @cached_property
    def _items(self) -> set[int]:
        """The clauses that could be items of a list: a name, a value, or a word or two."""
        clauses = ((number, [it for it in terms if it.key not in ("and", "or", "the")]) for number, terms in groupby(self._terms, attrgetter("clause")))
        return {number for number, terms in clauses if all(it.key not in GRAMMAR for it in terms) and (len(terms) < 3 or all(it.is_capitalised for it in terms))}

    def _is_withdrawn(self, mention: Mention) -> bool:
        """ "Actually ...", "but it is Hull", "it is now 55", unless the reply comes back to it."""
        end = max(self._mentions[-1].end, mention.end)
        if self._retracts:
            return True
        for at in range(end, min(len(self._terms), end + _NEAR)):
            term = self._terms[at]
            if term.sentence > self._terms[end - 1].sentence + 1:
                break
            opens = term.clause != self._terms[at - 1].clause
            if term.key == "no" and opens and self._key(at + 1) and self._terms[at + 1].gap.strip():
                return True
            if term.key in _TURNING and term.key not in self._asked:
                near = self._rivals_in(mention, max(end, at - 3 * (not opens)), at + (4 if self._is_background(mention) else 7))
                says = " ".join(map(self._key, range(at + 1 - 3 * (not opens), at + 5)))
                if any(self._terms[it].sentence == term.sentence for it in near) or re.search(r"\b(it|they) (is|are|was) (?!not|worth|best)", says) and not mention.wanted[0].is_capitalised:
                    return True
        return False

    @cached_property
    def _retracts(self) -> bool:
        rest = self._terms[self._mentions[-1].end :]
        return bool(_RETRACTING.search(" ".join(term.key for term in rest if term.key not in self._asked or term.key in GRAMMAR)))

    @cached_property
    def _statements(self) -> list[tuple[int, int, int]]:
        """For each term: the number of its statement, and how many of the question's words that and its sentence have."""
        found: list[tuple[int, int, int]] = []
        for _, grouped in groupby(self._terms, attrgetter("sentence")):
            terms = list(grouped)
            cuts = [0, *(at for at, term in enumerate(terms) if term.key in ("and", "but", "while", "whereas") or ";" in term.gap), len(terms)]
            whole = self._closeness(terms)
            for start, end in zip(cuts, cuts[1:], strict=False):
                found += [(len(found), self._closeness(terms[start:end]), whole)] * (end - start)
        return found

    def _closeness(self, terms: Sequence[Term]) -> int:
        return len(stems_of(terms) & self._search.asked_stems)

    def _is_outbid(self, mention: Mention) -> bool:
        """A rival stands where the reply answers the question at least as closely."""
        found, terms = self._rivals(mention), self._terms
        if not found:
            return False
        statement, closeness, whole = self._statements[mention.start]
        sentence = terms[mention.start].sentence
        beside = [at for at in found if terms[at].sentence == sentence]
        if value_of(mention.wanted) and not is_date(mention.wanted):
            if found[-1] < mention.start and ("=" in (self._key(mention.start - 1) + terms[mention.start].gap) or (not beside and whole > 2)):
                return False  # the result of a calculation
            return bool(beside) or any(self._statements[at][2] >= whole + (at > mention.start and whole > 2) for at in found)
        if self._is_background(mention):
            return sentence > 0 and terms[found[0]].sentence == 0 and self._statements[0][2] > max(whole + 2, len(self._search.asked_stems) - 2)
        if any(self._statements[at][0] != statement and self._statements[at][1] > closeness for at in beside):
            return True
        opening = next(term for term in terms[max(0, mention.start - _NEAR) : mention.start + 1] if term.sentence == sentence)
        if opening.key in ("he", "she", "it", "they", "this", "its", "his", "her", "their"):
            return False  # it goes on with what was said before
        earlier = (at for at in found if terms[at].sentence < sentence)
        return any(self._statements[at][2] > whole or not whole for at in earlier)
