"""Each place where a page states a value, and whether the values around it give it away.

The word lists are model-written.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lanes.documents.arithmetic import Around, follows
from lanes.documents.formats.blocks import BETWEEN_CELLS, HIDDEN, ROW
from lanes.documents.pages import Page, Sentence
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
_LIMITING = re.compile(
    r"(?i)\b(up to|at (least|most)|(more|less|fewer) than|(maximum|minimum|limit|total) of|over|under|last|exceed"
    r"|gets?|receives?|allowed|entitled to|includes?|limited to|capped at|seats?|holds?|allows?) $"
)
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
    """It can be worked out from the values around it."""

    @property
    def text(self) -> str:
        return self.sentence.text[self.value.start : self.value.end]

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
    if sentence.kind == ROW and sentence.is_english:
        return [_in_its_column(sentence, it) if it.kind == NUMBER else it for it in found]
    return found


def _in_words(sentence: Sentence) -> Iterator[Stated]:
    """Values that only a reader sees, and that no edit could follow: "a fortnight", "dreißig Tage"."""
    if sentence.is_english:
        said = [list(_IDIOMS.values())[int(str(it.lastgroup)[1:])] for it in _IDIOM.finditer(sentence.text)]
    else:
        from text_to_num import alpha2digit

        words = re.sub(r"\d", "", sentence.text)
        said = [it for language in _SPELT_LANGUAGES for it in re.findall(r"\d+", alpha2digit(words, language, 0))]
    for text in dict.fromkeys(said):
        yield from (it._replace(start=0, number_end=0, end=0, is_loose=True) for it in values_in(text))


def _is_a_fact(sentence: Sentence, value: Stated) -> bool:
    """Whether another value could stand there. "One year" would need more words changed than its number."""
    before, after = sentence.text[: value.start][-30:], sentence.text[value.end :]
    if value.is_loose or value.number in (0, 1) or (value.kind == PERCENTAGE and value.number == 100):
        return False
    if value.number is not None and (
        value.number < 0 or re.search(r"[/^]| and a ", sentence.text[value.start : value.number_end])
    ):
        return False
    is_named = sentence.is_english and _NAMING.match(sentence.text, value.number_end)
    is_a_code = not before and re.match(r"\d{4} ", sentence.text)  # "2210 security positions"
    if value.kind in (YEAR, COUNT) and sentence.kind != ROW and (is_named or is_a_code):
        return False
    if value.kind == YEAR:
        return not sentence.is_english or bool(_DATING.search(before))
    if value.kind == NUMBER:  # in another language, the word after it is its unit
        is_a_step = not before.strip() and after.startswith((".", ")"))
        return not (sentence.is_english or is_a_step) and bool(re.match(r" ?[^\W\d]| \||$", after))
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


def _with_derived(section: list[Mention]) -> Iterator[Mention]:
    for at, mention in enumerate(section):
        near = [*section[max(0, at - _NEIGHBOURS) : at], *section[at + 1 : at + 1 + _NEIGHBOURS]]
        yield mention._replace(is_derived=True) if mention.is_editable and _is_derived(mention, near) else mention


def mentions_of(page: Page) -> list[Mention]:
    found = []
    for at, sentence in enumerate(page.sentences):
        if values := [*stated_in(sentence), *_in_words(sentence)]:
            topic = topic_of(f"{sentence.lead} {sentence.text}")
            for value in values:
                is_editable = _is_a_fact(sentence, value) and not page.is_fixed(at, value.start, value.end)
                found.append(Mention(sentence, value, topic, is_editable))
    seen = [it for it in found if it.sentence.kind != HIDDEN]
    sections = (list(together) for _, together in groupby(seen, lambda it: it.section))
    return [
        *(it for section in sections for it in _with_derived(section)),
        *(it for it in found if it.sentence.kind == HIDDEN),
    ]


def words_beside_names(page: Page, mentions: Sequence[Mention]) -> set[str]:
    """All its words but the full names that can be edited. "Priya" alone, or in an address, is among them."""
    text = "\n".join(sentence.text for sentence in page.sentences)
    for mention in (it for it in mentions if it.value.kind == NAME and it.is_editable):
        text = text.replace(mention.text, " ")
    return set(re.findall(r"[^\W\d_]+", text.casefold()))
