"""The values that a text states, each with its kind and unit, so that "two weeks" and "14-day" are the same one.

The word lists are model-written.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from lanes.text import values
from lanes.text.patterns import pattern, word_set
from lanes.text.people import FULL_NAME, is_a_person
from lanes.text.terms import PERIODS, Term, stem, terms_of
from lanes.text.tokens import UNSPACED
from lanes.text.values import Amount, Moment
from lanes.text.vocabulary import GRAMMAR

AMOUNT, PERCENTAGE, DURATION, MEASURE, COUNT = "amount", "percentage", "duration", "measure", "count"
YEAR, DATE, TIME, NAME = "year", "date", "time", "name"
NUMBER = "number"
"""One that has no unit, or none that can be read."""

HOUR, DAY = 3600, 86_400
BUSINESS_DAY, WORKING_HOUR = "business day", "working hour"
_LONGEST_IN_HOURS = 96
"""72 hours are three days, and 240 hours of leave are not ten."""
_DURATIONS = {
    word: (unit, factor)
    for words, unit, factor in (
        ("milliseconds ms", "second", Fraction(1, 1000)),
        ("second seconds sec secs s", "second", 1),
        ("minute minutes min mins", "second", 60),
        ("hour hours hr hrs h", "second", HOUR),
        ("day days workday workdays", "second", DAY),
        ("week weeks wk wks", "second", 7 * DAY),
        ("month months mo mos", "month", 1),
        ("year years yr yrs", "month", 12),
    )
    for word in words.split()
}
_MEASURES = {
    word: (base or word, Fraction(factor))
    for base, sizes in {
        "meter": {"mm": "1e-3", "cm": "1e-2", "m meter meters metre metres": "1", "km kilometers kilometres": "1e3"}
        | {"inch inches": "0.0254", "foot feet ft": "0.3048", "yards": "0.9144", "mile miles": "1609.344"},
        "gram": {"mg": "1e-3", "g gram grams": "1", "kg kilograms": "1e3", "tonnes": "1e6"}
        | {"lb lbs": "453.59237", "ounces oz": "28.349523125"},
        "liter": {"ml": "1e-3", "liter liters litre litres": "1", "gallons": "3.785411784"},
        "byte": {"bytes": "1", "kB kilobytes": "1e3", "MB megabytes": "1e6", "GB gigabytes": "1e9"}
        | {"TB terabytes": "1e12"},
        "watt": {"W watts": "1", "kW": "1e3", "MW": "1e6"},
        "": {"°c °f mph kph psi bar rpm volts mAh kWh Hz kHz MHz GHz": "1"},
    }.items()
    for words, factor in sizes.items()
    for word in words.split()
}
"""Each with its base unit. The library of units knows these too, and takes longer to load than a small build."""
UNITS = frozenset(word.lower() for word in (*_DURATIONS, *_MEASURES, *values.SCALES, *values.SIGNS))
"""The words that make another value of the number before them."""
_LABELS = word_set(
    """section step chapter page pages p pp part article clause paragraph item figure table level grade tier phase stage
    version v rule box boxes room floor form code no number option question line row column topic appendix suite ext
    source passage document doc press iso"""
)
_NO_PLURALS = word_set("is was has does its as us this plus less unless always sometimes across various previous")
_PLURALS = word_set("people children staff men women")
_RANGING = pattern(r"(?i) ?[-–—] ?|-? (?:to|or|and|through|until) |, (?:and |or )?")
_ALIKE = str.maketrans("\xa0\u202f\u2009‘’“”\u2010\u2011\u2212０１２３４５６７８９％", "   ''\"\"---0123456789%")
"""Each is one character for one, so that places in the text stay as they are."""
SPELT = (
    r"one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty|forty|fifty|\w+teen"
    r"|sixty|seventy|eighty|ninety|hundred|thousand|dozen|noon|midday|midnight"
)
"""How a value that has no digit begins, as part of a regular expression."""
_WORTH_READING = pattern(rf"(?i)\d|\b(?:{SPELT}|an? (?:minute|hour|day|week|month|year))")
_MOST_MODIFIERS = 2


class Stated(NamedTuple):
    kind: str
    unit: str
    """What `size` is in: a sign, the base of a measure, or the stem of what is counted."""
    size: Fraction | str
    number: Fraction | None
    """As it is written, in its own unit."""
    start: int
    number_end: int
    end: int
    """After its unit."""
    is_loose: bool = False
    """It is an end of a range, one reading of several, or only a part of what is written."""
    step: Fraction = Fraction(1)
    """What the last digit of `number` counts."""

    @property
    def key(self) -> tuple[str, Fraction | str]:
        """Equal for every spelling of one value."""
        return self.unit, self.size


def _measure(word: Term) -> tuple[str, str, Fraction] | None:
    """Its kind, its base unit, and how many of those it is."""
    lower = word.raw.lower()
    if lower in _DURATIONS and (len(lower) > 1 or word.raw == lower):
        return DURATION, _DURATIONS[lower][0], Fraction(_DURATIONS[lower][1])
    name = next((it for it in (word.raw, word.key) if it in _MEASURES and (len(it) > 1 or it == word.raw)), None)
    return None if name is None else (MEASURE, *_MEASURES[name])


def _is_plural(word: Term) -> bool:
    is_regular = len(word.key) > 3 and word.raw[-1] == "s" and not word.key.endswith("ss") and word.raw.isalpha()
    return word.key in _PLURALS or (is_regular and word.key not in _NO_PLURALS)


def _words_after(terms: Sequence[Term], at: int) -> Iterator[Term]:
    """Those that may be its unit, or stand before that: "240 annual leave hours"."""
    for word in terms[at + 1 : at + 2 + _MOST_MODIFIERS]:
        is_joined = word.gap in (" ", "-") or (word is terms[at + 1] and word.gap in ("", "+ "))
        is_a_rate = word.key in ("per", "each", "every")
        if not is_joined or word.value or word.key in GRAMMAR or is_a_rate:
            return
        yield word


def _with_unit(terms: Sequence[Term], at: int, bare: Stated, *, english: bool) -> Stated:
    assert bare.number is not None
    words = list(_words_after(terms, at))
    for place, word in enumerate(words):
        measure = _measure(word)
        is_own = not place or (len(word.raw) > 3 and (_is_plural(word) or words[0].key in ("business", "calendar")))
        if measure and is_own and (english or measure[0] == MEASURE):
            kind, unit, factor = measure
            if factor == DAY and "business" in (it.key for it in words[:place]):
                unit, factor = BUSINESS_DAY, Fraction(1)
            elif factor == HOUR and bare.number > _LONGEST_IN_HOURS:
                unit, factor = WORKING_HOUR, Fraction(1)
            return bare._replace(kind=kind, unit=unit, size=bare.number * factor, end=word.end)
        if not word.gap:  # "18F staff" counts nothing
            break
        if english and _is_plural(word):
            return bare._replace(kind=COUNT, unit=stem(word.key), end=word.end)
    return bare


def _is_a_label(text: str, terms: Sequence[Term], at: int, stated: Stated, *, english: bool) -> bool:
    """As in "SF-182", "18F", "Section 4" and a telephone number, which state no size."""
    term, before = terms[at], terms[at - 1] if at else None
    left, right = text[max(0, term.start - 12) : term.start], text[stated.end : stated.end + 12]
    if UNSPACED.match(left[-1:]) or UNSPACED.match(right):
        return False
    if re.search(r"[^\W\d]-?$|[#§_/] ?$|\d-\d+-$", left) and term.raw[0].isdigit():
        return not (left.endswith("/") and stated.kind == DURATION)
    if re.match(r"\w|-\d{3,}-|-\d{4}\b(?! \w)", right) and stated.kind == NUMBER:
        return True
    if not (before and term.gap == " ") or stated.kind in (AMOUNT, PERCENTAGE, DURATION, MEASURE):
        return False
    opens = at < 2 or terms[at - 2].sentence != before.sentence or terms[at - 2].clause != before.clause
    return before.key in _LABELS or (english and before.is_capitalised and not opens and stated.kind == NUMBER)


def _of_moment(term: Term) -> Iterator[Stated]:
    moments = [it for it in term.readings if isinstance(it, Moment)]
    place = term.start, term.end, term.end
    if moments[0].minute is not None:  # "5:30" may be either, so the half of the day is left out
        yield Stated(TIME, TIME, Fraction(moments[0].minute % 720), None, *place)
    for moment in moments:
        if moment.month and moment.day:
            yield Stated(DATE, DATE, Fraction(100 * moment.month + moment.day), None, *place, len(moments) > 1)
    if year := moments[0].year:
        yield Stated(YEAR, YEAR, Fraction(year), Fraction(year), *place, is_loose=True)


def _of_amount(text: str, terms: Sequence[Term], at: int, *, english: bool) -> Stated | None:
    term = terms[at]
    assert isinstance(term.value, Amount)
    value, sign = term.value.value, term.value.sign
    stated = Stated(NUMBER, "", value, value, term.start, term.end, term.end, term.raw.lower() in ("a", "an"))
    stated = stated._replace(step=term.value.step)
    if sign:
        stated = stated._replace(kind=PERCENTAGE if sign == "%" else AMOUNT, unit=sign)
    elif term.key.endswith("+") and term.raw[-1].isdigit() and text.startswith(("min", " min"), term.end):
        stated = stated._replace(kind=DURATION, unit="second", size=60 * value, is_loose=True)  # "1 hour 30 minutes"
    else:
        stated = _with_unit(terms, at, stated, english=english)
    is_dated = stated.kind == NUMBER or (stated.kind == COUNT and at and terms[at - 1].key in ("in", "since", "the"))
    if is_dated and term.value.is_year and term.raw.isdigit() and value >= 1500:
        return stated._replace(kind=YEAR, unit=YEAR, end=term.end)
    is_a_pronoun = term.raw.lower() == "one" and stated.kind in (NUMBER, COUNT)
    is_a_rate = at + 1 < len(terms) and stated.is_loose and terms[at + 1].key in PERIODS.values()
    return None if is_a_pronoun or is_a_rate or _is_a_label(text, terms, at, stated, english=english) else stated


def _with_ranges(text: str, found: list[Stated]) -> list[Stated]:
    """In "3-5 days" and "four or eight years", the first number has the unit of the second."""
    for at in reversed(range(1, len(found))):
        low, high = found[at - 1], found[at]
        gap = _RANGING.fullmatch(text, low.end, high.start)
        if gap and low.kind == NUMBER and low.number is not None and high.number and high.kind != YEAR:
            size = low.number * Fraction(high.size) / high.number
            found[at - 1] = low._replace(kind=high.kind, unit=high.unit, size=size, is_loose=True)
            found[at] = high._replace(is_loose=True)
        elif gap and not gap[0].strip(" -–—"):
            found[at - 1], found[at] = low._replace(is_loose=True), high._replace(is_loose=True)
    return found


def values_in(text: str, *, english: bool = True) -> list[Stated]:
    """Of plain text, in order. In another language only digits are read, with their signs and symbols."""
    text, found = text.translate(_ALIKE), list[Stated]()
    terms = terms_of(text) if _WORTH_READING.search(text) else []
    for at, term in enumerate(terms):
        if not term.value or not (english or any(map(str.isdigit, term.raw))):
            continue
        if isinstance(term.value, Moment):
            found += _of_moment(term)
        elif stated := _of_amount(text, terms, at, english=english):
            found.append(stated)
    people = [
        Stated(NAME, NAME, it[1].casefold(), None, it.start(1), it.end(1), it.end(1))
        for it in FULL_NAME.finditer(text)
        if is_a_person(it[1])
    ]
    return sorted([*_with_ranges(text, found), *people], key=lambda it: it.start)
