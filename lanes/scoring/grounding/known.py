"""Whether the grounds have a value, in any spelling or unit, or one that it is rounded from."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from lanes.scoring.grounding.grounds import Grounds
from lanes.text.markup import visible
from lanes.text.patterns import pattern
from lanes.text.sameness import converts
from lanes.text.stated import AMOUNT, COUNT, DURATION, MEASURE, NAME, NUMBER, PERCENTAGE, TIME, YEAR, Stated, values_in
from lanes.text.values import Moment, times

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
SCALES = (10**3, 10**6, 10**9)
_SCALED = pattern(r"(?i)\b(?:thousand|million|billion)s\b|\(000s?\)|\$ ?(?:mm?|bn?|k)\b")
_ROUGHLY = pattern(
    r"(?i)(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|over|under|than|some)|[~≈]) ?$"
)
_LISTED = pattern(r"^\(? ?\d\d?(?:[.)]| +(?=[A-Z][a-z]+ ))(?!\d)(?=.)")
"""The number of an item in a list."""
MAY_BE_SPELT = r"one\b|tw[oe]|th(?:re|ir|ou)|f(?:our|or?ty|i[vf])|s(?:ix|eve)|eight|nine|ten\b|elev|hund|doz|noon|mid"
"""A quick test for a number in words, as part of a regular expression."""
_MAY_HOLD_ONE = pattern(rf"\d|\b(?:{MAY_BE_SPELT}|twice|fortn|half|an? (?:min|hour|day|week|month|year))")
_TIMES = pattern(r"(?<=\d)x\b")
_RESPELT = (
    (pattern(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![.,]?\d)"), r"\1,\2"),
    (pattern(r"(?i)\btwice\b"), "2 times"),
    (pattern(r"(?i)\bfortnight\b"), "14 days"),
    (pattern(r"(?i)\bhalf\b(?! an? )"), "50%"),
    (pattern(r"(?<=-\d\d)T(\d\d:\d\d)[\d:.+Z-]*"), r" \1"),
    (pattern(r"(?i)(cents|seconds|minutes|hours|days)['\"]?: (\d+)"), r" \2 \1"),
    (pattern(r"(?i)cents['\"]?: (\d+)(\d\d)\b"), r": \1.\2"),
)
"""Other readings of the grounds."""
_POUND = Fraction("453.59237")
_MOST_DURATIONS = 100
_ANY, _COUNTED, _BARE = "any unit", "any count", "no unit"


@lru_cache(maxsize=4096)
def figures_in(text: str, english: bool) -> list[Stated]:
    """The 2 of "6 / 2" and the 7.9 of "7.9x" would be taken for parts of a code."""
    found = values_in(_TIMES.sub("×", visible(text).replace(" / ", " ÷ ")), english=english)
    return [it for it in found if it.kind != NAME]


def significant_digits(value: Stated) -> int:
    return len(str(abs(value.number or Fraction()) // value.step).strip("0"))


def _margin(value: Stated, text: str) -> Fraction:
    """In its own unit: how far what it was rounded from may lie."""
    number = abs(value.number or Fraction())
    if _ROUGHLY.search(text, max(0, value.start - 16), value.start):
        zeros = len(str(number // value.step)) - significant_digits(value)
        return min(value.step * 10**zeros, number / 10) if zeros else min(value.step, number / 5)
    return value.step / 2 if number >= 10 * value.step else Fraction()


def _is_near(sizes: Sequence[float], size: Fraction, margin: Fraction) -> bool:
    at = bisect_left(sizes, float(size - margin))
    return at < len(sizes) and sizes[at] <= float(size + margin)


def _spellings(text: str) -> set[str]:
    if not _MAY_HOLD_ONE.search(text.lower()):
        return set()
    text = _LISTED.sub("", text)
    return {text, *(spelling.sub(other, text) for spelling, other in _RESPELT)}


def _times(value: Stated, text: str) -> tuple[Moment, ...]:
    """Its key leaves out the half of the day."""
    return times(text[value.start : value.end])


class Known:
    def __init__(self, grounds: Grounds, *, english: bool) -> None:
        texts = [grounds.asked, *(name for it in grounds.passages for name in it.names), *grounds.sentences]
        found = [(value, it) for text in texts for it in sorted(_spellings(text)) for value in figures_in(it, english)]
        values = [value for value, _ in found]
        self._times = {time for value, text in found if value.kind == TIME for time in _times(value, visible(text))}
        self._keys = {it.key for it in values}
        self._durations = list({it.key: it for it in values if it.kind == DURATION}.values())[:_MOST_DURATIONS]
        self.is_scaled = bool(_SCALED.search(grounds.text))
        """The grounds give figures "in millions", or the like."""
        sizes: defaultdict[str, set[float]] = defaultdict(set)
        for it in values:
            if it.number is not None:
                number = abs(float(it.number))
                is_bare = it.kind == NUMBER or (it.kind == COUNT and (it.unit == "degre" or number > 100))
                sizes[it.unit].add(abs(float(it.size)))
                for unit in (_ANY, *[_COUNTED] * (it.kind == COUNT), *[_BARE] * is_bare):
                    sizes[unit].add(number)
        self._sizes = defaultdict(list, {unit: sorted(them) for unit, them in sizes.items()})

    def _readings(self, value: Stated, margin: Fraction) -> Iterator[tuple[str, Fraction, Fraction]]:
        """Each unit in which the grounds may have it, with its size and its margin there."""
        number = abs(value.number or Fraction())
        worth = abs(Fraction(value.size)) / number if number else Fraction(1)
        yield value.unit, number * worth, max(margin, value.step / 2 * (value.kind == MEASURE)) * worth
        yield _BARE, number, margin
        if value.kind in (NUMBER, YEAR, COUNT):
            yield _COUNTED if value.kind == COUNT else _ANY, number, margin
        if value.kind == PERCENTAGE:
            yield "", number / 100, margin / 100
        if value.kind == NUMBER and number < 1:
            yield "%", number * 100, margin * 100
        if value.unit == "pound":
            yield from (("£", number, margin), ("gram", number * _POUND, value.step / 2 * _POUND))
        if value.unit in ("°c", "°f"):
            other, degrees = ("°f", number * 9 / 5 + 32) if value.unit == "°c" else ("°c", (number - 32) * 5 / 9)
            yield from ((unit, abs(degrees), Fraction(1)) for unit in (other, "degre"))
        may_be_scaled = self.is_scaled or significant_digits(value) > 2  # "$500" is no sign of "$500 million"
        for scale in SCALES if may_be_scaled and value.kind in (AMOUNT, NUMBER, COUNT) else ():
            for unit in (value.unit, _BARE) if value.step * 1000 >= scale and number >= scale else ():
                yield unit, number / scale, margin / scale
            yield value.unit, number * scale, Fraction()

    def has(self, value: Stated, text: str) -> bool:
        if value.kind == TIME:
            return not self._times.isdisjoint(_times(value, text))
        if value.key in self._keys or value.number is None:
            return value.key in self._keys
        margin = Fraction() if value.kind == YEAR else _margin(value, text)
        if any(_is_near(self._sizes[unit], *rest) for unit, *rest in self._readings(value, margin)):
            return True
        if re.fullmatch(r"\D?[1-9]\d{0,2}\.\d{3}\D*", text[value.start : value.number_end]):
            return _is_near(self._sizes[_ANY], 1000 * value.number, Fraction())
        return value.kind == DURATION and any(converts(value, it) for it in self._durations)
