"""How near a reply comes to an answer that it does not hold. Likeness makes it unsure, and never correct."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from lanes.scoring.grading.amounts import are_units, is_value, period_after, unit_after, worth
from lanes.scoring.grading.search import Search, wanted_terms
from lanes.text.patterns import pattern
from lanes.text.terms import NEAR, Term, stem, stems_of
from lanes.text.values import Amount, Moment, dates
from lanes.text.vocabulary import GRAMMAR

_FIGURE = pattern(r"\d+(?:\.\d+)?")


class Alike(NamedTuple):
    share: float
    """Of the answer's words and numbers that the question lacks, the share that the reply has."""
    has_numbers: bool


def _overlaps(mine: Moment, given: Amount | Moment | None) -> bool:
    """They differ only in the parts that one of them leaves out."""
    if isinstance(given, Moment):
        agree = all(None in pair or pair[0] == pair[1] for pair in zip(mine, given, strict=True))
        return agree and (mine.minute is None) == (given.minute is None)
    return given is not None and given.value in (mine.year, (mine.minute or 0) // 60 or None)


def _may_be_equal(wanted: Term, given: Term) -> bool:
    """In some reading of each. 4/3 may be a date as well as a fraction."""
    mine, its = (
        [*it.readings, *(dates(it.raw) if re.fullmatch(r"\d\d?/\d\d?(\d\d)?", it.raw) else ())]
        for it in (wanted, given)
    )
    is_open = len(mine) + len(its) > 2
    return any(
        _overlaps(one, other)
        if isinstance(one, Moment)
        else is_open and isinstance(other, Amount) and one.value == other.value
        for one in mine
        for other in its
    )


class Likeness:
    def __init__(self, search: Search) -> None:
        self._search, self._terms = search, search.terms
        self._stems = stems_of(search.terms)
        self._valued = [at for at, term in enumerate(search.terms) if term.value]

    def _has_word(self, term: Term) -> bool:
        key = stem(term.key)
        if key in self._stems or (len(key) > 3 and key in self._search.letters):
            return True
        if key.isdigit():  # "8th", or "the 1990s"
            digits = rf"(?<!\d){key[:-1]}\d" if term.key.endswith("0s") else rf"(?<!\d){key}(?!\d)"
            return any(re.search(digits, it.key) for it in self._terms if it.key[0].isdigit() or it.value)
        if term.raw.isupper() and len(key) > 1:
            return term.key in "".join(it.key[0] for it in self._terms if it.is_capitalised)
        return len(key) > 3 and bool(
            get_close_matches(key, [it for it in self._stems - self._search.asked_stems if it[0] == key[0]], 1, 0.8)
        )

    def _is_near(self, wanted: Sequence[Term], step: int, at: int) -> bool:
        """The same, but for rounding, a missing unit, a missing part of a date, or the way in which it is read."""
        mine, given, unit = wanted[step].value, self._terms[at].value, unit_after(wanted, step)
        periods = period_after(wanted, step), period_after(self._terms, at)
        if all(periods) and periods[0] != periods[1]:
            return False
        if is_value(self._search, wanted, step, at) or _may_be_equal(wanted[step], self._terms[at]):
            return True
        if not (isinstance(mine, Amount) and isinstance(given, Amount)):
            return False
        if not (readings := worth(self._search, mine, unit, at)):
            is_other = (mine.sign and given.sign) or are_units(unit, unit_after(self._terms, at))
            return mine.value == given.value and not is_other
        if mine.step == given.step == 1 or (mine.step >= 1 and 5 * mine.step >= abs(mine.value)) or not given.value:
            return False
        return any(2 * abs(it - mine.value) <= max(mine.step, given.step * it / given.value) for it in readings)

    def _is_namesake(self, wanted: Sequence[Term]) -> bool:
        """As "David Chen" is of "Maria Chen". "Dave" may be David, and begins alike."""
        if len(wanted) != 2 or not (wanted[0].is_capitalised and wanted[1].is_capitalised):
            return False
        places = [at for at, term in enumerate(self._terms) if term.key == wanted[1].key]
        return (
            bool(places)
            and all(
                at
                and self._terms[at].gap == " "
                and self._terms[at - 1].is_capitalised
                and self._terms[at - 1].key[0] != wanted[0].key[0]
                for at in places
            )
            and not self._has_word(wanted[0])
        )

    def is_near_miss(self, answer: str) -> bool:
        """ "C++" for "C", "Henry VIII" for "Henry VII", "nitrate" for "nitrite". A model takes them for equal."""
        keys, wanted = {term.key for term in self._terms}, wanted_terms(answer)
        for term in (term for term in wanted if term.key not in keys and not term.value):
            if term is wanted[-1] and term.gap != "." and re.fullmatch(r"[IVX]+|[A-Za-z][+#-]*", term.raw):
                return True
            like = (key for key in keys if len(key) == len(term.key) > 3)
            if not term.is_capitalised and any(sum(map(str.__ne__, key, term.key)) == 1 for key in like):
                return True
        return False

    def has_only_other_numbers(self, answers: Sequence[str]) -> bool:
        """As "18 or older" has for "16 or older". The words that they share then show nothing."""
        numbers = [[it for it in wanted_terms(answer) if it.key[0].isdigit() or it.value] for answer in answers]
        wanted = {run for terms in numbers for it in terms for run in _FIGURE.findall(it.key)}
        given = {run for it in self._terms for run in _FIGURE.findall(it.key)}
        is_brief = len(self._terms) < 2 * NEAR  # a long reply has numbers of all sorts
        return is_brief and all(numbers) and bool(given) and wanted.isdisjoint(given)

    def of(self, answer: str) -> Alike:
        wanted = wanted_terms(answer)
        if self._is_namesake(wanted):
            return Alike(0.0, True)
        telling = [step for step, term in enumerate(wanted) if term.key not in GRAMMAR]
        own = [step for step in telling if not self._search.is_asked(wanted[step])] or telling
        numbers, words = [], []
        for step in own:
            term = wanted[step]
            if term.value:
                numbers.append(term.key in self._stems or any(self._is_near(wanted, step, at) for at in self._valued))
            elif term.key[0].isdigit():
                numbers.append(self._has_word(term))
            elif not (
                len(own) == 2 and step and (term is unit_after(wanted, step - 1) or period_after(wanted, step - 1))
            ):
                words.append(self._has_word(term))
        has_surname = self._search.asks_who and any(words[-1:])
        return Alike(max(sum(numbers + words) / (len(numbers + words) or 1), 0.5 if has_surname else 0), all(numbers))
