"""What else a reply offers that is of the answer's sort: another name, date, or number of the same thing."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter

from lanes.scoring.grading.amounts import period_after, unit_after, worth
from lanes.scoring.grading.finding import mentions
from lanes.scoring.grading.reversals import is_opposed
from lanes.scoring.grading.search import Mention, Search
from lanes.text.patterns import pattern, word_set
from lanes.text.terms import NEAR, Term, stem, stems_of
from lanes.text.values import Amount, Moment
from lanes.text.vocabulary import GRAMMAR, PERHAPS, PROBABLY

_GLUE = PERHAPS | PROBABLY | word_set("a an the in on at even")
_GOING_ON = word_set("he she it they this its his her their")
_POLITE = word_set("a an the please sure yes well ok certainly")
_ORDINAL = pattern(r"\d+(st|nd|rd|th)")
_FEW = 2
_SHORT = 25


def _value_of(wanted: Sequence[Term]) -> Amount | Moment | None:
    """Of an answer that is one value, with or without its unit."""
    has_unit = len(wanted) == 2 and (unit_after(wanted, 0) or period_after(wanted, 0))
    return wanted[0].value if len(wanted) == 1 or has_unit else None


def _is_date(search: Search, wanted: Sequence[Term]) -> bool:
    value = _value_of(wanted)
    return isinstance(value, Moment) or bool(value and value.is_year and len(wanted) == 1 and search.asks_when)


def _is_letter(wanted: Sequence[Term]) -> bool:
    return len(wanted) == 1 and bool(re.fullmatch("[A-H]", wanted[0].raw))


def _is_name(search: Search, at: int) -> bool:
    """Any word has a capital at the start of a sentence. There it takes a name's company, or a verb, to be one."""
    terms = search.terms
    term, after = terms[at], terms[at + 1 : at + 2]
    opens = not at or terms[at - 1].sentence != term.sentence or ":" in term.gap
    if term.is_capitalised and opens and after and after[0].sentence == term.sentence:
        return after[0].is_capitalised or after[0].key in ("is", "was", "has", "or", "and") or search.is_asked(after[0])
    return term.is_capitalised


def _is_other_date(mine: Amount | Moment | None, given: Amount | Moment | None) -> bool:
    is_time = isinstance(mine, Moment) and mine.minute is not None
    if isinstance(given, Moment):
        return (given.minute is not None) == is_time
    return bool(given and given.is_year and not is_time and not (isinstance(mine, Moment) and mine.year == given.value))


def _of_its_sort(search: Search, wanted: Sequence[Term]) -> list[int]:
    terms, mine = search.terms, _value_of(wanted)
    if _is_date(search, wanted):
        return [at for at, term in enumerate(terms) if _is_other_date(mine, term.value)]
    if isinstance(mine, Amount):
        unit = unit_after(wanted, 0)
        amounts = ((at, term.value) for at, term in enumerate(terms) if isinstance(term.value, Amount))
        return [
            at for at, value in amounts if (unit or mine.is_year or not value.is_year) and worth(search, mine, unit, at)
        ]
    if wanted[0].value:  # "2 business days" for "5 business days"
        return [at for at, term in enumerate(terms) if term.value and search.key(at + 1) == wanted[1].key]
    if len(wanted) == 2 and _ORDINAL.fullmatch(wanted[0].key):  # "the third floor" or "floor 3", for "the second floor"
        before = (
            at - 1
            for at, term in enumerate(terms)
            if term.key == wanted[1].key and _ORDINAL.fullmatch(search.key(at - 1))
        )
        after = (
            at
            for at, term in enumerate(terms)
            if term.value and term.gap == " " and search.key(at - 1) == wanted[1].key
        )
        return sorted({*before, *after})
    if _is_letter(wanted):
        return sorted(it.start for letter in "ABCDEFGH" for it in mentions(search, letter))
    is_named = any(term.raw[0].isupper() for term in wanted[len(wanted) > 2 :])  # a sentence has a capital too
    return [at for at in range(len(terms)) if is_named and _is_name(search, at)]


def rivals(search: Search, wanted: Sequence[Term]) -> list[int]:
    """Their places among the reply's terms. What the question names is no rival, unless it offers the answer too."""
    if not wanted:
        return []
    offered = search.offered if all(map(search.is_asked, wanted)) else ()
    return [
        at
        for at in _of_its_sort(search, wanted)
        if search.key(at) in offered
        or not (search.is_asked(search.terms[at]) or (at in search.in_titles and not search.terms[at].value))
    ]


class Rivals:
    """Those of one reply, apart from its mentions of the answer."""

    def __init__(self, search: Search, own: Sequence[Mention]) -> None:
        self._search, self._terms, self._key = search, search.terms, search.key
        self.covered = {at for mention in own for at in range(mention.start, mention.end)}
        self._names_several = len({search.key(it.end - 1) for it in own if not it.wanted[0].value}) > 1
        self._found: dict[Term, list[int]] = {}

    def _of(self, mention: Mention) -> list[int]:
        if mention.wanted[0] not in self._found:
            self._found[mention.wanted[0]] = [
                at
                for at in rivals(self._search, mention.wanted)
                if at not in self.covered and not is_opposed(self._search, Mention(at, at + 1, [self._terms[at]]))
            ]
        return self._found[mention.wanted[0]]

    def between(self, mention: Mention, start: int, end: int) -> list[int]:
        found = self._of(mention)
        return found[bisect_left(found, start) : bisect_left(found, end)]

    def are_many(self, mention: Mention) -> bool:
        """A few other names compete with the answer. Many are the setting of a story."""
        return not mention.wanted[0].value and len(self._of(mention)) > _FEW

    def _is_a_value(self, at: int, step: int) -> bool:
        """In any unit. Read backwards, it ends there. A share of something, as in "$2, or 1% of it", only restates."""
        places = range(at, at + 1) if step > 0 else range(at - 2, at + 1)
        values = [it for it in places if self._key(it) and self._terms[it].value and it not in self.covered]
        return any(self._terms[it].clause == self._terms[at].clause and self._key(it + 1) != "of" for it in values)

    def list_it(self, mention: Mention) -> bool:
        """ "Leeds or Hull", "10 and 12", "from Leeds to Hull". If it names several answers, a list was asked for."""
        is_value, opening = mention.wanted[0].value, self._key(mention.start - 1)
        ranging = ["to"] if is_value or opening == "from" else []
        joints = () if self._names_several else ("and", "vs", "versus", *ranging)
        for first, step in ((mention.end, 1), (mention.start - 1, -1)):
            near = range(first, first + step * NEAR, step)
            apart = (at for at in near if at not in self.covered and self._key(at) not in _GLUE)
            joint, other = self._key(next(apart, -1)), next(apart, -1)
            if joint == "or" or (joint == "and" and "between" in (opening, self._key(other - 1))):
                is_other = self._is_a_value(other, step) if is_value else self._key(other) not in {"", *GRAMMAR}
                if is_other or self.between(mention, other - 1, other + 2):
                    return True
            elif joint in joints and self.between(mention, other, other + 1):
                return True
        return not self._names_several and self._is_in_a_series(mention)

    @cached_property
    def _items(self) -> set[int]:
        """The clauses that could be items of a list: a name, a value, or a word or two, outside brackets."""
        items = set()
        for number, clause in groupby(self._terms, attrgetter("clause")):
            terms = [term for term in clause if term.key not in ("and", "or", "the")]
            if terms and "(" in terms[0].gap and self._search.text.startswith(")", terms[-1].end):
                continue
            if all(term.is_capitalised or (len(terms) < 3 and term.key not in GRAMMAR) for term in terms):
                items.add(number)
        return items

    def _is_in_a_series(self, mention: Mention) -> bool:
        """ "It is Leeds, Hull, York", or "Leeds, Hull and York"."""
        own, end = self._terms[mention.start].clause, mention.end
        joint = next((at for at in range(end + 1, end + 4) if self._key(at) in ("and", "or")), None)
        if joint and self._terms[end].gap == ", " and self.between(mention, joint + 1, joint + 2):
            return len(self.between(mention, end, joint)) == joint - end
        closes = not self._key(mention.end) or self._terms[mention.end].clause != own
        is_item = [at in self._items or (closes and at == own) for at in range(own - 2, own + 3)]
        if not any(all(is_item[first : first + 3]) for first in range(3)):
            return False
        has_sort = mention.wanted[0].value or mention.wanted[0].raw[0].isupper()
        others = {self._terms[at].clause for at in self.between(mention, mention.start - 9, mention.end + 9)}
        return not has_sort or len(others - {own}) > 1

    def pad_the_list(self) -> bool:
        """Whether the items that are asked for stand in a list with others, or as alternatives."""
        entries: list[list[int]] = [[]]
        for at, term in enumerate(self._terms):
            is_joint = term.key in ("and", "or") and at not in self.covered
            entries += [[]] if is_joint or re.search(r"[,;/\n.]", term.gap) else []
            entries[-1] += [] if is_joint else [at]
        for one, other in pairwise(filter(None, entries)):
            have = [not self.covered.isdisjoint(entry) for entry in (one, other)]
            if all(have) and self._key(other[0] - 1) == "or":
                return True
            extra = [self._terms[at] for at in (other if have[0] else one) if self._key(at) not in _POLITE]
            is_entry = 0 < len(extra) < 3 and not any(it.key in GRAMMAR or self._search.is_asked(it) for it in extra)
            if have[0] != have[1] and is_entry and not re.search("[.:]", self._terms[other[0]].gap):
                return True
        return False

    @cached_property
    def _asked_in_sentence(self) -> dict[int, int]:
        """How many of the question's words each sentence has."""
        sentences = groupby(self._terms, attrgetter("sentence"))
        return {number: len(stems_of([*terms]) & self._search.asked_stems) for number, terms in sentences}

    def _asked_in_statement(self, at: int) -> int:
        """A heading only repeats the question."""
        statement = self._search.statement_of(at)
        return 0 if statement.text.endswith(":") else len(statement.stems & self._search.asked_stems)

    def _is_tied(self, at: int) -> bool:
        """It follows the very word that was asked about: "written by Ida" for who wrote it, "season 6" for which."""
        terms, search = self._terms, self._search
        if terms[at].value:
            label = at - 1 - (self._key(at - 1) == "number")
            asked = re.search(
                rf"(?i)\b(what|which)\b.{{0,30}}\b({re.escape(self._key(label) or '?')}|number)\b", search.question.text
            )
            return (
                bool(asked)
                and label >= 0
                and search.is_asked(terms[label])
                and terms[at].gap == " "
                and not unit_after(terms, at)
            )
        by = next((it for it in range(at - 1, max(0, at - 7), -1) if self._key(it) == "by"), None)
        if by is None or terms[by].clause != terms[at].clause:
            return False
        verb = "play" if self._key(by - 1) == "portrayed" else stem(self._key(by - 1))
        return search.asks_who and verb in search.asked_stems

    def compete_with_it(self, mention: Mention) -> bool:
        """Whether a rival stands where the reply answers the question at least as closely."""
        found = self._of(mention)
        if not found or _is_letter(mention.wanted):
            return bool(found)
        if self._is_tied(mention.start) and not any(
            self._is_tied(at) for at in found[:NEAR] if not 0 < mention.start - at < 6
        ):
            return False
        terms, asked, sentence = self._terms, self._asked_in_sentence, self._terms[mention.start].sentence
        own, beside = asked[sentence], [at for at in found if terms[at].sentence == sentence]
        if _value_of(mention.wanted) and not _is_date(self._search, mention.wanted):
            is_result = "=" in self._key(mention.start - 1) + terms[mention.start].gap
            if found[-1] < mention.start and (is_result or (not beside and own > 2)):
                return False  # a calculation ends in it
            closer = (asked[terms[at].sentence] >= own + (at > mention.start and own > 2) for at in found)
            return bool(beside) or len(terms) < _SHORT or any(closer)
        if self.are_many(mention):
            restates = asked[0] > max(own + 2, len(self._search.asked_stems) - 2)
            first = found[0]
            is_a_gloss = first > 0 and "(" in terms[first].gap and self._search.is_asked(terms[first - 1])
            return sentence > 0 and terms[first].sentence == 0 and restates and not is_a_gloss
        if any(self._asked_in_statement(at) > self._asked_in_statement(mention.start) for at in beside):
            return True
        opening = next(it for it in terms[max(0, mention.start - NEAR) : mention.start + 1] if it.sentence == sentence)
        earlier = (asked[terms[at].sentence] for at in found if terms[at].sentence < sentence)
        return opening.key not in _GOING_ON and any(it > own or not own for it in earlier)
