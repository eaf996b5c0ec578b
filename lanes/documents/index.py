"""Every value that the documents state, and what would make a label about one of them untrue.

A fact is a value, wherever it stands. Whether two sentences with "30 days" speak of the same thing is never decided:
both are edited.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import chain

from lanes.documents.formats.blocks import HIDDEN
from lanes.documents.mentions import Mention, mentions_of, words_beside_names
from lanes.documents.pages import Page
from lanes.scoring.grading.search import GENERAL
from lanes.text.stated import BUSINESS_DAY, COUNT, DAY, DURATION, HOUR, NAME, NUMBER, WORKING_HOUR, YEAR, Stated
from lanes.text.topics import Topic, topic_of

Key = tuple[str, Fraction | str]

_GENERAL = topic_of(" ".join(GENERAL))
_MOSTLY = 0.75
_CALENDAR = {
    "second": Fraction(1, DAY),
    "month": Fraction(30),
    BUSINESS_DAY: Fraction(7, 5),
    WORKING_HOUR: Fraction(1, 24),
}
"""Each unit in days."""


def _rough_sizes(value: Stated) -> set[Fraction]:
    """The days that a duration may be taken for: 80 hours are two working weeks, and 52 weeks a year."""
    if value.kind != DURATION:
        return set()
    size = Fraction(value.size)
    days = size * _CALENDAR[value.unit]
    if value.unit == BUSINESS_DAY:
        return {days, size}
    if value.unit == WORKING_HOUR or (value.unit == "second" and size == HOUR * (value.number or 0) >= 8 * HOUR):
        return {days, 3 * days, 3 * days * _CALENDAR[BUSINESS_DAY]}
    return {days, Fraction(360)} if days in (364, 365) else {days, Fraction(30)} if days == 28 else {days}


@lru_cache(maxsize=1 << 12)
def _of_headings(headings: tuple[str, ...]) -> Topic:
    return topic_of(" ".join(headings))


def _telling(topic: Topic) -> Topic:
    return frozenset(word for word in topic - _GENERAL if not word.isdigit())


class Index:
    def __init__(self) -> None:
        self.facts: defaultdict[Key, list[Mention]] = defaultdict(list)
        self.words: set[str] = set()
        """Those that stand outside a person's full name."""
        self._names: Counter[str] = Counter()
        self._by_number: defaultdict[Fraction | None, list[Mention]] = defaultdict(list)
        self._by_days: defaultdict[Fraction, list[Mention]] = defaultdict(list)
        self._by_word: defaultdict[tuple[str, str], list[Mention]] = defaultdict(list)

    def add(self, page: Page) -> None:
        mentions = mentions_of(page)
        self.words |= words_beside_names(page, mentions)
        for mention in mentions:
            value = mention.value
            if value.kind == NAME and value.key not in self.facts:
                self._names.update(str(value.size).split())
            self.facts[value.key].append(mention)
            self._by_number[value.number].append(mention)
            for days in _rough_sizes(value):
                self._by_days[days].append(mention)
            for word in (
                mention.topic | _of_headings(mention.sentence.headings) if mention.sentence.kind != HIDDEN else ()
            ):
                self._by_word[value.kind, word].append(mention)

    def with_number(self, number: Fraction | None) -> list[Mention]:
        return self._by_number.get(number, []) if number is not None else []

    def has(self, value: Stated) -> bool:
        """In any spelling, or for a name, any part of it."""
        if value.kind == NAME:
            return any(part in self.words or part in self._names for part in str(value.size).split())
        is_bare = value.kind in (NUMBER, COUNT, YEAR) and (value.kind != COUNT or Fraction(value.size) > 12)
        return value.key in self.facts or (is_bare and bool(self.with_number(value.number)))

    def _hints(self, value: Stated) -> Iterator[Mention]:
        """What may be the same value under another unit, or none."""
        for other in self.with_number(value.number):
            if other.value.key != value.key and {other.value.kind, value.kind} & {NUMBER, COUNT, YEAR}:
                yield other
        yield from (it for days in _rough_sizes(value) for it in self._by_days[days] if it.value.key != value.key)

    def leak(self, asked: Mention, topic: Topic) -> str:
        """The file where the fact can still be found or worked out, once every mention that can be edited is."""
        value, topic = asked.value, _telling(topic | asked.topic)
        if value.kind == NAME and any(it in self.words or self._names[it] > 1 for it in str(value.size).split()):
            return asked.sentence.file

        def is_related(other: Mention, least: int) -> bool:
            if other.sentence.is_english != asked.sentence.is_english and other.sentence.kind != HIDDEN:
                return least == 1 or other.value.number == value.number  # their words show nothing
            if other.section == asked.section and other.sentence.kind != HIDDEN:
                return True
            shared = topic & other.topic
            return len(shared) >= min(least, max(1, len(_telling(other.topic)) // 2, len(topic) // 3))

        for other in self.facts[value.key]:
            is_exact = not (other.is_editable or other.value.is_loose) or not other.sentence.is_english
            if (
                is_exact
                and not other.is_editable
                and (other.sentence.file == asked.sentence.file or not other.sentence.is_english)
            ):
                return other.sentence.file
            if (other.is_derived or not other.is_editable) and is_related(other, 1 if is_exact else 2):
                return other.sentence.file
        return next((it.sentence.file for it in self._hints(value) if is_related(it, 2)), "")

    def answers(self, question: Topic, kind: str) -> Iterator[tuple[Mention, Topic]]:
        """The values of that kind whose sentence and headings have most of its words, each with those that it lacks."""
        spare = int(len(question) * (1 - _MOSTLY))
        rarest = sorted(question, key=lambda word: (len(self._by_word.get((kind, word), ())), word))[: spare + 1]
        for other in chain.from_iterable(self._by_word.get((kind, word), ()) for word in rarest):
            if len(lacking := question - other.topic - _of_headings(other.sentence.headings)) <= spare:
                yield other, lacking

    def rival(self, asked: Mention, question: str) -> str:
        """The file of another value that the question fits as well."""
        words = topic_of(question) & (asked.topic | _of_headings(asked.sentence.headings))
        singling = _singling(question, asked)
        for other, lacking in self.answers(words, asked.value.kind):
            if other.value.key == asked.value.key or not _are_comparable(asked.value, other.value):
                continue
            if other.sentence.text == asked.sentence.text and other.section == asked.section:
                if "____" not in question and other.text not in question and other.value.end:
                    return other.sentence.file
            elif not lacking or (other.section != asked.section and lacking.isdisjoint(singling)):
                return other.sentence.file
        return ""


def _are_comparable(one: Stated, other: Stated) -> bool:
    return one.kind == DURATION or one.unit == other.unit


def _singling(question: str, asked: Mention) -> Collection[str]:
    """Its names, numbers and headings. A sentence that lacks one of these is about something else."""
    names = " ".join(word for word in question.split()[1:] if not word.islower())
    return topic_of(names) | _of_headings(asked.sentence.headings)
