"""Numbers and units: how they are written, and when two are the same."""

import re
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALES |= {"lakh": 10**5, "crore": 10**7}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
SIGNS = {
    **dict.fromkeys(("$", "dollar", "dollars", "usd"), "$"),
    **dict.fromkeys(("€", "euro", "euros", "eur"), "€"),
    **dict.fromkeys(("£", "gbp"), "£"),
    **dict.fromkeys(("¥", "yen", "jpy"), "¥"),
    **dict.fromkeys(("₹", "rupee", "rupees", "inr"), "₹"),
    "chf": "chf",
    **dict.fromkeys(("%", "percent", "per cent"), "%"),
}
"""The units that are written into a number, and that the library of units lacks."""

_DIGITS = (
    r"(?:\d{1,3} )?\d{1,9}/\d{1,9}(?![/\d])",  # 1 3/4
    r"\d{1,3}(?:[, ']\d{3}){1,9}(?!\d)(?:\.\d{1,30})?(?!,\d)",  # 1,250.50 and 2'602
    r"\d{1,3}(?:[. ']\d{3}){1,9},\d\d?|\d{1,3}(?:\.\d{3}){2,9}",  # 1.250,50 and 1.250.000
    r"\d\d?(?:,\d\d){1,4},\d{3}(?:\.\d{1,30})?",  # 12,50,000
    r"\d{1,9},\d\d?|0,\d{1,30}|\d,\d{4,30}",  # 4,2
    r"\d{1,30}(?:\.\d{1,30})?(?:e[-+]?\d\d?\b)?|(?<![\w.])\.\d{1,30}",
)
NUMBER = (
    r"(?P<minus>(?<![\w)%-])[-–]|\b(?:minus|negative) )?(?P<before>[$€£¥₹] ?|\b(?:usd|eur|gbp|chf|inr) ?)?"
    r"(?(before)(?:(?P<inner>-)|(?P<bracket>\())?)"
    rf"(?P<digits>{'|'.join(_DIGITS)})(?![.,:^]?\d)(?(bracket)\)?)"
)
AFTER_NUMBER = (
    rf"(?:[ -]?(?P<scale>{'|'.join(SCALES)}|bn|mn|(?<=\d)(?:k|mm?|b))\b)?"
    rf"(?:[ -]?(?P<after>[$€£¥₹](?!\d)|%|(?:{'|'.join(name for name in SIGNS if name[0].isalpha())})\b))?"
)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_PART = "|".join(_PARTS)
_CONTINUED = re.compile(
    rf"(?i) and a (?P<more>{_PART})\b|[ -](?P<parts>{_PART})(?:s?\b(?= of\b)|(?<!quarter)s?\b(?![ -]\w))"
    r"| ?[×x*] ?10\^(?P<power>-?\d\d?)\b| ?(?:cents?\b|¢)"
    r"| ?(?:hours?|hrs?|h),? (?:and )?(?P<minutes>\d\d?)(?= ?min)"
)


class Amount(NamedTuple):
    value: Fraction
    sign: str = ""
    """One of the values of SIGNS."""
    step: Fraction = Fraction(1)
    """What its last digit counts."""

    @property
    def is_year(self) -> bool:
        return not self.sign and self.step == 1 and 1000 <= self.value <= 2100


def _decimals(digits: str) -> list[str]:
    """With a decimal point and no other mark. 1,250 and 1.250 can each be two numbers, and the English one is first."""
    whole, last = re.sub("[,. ']", "", digits), re.search(r"([.,])([^., ']*)$", digits)
    if not last or digits.count(last[1]) > 1:
        return [whole]
    decimal = f"{whole[: -len(last[2])]}.{last[2]}"
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return [whole, decimal] if last[1] == "," else [decimal, whole]
    return [decimal]


def amounts(digits: str, sign: str = "", scale: str = "", *, negative: bool = False) -> list[Amount]:
    """What a number can mean."""
    times = SCALES.get(scale) or _SHORT_SCALES.get(scale, 1)
    found = []
    for written in [digits] if "/" in digits else _decimals(digits):
        with suppress(ZeroDivisionError):
            value = Fraction(sum(map(Fraction, written.split()))) * times
            step = Fraction(times, 10 ** len(written.partition(".")[2]))
            found.append(Amount(-value if negative else value, SIGNS.get(sign, ""), step))
    return found


def continued(number: Amount, text: str, at: int) -> tuple[Amount, int] | None:
    """What a number becomes with the words after it, as in "three and a half" or "5 x 10^4", and where those end."""
    found = _CONTINUED.match(text, at)
    if found is None:
        return None
    if found["more"]:
        value = number.value + Fraction(-1 if number.value < 0 else 1, _PARTS[found["more"].lower()])
    elif found["parts"]:
        value = number.value / _PARTS[found["parts"].lower()]
    elif found["power"]:
        value = number.value * Fraction(10) ** int(found["power"])
    elif found["minutes"]:
        value = number.value * 60 + int(found["minutes"])
    else:
        return Amount(number.value / 100, "$", number.step / 100), found.end()
    return number._replace(value=value), found.end()


@lru_cache(maxsize=1 << 16)
def in_digits(words: str) -> str:
    """As "25" for "twenty-five". Other words come back as they are."""
    from text_to_num import alpha2digit

    return str(alpha2digit(words, "en", 0))


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry(non_int_type=Fraction)


@lru_cache(maxsize=4096)
def _unit(name: str) -> Any:
    if name not in ("a", "are", "as", "at", "in", "us"):  # units too, but far more often words
        for spelling in (name, name.lower()):
            with suppress(Exception):  # pint has many ways to say that this is no unit
                return _registry().Unit(spelling)
    return None


def is_unit(name: str) -> bool:
    return _unit(name) is not None


@lru_cache(maxsize=4096)
def converted(value: Fraction, unit: str, wanted: str) -> Fraction | None:
    """None unless both are units of the same thing."""
    if is_unit(wanted) and is_unit(unit) and _unit(unit).is_compatible_with(_unit(wanted)):
        with suppress(Exception):
            return Fraction(_registry().Quantity(value, _unit(unit)).to(_unit(wanted)).magnitude)
    return None


def margin(tolerance: float | str | None, value: Fraction) -> Fraction:
    """A case's `tolerance` is absolute, or like "1%"."""
    written = str(tolerance or 0).replace(" ", "")
    return abs(value) * Fraction(written[:-1]) / 100 if written.endswith("%") else Fraction(written)
