"""Every value that the documents state, and what would make a label about one of them untrue.

A fact is a value, wherever it stands. Whether two sentences with "30 days" speak of the same thing is never decided:
both are edited. The word lists are model-written.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import chain

from lanes.documents.formats.blocks import HIDDEN
from lanes.documents.mentions import Mention, mentions_of, words_beside_names
from lanes.documents.pages import Page
from lanes.scoring.grading.search import GENERAL
from lanes.text.stated import COUNT, DURATION, HOUR, NAME, NUMBER, PERCENTAGE, WORKING_HOUR, YEAR, Stated
from lanes.text.topics import Topic, topic_of

Key = tuple[str, Fraction | str]

_GENERAL = topic_of(" ".join(GENERAL)) | topic_of("note following use make need")
_MOSTLY = 0.75
_BARE = (NUMBER, COUNT, YEAR)
_LENGTHS = topic_of("nights periods shifts cycles terms semesters quarters weekdays")
"""What is counted in these may be a duration."""
_NUMBERING = re.compile(r"^\d+[.)] |\(\d\)|(?<=\d)-\d")
_ADDRESS = re.compile(r"^\[[^,]*\]$|%\}|\bhttps?:")
_ABBREVIATION = re.compile(r"\b[A-Z]{3,}\b")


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
            for days in mention.days:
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
        is_bare = value.kind in _BARE and (value.kind != COUNT or Fraction(value.size) > 12)
        return value.key in self.facts or (is_bare and bool(self.with_number(value.number)))

    def _hints(self, asked: Mention) -> Iterator[Mention]:
        """What may be the same value under another unit, or none. 120% of a budget is 20% over it."""
        value = asked.value
        sizes = (Fraction(value.size) + 100, Fraction(value.size) - 100) if value.kind == PERCENTAGE else ()
        others = chain(
            (it for it in self.with_number(value.number) if _may_have_lost_its_unit(it, value)),
            (it for days in asked.days for it in self._by_days[days] if not _are_both_hours(it.value, value)),
            *(self.facts.get((value.unit, size), ()) for size in sizes),
        )
        return (it for it in others if it.value.key != value.key)

    def _linked(self, asked: Mention) -> Iterator[Mention]:
        """Those under a heading like its own, which tie the fact to a statement that can be worked out."""
        mentions, subject = self.facts[asked.value.key], _of_headings(asked.sentence.headings)
        derived = {it.sentence.file for it in mentions if it.is_derived} - {asked.sentence.file}
        beside = (it for it in mentions if it.sentence.file in derived)
        return (it for it in beside if len(subject & _of_headings(it.sentence.headings[-1:])) > 2)

    def leak(self, asked: Mention, topic: Topic) -> str:
        """The file where the fact can still be found or worked out, once every mention that can be edited is."""
        value, topic = asked.value, _telling(topic | asked.topic)
        if value.kind == NAME and any(it in self.words or self._names[it] > 1 for it in str(value.size).split()):
            return asked.sentence.file
        left = (it for it in self.facts[value.key] if not it.is_editable)
        telling = chain(
            (it for it in left if _restates(it, asked, topic)),
            self._linked(asked),
            (it for it in self._hints(asked) if _is_related(it, asked, topic, 2)),
        )
        return next((it.sentence.file for it in telling), "")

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


def _may_have_lost_its_unit(other: Mention, value: Stated) -> bool:
    """It has the same number. "Two buttons" are not two weeks, and nor is the number of a step or a link."""
    if other.value.kind == NUMBER and other.sentence.is_english:
        is_in_an_address = other.sentence.kind == HIDDEN and _ADDRESS.search(other.sentence.text)
        is_numbering = _NUMBERING.match(other.sentence.text, max(0, other.value.start - 1))
        return not (other.value.is_loose or is_numbering or is_in_an_address)
    if value.kind == DURATION and other.value.kind == COUNT:
        return not _LENGTHS.isdisjoint(topic_of(other.value.unit))
    return other.value.kind in _BARE or value.kind in _BARE


def _are_both_hours(one: Stated, other: Stated) -> bool:
    return all(it.unit == WORKING_HOUR or it.size == HOUR * (it.number or 0) for it in (one, other))


def _is_related(other: Mention, asked: Mention, topic: Topic, least: int) -> bool:
    """`least` is how many words of the topic it must have, unless either has few."""
    if other.sentence.kind != HIDDEN:
        if other.sentence.is_english != asked.sentence.is_english:  # their words show nothing
            return least == 1 or other.value.number == asked.value.number or not set(other.days).isdisjoint(asked.days)
        if other.section == asked.section:
            return True
    shared = len(topic & other.topic)
    return shared >= least or (shared > 0 and shared >= min(len(_telling(other.topic)) // 2, len(topic) // 3))


def _restates(other: Mention, asked: Mention, topic: Topic) -> bool:
    """Whether a mention of the same value, which stays as it is, may be the same fact."""
    is_on_its_page = other.sentence.file == asked.sentence.file
    if other.is_derived:
        names = set(_ABBREVIATION.findall(other.sentence.text)).intersection(_ABBREVIATION.findall(asked.sentence.text))
        return (is_on_its_page and bool(names)) or _is_related(other, asked, topic, 2)
    if not other.sentence.is_english:
        return True
    if other.value.is_loose:
        return _is_related(other, asked, topic, 2)
    return is_on_its_page or _is_related(other, asked, topic, 1)


def _are_comparable(one: Stated, other: Stated) -> bool:
    return one.kind == DURATION or one.unit == other.unit


def _singling(question: str, asked: Mention) -> Collection[str]:
    """Its names, numbers and headings. A sentence that lacks one of these is about something else."""
    names = " ".join(word for word in question.split()[1:] if not word.islower())
    return topic_of(names) | _of_headings(asked.sentence.headings)
