"""How near a reply comes to an answer that it does not hold. Likeness makes it unsure, and never correct."""

from difflib import get_close_matches
from functools import cached_property

from lanes.grading.finding import Search, stems_of, unit_of, wanted_terms
from lanes.grading.terms import GRAMMAR, Term, stem
from lanes.grading.values import Amount, Moment


class Likeness:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._stems = stems_of(search.terms)
        self._valued = [at for at, term in enumerate(search.terms) if term.value]

    @cached_property
    def _letters(self) -> str:
        """Without spaces, which get lost in copying, and then the initials of its names."""
        terms = self._search.terms
        return "".join(term.key for term in terms) + " " + "".join(term.key[0] for term in terms if term.is_capitalised)

    def _has_word(self, term: Term) -> bool:
        key = stem(term.key)
        if key in self._stems or (len(key) > 3 and key in self._letters):
            return True
        if key.isdigit():  # "8th", or "the 1990s"
            start = key[:-1] if term.key.endswith("0s") else key + " "
            return any(start in f"{it.key} " for it in self._search.terms if it.key[0].isdigit() or it.value)
        if term.raw.isupper() and len(key) > 1:
            return term.key in self._letters.rpartition(" ")[2]
        return len(key) > 3 and bool(get_close_matches(key, [it for it in self._stems if it[0] == key[0]], 1, 0.8))

    def _is_near(self, wanted: Term, unit: Term | None, at: int) -> bool:
        """The same, but for rounding, a missing unit or a missing part of a date."""
        mine, given = wanted.value, self._search.terms[at].value
        if isinstance(mine, Moment) and isinstance(given, Moment):
            agree = all(None in pair or pair[0] == pair[1] for pair in zip(mine, given, strict=True))
            return agree and (mine.minute is None) == (given.minute is None)
        if isinstance(mine, Moment):
            return isinstance(given, Amount) and given.value in (mine.year, (mine.minute or 0) // 60 or None)
        if self._search.is_value(wanted, at, unit) or not (isinstance(mine, Amount) and isinstance(given, Amount)):
            return self._search.is_value(wanted, at, unit)
        worth = self._search.worth(mine, unit, at)
        if not worth:
            return mine.value == given.value and not (mine.sign and given.sign) and not self._search.is_other_unit(unit, at)
        steps = (max(mine.step, given.step * value / given.value) if given.value else mine.step for value in worth)
        rounded = any(2 * abs(value - mine.value) <= step for value, step in zip(worth, steps, strict=True))
        return rounded and (mine.step != 1 or given.step != 1) and mine.step < abs(mine.value) / 5

    def _has_value(self, wanted: Term, unit: Term | None) -> bool:
        return wanted.key in self._stems or any(self._is_near(wanted, unit, at) for at in self._valued)

    def of(self, answer: str) -> tuple[float, bool]:
        """The share of the answer's own words and numbers that the reply has, and whether it has all those numbers."""
        wanted = wanted_terms(answer)
        units = [unit_of(wanted, at) for at in range(len(wanted))]
        own = [pair for pair in zip(wanted, units, strict=True) if pair[0].key not in GRAMMAR]
        own = [pair for pair in own if not self._search.is_asked(pair[0])] or own
        numbers = [self._has_value(term, unit) for term, unit in own if term.value]
        numbers += [self._has_word(term) for term, _ in own if not term.value and term.key[0].isdigit()]
        words = [self._has_word(term) for term, _ in own if not term.value and not term.key[0].isdigit() and not (len(own) == 2 and term in units)]
        share = sum(numbers + words) / (len(numbers + words) or 1)
        return max(share, 0.5 * bool(words and words[-1] and self._search.asks_who)), all(numbers)  # a surname
