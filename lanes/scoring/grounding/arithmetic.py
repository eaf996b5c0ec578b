"""Whether plain arithmetic gives a value from those at hand. The word lists are model-written.

With enough numbers anything can be reached, so the operands are few, and the freer sums need a word that announces one.
"""

import ast
import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations
from typing import Any

from lanes.text.patterns import pattern
from lanes.text.sameness import spans
from lanes.text.stated import AMOUNT, COUNT, DATE, DAY, NUMBER, PERCENTAGE, TIME, YEAR, Stated

_CALCULATING = pattern(
    r"(?i)[=≈×+]| [x*/] |\b(?:total\w*|sum|altogether|in all|combined|together|remain\w*|left|rest|plus|minus|more|less"
    r"|fewer|extra|differen\w+|sav(?:e|es|ing|ings)|cheaper|longer|shorter|higher|lower|older|younger|average|mean|ratio"
    r"|margin|share|increas\w+|decreas\w+|grew|growth|rose|fell|declin\w+|change[ds]?|twice|double[ds]?|half|times"
    r"|each|divid\w+|multipl\w+|subtract\w*|add\w*|calculat\w+|works out|comes to)\b"
)
_PERIODS = {"year|annual|month": 12, "year|annual|week": 52, "week|da[iy]": 7, "year|annual|quarter": 4}
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-", "–": "-", "[": "(", "]": ")", "^": "**"})
_OPERATOR = pattern(r"[-+*/×÷−–^()\[\]]|(?<= )x(?= )")
_SHOWN = pattern(r"[\d%)\]\w] ?(?:[+*/×÷^]|[-−–x] ) ?[-(\[$€£]*\d")
_OPERATIONS: dict[type, Any] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.Pow: operator.pow, ast.USub: operator.neg},
}
CONSTANTS = (0, 1, 2, 3, 4, 7, 12, 24, 52, 60, 100, 360, 365, 1000)
"""What a formula may bring of its own."""
_SLIP = 0.005
"""By how much a shown calculation may be off, since its steps are rounded."""
_MOST_TERMS = 12


def is_a_formula(text: str) -> bool:
    return bool(_SHOWN.search(text) or re.search(r"[*×/] ?\d+ ?%?$|= ?\d+ ?[*×]", text))


def _evaluated(node: ast.expr) -> float:
    match node:
        case ast.BinOp(left, sign, right):
            return float(_OPERATIONS[type(sign)](_evaluated(left), _evaluated(right)))
        case ast.UnaryOp(sign, operand):
            return float(_OPERATIONS[type(sign)](_evaluated(operand)))
    return float(ast.literal_eval(node))


def results(text: str, values: Sequence[Stated]) -> Iterator[float]:
    """Of the formula that these values form, and of each bracket in it. A percentage is read in both ways."""
    if not 1 < len(values) <= _MOST_TERMS:
        return
    gaps = zip([0, *(it.end for it in values)], [*(it.start for it in values), len(text)], strict=True)
    signs = ["".join(_OPERATOR.findall(text[start:end][-80:])).translate(_SIGNS) for start, end in gaps]
    signs[0], signs[-1] = "(" * signs[0].count("("), ")" * signs[-1].count(")")
    for percent in (1, 100):
        numbers = (float(it.number or 0) / (percent if it.kind == PERCENTAGE else 1) for it in values)
        formula = "".join(f"{sign}({number!r})" for sign, number in zip(signs, numbers, strict=False)) + signs[-1]
        formula = formula.replace("()", "")
        unclosed = formula.count("(") - formula.count(")")
        with suppress(SyntaxError, ValueError, KeyError, TypeError, ArithmeticError):
            tree = ast.parse("(" * -unclosed + formula + ")" * unclosed, mode="eval")
            yield from [_evaluated(node) for node in ast.walk(tree) if isinstance(node, ast.BinOp)]


def is_result(value: Stated, found: Sequence[float]) -> bool:
    """Whatever its sign and its scale, which a formula often leaves out."""
    number, step = abs(float(value.number or 0)), float(value.step)
    scales = (1, 100, 0.01, 1e3, 1e6, 1e9, 1e-3, 1e-6, 1e-9)
    return any(abs(abs(it) * scale - number) <= max(step / 2, _SLIP * number) for it in found for scale in scales)


def _size(value: Stated) -> float:
    return abs(float(value.size))


def _is_alike(one: Stated, other: Stated) -> bool:
    return one.unit == other.unit or NUMBER in (one.kind, other.kind) or one.kind == other.kind == COUNT


def _plain(value: Stated, known: Sequence[Stated], said: Sequence[Stated], text: str) -> Iterator[float]:
    """A sum or a difference of two, and one times a count, a share or the periods of a year."""
    alike = [_size(it) for it in known if it.unit == value.unit]
    for one, other in combinations(alike, 2):
        yield from (one + other, abs(one - other))
    shares = [_size(it) / 100 for it in known if it.kind == PERCENTAGE]
    factors = [float(it.number or 0) for it in said if it.unit != value.unit and it.kind != PERCENTAGE]
    factors += [count for words, count in _PERIODS.items() if re.search(rf"(?i)\b(?:{words})", text)]
    if value.kind != PERCENTAGE:
        yield from (it * factor for it in alike for share in shares for factor in (share, 1 - share, 1 + share))
    for factor in filter(None, factors if value.kind not in (PERCENTAGE, NUMBER) else ()):
        yield from (size for it in alike for size in (it * factor, it / factor))
    for one, other in permutations(alike if value.kind == AMOUNT else (), 2):
        yield from (one * factor + other for factor in factors)


def _announced(value: Stated, known: Sequence[Stated]) -> Iterator[float]:
    """Also a longer sum, a mean, any product, a ratio and a change in percent."""
    alike = [_size(it) for it in known if _is_alike(it, value)]
    for parts in (*combinations(alike, 2), *combinations(alike, 3), alike) if alike else ():
        yield from (sum(parts), sum(parts) / len(parts), abs(2 * max(parts) - sum(parts)))
    yield from (size for it in alike for size in (2 * it, it / 2, *([100 - it] * (value.kind == PERCENTAGE))))
    for one, other in permutations((it for it in known if it.size), 2):
        if _is_alike(one, other):
            ratio = _size(one) / _size(other)
            if value.kind == PERCENTAGE:
                yield from (100 * ratio, 100 * abs(ratio - 1))
            elif not _is_alike(value, one) or value.kind == NUMBER:
                yield ratio * _size(value) / abs(float(value.number or 1))
        if _is_alike(one, value) and (other.unit != one.unit or other.kind == NUMBER) and other.kind != PERCENTAGE:
            yield from (_size(one) * float(other.number or 0), _size(one) / float(other.number or 1))


def _moment_follows(value: Stated, known: Sequence[Stated]) -> bool:
    """A moment and a length give another, and two moments a length."""
    if value.kind == YEAR:
        lengths = [it.size for it in known if it.unit == "month"]
        return any(12 * abs(_size(value) - _size(it)) in lengths for it in known if it.kind == YEAR)
    seconds = {it.size for it in known if it.unit == "second"}
    if value.kind == DATE:
        seconds |= {
            30 * DAY * Fraction(it.size) + DAY * more for it in known if it.unit == "month" for more in (0, 1, 2)
        }
    return any(not seconds.isdisjoint(spans([value, it])) for it in known if it.kind == value.kind)


def follows(value: Stated, known: Sequence[Stated], said: Sequence[Stated], text: str) -> bool:
    """`known` are the operands, of which the question or the reply has `said`. `text` is the claim and its question."""
    if value.kind in (DATE, TIME, YEAR):
        return _moment_follows(value, known)
    years = [_size(it) for it in known if it.kind == YEAR]
    between = {abs(one - other) for one, other in combinations(years, 2)}
    if (value.unit == "second" and value.size in spans(known)) or (
        value.unit in ("month", "") and value.number in between
    ):
        return True
    known, said = ([it for it in some if it.number and it.kind != YEAR] for some in (known, said))
    if not value.number:
        return False
    found = [*_plain(value, known, said, text), *(_announced(value, known) if _CALCULATING.search(text) else ())]
    size, digits = _size(value), abs(value.number / value.step)
    may_be_rounded = digits >= 100 or value.step < 1 or value.kind == PERCENTAGE
    margin = size / digits / 2 if may_be_rounded else 0
    return any(abs(it - size) <= margin + size * 1e-9 for it in found)
