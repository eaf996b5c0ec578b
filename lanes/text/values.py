"""Numbers, units, dates and times: how they are written, and what each wording can mean."""

import re
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lanes.text.patterns import pattern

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
_CONTINUED = pattern(
    rf"(?i) and a (?P<more>{_PART})\b|[ -](?P<parts>{_PART})(?:s?\b(?= of\b)|(?<!quarter)s?\b(?![ -]\w))"
    r"| ?[×x*] ?10\^(?P<power>-?\d\d?)\b| ?(?:cents?\b|¢)|(?P<pence>(?<!\d{3})p\b| pence\b)|(?P<myriads>万(?!\d))"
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
    factor = SCALES.get(scale) or _SHORT_SCALES.get(scale, 1)
    found = []
    for written in [digits] if "/" in digits else _decimals(digits):
        with suppress(ZeroDivisionError):
            value = Fraction(sum(map(Fraction, written.split()))) * factor
            step = Fraction(factor, 10 ** len(written.partition(".")[2]))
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
    elif found["myriads"]:
        value = number.value * 10_000
    else:
        return Amount(number.value / 100, "£" if found["pence"] else "$", number.step / 100), found.end()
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


# Dates and times of day.

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b(?![.,:]\d)"
_SPELT_DAY = (
    r"(?:(?:twenty[- ]|thirty[- ])?(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)"
    r"|tenth|eleventh|twelfth|[a-z]{3,5}teenth|twentieth|thirtieth)\b"
)
_YEAR = r"\d{4}(?:(?!\d)|(?=\d\d?[.,]))"
_QUARTER = r"(?:q[1-4]|[1-4]q|(?:first|second|third|fourth|1st|2nd|3rd|4th)[ -]quarter|quarter [1-4])"
_HALF = r"(?:h[12]|[12]h|(?:first|second|1st|2nd)[ -]half)"
DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d)|\d\d?[/.-]\d\d?[/.-]\d{4}\b|\d\d?/\d\d?/\d\d\b"
    rf"|\d\d?-{_MONTH}-\d\d\b"
    rf"|(?:{_DAY}|\d\d?\.(?= {_MONTH} \d{{4}})|{_SPELT_DAY}(?= of| day))[ -](?:(?:day )?of )?{_MONTH}"
    rf"(?:\.?,?[ -]{_YEAR})?"
    rf"|{_MONTH}\.? (?:the )?(?:{_DAY}|{_SPELT_DAY}(?![ -][a-z]{{5}}))(?: ?,? {_YEAR})?|{_MONTH}\.?,? (?:of )?{_YEAR}"
    rf"|{_HALF} (?:of )?\d{{4}}\b"
    rf"|\d{{4}}[ -]?q[1-4]\b|{_QUARTER}(?:,?[ /-]?(?:of |in )?\d{{4}}| ?'\d\d)?\b"
)

_HOUR = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_HALF_OF_DAY = r"(?: ?[ap]\.?m\b| in the (?:morning|afternoon|evening)\b| at night\b)"
_NAMED_TIMES = {"noon": 720, "midday": 720, "midnight": 0}
_OFFSETS = {"half": 30, "quarter": 15, "five": 5, "ten": 10, "twenty": 20}
_SPELT_MINUTES = {"fifteen": 15, "thirty": 30, "forty-five": 45}
TIME = (
    rf"(?:12(?::00)? )?(?:{'|'.join(_NAMED_TIMES)})\b"
    rf"|(?:(?:{'|'.join(_OFFSETS)})[ -]past|quarter (?:to|after)) {_HOUR}\b{_HALF_OF_DAY}?"
    rf"|{_HOUR}(?:(?:[:.]\d\d(?::00)?)?{_HALF_OF_DAY}|(?: o'clock|[ -](?:{'|'.join(_SPELT_MINUTES)})\b){_HALF_OF_DAY}?)"
    r"|\d\d?(?::\d\d(?::00)?|h\d\d)\b(?!:\d)"
)
_HALF_A_DAY = 720


class Moment(NamedTuple):
    """A date or a time of day, with None for each part that is not given."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    minute: int | None = None
    quarter: int | None = None
    half: int | None = None


@lru_cache(maxsize=4096)
def times(text: str) -> tuple[Moment, ...]:
    """ "5:30" can be morning or afternoon. "05:30", "17:30" and "5:30 pm" are one time each."""
    text = text.lower()
    if named := re.search(rf"\b({'|'.join(_NAMED_TIMES)})", text):
        return (Moment(minute=_NAMED_TIMES[named[1]]),)
    found = re.match(r"(?:(\w+)[ -](past|after|to) )?(\d+|[a-z]+?(?=[ap]\.?m|\b))(?:[:.h](\d\d)|[ -]([a-z-]+))?", text)
    if not found or not (hour := in_digits(found[3])).isdecimal() or int(hour) > 24 or int(found[4] or 0) > 59:
        return ()
    offset = _OFFSETS.get(found[1], 0) * (-1 if found[2] == "to" else 1)
    minutes = int(found[4] or 0) + _SPELT_MINUTES.get(found[5], 0) + offset
    morning = int(hour) % 12 * 60 + minutes
    if int(hour) > 12:
        readings = [int(hour) * 60 + minutes]
    elif re.search(r"p\.?m|afternoon|evening", text) or ("night" in text and 5 < int(hour) < 12):
        readings = [morning + _HALF_A_DAY]
    elif re.search(r"a\.?m|morning|night", text) or not int(hour[0]):
        readings = [morning]
    else:
        readings = [morning, morning + _HALF_A_DAY]
    return tuple(Moment(minute=it % (2 * _HALF_A_DAY)) for it in readings)


def _part_of_a_year(text: str) -> Moment:
    written = re.search(r"\d{4}(?!\d)|'\d\d", text)
    year = int(written[0].replace("'", "20")) if written else None
    rest = text.replace(written[0], " ") if written else text
    number = int(re.findall(r"\d", in_digits(rest.replace("-", " ")) + "0")[0])
    return Moment(year, quarter=number) if "q" in text else Moment(year, half=number)


def _date(text: str, *, day_first: bool) -> Moment | None:
    from dateutil.parser import parse

    try:
        # What the text leaves out is filled from the default, so the parts on which two defaults differ are not given.
        one, other = (
            parse(text, default=it, dayfirst=day_first) for it in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, OverflowError):
        return None
    parts = zip(one.timetuple()[:3], other.timetuple()[:3], strict=True)
    moment = Moment(*(mine if mine == theirs else None for mine, theirs in parts))
    return moment if moment.month else None


@lru_cache(maxsize=4096)
def dates(text: str) -> tuple[Moment, ...]:
    """Empty for what is no date. 03/04/2026 is two, and with points the day always comes first."""
    text = text.lower()
    if "q" in text or re.match(_HALF, text):
        return (_part_of_a_year(text),)
    text = re.sub(r"\b(the|day) ", "", re.sub(_SPELT_DAY, lambda day: in_digits(day[0]), text))
    orders = (False,) if re.match(r"\d{4}", text) else (True,) if "." in text else (True, False)
    return tuple(dict.fromkeys(filter(None, (_date(text, day_first=it) for it in orders))))
