"""The numbers, dates and times of a reply that its grounds do not give. The word lists are model-written."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, starmap

from lanes.scoring.grounding import arithmetic
from lanes.scoring.grounding.arithmetic import Operands
from lanes.scoring.grounding.grounds import Grounds
from lanes.scoring.grounding.known import MAY_BE_SPELT, MONTHS, SCALES, Known, figures_in, significant_digits
from lanes.text.patterns import pattern, word_set
from lanes.text.stated import COUNT, DATE, DURATION, NUMBER, PERCENTAGE, SPELT, TIME, UNITS, YEAR, Stated
from lanes.text.topics import is_english
from lanes.text.values import in_digits

_WRITTEN = pattern(r"([$€£¥₹]?\d++(?:[.,:]\d++)*+)([ -]?(?:%|°?[^\W\d_]++|°))?")
_SPELT = pattern(rf"(?i)\b({SPELT})\b([ -][a-z]++)?")
"""Both give a figure, and the word after it."""
_MAY_BE_SPELT = pattern(MAY_BE_SPELT)
_MONEY, _PER = r"([$€£¥₹]\d++(?:[.,]\d++)*+)", r" ?(?:/|per |an? |each |every )(hour|day|night|week|month|year)\b"
_RATE, _AMOUNT = pattern(_MONEY + _PER), pattern(f"{_MONEY}(?:{_PER})?")
_ORDINAL = pattern(rf"\b(?:(?:{SPELT})-)?(?:{SPELT}|first|second|third|\w{{3,}}th)\b")
_DIGITS = pattern(r"\d++(?:[.,:]\d++)*+")
_WHOLE_WORD = pattern(r"(?<!\w)(?:[A-Z]{1,9}-)?[^\W\d_]*+\d[\w.,:/-]*+")
_CHANGING = UNITS.union(MONTHS, (it[:3] for it in MONTHS), word_set("am pm p bn mn k b business working"))
"""After a figure, these make another value of it."""
_OF_ITS_OWN = word_set(
    """ways steps types kinds reasons options things points parts methods passages documents sources differences factors
    examples categories tips approaches questions answers aspects results ideas terms places figures values numbers
    pieces stages cases facts articles items takeaways"""
)
"""What a reply counts in itself, or in what it was given."""
_LASTING = pattern(r"\b(?:lasts?|takes?|within) (an?)( (?:hour|day|week|month|year))\b")
_NUMBERING = pattern(r"(?i)\b(?:steps?|option|method|item|#|pages?|pp?\.) ?$")
_RECENT, _NEAR, _OPERANDS, _AROUND = 10, 3, 8, 300
_OF_TIME = (DURATION, DATE, TIME, YEAR)
_MOST_DOUBTS = 12
"""Of one sentence. Any more are taken for inventions without trying to work them out."""


def _says_little(value: Stated, text: str) -> bool:
    """As "a day", "two ways" and "the two", which are figures of speech or count the reply's own parts."""
    is_spelt = text[value.start].isalpha() and value.number is not None
    if value.kind in (NUMBER, COUNT) and (value.number or 0) <= 10:
        is_all = text[max(0, value.start - 6) : value.start].lower().endswith(("the ", "these ", "those ", "all "))
        lists_them = ":" in text[value.end : value.end + 60] or text.startswith(("There are", "Here are"))
        return text[value.start : value.end].rpartition(" ")[2] in _OF_ITS_OWN or (
            is_spelt and (value.kind == NUMBER or is_all or lists_them)
        )
    return is_spelt and value.number == 1 and value.is_loose and not _LASTING.search(text, value.start - 9, value.end)


def _is_shown(value: Stated, text: str) -> bool:
    """It is given as the result of a formula that has nothing but figures."""
    *_, formula, gap = ["", *text[max(0, value.start - _AROUND) : value.start].split("=")]
    is_plain = arithmetic.is_a_formula(formula) and not re.search(r"\d.*[a-wyz]", formula)
    return is_plain and not gap.strip() and not arithmetic.is_a_formula(text[value.start : value.end + 8])


class Figures:
    """Reads the sentences of one reply in their order, since a calculation builds on what came before."""

    def __init__(self, grounds: Grounds, *, english: bool) -> None:
        self._grounds, self._english = grounds, english
        self._recent: deque[str] = deque(maxlen=_RECENT)
        self._refused: set[object] = set()
        self._derived: set[object] = set()

    @cached_property
    def _digits(self) -> set[str]:
        return set(_DIGITS.findall(self._grounds.text))

    @cached_property
    def _parts(self) -> set[str]:
        """The pieces of each code and date, with the numbers and ordinals that are spelt out."""
        text = self._grounds.text
        found = re.findall(r"\d+", " ".join([*self._digits, *map(in_digits, _ORDINAL.findall(text.lower()))]))
        return {"", *(it.lstrip("0") for it in (*found, *re.findall(r"FY ?20(\d\d)", text)))}

    @cached_property
    def _known(self) -> Known:
        return Known(self._grounds, english=self._english)

    def _is_copied(self, figure: str, after: str) -> bool:
        word = after.lstrip(" -").lower()
        if figure[0].isalpha() and word not in _CHANGING and (figure.lower() == "one" or word in _OF_ITS_OWN):
            return True
        stands_alone = word not in _CHANGING and not word.startswith("°") and (len(figure) > 2 or not figure.isdigit())
        return self._grounds.holds(figure if stands_alone and not figure.isalpha() else figure + after)

    def _operands(self, value: Stated, text: str, own: Sequence[Stated]) -> Operands:
        """The more digits a value has, the less likely a match by chance, so the more operands are tried."""
        grounds, english, is_precise = self._grounds, self._english, significant_digits(value) > 2
        earlier = (it for sentence in reversed(self._recent) for it in reversed(figures_in(sentence, english)))
        stated = chain(own, figures_in(grounds.asked[:_AROUND], english)[:_NEAR], islice(earlier, 2 * _OPERANDS))
        said = list({it.key: it for it in stated if it.key not in self._refused}.values())[:_OPERANDS]
        near, most = grounds.index.ranked(_DIGITS.sub("", text), _NEAR), _OPERANDS * (1 + is_precise)
        rest = range(most if is_precise or len(grounds.sentences) <= _NEAR + 1 else 0)
        places = dict.fromkeys([*near, *(at + step for step in (1, -1, 2) for at in near), *rest])
        together, room = [], most
        for at in (at for at in places if 0 <= at < len(grounds.sentences)):
            read = figures_in(grounds.sentences[at], english)
            together.append([it for it in read if value.kind in _OF_TIME or it.kind not in _OF_TIME[1:]][:room])
            room -= len(together[-1])
        return Operands(said, together)

    def _formulas(self, text: str) -> list[float]:
        """What the formulas come to, in this sentence and in the two before it."""
        found: list[float] = []
        for sentence in (*list(self._recent)[-2:], text[-2 * _AROUND :]):
            for side in filter(arithmetic.is_a_formula, re.split("[=≈:]", sentence)):
                found += arithmetic.results(side, [it for it in figures_in(side, self._english) if it.kind != YEAR])
        return found

    def _follows(self, value: Stated, text: str, own: Sequence[Stated]) -> bool:
        around = f"{text[max(0, value.start - _AROUND) : value.end + _AROUND]} {self._grounds.asked[:_AROUND]}"
        operands, number = self._operands(value, around, own), value.number or Fraction()
        scales = (it for it in SCALES if self._known.is_scaled and value.step * 1000 >= it <= abs(number))
        in_a_table = (Stated(NUMBER, "", number / it, number / it, 0, 0, 0, step=value.step / it) for it in scales)
        return any(arithmetic.follows(it, operands, around) for it in (value, *in_a_table))

    def _has_digits(self, text: str) -> bool:
        missing = (it for it in _DIGITS.findall(text) if it not in self._digits)
        return all(
            part.lstrip("0") in self._parts for it in missing for part in re.split(":" if self._english else "[:.]", it)
        )

    def _strays(self, text: str, values: Sequence[Stated]) -> Iterator[str]:
        """Digits that are no value, like those of "E42", "version 2.3" and "19th"."""
        ends = [it.end for it in values]
        for word in _WHOLE_WORD.finditer(text):
            at = bisect_left(ends, word.start() + 1)
            if (at < len(values) and values[at].start < word.end()) or self._has_digits(word[0]):
                continue
            is_numbering = _NUMBERING.search(text, max(0, word.start() - 8), word.start())
            if not (is_numbering or word[0].startswith(("1st", "2nd", "3rd"))):
                yield word[0].rstrip(".,:/-")

    def _is_given(self, value: Stated, text: str, *, is_formula: bool) -> bool:
        """A bare number, or any value in another language, may be a piece of a date or a code."""
        if is_formula and value.size in arithmetic.CONSTANTS and value.kind in (NUMBER, PERCENTAGE):
            return True
        if value.key in self._derived or _says_little(value, text) or self._known.has(value, text):
            return True
        if value.kind in (DATE, YEAR) and not is_english(self._grounds.text):  # their months cannot be read
            return self._has_digits(str(int(value.size) % 100 if value.kind == DATE else value.size))
        written = text[value.start : value.end]
        return (value.kind == NUMBER or not self._english) and written[0].isdigit() and self._has_digits(written)

    @cached_property
    def _periods(self) -> dict[str, set[str]]:
        """For each amount of the grounds, the period of each place where it stands, or "" for none."""
        found: dict[str, set[str]] = {}
        for amount, period in _AMOUNT.findall(self._grounds.text):
            found.setdefault(amount, set()).add(period.replace("night", "day"))
        return found

    def _is_for_another_period(self, rate: re.Match[str]) -> bool:
        """As "$12 a month" is, where the grounds have only "$12 a day"."""
        periods = () if self._grounds.holds(rate[0]) else self._periods.get(rate[1], ())
        return bool(periods) and "" not in periods and rate[2].replace("night", "day") not in periods

    def _read(self, text: str) -> Iterator[str]:
        values, is_formula = figures_in(text, self._english), arithmetic.is_a_formula(text)
        own, doubted = deque[Stated](maxlen=_OPERANDS), list[Stated]()
        for value in values:
            (own.appendleft if self._is_given(value, text, is_formula=is_formula) else doubted.append)(value)
        results = self._formulas(text) if doubted else []
        for _ in range(2 if len(doubted) > 1 else 1):  # a total may stand before its parts
            for value in doubted[:_MOST_DOUBTS]:
                is_shown = results and _is_shown(value, text)  # then no other sum will do
                is_result = value.number and arithmetic.is_result(value, results)
                if is_result or (not is_shown and self._follows(value, text, own)):
                    self._derived.add(value.key)
                    own.appendleft(value)
                    doubted.remove(value)
        self._refused.update(value.key for value in doubted)
        yield from (text[value.start : value.end] for value in doubted)
        yield from self._strays(text, values)

    def invented(self, text: str) -> Iterator[str]:
        """Of the next sentence, as plain text."""
        figures = _WRITTEN.findall(text) + (_SPELT.findall(text) if _MAY_BE_SPELT.search(text.lower()) else [])
        figures += _LASTING.findall(text) if " a" in text else []
        if not figures:
            return
        if "=" in text or "≈" in text:  # "126/16" is a division here, and no fraction
            text = re.sub(r"(?<=\d)/(?=\d)", " / ", text)
        if not all(starmap(self._is_copied, figures)):
            yield from self._read(text)
        yield from (rate[0] for rate in _RATE.finditer(text) if self._is_for_another_period(rate))
        self._recent.append(text[-2 * _AROUND :])
