"""Whether a number, date or time in a reply is the one that is wanted, given its unit and what was asked."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from lanes.grading import values
from lanes.grading.search import Search
from lanes.grading.terms import GRAMMAR, Term, is_same_word, stem
from lanes.grading.values import Amount, Moment


def unit_after(terms: Sequence[Term], at: int) -> Term | None:
    """The word after a number that has no sign of its own."""
    value, after = terms[at].value, terms[at + 1] if at + 1 < len(terms) else None
    is_word = after and after.gap in ("", " ", "-") and not after.value and after.key not in GRAMMAR
    return after if is_word and isinstance(value, Amount) and not value.sign else None


def _name(unit: Term) -> str:
    """As the library of units spells it, where MB is not Mb."""
    return unit.key.upper() if unit.key[0] == "°" else unit.raw if unit.raw.isalpha() else unit.key


def are_units(one: Term | None, other: Term | None) -> bool:
    return bool(one and other and values.is_unit(_name(one)) and values.is_unit(_name(other)))


def _in_unit(value: Fraction, given: Term, wanted: Term) -> Fraction | None:
    is_symbol = given.raw != wanted.raw and len(given.raw) <= 2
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


def worth(search: Search, wanted: Amount, unit: Term | None, at: int) -> list[Fraction]:
    """What the number at `at` may be in the answer's unit. Empty if it is no number, or one of something else."""
    given, its = search.terms[at].value, unit_after(search.terms, at)
    if not isinstance(given, Amount) or (unit and not its and not search.is_asked(unit)):
        return []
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


def is_value(search: Search, wanted: Sequence[Term], step: int, at: int) -> bool:
    """Whether the term at `at` has the value of `wanted[step]`. A date may be given more exactly than it is wanted."""
    mine, term = wanted[step].value, search.terms[at]
    if isinstance(mine, Moment):
        return isinstance(term.value, Moment) and all(
            it in (None, its) for it, its in zip(mine, term.value, strict=True)
        )
    assert mine
    unit = unit_after(wanted, step)
    if isinstance(term.value, Moment):
        return mine.is_year and not unit and mine.value == term.value.year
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
    return any(abs(value - mine.value) <= margin for value in worth(search, mine, unit, at))
