"""Each place where a page states a value, and whether the values around it give it away.

The word lists are model-written.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from lanes.documents.arithmetic import Around, follows
from lanes.documents.formats.blocks import BETWEEN_CELLS, HIDDEN, ROW
from lanes.documents.pages import Page, Sentence
from lanes.documents.units import MONTH, rough_days, rough_days_abroad
from lanes.text.stated import COUNT, NAME, NUMBER, PERCENTAGE, YEAR, Stated, values_in
from lanes.text.topics import Topic, topic_of

_IDIOMS = {
    r"fortnight(ly)?|bi-?weekly|every other week": "2 weeks",
    r"half an hour|half[- ]hour": "30 minutes",
    r"half a year|twice a year|semi-?annual(ly)?": "6 months",
    r"quarterly|(each|every|per) quarter": "3 months",
    r"annually|yearly|once a year|(each|every) year": "1 year",
    r"monthly|(each|every) month": "1 month",
    r"weekly|(each|every) week": "1 week",
    r"decade": "10 years",
    r"half(?![- ](an? |hour|day|way))": "50%",
    r"a quarter of": "25%",
}
_IDIOM = re.compile("|".join(rf"\b(?P<_{at}>{it})\b" for at, it in enumerate(_IDIOMS)), re.IGNORECASE)
_SPELT_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
_ONE = re.compile(r"(?i)\b(?:ein(?:e[mnrs]?)?|un[aeo]?|uma?|een)\b")
_KANJI = "一二三四五六七八九"
_IN_KANJI = re.compile(rf"([{_KANJI}])?十([{_KANJI}])?|([{_KANJI}])")
_LIMITING = re.compile(
    r"(?i)\b(up to|at (least|most)|(more|less|fewer) than|(maximum|minimum|limit|total) of|over|under|last|exceed"
    r"|gets?|receives?|allowed|entitled to|includes?|limited to|capped at|seats?|holds?|allows?"
    r"|(can|may) (have|add|create|use|receive|bring|invite)) $"
)
_SETTING = re.compile(r"(?i)(s:|\b(number|limit|maximum|minimum)\b.*(:| is)) $")
"""Before a number without a unit: "API requests: 1,000"."""
_DATING = re.compile(r"(?i)\b(in|since|until|from|by|before|after) $|(: |\| )$")
_NAMING = re.compile(r" [A-Z]")
"""As in "1800 F Street", after a number."""
_FEW = 12
"""So few things can be counted where they are listed."""
_NEIGHBOURS = 8


class Mention(NamedTuple):
    sentence: Sentence
    value: Stated
    topic: Topic
    """That of its sentence, and of what leads its list or table."""
    is_editable: bool
    is_derived: bool = False
    """It can be worked out from the values around it, and an edit would contradict them."""
    days: tuple[Fraction, ...] = ()
    """What a duration may be taken for."""

    @property
    def text(self) -> str:
        return self.sentence.text[self.value.start : self.value.end]

    @property
    def place(self) -> tuple[str, str, int]:
        """Equal for mentions that one edit changes."""
        return self.sentence.file, self.sentence.text, self.value.start

    @property
    def section(self) -> tuple[str, int]:
        return self.sentence.file, self.sentence.section


def column_of(row: Sentence, at: int) -> tuple[int, str]:
    """Its number, and its header."""
    number, headers = row.text.count(BETWEEN_CELLS.strip(), 0, at), row.lead.split("|")
    return number, headers[number].strip() if number < len(headers) else ""


def _in_its_column(row: Sentence, value: Stated) -> Stated:
    """A cell that is only a number has the unit that its header names: "Notice (days)"."""
    number, header = column_of(row, value.start)
    written = row.text[value.start : value.end]
    if not number or row.text.split("|")[number].strip() != written:
        return value
    words = sorted(re.findall(r"[$€£¥₹%]|(?:business |working )?[^\W\d]+", header), key=str.isalpha)
    found = [it for word in words for it in values_in(f"{written} {word}") if it.kind != NUMBER]
    best = min(found, key=lambda it: it.kind == COUNT, default=value)
    return value._replace(kind=best.kind, unit=best.unit, size=best.size)


def stated_in(sentence: Sentence) -> list[Stated]:
    found = values_in(sentence.text, english=sentence.is_english)
    if sentence.kind == HIDDEN and re.search(r"[A-Z]\w* \d", sentence.text):  # "TRIAL_DAYS = 14" is no label
        starts = {it.start for it in found}
        found += (it for it in values_in(sentence.text.lower(), english=sentence.is_english) if it.start not in starts)
    if sentence.kind == ROW and sentence.is_english:
        return [_in_its_column(sentence, it) if it.kind == NUMBER else it for it in found]
    return found


def _of_kanji(found: re.Match[str]) -> str:
    tens, ones, alone = (_KANJI.index(it) + 1 if it else 0 for it in found.groups())
    return str(alone or 10 * (tens or 1) + ones)


def _in_digits(sentence: Sentence) -> list[str]:
    """What it says in words that no edit could follow: "a fortnight" as "2 weeks", "dreißig Tage" as "30 Tage"."""
    if sentence.is_english:
        return [list(_IDIOMS.values())[int(str(it.lastgroup)[1:])] for it in _IDIOM.finditer(sentence.text)]
    from text_to_num import alpha2digit

    words = _IN_KANJI.sub(_of_kanji, _ONE.sub("1", re.sub(r"\d", "", sentence.text)))
    readings = (alpha2digit(words, language, 0) for language in _SPELT_LANGUAGES)
    return [it for reading in readings for it in re.findall(r"\d+ ?[^\W\d]*", reading)]


def _values(sentence: Sentence) -> Iterator[tuple[Stated, tuple[Fraction, ...]]]:
    """Each with the days that it may be taken for."""

    def days(value: Stated, text: str) -> tuple[Fraction, ...]:
        return rough_days(value) if sentence.is_english else rough_days_abroad(value, text)

    yield from ((it, days(it, sentence.text)) for it in stated_in(sentence))
    for text in dict.fromkeys(_in_digits(sentence)):
        for value in values_in(text, english=sentence.is_english):
            yield value._replace(start=0, number_end=0, end=0, is_loose=True), days(value, text)


def _is_a_fact(sentence: Sentence, value: Stated) -> bool:
    """Whether another value could stand there. "One year" would need more words changed than its number."""
    before, after = sentence.text[: value.start][-30:], sentence.text[value.end :]
    if value.is_loose or value.number in (0, 1) or (value.kind == PERCENTAGE and value.number == 100):
        return False
    if value.number is not None and (
        value.number < 0 or re.search(r"[/^]| and a ", sentence.text[value.start : value.number_end])
    ):
        return False
    is_named = sentence.is_english and _NAMING.match(sentence.text, value.number_end) and not _LIMITING.search(before)
    is_a_code = not before and re.match(r"\d{4} ", sentence.text)  # "2210 security positions"
    if value.kind in (YEAR, COUNT) and sentence.kind != ROW and (is_named or is_a_code):
        return False
    if value.kind == YEAR:
        return not sentence.is_english or bool(_DATING.search(before))
    if value.kind == NUMBER and sentence.is_english:
        return bool(_SETTING.search(before) and re.fullmatch(r"( per \w+)?\.?", after))
    if value.kind == NUMBER:  # the word after it is its unit
        return bool(re.match(rf" ?[^\W\d]| \||$|\. {MONTH}", after))
    if value.kind == COUNT and value.number and value.number <= _FEW and sentence.kind != ROW:
        return bool(_LIMITING.search(before)) and ":" not in after
    return True


def _is_derived(mention: Mention, near: Sequence[Mention]) -> bool:
    sentence = mention.sentence
    around = Around(
        sentence.text,
        " ".join(it.sentence.text for it in (mention, *near)),
        [it.value for it in near if it.sentence is sentence and it.value.end],
        [it.value for it in near if it.sentence.block == sentence.block],
        [it.value for it in near],
    )
    return follows(mention.value, around)


def _derived(section: list[Mention]) -> Iterator[Mention]:
    for at, mention in enumerate(section):
        near = [*section[max(0, at - _NEIGHBOURS) : at], *section[at + 1 : at + 1 + _NEIGHBOURS]]
        if mention.is_editable and _is_derived(mention, near):
            yield mention


def mentions_of(page: Page) -> list[Mention]:
    """A value that is derived in one place is taken to be so throughout its section."""
    found = []
    for at, sentence in enumerate(page.sentences):
        if values := list(_values(sentence)):
            topic = topic_of(f"{sentence.lead} {sentence.text}")
            for value, days in values:
                is_editable = _is_a_fact(sentence, value) and not page.is_fixed(at, value.start, value.end)
                found.append(Mention(sentence, value, topic, is_editable, days=days))
    sections = groupby((it for it in found if it.sentence.kind != HIDDEN), lambda it: it.section)
    derived = {(it.section, it.value.key) for _, section in sections for it in _derived(list(section))}
    return [
        it._replace(is_editable=False, is_derived=True)
        if it.is_editable and (it.section, it.value.key) in derived
        else it
        for it in found
    ]


def words_beside_names(page: Page, mentions: Sequence[Mention]) -> set[str]:
    """All its words but the full names that can be edited. "Priya" alone, or in an address, is among them."""
    text = "\n".join(sentence.text for sentence in page.sentences)
    for mention in (it for it in mentions if it.value.kind == NAME and it.is_editable):
        text = text.replace(mention.text, " ")
    return set(re.findall(r"[^\W\d_]+", text.casefold()))
