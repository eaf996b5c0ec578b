"""Whether a number, date or time in a reply is the one that is wanted, given its unit and what was asked."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from lanes.scoring.grading.reversals import is_a_fall
from lanes.scoring.grading.search import Search
from lanes.text import values
from lanes.text.patterns import pattern
from lanes.text.terms import PERIODS, Term, is_same_word, stem
from lanes.text.values import Amount, Moment
from lanes.text.vocabulary import GRAMMAR

_NO_UNITS = GRAMMAR | {"per", "each", "every", "until", "till", *PERIODS.values()}
_BEFORE_HOUR = ("at", "from", "to", "until", "till", "by", "between", "and")
_COUNTED = pattern(r"(?i)\b(how many|number of|population|headcount|count)\b")
_PRICED = pattern(r"(?i)\b(costs?|price|fee|salary|revenue|budget|profit|income|sales|usd|dollars)\b")


def unit_after(terms: Sequence[Term], at: int) -> Term | None:
    """The word after a number that has no sign of its own."""
    value, after = terms[at].value, terms[at + 1] if at + 1 < len(terms) else None
    is_word = after and after.gap in ("", " ", "-") and not after.value and after.key not in _NO_UNITS
    return after if is_word and isinstance(value, Amount) and not value.sign else None


def period_after(terms: Sequence[Term], at: int) -> str:
    """As in "$20 a month" and "5 GB per day"."""
    for term in terms[at + 1 : at + 4]:
        if term.key in PERIODS.values():
            return term.key
        if term.value or term.clause != terms[at].clause:
            break
    return ""


def _name(unit: Term) -> str:
    """As the library of units spells it, where MB is not Mb."""
    return (
        unit.key.upper() if unit.key[0] == "°" else unit.raw if unit.raw.isalpha() and "/" not in unit.key else unit.key
    )


def are_units(one: Term | None, other: Term | None) -> bool:
    return bool(one and other and values.is_unit(_name(one)) and values.is_unit(_name(other)))


def _in_unit(value: Fraction, given: Term, wanted: Term) -> Fraction | None:
    is_symbol = given.raw != wanted.raw and len(given.raw) <= 3
    if is_same_word(given.key, wanted.key) and not (is_symbol and are_units(given, wanted)):
        return value
    return values.converted(value, _name(given), _name(wanted))


def _readings(search: Search, wanted: Amount, given: Amount) -> Iterator[Fraction]:
    signs = (wanted.sign, given.sign)
    if "%" in signs and "" in signs:
        yield given.value / 100 if given.sign else given.value * 100
        if re.search(r"(?i)percent|per cent|%", search.question.text):
            yield given.value
    elif "" in signs or wanted.sign == given.sign:
        yield given.value
        if search.asked_scale > 1:
            yield from (given.value / search.asked_scale, given.value * search.asked_scale)


def _is_whole(search: Search, term: Term) -> bool:
    """Whether a number like 1,250 or 1.250 has no decimals. Counted things and money do not have three."""
    assert isinstance(term.value, Amount)
    if _COUNTED.search(search.question.text) and not search.asked_unit and term.raw[-1].isdigit():
        return True
    if "," in term.raw:
        return term.value.sign not in ("", "%") or bool(_PRICED.search(search.question.text))
    return term.value.sign == "€" and term.value.step < 1


def _has_two_sizes(term: Term) -> bool:
    return len({abs(it.value) for it in term.readings if isinstance(it, Amount)}) > 1


def _meant(search: Search, term: Term) -> Amount | Moment | None:
    if _has_two_sizes(term) and _is_whole(search, term):
        return max(term.readings[:2], key=lambda it: it.step if isinstance(it, Amount) else 0)
    return term.value


def _is_ambiguous(search: Search, wanted: Term) -> bool:
    """A sheet of any country may mean either number by 1,250 or 1.250. But 3,400 and 3.142 are as they seem."""
    return (
        _has_two_sizes(wanted) and not _is_whole(search, wanted) and bool(re.search(r",\d(?!00)|\.\d\d0", wanted.raw))
    )


def _is_implied(search: Search, unit: Term) -> bool:
    return search.is_asked(unit) or (stem(unit.key) == "year" and bool(search.asked_stems & {"age", "old"}))


def worth(search: Search, wanted: Amount, unit: Term | None, at: int) -> list[Fraction]:
    """What the number at `at` may be in the answer's unit. Empty if it is no number, or one of something else."""
    given, its = _meant(search, search.terms[at]), unit_after(search.terms, at)
    if not isinstance(given, Amount) or (unit and not its and not _is_implied(search, unit)):
        return []
    if wanted.value < 0 < given.value and is_a_fall(search, at):
        given, its = given._replace(value=-given.value), its if unit else None
    if unit and its:
        value = _in_unit(given.value, its, unit)
    elif its and not search.is_asked(its) and wanted.sign:
        value = given.value if (wanted.sign, stem(its.key)) == ("£", "pound") else None
    elif its and not search.is_asked(its) and search.asked_unit and values.is_unit(_name(its)):
        value = values.converted(given.value, _name(its), search.asked_unit)
    else:
        value = given.value
    return [] if value is None else list(_readings(search, wanted, given._replace(value=value)))


def _differ_in_zeros(one: Term, other: Term) -> bool:
    are_decimals = all(re.fullmatch(r"\d+\.\d+", term.raw) for term in (one, other))
    return are_decimals and one.raw != other.raw and one.raw.rstrip("0") == other.raw.rstrip("0")


def _is_time(term: Term) -> bool:
    return isinstance(term.value, Moment) and term.value.minute is not None


def _times(terms: Sequence[Term], at: int) -> set[Amount | Moment]:
    """Beside a time of day, the numbers of "at 9", "9-5" and "17.30" are times too."""
    term = terms[at]
    if _is_time(term):
        return set(term.readings)
    if re.fullmatch(r"\d{4}", term.raw) and any(it.key in ("hrs", "hours", "h") for it in terms[at + 1 : at + 2]):
        return set(values.times(f"{term.raw[:2]}:{term.raw[2:]}"))
    digits = term.key if term.raw.isalpha() else term.raw
    is_placed = not at or terms[at - 1].key in _BEFORE_HOUR or any(it.gap in ("-", "–") for it in terms[at : at + 2])
    is_clock = re.fullmatch(r"\d\d?\.\d\d", digits) or (is_placed and re.fullmatch(r"\d\d?", digits))
    return set(values.times(digits)) if is_clock and term.value and not unit_after(terms, at) else set()


def _is_date(wanted: Term, given: Term) -> bool:
    """It may be given more exactly than it is wanted. One like 04/03/2019 equals only one that is written so."""
    if len(wanted.readings) > 1:
        return wanted.readings == given.readings
    assert wanted.value
    return all(
        isinstance(reading, Moment) and all(it in (None, its) for it, its in zip(wanted.value, reading, strict=True))
        for reading in given.readings
    )


def is_value(search: Search, wanted: Sequence[Term], step: int, at: int) -> bool:
    """Whether the term at `at` has the value of `wanted[step]`."""
    mine, term = _meant(search, wanted[step]), search.terms[at]
    if not term.value:
        return False
    if _is_time(wanted[step]) or (_is_time(term) and (search.asks_when or search.asked_stems & {"time", "hour"})):
        return not _times(wanted, step).isdisjoint(_times(search.terms, at))
    if isinstance(mine, Moment):
        return _is_date(wanted[step], term)
    assert mine
    unit = unit_after(wanted, step)
    if isinstance(term.value, Moment):
        return mine.is_year and not unit and mine.value == term.value.year
    # Without a question this is a search for what must not be said, where a likely reading is enough.
    if search.question.text and _is_ambiguous(search, wanted[step]) and not _has_two_sizes(term):
        return False
    if (
        mine.is_year
        and search.asks_when
        and re.match(rf"{mine.value}\d\d?\.", search.text[term.start : term.start + 7])
    ):
        return True  # with a footnote's number
    is_labelled = search.asked_stems & {"version", "releas", "section"} or (at and search.terms[at - 1].is_capitalised)
    if is_labelled and not unit and _differ_in_zeros(wanted[step], term):
        return False  # Python 3.1 is not Python 3.10
    if re.fullmatch(r"0\d+", wanted[step].raw):  # "007" is a code
        return term.raw == wanted[step].raw
    is_beside_figures = mine.is_year and sum(bool(it.value) for it in wanted) > 1  # a tolerance is for those
    margin = Fraction(0) if is_beside_figures else values.margin(search.question.tolerance, mine.value)
    if mine.step < 1 and "round" in search.asked_stems:
        margin = max(margin, mine.step / 2)
    if _has_two_sizes(term) and isinstance(own := wanted[step].value, Amount) and own.value == term.value.value:
        meant = _meant(search, term)
        assert isinstance(meant, Amount)
        mine = mine._replace(value=meant.value)  # written alike, they are equal however they are read
    return any(abs(value - mine.value) <= margin for value in worth(search, mine, unit, at))
