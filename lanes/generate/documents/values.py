"""Other values that a fact could have had: near its own, as round as it is, and written the same way."""

import re
from collections.abc import Iterator
from datetime import date
from fractions import Fraction

from lanes.documents.mentions import Mention
from lanes.documents.units import MONTH
from lanes.generate.dice import Dice
from lanes.text.people import FIRST_NAMES
from lanes.text.stated import DATE, NAME, PERCENTAGE, TIME, YEAR

Shift = Fraction | int | str
"""A factor for a number, days for a date, hours for a time, or another name. It fits each spelling of the value."""

# Model-written.
_SURNAMES = """Adams Alvarez Baker Bennett Berg Castro Chen Costa Davies Dubois Evans Fischer Foster Garcia Gupta Hansen
Hughes Ito Jensen Kaplan Khan Kowalski Larsen Lopez Meyer Moreno Murphy Nakamura Novak Okafor Olsen Patel Petrov Reyes
Rossi Santos Schmidt Silva Singh Sullivan Tanaka Torres Turner Vargas Wagner Walsh Weber Wong Yilmaz Zhang""".split()  # noqa: SIM905
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_DIGITS = re.compile(r"\d(?:[\d,.'\s]*\d)?")
_SPELT = re.compile(rf"(?i)\b(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b")
_WEEKDAY = re.compile(r"\b(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b")
_TRIES = 24


def _written(mention: Mention) -> str:
    return mention.sentence.text[mention.value.start : mention.value.number_end]


def _steps(number: int, written: str) -> list[int]:
    """The roundest first. A price like 19.99 keeps its cents."""
    if number > 300 and re.search(r"[.,]\d\d\b", written) and number % 10:
        return [100]
    if number < 10:
        return [1]
    rounder = (step for power in range(len(str(number))) for step in (10**power, 5 * 10**power))
    return sorted((step for step in rounder if not number % step), reverse=True)


def _highest(mention: Mention) -> int | None:
    """In another language, the day, the month and the hour are read as plain numbers."""
    text, value = mention.sentence.text, mention.value
    before, after = text[: value.start], text[value.end :]
    if mention.sentence.is_english:
        return None
    if re.match(rf"\.? (de )?{MONTH}", after) or before.endswith("月"):
        return 28
    if hour := re.match(r"月|時(?!間)|点| Uhr| ?h\b", after):
        return 11 if hour[0] == "月" or (value.number or 0) < 12 else 23
    return None


def _factors(mention: Mention, dice: Dice) -> Iterator[Fraction]:
    written, value = _written(mention), mention.value
    digits = _DIGITS.search(written)
    number = int(re.sub(r"\D", "", digits[0])) if digits else int(value.number or 0)
    low, high = (max(2, number // 2), 2 * number) if number <= 12 else (number * 6 // 10, number * 16 // 10)
    high = min(high, _highest(mention) or high)
    if value.kind == YEAR:
        low, high = number - 9, number + 2
    for step in _steps(number, written):
        down, up = (number - low) // step, (high - number) // step
        moves = range(-down, up + 1) if down + up < _TRIES else (dice.below(down + up) - down for _ in range(_TRIES))
        nearest_first = sorted(
            dice.shuffled(move * step for move in moves if move), key=lambda it: 4 * abs(it) // (number + 6)
        )
        for factor in (Fraction(number + change, number) for change in nearest_first):
            size = Fraction(value.size)
            if value.kind != PERCENTAGE or (size - 100) * (size * factor - 100) > 0:
                yield factor


def _days(mention: Mention, dice: Dice) -> Iterator[int]:
    """Whole weeks first. A date keeps the weekday that its sentence names, and does not move to a weekend."""
    yield from dice.shuffled((-14, -7, 7, 14))
    if not _WEEKDAY.search(mention.sentence.text):
        year, (month, day) = re.search(r"\b[12]\d{3}\b", _written(mention)), divmod(int(mention.value.size), 100)
        weekday = date(int(year[0]), month, 1).weekday() + day - 1 if year else None
        moves = dice.shuffled((*range(-12, 0), *range(1, 13)))
        yield from (it for it in moves if weekday is None or (weekday + it) % 7 < 5)


def shifts(mention: Mention, dice: Dice) -> Iterator[Shift]:
    """The likeliest first."""
    kind = mention.value.kind
    if kind == NAME:
        yield from (f"{dice.pick(sorted(FIRST_NAMES))} {dice.pick(_SURNAMES)}" for _ in range(_TRIES))
    elif kind == DATE:
        yield from _days(mention, dice)
    elif kind == TIME:
        yield from (*dice.shuffled((-1, 1)), *dice.shuffled((-2, 2)), -3, 3)
    else:
        yield from _factors(mention, dice)


def _in_words(number: int, like: str) -> str:
    tens, ones = divmod(number, 10)
    words = _SMALL[number] if number < 20 else _TENS[tens - 2] + (f"-{_SMALL[ones]}" if ones else "")
    return words.capitalize() if like[0].isupper() else words


def _scaled(written: str, factor: Fraction) -> str | None:
    if found := _DIGITS.search(written):
        old = re.sub(r"\D", "", found[0])
        number = int(old) * factor
        new = str(number).zfill(len(old) if old[0] == "0" else 0)
        if number.denominator > 1 or (old != found[0] and len(new) != len(old)):
            return None
        digits = iter(new)
        new = new if old == found[0] else "".join(next(digits) if it.isdigit() else it for it in found[0])
    elif found := _SPELT.search(written):
        parts = re.split("[- ]", found[0].lower())
        number = sum(_SMALL.index(it) if it in _SMALL else 20 + 10 * _TENS.index(it) for it in parts) * factor
        if number.denominator > 1:
            return None
        new = _in_words(int(number), found[0]) if number < 100 else str(number)
    else:
        return None
    return written[: found.start()] + new + written[found.end() :]


def _on_another_day(written: str, day: int, days: int) -> str | None:
    places = list(re.finditer(rf"(?<!\d)(0?{day})(st|nd|rd|th)?(?!\d)", written))
    if not places or not 1 <= (day := day + days) <= 28:
        return None
    found = places[-1] if re.match(r"\d{4}", written) else places[0]
    is_padded = found[1][0] == "0" or bool(re.fullmatch(r"[\d./-]{10}", written))
    ending = "th" if day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    new = str(day).zfill(2 if is_padded else 1) + (ending if found[2] else "")
    return written[: found.start()] + new + written[found.end() :]


def _at_another_hour(written: str, hours: int) -> str | None:
    found = re.match(r"\d\d?", written)
    if not found or not int(found[0]) % 12 or not 1 <= int(found[0]) % 12 + hours <= 11:
        return None
    return str(int(found[0]) + hours).zfill(2 if written[0] == "0" else 1) + written[found.end() :]


def shifted(mention: Mention, shift: Shift) -> str | None:
    """Its number, date or name, without the unit. None where the new one cannot be written in its way."""
    if isinstance(shift, str):
        return shift
    if isinstance(shift, Fraction):
        return _scaled(_written(mention), shift)
    if mention.value.kind == DATE:
        return _on_another_day(_written(mention), int(mention.value.size) % 100, shift)
    return _at_another_hour(_written(mention), shift)
