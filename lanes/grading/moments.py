"""Dates and times of day: how they are written, and what each wording can mean."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from lanes.grading.values import in_digits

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
