"""When two stated values are one, in another spelling or another unit, and how far apart two moments are."""

from collections.abc import Sequence
from datetime import date
from fractions import Fraction
from itertools import combinations, permutations

from lanes.text.stated import BUSINESS_DAY, COUNT, DATE, DAY, HOUR, NUMBER, TIME, WORKING_HOUR, YEAR, Stated

_SECONDS = {
    "second": (1, 3),
    "month": (30 * DAY,),
    BUSINESS_DAY: (DAY, Fraction(7, 5) * DAY),
    WORKING_HOUR: (HOUR, 3 * HOUR, Fraction(21, 5) * HOUR),
}
"""What each unit may be worth, by the clock and by the working day and week."""
_ROUNDING = Fraction(1, 20)


def are_same(one: Stated, other: Stated) -> bool:
    """A number may come without its unit, and things may be counted under another name."""
    kinds = {one.kind, other.kind}
    is_bare = NUMBER in kinds or kinds <= {COUNT, YEAR}
    return one.key == other.key or (is_bare and one.number is not None and one.number == other.number)


def converts(one: Stated, other: Stated) -> bool:
    """As "27 days" does 216 hours of leave, and "about 3 months" does 90 days."""
    if one.number == other.number or not (one.unit in _SECONDS and other.unit in _SECONDS and one.number):
        return False
    if other.number and Fraction(one.size) / one.number == Fraction(other.size) / other.number:
        return False
    sizes = ([Fraction(it.size) * worth for worth in _SECONDS[it.unit]] for it in (one, other))
    ours, theirs = sizes
    return any(abs(size - it) <= _ROUNDING * it for size in ours for it in theirs)


def in_seconds(moment: Stated) -> int:
    """Since noon or midnight, or since the year began."""
    if moment.kind == TIME:
        return 60 * int(moment.size)
    month, day = divmod(int(moment.size), 100)
    return DAY * (date(2001, month, 1).timetuple().tm_yday + day)


def spans(values: Sequence[Stated]) -> set[int]:
    """The seconds from each time to another, and from each date to another, with and without its last day."""
    times, dates = ({in_seconds(it) for it in values if it.kind == kind} for kind in (TIME, DATE))
    hours = {(end - start) % (DAY // 2) for start, end in permutations(times, 2)}
    return hours | {abs(end - start) + last for start, end in combinations(dates, 2) for last in (0, DAY)}
