"""Whether a value can be worked out from those around it. The word lists are model-written."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from typing import NamedTuple

from lanes.text.sameness import in_seconds, spans
from lanes.text.stated import AMOUNT, DATE, DAY, DURATION, MEASURE, PERCENTAGE, TIME, YEAR, Stated

_GLOSSING = re.compile(r"(?: \w+)? ?\((?:about |or |~)?|/|,? (?:i\.e\.|that is),? | = ")
_MULTIPLYING = re.compile(r" [x×*] \W?\d")
_SCALING = re.compile(r"(?i)\b(twice|doubled?|half|halved|triple)\b")
_TOTALLING = re.compile(
    r"(?i)\b(total|sum|altogether|in all|combined|remain\w*|rest|plus|more|extra|additional)\b|[=+]"
)
_PERIODS_IN_A_YEAR = (12, 52, 4)
_LARGE = 12


class Around(NamedTuple):
    sentence: str
    text: str
    """Of the sentences that have a value near it."""
    in_its_sentence: Sequence[Stated]
    in_its_block: Sequence[Stated]
    in_its_section: Sequence[Stated]


def _is_glossed(value: Stated, around: Around) -> bool:
    """As in "13 days (104 hours)" and "12 weeks/480 hours"."""
    others = (it for it in around.in_its_sentence if it.key != value.key)
    return any(
        _GLOSSING.fullmatch(around.sentence, min(value.end, it.end), max(value.start, it.start)) for it in others
    )


def _is_one_off(value: Stated, around: Around) -> bool:
    """As in "27 pay periods rather than 26", where no other number would make sense."""
    others = (it.number for it in around.in_its_sentence if it.unit == value.unit and it.number)
    return any(it > _LARGE and abs(it - (value.number or 0)) == 1 for it in others)


def _sums(value: Stated, alike: Sequence[Fraction]) -> Iterator[Fraction]:
    """The total of some, or what is left of the largest when the others are taken from it."""
    for parts in (*combinations(alike, 2), *combinations(alike, 3), alike) if alike else ():
        yield from (sum(parts, Fraction()), 2 * max(parts) - sum(parts))
    yield from (size for it in alike for size in (2 * it, it / 2))
    if value.kind == PERCENTAGE:
        yield from (100 - it for it in (*alike, sum(alike, Fraction())))


def _as_a_factor(value: Stated) -> Fraction:
    return Fraction(value.size) / 100 if value.kind == PERCENTAGE else value.number or Fraction()


def _is_a_span(value: Stated, around: Around) -> bool:
    """As 8 hours are, where work is from 8:00 to 4:30 with a break of 30 minutes."""
    breaks = [0, *(it.size for it in around.in_its_section if it.unit == value.unit == "second")]
    between = spans(around.in_its_section)
    return value.unit == "second" and any(Fraction(value.size) + Fraction(it) in between for it in breaks)


def _moment_follows(value: Stated, around: Around) -> bool:
    """One period ends the day before the next begins, and a start and a length give the end."""
    others = [it for it in around.in_its_section if it.kind == value.kind and it.key != value.key]
    if value.kind == DATE and any(abs(in_seconds(it) - in_seconds(value)) == DAY for it in others):
        return True
    if value.kind == TIME and {TIME, DURATION} <= {it.kind for it in around.in_its_sentence}:
        return True
    lengths = {it.size for it in around.in_its_block if it.unit == "second"}
    return any(not lengths.isdisjoint(spans([value, it])) for it in others if it in around.in_its_block)


def follows(value: Stated, around: Around) -> bool:
    if value.kind in (DATE, TIME):
        return _moment_follows(value, around)
    if value.number is None or value.kind == YEAR:
        return False
    if _MULTIPLYING.search(around.sentence) or any(it(value, around) for it in (_is_glossed, _is_one_off, _is_a_span)):
        return True
    alike = [Fraction(it.size) for it in around.in_its_section if it.unit == value.unit and it.size != value.size]
    if _TOTALLING.search(around.text) and Fraction(value.size) in _sums(value, alike):
        return True
    beside = [it for it in around.in_its_block if it.number and it.key != value.key]
    factors = [*map(_as_a_factor, beside), *(_PERIODS_IN_A_YEAR if value.kind == AMOUNT else ())]
    factors += (2, 3) if _SCALING.search(around.text) else ()
    products = (size for it in alike for factor in factors for size in (it * factor, it / factor))
    if value.kind in (AMOUNT, DURATION, MEASURE) and Fraction(value.size) in products:
        return True
    pairs = ((one, other) for one, other in permutations(beside, 2) if one.unit == other.unit != value.unit)
    return _as_a_factor(value) in (Fraction(one.size) / Fraction(other.size) for one, other in pairs)
