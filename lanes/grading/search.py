"""One reply as terms, beside those of its question: what every rule starts from."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from lanes.grading import values
from lanes.grading.markup import plain
from lanes.grading.question import Question
from lanes.grading.terms import GRAMMAR, Term, stem, terms_of

_SILENT = ("a", "an", "the", "and")
_PLACING = ("in", "on", "at", "about", "around", "approximately")


def _counts(terms: Sequence[Term], at: int) -> bool:
    """Articles and "and" do not, unless it is the A of "vitamin A" or of "A, B"."""
    term = terms[at]
    if term.key == "to":  # "9 to 5" is "9-5"
        return not (0 < at < len(terms) - 1 and terms[at - 1].value and terms[at + 1].value)
    if term.key not in _SILENT:
        return True
    opens = not at or terms[at - 1].sentence != term.sentence or "." in term.gap
    return term.raw == "A" and not (
        opens and at + 1 < len(terms) and terms[at + 1].gap == " " and terms[at + 1].key not in GRAMMAR
    )


@lru_cache(maxsize=1024)
def wanted_terms(answer: str) -> Sequence[Term]:
    """Those that a reply must have. "In Leeds" and "about 5" do without their first, and "in stock" does not."""
    terms = terms_of(plain(answer))
    kept = [term for at, term in enumerate(terms) if _counts(terms, at)] or terms
    is_placed = len(kept) > 1 and kept[0].key in _PLACING
    return kept[1:] if is_placed and (kept[1].value or (kept[0].raw.islower() and kept[1].is_capitalised)) else kept


def is_long(answer: str) -> bool:
    """A right reply seldom repeats more than six words in a row, so that their absence shows nothing."""
    return len(wanted_terms(answer)) > 6


def stems_of(terms: Sequence[Term]) -> set[str]:
    return {stem(term.key) for term in terms if term.key not in GRAMMAR and not term.value}


class Search:
    def __init__(self, question: Question, text: str) -> None:
        self.question, self.text, self.terms = question, text, terms_of(text)
        self.counted = [at for at in range(len(self.terms)) if _counts(self.terms, at)]
        self.asked = wanted_terms(question.text)
        self.asked_stems = stems_of(self.asked)
        self._asked_values = {term.value for term in self.asked if term.value}
        self._asked_keys = [term.key for term in self.asked]
        self.asks_who = not {"who", "whom", "whose"}.isdisjoint(self._asked_keys)
        self.asks_when = not {"when", "year", "date"}.isdisjoint(self._asked_keys) and "how" not in self._asked_keys

    def key(self, at: int) -> str:
        """Empty before the first term and after the last."""
        return self.terms[at].key if 0 <= at < len(self.terms) else ""

    def span(self, start: int, end: int) -> str:
        return self.text[self.terms[start].start : self.terms[end - 1].end][:100]

    def is_asked(self, term: Term) -> bool:
        """Whether the question has it too, so that it is no news."""
        return term.value in self._asked_values if term.value else stem(term.key) in self.asked_stems

    @cached_property
    def offered(self) -> set[str]:
        """The words on each side of the question's "or"."""
        keys = self._asked_keys
        return {key for at, word in enumerate(keys) if word == "or" for key in keys[max(0, at - 2) : at + 3]}

    @cached_property
    def asked_scale(self) -> int:
        """As in "What was the revenue, in USD millions?"."""
        named = re.search(rf"(?i)\b({'|'.join(values.SCALES)})s\b", self.question.text)
        return values.SCALES[named[1].lower()] if named else 1

    @cached_property
    def asked_unit(self) -> str:
        """As in "How many days?" and "What is the dose in ml?"."""
        named = re.findall(r"\b(?:many|in) ([a-z]+)\b", self.question.text)
        return next(filter(values.is_unit, named), "")
