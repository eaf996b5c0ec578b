"""What else a reply offers that is of the answer's sort: another name, date, or number of the same thing."""

from collections.abc import Sequence

from lanes.grading.finding import Search, unit_of
from lanes.grading.terms import Term
from lanes.grading.values import Amount, Moment


def value_of(wanted: Sequence[Term]) -> Amount | Moment | None:
    """Of an answer that is one value, with or without its unit."""
    return wanted[0].value if len(wanted) == 1 or (len(wanted) == 2 and unit_of(wanted, 0)) else None


def is_date(wanted: Sequence[Term]) -> bool:
    value = value_of(wanted)
    return isinstance(value, Moment) or bool(value and value.is_year and len(wanted) == 1)


def _is_name(terms: Sequence[Term], at: int) -> bool:
    """Any word has a capital at the start of a sentence. There it takes a name's company, or a verb, to be one."""
    term, after = terms[at], terms[at + 1 : at + 2]
    opens = not at or terms[at - 1].sentence != term.sentence or ":" in term.gap
    if not (opens and after and after[0].sentence == term.sentence):
        return term.is_capitalised
    return term.is_capitalised and (after[0].is_capitalised or after[0].key in ("is", "was", "has", "or", "and"))


def _is_other_date(mine: Amount | Moment | None, given: Amount | Moment | None) -> bool:
    is_time = isinstance(mine, Moment) and mine.minute is not None
    if isinstance(given, Moment):
        return (given.minute is not None) == is_time
    return bool(given and given.is_year and not is_time and not (isinstance(mine, Moment) and mine.year == given.value))


def rivals(search: Search, wanted: Sequence[Term]) -> list[int]:
    """Their places among the reply's terms. What the question names is no rival, unless it offers the answer too."""
    terms, mine = search.terms, value_of(wanted)
    if is_date(wanted):
        found = [at for at, term in enumerate(terms) if _is_other_date(mine, term.value)]
    elif isinstance(mine, Amount):
        amounts = ((at, term.value) for at, term in enumerate(terms) if isinstance(term.value, Amount))
        unit = unit_of(wanted, 0)
        found = [at for at, value in amounts if (unit or not value.is_year) and search.worth(mine, unit, at)]
    else:
        is_named = any(term.raw[0].isupper() for term in wanted)
        found = [at for at in range(len(terms)) if is_named and _is_name(terms, at)]
    offered = search.offered if wanted and all(map(search.is_asked, wanted)) else ()
    return [at for at in found if not search.is_asked(terms[at]) or terms[at].key in offered]
