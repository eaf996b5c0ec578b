"""The numbers, dates and times of a reply that its grounds do not give. The word lists are model-written."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import starmap

from lanes.scoring.grounding import arithmetic
from lanes.scoring.grounding.grounds import Grounds
from lanes.text.markup import visible
from lanes.text.patterns import pattern, word_set
from lanes.text.sameness import converts
from lanes.text.stated import (
    AMOUNT,
    COUNT,
    DURATION,
    MEASURE,
    NAME,
    NUMBER,
    PERCENTAGE,
    SPELT,
    UNITS,
    YEAR,
    Stated,
    values_in,
)
from lanes.text.terms import stem, terms_of

_FIGURE = pattern(
    rf"(?i)([$€£¥₹]?)(\d++(?:[.,:]\d++)*+|\b(?:{SPELT}|an?(?= (?:hour|day|week|month|year)\b))\b)[ -]?(%|°|[^\W\d_]*+)"
)
_WRITTEN = pattern(r"([$€£¥₹]?)(\d++(?:[.,:]\d++)*+)[ -]?(%|°|[^\W\d_]*+)")
_DIGITS = pattern(r"\d++(?:[.,:]\d++)*+")
_WHOLE_WORD = pattern(r"(?<!\w)(?:[A-Z]{1,9}-)?[^\W\d_]*+\d[\w.,:/-]*+")
_OF_A_MOMENT = word_set("am pm a p jan feb mar apr may jun jul aug sep oct nov dec bn mn k b")
_ROUGHLY = pattern(
    r"(?i)(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|over|under|than|some)|[~≈]) ?$"
)
_OF_ITS_OWN = frozenset(
    map(
        stem,
        word_set(
            """ways steps types kinds reasons options things points parts methods passages documents sources differences
            factors examples categories tips approaches questions answers aspects results ideas terms places figures
            values numbers pieces stages cases"""
        ),
    )
)
"""What a reply counts in itself, or in what it was given."""
_LISTED = pattern(r"^\(? ?\d\d?(?:[.)]| +(?=[A-Z][a-z]+ ))(?!\d)(?=.)")
"""The number of an item in a list."""
_SCALED = pattern(r"(?i)\b(?:thousand|million|billion)s\b|\(000s?\)|\$ ?(?:mm?|bn?|k)\b")
_SCALES = (10**3, 10**6, 10**9)
_RECENT, _NEAR, _OPERANDS = 10, 3, 8


@lru_cache(maxsize=4096)
def _values(text: str, english: bool) -> list[Stated]:
    return [it for it in values_in(visible(text), english=english) if it.kind != NAME]


def _is_near(sizes: Sequence[Fraction], size: Fraction, margin: Fraction) -> bool:
    at = bisect_left(sizes, size - margin)
    return at < len(sizes) and sizes[at] <= size + margin


def _margin(value: Stated, text: str) -> Fraction:
    """In its own unit: how far what it was rounded from may lie."""
    number = abs(value.number or Fraction())
    if _ROUGHLY.search(text, max(0, value.start - 16), value.start):
        zeros = len(re.search("0*$", str(int(number / value.step)))[0])  # type: ignore[index]
        return min(value.step * 10**zeros, number / 10) if zeros else min(value.step, number / 5)
    return value.step / 2 if number >= 10 * value.step else Fraction()


class _Known:
    """The values of the grounds, by their units."""

    def __init__(self, grounds: Grounds, english: bool) -> None:
        texts = [grounds.asked, *(name for it in grounds.passages for name in it.names), *grounds.index.sentences]
        values = [value for text in texts for value in _values(_LISTED.sub("", text), english)]
        self._keys = {it.key for it in values}
        self._durations = list({it.key: it for it in values if it.kind == DURATION}.values())[:200]
        self._is_scaled = bool(_SCALED.search(grounds.text))
        sizes: defaultdict[str, set[Fraction]] = defaultdict(set)
        for it in values:
            if it.number is not None:
                sizes[it.unit].add(abs(Fraction(it.size)))
                sizes["any"].add(abs(it.number))
                if it.kind == COUNT:
                    sizes["counted"].add(abs(it.number))
                if it.kind in (NUMBER, YEAR) or (it.kind == COUNT and (it.unit == "degre" or it.number > 100)):
                    sizes["bare"].add(abs(it.number))
        self._sizes = defaultdict(list, {unit: sorted(them) for unit, them in sizes.items()})

    def _readings(self, value: Stated, margin: Fraction) -> Iterator[tuple[str, Fraction, Fraction]]:
        """Each unit in which the grounds may have it, with its size and its margin there."""
        number = abs(value.number or Fraction())
        worth = abs(Fraction(value.size)) / number if number else Fraction(1)
        yield value.unit, number * worth, max(margin, value.step / 2 * (value.kind == MEASURE)) * worth
        yield {NUMBER: "any", YEAR: "any", COUNT: "counted"}.get(value.kind, "bare"), number, margin
        yield "bare", number, margin
        if value.kind == PERCENTAGE:
            yield "", number / 100, margin / 100
        if value.kind == NUMBER and number < 1:
            yield "%", number * 100, margin * 100
        if value.unit in ("°c", "°f"):
            other = number * 9 / 5 + 32 if value.unit == "°c" else (number - 32) * 5 / 9
            yield from ((unit, abs(other), Fraction(1)) for unit in ({"°c": "°f", "°f": "°c"}[value.unit], "degre"))
        for scale in _SCALES if self._is_scaled and value.kind in (AMOUNT, NUMBER, COUNT) else ():
            for unit in (value.unit, "bare") if value.step * 1000 >= scale and number >= scale else ():
                yield unit, number / scale, margin / scale
            yield value.unit, number * scale, Fraction()

    def has(self, value: Stated, text: str) -> bool:
        if value.key in self._keys or value.number is None:
            return value.key in self._keys
        margin = Fraction() if value.kind == YEAR else _margin(value, text)
        if any(_is_near(self._sizes[unit], *rest) for unit, *rest in self._readings(value, margin)):
            return True
        return value.kind == DURATION and any(converts(value, it) for it in self._durations)


def _says_little(value: Stated, text: str) -> bool:
    """As "a day", "two ways" and "the two", which are figures of speech or count the reply's own parts."""
    is_spelt = text[value.start].isalpha() and value.number is not None
    if value.kind in (NUMBER, COUNT) and (value.number or 0) <= 10:
        is_all = text[max(0, value.start - 6) : value.start].lower().endswith(("the ", "these ", "those ", "all "))
        lists_them = ":" in text[value.end : value.end + 60] or text.startswith(("There are", "Here are"))
        return value.unit in _OF_ITS_OWN or (is_spelt and (value.kind == NUMBER or is_all or lists_them))
    return is_spelt and value.number == 1 and value.is_loose


class Figures:
    """Reads the sentences of one reply in their order, since a calculation builds on what came before."""

    def __init__(self, grounds: Grounds, *, english: bool) -> None:
        self._grounds, self._english = grounds, english
        self._recent: deque[str] = deque(maxlen=_RECENT)
        self._refused: set[object] = set()
        self._derived: set[object] = set()

    @cached_property
    def _written(self) -> set[tuple[str, str, str]]:
        return set(_WRITTEN.findall(self._grounds.text.lower()))

    @cached_property
    def _digits(self) -> set[str]:
        return {digits for _, digits, _ in self._written}

    @cached_property
    def _parts(self) -> set[str]:
        """With the pieces of a code or a date, and with ordinals that are spelt out."""
        spelt = (term.key for term in terms_of(self._grounds.text))
        return {it.lstrip("0") for text in (*self._digits, *spelt) for it in re.findall(r"\d+", text)}

    @cached_property
    def _known(self) -> _Known:
        return _Known(self._grounds, self._english)

    def _is_copied(self, sign: str, figure: str, word: str) -> bool:
        """A quick test, which spares most replies the reading of their grounds."""
        if (sign, figure, word) in self._written:
            return word[:3] not in _OF_A_MOMENT or len(word) < 3
        if figure[0].isalpha():
            return figure == "one" and word not in UNITS
        has_unit = sign or word in UNITS or word[:3] in _OF_A_MOMENT or word in ("°", "business", "working")
        return not has_unit and len(figure) > 2 and figure in self._digits

    def _operands(self, text: str, own: Sequence[Stated]) -> tuple[list[Stated], list[Stated]]:
        """All, and those of them that the question or the reply has."""
        grounds, english = self._grounds, self._english
        earlier = (it for sentence in reversed(self._recent) for it in reversed(_values(sentence, english)))
        stated = (*own, *_values(grounds.asked, english)[:_NEAR], *earlier)
        said = list({it.key: it for it in stated if it.key not in self._refused}.values())[:_OPERANDS]
        near = grounds.index.ranked(f"{text} {grounds.asked[:300]}", _NEAR)
        around = dict.fromkeys([*near, *(at + 1 for at in near)] if len(grounds.index.sentences) > 6 else range(6))
        read = [
            it
            for at in around
            for sentence in grounds.index.sentences[at : at + 1]
            for it in _values(sentence, english)
        ]
        keys = [it.key for it in read[:_OPERANDS]]
        return [*read[:_OPERANDS], *(it for it in said if it.key not in keys)], said

    def _formulas(self, text: str, values: Sequence[Stated]) -> list[float]:
        """What the formulas come to, in this sentence and in the two before it."""
        found: list[float] = []
        for sentence in (*list(self._recent)[-2:], text):
            for side in filter(arithmetic.is_a_formula, re.split("[=≈:]", sentence)[-8:]):
                terms = [it for it in _values(side, self._english) if it.kind != YEAR]
                if all(it.key not in self._refused for it in terms):
                    found += arithmetic.results(side, terms)
        return found

    def _strays(self, text: str, values: Sequence[Stated]) -> Iterator[str]:
        """Digits that are no value, like those of "E42", "version 2.3" and "19th"."""
        ends = [it.end for it in values]
        for word in _WHOLE_WORD.finditer(text):
            at = bisect_left(ends, word.start() + 1)
            is_a_value = at < len(values) and values[at].start < word.end()
            if is_a_value or re.search(
                r"(?i)\b(?:steps?|option|method|item|#) ?$", text[max(0, word.start() - 8) : word.start()]
            ):
                continue
            missing = [it for it in _DIGITS.findall(word[0]) if it not in self._digits]
            if any(it.lstrip("0") not in self._parts for it in missing):
                yield word[0].rstrip(".,:/-")

    def invented(self, text: str) -> Iterator[str]:
        """Of the next sentence, as plain text."""
        if not (figures := _FIGURE.findall(text.lower())):
            return
        if not all(starmap(self._is_copied, figures)):
            yield from self._read(text)
        self._recent.append(text[-600:])

    def _read(self, text: str) -> Iterator[str]:
        values = _values(text, self._english)
        is_formula = arithmetic.is_a_formula(text)
        own: deque[Stated] = deque(maxlen=_OPERANDS)
        doubted = []
        for value in values:
            is_constant = is_formula and value.size in arithmetic.CONSTANTS and value.kind in (NUMBER, PERCENTAGE)
            if is_constant or value.key in self._derived or _says_little(value, text) or self._known.has(value, text):
                own.appendleft(value)
            else:
                doubted.append(value)
        results = self._formulas(text, values) if doubted else []
        for value in doubted:
            around = f"{text[max(0, value.start - 300) : value.end + 300]}"
            if (value.number and arithmetic.is_result(value, results)) or arithmetic.follows(
                value, *self._operands(around, own), f"{around} {self._grounds.asked[:300]}"
            ):
                self._derived.add(value.key)
                own.appendleft(value)
            else:
                self._refused.add(value.key)
                yield text[value.start : value.end]
        yield from self._strays(text, values)
