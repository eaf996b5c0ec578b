"""Finds an answer among the terms of a reply, however its numbers, units, dates, articles and plurals are written."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from lanes.grading import values
from lanes.grading.markup import plain
from lanes.grading.question import Question
from lanes.grading.terms import GRAMMAR, Term, is_plural_of, stem, terms_of
from lanes.grading.values import Amount, Moment

_PLACING = ("in", "on", "at", "about", "around", "approximately")
_SILENT = ("a", "an", "the", "and")


class Mention(NamedTuple):
    """Where an answer stands among the terms of a reply."""

    start: int
    end: int
    wanted: Sequence[Term]


def _counts(terms: Sequence[Term], at: int) -> bool:
    """Articles and "and" do not, unless it is the A of "vitamin A" or of "A, B"."""
    term = terms[at]
    if term.key not in _SILENT:
        return True
    opens = not at or terms[at - 1].sentence != term.sentence or "." in term.gap
    return term.raw == "A" and not (opens and at + 1 < len(terms) and terms[at + 1].gap == " ")


@lru_cache(maxsize=1024)
def wanted_terms(answer: str) -> Sequence[Term]:
    terms = terms_of(plain(answer))
    placed = len(terms) > 1 and terms[0].key in _PLACING and (terms[1].value or terms[0].raw.islower())
    return [term for at, term in enumerate(terms) if _counts(terms, at) and (at or not placed)] or terms


def is_long(answer: str) -> bool:
    """A right reply seldom repeats more than six words in a row, so that their absence shows nothing."""
    return len(wanted_terms(answer)) > 6


def _unit_name(term: Term) -> str:
    return term.key.upper() if term.key[0] == "°" else term.raw


def stems_of(terms: Sequence[Term]) -> set[str]:
    return {stem(term.key) for term in terms if term.key not in GRAMMAR and not term.value}


class Search:
    """One reply, beside its question."""

    def __init__(self, question: Question, text: str) -> None:
        self.question, self.text, self.terms = question, text, terms_of(text)
        self.asked = wanted_terms(question.text)
        self.asked_stems = stems_of(self.asked)
        self.asked_values = {term.value for term in self.asked if term.value}
        self.asks_who = any(term.key in ("who", "whom", "whose") for term in self.asked)
        self._counted = [at for at in range(len(self.terms)) if _counts(self.terms, at)]

    @cached_property
    def offered(self) -> set[str]:
        """The words on each side of the question's "or"."""
        keys = [term.key for term in self.asked]
        return {key for at, word in enumerate(keys) if word == "or" for key in keys[max(0, at - 2) : at + 3]}

    def span(self, start: int, end: int) -> str:
        return self.text[self.terms[start].start : self.terms[end - 1].end][:100]

    def is_asked(self, term: Term) -> bool:
        """Whether the question has it too, so that it is no news."""
        return term.value in self.asked_values if term.value else stem(term.key) in self.asked_stems

    def unit_after(self, at: int) -> Term | None:
        after = self.terms[at + 1] if at + 1 < len(self.terms) else None
        return after if after and after.gap in ("", " ", "-") and not after.value and after.key not in GRAMMAR else None

    @cached_property
    def _asked_scale(self) -> int:
        """As in "What was the revenue, in USD millions?"."""
        named = re.search(rf"(?i)\b({'|'.join(values.SCALES)})s\b", self.question.text)
        return values.SCALES[named[1].lower()] if named else 1

    @cached_property
    def _asked_unit(self) -> str:
        """As in "How many days?" and "What is the dose in ml?"."""
        named = (after.raw for before, after in zip(self.asked, self.asked[1:], strict=False) if before.key in ("many", "in"))
        return next((name for name in named if name.islower() and values.is_unit(name)), "")

    def _readings(self, wanted: Amount, given: Amount) -> Iterator[Fraction]:
        """What `given` may be worth in the terms of `wanted`."""
        signs = (wanted.sign, given.sign)
        if "%" in signs and "" in signs:
            yield given.value / 100 if given.sign else given.value * 100
            if re.search(r"(?i)percent|per cent|%", self.question.text):
                yield given.value
        elif "" in signs or wanted.sign == given.sign:
            yield given.value
            if self._asked_scale > 1:
                yield from (given.value / self._asked_scale, given.value * self._asked_scale)

    def worth(self, wanted: Amount, unit: Term | None, at: int) -> list[Fraction]:
        """The number at `at`, in the answer's unit. Empty if it is no number, or one of something else."""
        given, its = self.terms[at].value, self.unit_after(at)
        if not isinstance(given, Amount):
            return []
        if unit and its and not (self._is_word(unit, its) and (its.raw == unit.raw or len(its.raw) > 2)):
            converted = values.converted(given.value, _unit_name(its), _unit_name(unit))
            if converted is None and not (its.key == unit.key and not (values.is_unit(its.raw) and values.is_unit(unit.raw))):
                return []
            return [given.value if converted is None else converted]
        if unit and not its and not self.is_asked(unit):
            return []
        if its and not unit and not self.is_asked(its) and not given.sign:
            if wanted.sign:
                return [given.value] if (wanted.sign, stem(its.key)) == ("£", "pound") else []
            if self._asked_unit and values.is_unit(its.raw):
                return [it for it in [values.converted(given.value, its.raw, self._asked_unit)] if it is not None]
        return list(self._readings(wanted, given))

    def is_other_unit(self, unit: Term | None, at: int) -> bool:
        its = self.unit_after(at)
        return bool(unit and its and values.is_unit(_unit_name(unit)) and values.is_unit(_unit_name(its)))

    def _is_word(self, wanted: Term, given: Term, is_name: bool = False) -> bool:
        one, other = wanted.key, given.key
        return one == other or (not is_name and (is_plural_of(other, one) or is_plural_of(one, other)))

    def _unfootnoted(self, at: int) -> str:
        """Copied from a page, "Leeds¹." becomes "Leeds1."."""
        term = self.terms[at]
        noted = term.key[-1].isdigit() and self.text[term.end : term.end + 1] in ".," and re.fullmatch(r"(\D{3,})\d{1,3}", term.key)
        return noted[1] if noted else term.key

    def _joined_end(self, wanted: Sequence[Term], at: int) -> int | None:
        """The same letters with other spaces or hyphens, as "e-mail" and "email" have."""
        rest = "".join(term.key for term in wanted)
        for end in range(at, min(at + len(rest), len(self.terms))):
            term = self.terms[end]
            if term.key != rest and not (rest.startswith(term.key)):
                return end + 1 if term.key == rest + "s" or term.key + "s" == rest else None
            if end > at and (term.gap not in ("", " ", "-", ". ") or (term.value and self.terms[end - 1].value)):
                return None
            if not (rest := rest[len(term.key) :]):
                return end + 1
        return None

    def _name_end(self, wanted: Sequence[Term], at: int) -> int | None:
        """A person's first and last names, where only one side has others between them."""
        if self.terms[at].key == wanted[0].key:
            for end in range(at + 1, min(at + (4 if len(wanted) == 2 else 2), len(self.terms))):
                if not self.terms[end].is_capitalised or self.terms[end].clause != self.terms[at].clause:
                    break
                if self._unfootnoted(end) == wanted[-1].key:
                    return end + 1
        return None

    def is_value(self, wanted: Term, at: int, unit: Term | None = None) -> bool:
        mine, given = wanted.value, self.terms[at].value
        if isinstance(mine, Moment):
            return isinstance(given, Moment) and all(part in (None, theirs) for part, theirs in zip(mine, given, strict=True))
        assert mine
        if isinstance(given, Moment):
            return mine.is_year and mine.value == given.year
        margin = values.margin(self.question.tolerance, mine.value) if not mine.is_year or unit else 0
        return any(abs(value - mine.value) <= margin for value in self.worth(mine, unit, at))

    def _end(self, wanted: Sequence[Term], place: int, is_name: bool) -> int | None:
        """Where the answer ends, if it begins at this place among the terms that count."""
        steps, at = iter(range(len(wanted))), 0
        for step in steps:
            if place == len(self._counted):
                return None
            term, at = wanted[step], self._counted[place]
            if term.value:
                unit = unit_of(wanted, step)
                if not self.is_value(term, at, unit):
                    return None
                if unit and next(steps) and self.unit_after(at):
                    place, at = place + 1, at + 1
            elif not (term.key == self._unfootnoted(at) or self._is_word(term, self.terms[at], is_name)):
                return None
            place += 1
        return at + 1

    def items_of(self, answer: str) -> list[str]:
        """Of an answer that is a list, where the question asks for no order. "Paris, Texas" is none."""
        items = re.split(r",? (?:and|&) |, ", answer)
        is_list = len(items) > 2 or (len(items) == 2 and ", " not in answer)
        is_ordered = re.search(r"(?i)\b(order|rank|sequence|sort|steps|respectively)", self.question.text)
        return items if is_list and not is_ordered and not re.search(r"\d", answer) else []

    def mentions(self, answer: str, *, strict: bool = True) -> list[Mention]:
        """Unless `strict`, capitals mean nothing."""
        wanted = wanted_terms(answer)
        if not wanted:
            return []
        own = [term for term in wanted if not (term.raw.islower() and term.key not in GRAMMAR and self.is_asked(term))]
        if own and len(own) < len(wanted) and not any(term.value for term in wanted) and any(term.key not in GRAMMAR and not self.is_asked(term) for term in own) and own in (wanted[: len(own)], wanted[-len(own) :]):
            wanted = own  # "Which line?" is answered by "Central" as well as by "Central line"
        first, is_name = wanted[0], strict and sum(term.is_capitalised for term in wanted) > 1  # John Adam, John Adams
        is_person = is_name and self.asks_who and len(wanted) < 5 and all(term.is_capitalised for term in wanted)
        may_join = not first.value and not any(one.value and other.value for one, other in pairwise(wanted))
        found = []
        for place, at in enumerate(self._counted):
            if not (self.terms[at].value if first.value else self.terms[at].key[0] == first.key[0]):
                continue
            end = self._end(wanted, place, is_name) or (is_person and self._name_end(wanted, at))
            if not end and may_join and (end := self._joined_end(wanted, at)) and end - at == len(wanted):
                continue
            if end and not (strict and self._is_other_word(wanted, at)):
                found.append(Mention(at, end, wanted))
        return found

    def _is_other_word(self, wanted: Sequence[Term], at: int) -> bool:
        """ "us" is not "US", "may" is not "May", and the C of "°C" or "C++" never was a term of its own."""
        term, (only, *more) = self.terms[at], wanted
        if more or only.value or not (only.key in GRAMMAR or len(only.key) == 1) or only.raw.islower():
            return False
        opens = not at or self.terms[at - 1].sentence != term.sentence
        goes_on = at + 1 < len(self.terms) and self.terms[at + 1].clause == term.clause
        return term.raw.replace(".", "") != only.raw.replace(".", "") or (opens and goes_on and term.raw[1:] == term.raw[1:].lower() and only.key in GRAMMAR)


def unit_of(wanted: Sequence[Term], at: int) -> Term | None:
    """The word after a number that has no sign of its own."""
    value, after = wanted[at].value, wanted[at + 1] if at + 1 < len(wanted) else None
    bare = isinstance(value, Amount) and not value.sign
    return after if bare and after and after.gap in ("", " ", "-") and not after.value and after.key not in GRAMMAR else None
