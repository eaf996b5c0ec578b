"""Whether plain arithmetic gives a value from those at hand. The word lists are model-written.

With enough numbers anything can be reached, so the operands are few, and the freer sums need a word that announces one.
"""

import ast
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, pairwise, permutations, product
from typing import Any, NamedTuple

from lanes.scoring.grounding.known import significant_digits
from lanes.text.patterns import pattern
from lanes.text.sameness import spans
from lanes.text.stated import AMOUNT, COUNT, DATE, DAY, NUMBER, PERCENTAGE, TIME, YEAR, Stated

_CALCULATING = pattern(
    r"(?i)[=≈×+]| [x*/] |\b(?:total\w*|sum|altogether|in all|combined|together|remain\w*|left|rest|plus|minus|more|less"
    r"|fewer|extra|differen\w+|sav(?:e|es|ing|ings)|cheaper|longer|shorter|higher|lower|older|younger|average|mean|ratio"
    r"|margin|share|increas\w+|decreas\w+|grew|growth|rose|fell|declin\w+|change[ds]?|twice|double[ds]?|half|times"
    r"|each|divid\w+|multipl\w+|subtract\w*|add\w*|calculat\w+|works out|comes? to)\b"
)
_PERIODS = {
    12: r"year|annual|month|jahr|monat|mois\b|année|par an\b|año|mes\b",
    52: "year|annual|week",
    7: "week",
    4: "quarter",
    24: "hour",
    60: "(?:per|an?|every) (?:second|minute|hour)",
}
"""How many of one period another has, with the words that bring it up."""
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-", "–": "-", "[": "(", "]": ")", "^": "**"})
_OPERATOR = pattern(r"[-+*/×÷−–^()\[\]]|(?<= )x(?= )")
_SHOWN = pattern(r"[\d%)\]\w] ?(?:[+*/×÷^]|[-−–x] ) ?[-(\[$€£]*\d")
_OPERATIONS: dict[type, Any] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.Pow: operator.pow, ast.USub: operator.neg},
}
CONSTANTS = (0, 0.5, 1, 2, 3, 4, 7, 12, 24, 52, 60, 100, 360, 365, 1000)
"""What a formula may bring of its own."""
_SLIP = 0.005
"""By how much a shown calculation may be off, since its steps are rounded."""
_MOST_TERMS, _LARGE = 12, 100


class Operands(NamedTuple):
    said: Sequence[Stated]
    """By the question or the reply."""
    read: Sequence[Sequence[Stated]]
    """In each of the nearest sentences of the grounds."""

    @property
    def all(self) -> list[Stated]:
        """A value that is read twice counts twice."""
        read = [it for sentence in self.read for it in sentence]
        return [*read, *(it for it in self.said if all(it.key != other.key for other in read))]


def is_a_formula(text: str) -> bool:
    return bool(_SHOWN.search(text) or re.search(r"[*×/] ?\d+ ?%?$|= ?\d+ ?[*×]", text))


def _evaluated(node: ast.expr) -> float:
    match node:
        case ast.BinOp(left, sign, right):
            return float(_OPERATIONS[type(sign)](_evaluated(left), _evaluated(right)))
        case ast.UnaryOp(sign, operand):
            return float(_OPERATIONS[type(sign)](_evaluated(operand)))
    return float(ast.literal_eval(node))


def _result(numbers: Sequence[float], signs: Sequence[str]) -> list[float]:
    """`signs` stand before, between and after them."""
    signs = ["(" * signs[0].count("("), *signs[1:-1], ")" * signs[-1].count(")")]
    formula = "".join(f"{sign}({it!r})" for sign, it in zip(signs, numbers, strict=False)) + signs[-1]
    unclosed = formula.count("(") - formula.count(")")
    with suppress(SyntaxError, ValueError, KeyError, TypeError, ArithmeticError):
        tree = ast.parse("(" * -unclosed + formula.replace("()", "") + ")" * unclosed, mode="eval")
        return [_evaluated(node) for node in ast.walk(tree) if isinstance(node, ast.BinOp)]
    return []


def results(text: str, values: Sequence[Stated]) -> Iterator[float]:
    """Of each formula that these values form, and of each bracket in it. A percentage is read in both ways."""
    values = values[-_MOST_TERMS:]
    gaps = zip([0, *(it.end for it in values)], [*(it.start for it in values), len(text)], strict=True)
    signs = ["".join(_OPERATOR.findall(text[start:end][-80:])).translate(_SIGNS) for start, end in gaps]
    breaks = [at for at in range(1, len(values)) if not signs[at].strip("()")]
    for (first, last), percent in product(pairwise([0, *breaks, len(values)]), (1, 100)):
        numbers = tuple(float(it.number or 0) / (percent if it.kind == PERCENTAGE else 1) for it in values[first:last])
        for reading in {numbers, tuple(map(abs, numbers))} if len(numbers) > 1 else ():  # "(5)" may be minus five
            yield from _result(reading, signs[first : last + 1])


def is_result(value: Stated, found: Sequence[float]) -> bool:
    """Whatever its sign and its scale, which a formula often leaves out."""
    number, step = abs(float(value.number or 0)), float(value.step)
    scales = (1, 100, 0.01, 1e3, 1e6, 1e9, 1e-3, 1e-6, 1e-9)
    return any(abs(abs(it) * scale - number) <= max(step / 2, _SLIP * number) for it in found for scale in scales)


def _size(value: Stated) -> float:
    return abs(float(value.size))


def _is_alike(one: Stated, other: Stated) -> bool:
    return one.unit == other.unit or {one.kind, other.kind} <= {NUMBER, COUNT}


def _may_be_alike(one: Stated, other: Stated) -> bool:
    """A table gives its figures without their unit."""
    return _is_alike(one, other) or NUMBER in (one.kind, other.kind)


def _numbers(values: Iterable[Stated]) -> list[Stated]:
    return [it for it in values if it.number and it.kind != YEAR]


def _within(value: Stated, sentence: Sequence[Stated]) -> Iterator[float]:
    """A count times its price, and a part of its whole, where one sentence has both."""
    for one, other in permutations(_numbers(sentence), 2):
        if value.kind == PERCENTAGE and _is_alike(one, other) and _size(one) < _size(other):
            yield 100 * _size(one) / _size(other)
        elif value.kind == AMOUNT and one.unit == value.unit and other.kind in (NUMBER, COUNT):
            yield _size(one) * _size(other)
        elif value.kind in (NUMBER, COUNT) and {one.kind, other.kind} <= {NUMBER, COUNT} and _size(value) > _LARGE:
            yield _size(one) - _size(other)


def _plain(value: Stated, operands: Operands, text: str) -> Iterator[float]:
    """A sum or a difference of two, and one times a count, a share or the periods of a year."""
    known, said = _numbers(operands.all), _numbers(operands.said)
    alike = [_size(it) for it in known if it.unit == value.unit or (value.kind == NUMBER and it.kind == COUNT)]
    for one, other in combinations(alike, 2):
        yield from (one + other, abs(one - other))
    lines = [list(_within(value, sentence)) for sentence in operands.read]
    yield from (*chain(*lines), sum(it[0] for it in lines if len(it) == 1))
    if value.kind == PERCENTAGE:
        yield from _within(value, said) if value.step < 1 else ()
        yield from (100 - _size(it) for it in said if it.kind == PERCENTAGE)
        return
    shares = [_size(it) / 100 for it in known if it.kind == PERCENTAGE]
    yield from (it * factor for it in alike for share in shares for factor in (share, 1 - share, 1 + share))
    factors = [float(it.number or 0) for it in said if it.unit != value.unit and it.kind != PERCENTAGE]
    factors += [count for count, words in _PERIODS.items() if re.search(rf"(?i)\b(?:{words})", text)]
    factors += [12] * (value.kind == AMOUNT and significant_digits(value) > 2)
    if value.kind == NUMBER and _size(value) > _LARGE:
        yield from (float(one.number or 0) * float(other.number or 0) for one in said for other in known)
    for factor in factors if value.kind != NUMBER or _size(value) > _LARGE else ():
        yield from (size for it in alike for size in (it * factor, it / factor))
    for one, other in permutations(alike if value.kind == AMOUNT else (), 2):
        yield from (one * factor + other for factor in factors)


def _announced(value: Stated, operands: Operands) -> Iterator[float]:
    """Also a longer sum, a mean, any product, a ratio and a change in percent.

    A ratio of few digits is soon met by chance, so its two parts must be in one sentence, or one in the reply.
    """
    known, is_precise = _numbers(operands.all), significant_digits(value) > 2
    is_alike = _may_be_alike if is_precise or value.kind == NUMBER else _is_alike
    groups = [known] if is_precise else [_numbers([*operands.said, *it]) for it in (*operands.read, ())]
    alike = [_size(it) for it in known if is_alike(it, value)]
    for parts in (*combinations(alike, 2), *combinations(alike, 3), alike) if alike else ():
        yield from (sum(parts), sum(parts) / len(parts), abs(2 * max(parts) - sum(parts)))
    yield from (size for it in alike for size in (2 * it, it / 2, *([100 - it] * (value.kind == PERCENTAGE))))
    for one, other in (pair for group in groups for pair in permutations(group, 2)):
        if is_alike(one, other):
            ratio = _size(one) / _size(other)
            if value.kind == PERCENTAGE:
                yield from (100 * ratio, 100 * abs(ratio - 1))
            elif not is_alike(value, one) or value.kind == NUMBER:
                yield ratio * _size(value) / abs(float(value.number or 1))
        if is_alike(one, value) and (other.unit != one.unit or other.kind == NUMBER) and other.kind != PERCENTAGE:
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


def _is_a_span(value: Stated, known: Sequence[Stated]) -> bool:
    years = combinations((_size(it) for it in known if it.kind == YEAR), 2)
    is_in_years = value.unit in ("month", "") and any(abs(one - other) == value.number for one, other in years)
    return is_in_years or (value.unit == "second" and value.size in spans(known))


def follows(value: Stated, operands: Operands, text: str) -> bool:
    """`text` is the claim and its question."""
    if value.kind in (DATE, TIME, YEAR):
        return _moment_follows(value, operands.all)
    if not value.number:
        return False
    size, digits = _size(value), abs(value.number / value.step)
    may_be_rounded = digits >= 100 or value.step < 1 or (value.kind == PERCENTAGE and value.number % 5)
    margin = size * 1e-9 + (size / digits * (0.5 if digits >= _LARGE else 0.49) if may_be_rounded else 0)
    announced = _announced(value, operands) if _CALCULATING.search(text) else ()
    found = chain(_plain(value, operands, text), announced)
    return _is_a_span(value, operands.all) or any(abs(it - size) <= margin for it in found)
