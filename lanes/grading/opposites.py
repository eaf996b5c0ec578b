"""Words that exclude each other: rise and fall, open and close. The lists are model-written."""

from collections.abc import Iterable, Iterator, Sequence

from lanes.grading.search import Mention, Search
from lanes.text.patterns import verbs, word_set
from lanes.text.terms import NEAR, PERIODS, Term
from lanes.text.values import Amount

Axis = Sequence[frozenset[str]]

_RISING = verbs("increase gain climb jump surge soar raise expand improve boost widen add strengthen") | word_set(
    "rise rises rose risen rising grow grows grew grown growing growth up higher improvement uptick positive"
)
_FALLING = verbs("decrease decline drop reduce dip slip slump plunge plummet tumble lower worsen narrow weaken ease")
_FALLING |= verbs("discount save") | word_set(
    """fall falls fell fallen falling shrink shrinks shrank shrunk shrinking sank sunk slid cut cuts down reduction
    contracted contraction downturn dropping negative less fewer off shed lost"""
)
_GAINING = word_set("profit profits surplus inflow inflows earned earnings income")
_LOSING = word_set("loss losses lose loses lost losing deficit shortfall outflow outflows overdrawn overdraft")
_SIGNED: Sequence[Axis] = ((_RISING, _FALLING), (_GAINING, _LOSING))
"""On these, a number without a sign stands for the first side."""
_OTHERS: Sequence[Axis] = (
    (verbs("open start") | word_set("begin begins began"), verbs("close end finish") | word_set("shut shuts")),
    (verbs("arrive") | {"arrival"}, verbs("depart") | word_set("departure leaves")),
    (word_set("minimum min"), word_set("maximum max")),
    (word_set("born birth"), word_set("die died death")),
    (word_set("buy buys bought"), word_set("sell sells sold")),
    (word_set("win wins won winner"), word_set("lose loses lost loser")),
    (word_set("larger largest bigger biggest"), word_set("smaller smallest")),
    (word_set("higher highest"), word_set("lower lowest")),
    (word_set("longer longest"), word_set("shorter shortest")),
    (word_set("older oldest"), word_set("younger youngest newer newest")),
    (word_set("faster fastest"), word_set("slower slowest")),
    (word_set("cheaper cheapest"), word_set("dearer expensive")),
    (word_set("best better"), word_set("worst worse")),
    (word_set("early"), word_set("late")),
    (word_set("online"), word_set("offline")),
    (word_set("gross"), word_set("net")),
    (verbs("import"), verbs("export")),
    (verbs("upload"), verbs("download")),
    (verbs("include"), verbs("exclude")),
    (verbs("enable"), verbs("disable")),
    (word_set("required mandatory compulsory"), word_set("optional")),
    [frozenset([period]) for period in sorted(set(PERIODS.values()))],
    [word_set(f"{day}day {day}days") for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")],
)
_PAYING = (word_set("free included complimentary"), word_set("cost costs extra fee fees charge charged charges"))
_ALL = frozenset().union(*(side for axis in (*_SIGNED, *_OTHERS) for side in axis))
_CHANGE = word_set("change changed difference growth") | _RISING | _FALLING


def _sides(axis: Axis, keys: Iterable[str]) -> list[int]:
    return [at for key in keys for at, side in enumerate(axis) if key in side]


def _beside(search: Search, start: int, end: int) -> Iterator[str]:
    """The words of its statement, nearest first, that no other number stands between."""
    own = search.statements[search.statement_at(start)]
    before, after = range(start - 1, max(own.start, start - NEAR) - 1, -1), range(end, min(own.end, end + 3))
    found = []
    for places in (before, after):
        for distance, at in enumerate(places):
            term = search.terms[at]
            if places is after and (term.key == "and" or term.clause != search.terms[start].clause):
                break
            if term.key in _ALL and not (term.key == "up" and search.key(at + 1) == "to"):
                found.append((distance, term.key))
    return (key for _, key in sorted(found))


def _is_level(search: Search, at: int) -> bool:
    """ "It fell to 3%" says where it stands, and not by how much it moved."""
    return not {"to", "from", "at"}.isdisjoint((search.key(at - 1), search.key(at - 2)))


def is_a_fall(search: Search, at: int) -> bool:
    """Whether the number at `at` is negative by its words, as in "fell by 3%" and "a loss of $2"."""
    words = list(_beside(search, at, at + 1))
    change, result = (_sides(axis, words)[:1] for axis in _SIGNED)
    if change and not _is_level(search, at):
        return change == [1] and (result != [1] or "lost" in words)
    return result == [1]


def is_opposed(search: Search, mention: Mention) -> bool:
    """Whether the reply says the answer of the opposite of what was asked: it closes at 9, where it opens at 9."""
    start, end, wanted = mention
    words, asked = list(_beside(search, start, end)), [term.key for term in (*search.asked, *wanted)]
    if not words:
        return False
    value, given = wanted[0].value, search.terms[start].value
    axes = list(_OTHERS)
    if isinstance(value, Amount) and isinstance(given, Amount) and value.value > 0 and not value.is_year:
        is_level = _is_level(search, start)
        if is_level and _sides(_SIGNED[0], words) and "by" in asked and not _CHANGE.isdisjoint(asked):
            return True
        for axis in _SIGNED[is_level:]:
            said = _sides(axis, words)[:1]
            if (
                said
                and said[0] not in (_sides(axis, asked) or [0])
                and _ALL.intersection(asked).isdisjoint(axis[said[0]])
            ):
                return True
    elif not value:
        axes += _SIGNED
    return any(
        (mine := set(_sides(axis, asked))) and (said := _sides(axis, words)[:1]) and mine.isdisjoint(said)
        for axis in axes
    )


def are_alike(one: str, other: str) -> bool:
    """They begin alike, or are on the same side."""
    return one[:4] == other[:4] or any({one, other} <= side for axis in (*_SIGNED, *_OTHERS) for side in axis)


def has_opposite(asked: Sequence[Term], terms: Sequence[Term]) -> bool:
    """Whether these terms have the opposite of a word of the question, and not that word. Days are no opposites."""
    for axis in (*_SIGNED, *_OTHERS, _PAYING):
        mine, said = (set(_sides(axis, (it.key for it in some))) for some in (asked, terms))
        if len(axis) == 2 and mine and said and mine.isdisjoint(said):
            return True
    return False
