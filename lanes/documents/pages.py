"""One document as sentences, each under its headings, and the same document with some of them edited."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from lanes.documents.formats.blocks import (
    BETWEEN_CELLS,
    HEADER,
    HEADING,
    HIDDEN,
    ITEM,
    PARAGRAPH,
    ROW,
    Block,
    Splice,
    hidden,
)
from lanes.documents.formats.files import format_of
from lanes.documents.formats.inline import trimmed
from lanes.text.sentences import sentence_ends
from lanes.text.topics import is_english

_UNSPACED_END = re.compile(r"[。！？।]")
_ORDINAL = re.compile(r"(?<![\w.,:$€£])\d\d?\.\Z")
_LONGEST_SENTENCE = 1500
"""A longer one is read in pieces and never edited: the work on each value of a sentence costs its length."""
_PIECE = re.compile(r"(?=\S)(?:.{1,300}(?:[,;]\s|\Z)|.{1,300}\s|.{300})", re.DOTALL)


class Sentence(NamedTuple):
    """Or a table's row, with its cells between bars."""

    file: str
    text: str
    kind: str
    """That of its block."""
    section: int
    block: int
    headings: tuple[str, ...]
    lead: str
    """For an item, the sentence that opens its list. For a row, the table's header."""
    before: str
    """The sentence before it in its block."""
    is_english: bool


def _spans(block: Block, *, english: bool) -> Iterator[tuple[int, int, str]]:
    """Where each sentence starts and ends, and its kind."""
    text = block.text
    ends = [] if block.kind in (ROW, HEADER, HEADING) else sentence_ends(text)
    if not english and block.kind not in (ROW, HEADER):  # where "am 3. Mai" ends nothing
        ends = [end for end in ends if not _ORDINAL.search(text, max(0, end - 3), end)]
        ends = sorted({*ends, *(it.end() for it in _UNSPACED_END.finditer(text))})
    for start, end in pairwise([0, *ends, len(text)]):
        start, end = trimmed(text, start, end)
        if end - start > _LONGEST_SENTENCE:
            yield from ((*it.span(), HIDDEN) for it in _PIECE.finditer(text, start, end))
        elif kept := text[start:end].rstrip(BETWEEN_CELLS):
            yield start, start + len(kept), block.kind


def _is_english(blocks: Iterable[Block]) -> bool:
    prose = (it.text for it in blocks if it.kind in (PARAGRAPH, ITEM))
    return is_english(" ".join(text for text in prose if text.rstrip()[-1:] in ".!?。।"))


class _Outline:
    """What stands above a block: its headings, and the header of its table or the sentence that opens its list."""

    def __init__(self) -> None:
        self.section = 0
        self.headings: dict[int, str] = {}
        self._openings: dict[int, str] = {}
        self._header = ""

    def enter(self, block: Block, sentences: Sequence[str]) -> str:
        """Gives the block's lead."""
        if block.kind == HIDDEN:
            return ""
        if block.kind != ROW:
            self._header = sentences[0] if block.kind == HEADER else ""
        if block.kind == HEADING:
            self.section += 1
            self.headings = _above(self.headings, block.level) | {block.level: sentences[0]}
        self._openings = _above(self._openings, block.level) if block.kind == ITEM else {}
        lead = self._header if block.kind == ROW else next(reversed(self._openings.values()), "")
        if block.kind != HEADING and sentences[-1].endswith(":"):
            self._openings[block.level] = sentences[-1]
        return lead


def _above(by_level: Mapping[int, str], level: int) -> dict[int, str]:
    return {at: text for at, text in by_level.items() if at < level}


def difference(before: str, after: str) -> Splice:
    """The one stretch of whole words that makes `before` into `after`."""
    old, new = (re.findall(r"[A-Za-z0-9]+|.", text) for text in (before, after))
    same = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
    same = min(len(old), len(new)) if same is None else same
    same -= same == len(old)  # an addition needs something to replace
    tail = 0
    while tail < min(len(old) - same - 1, len(new) - same) and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    start = len("".join(old[:same]))
    return Splice(start, start + len("".join(old[same : len(old) - tail])), "".join(new[same : len(new) - tail]))


def spliced(text: str, splices: Iterable[Splice]) -> str:
    parts, at = [], 0
    for splice in sorted(splices):
        parts += [text[at : splice.start], splice.text]
        at = splice.end
    return "".join([*parts, text[at:]])


class Page:
    def __init__(self, name: str, data: bytes) -> None:
        """Raises Unreadable."""
        self.name, self._data, self._format = name, data, format_of(name)
        self._source = self._format.source(data)
        self._is_editable: dict[tuple[str, Splice], bool] = {}
        """Kept, since a sentence that stands in many places is asked about once for each."""

    @cached_property
    def _placed(self) -> list[tuple[Sentence, Block, int]]:
        """Each sentence, with its block and where it starts there."""
        blocks = [*self._format.blocks(self._source), *self._format.notes(self._data), hidden(self.name)]
        english, outline, found = _is_english(blocks), _Outline(), []
        untitled = re.sub(r"[-_ ]+", " ", PurePosixPath(self.name).stem).capitalize()
        for number, block in enumerate(blocks):
            spans = list(_spans(block, english=english))
            texts = [block.text[start:end] for start, end, _ in spans]
            if not texts:
                continue
            lead = outline.enter(block, texts)
            above = tuple(outline.headings.values()) or (untitled,)
            for text, before, (start, _, kind) in zip(texts, ["", *texts], spans, strict=False):
                sentence = Sentence(self.name, text, kind, outline.section, number, above, lead, before, english)
                found.append((sentence, block, start))
        return found

    @cached_property
    def _places(self) -> dict[str, list[tuple[Block, int]]]:
        places: dict[str, list[tuple[Block, int]]] = {}
        for sentence, block, start in self._placed:
            if sentence.kind not in (HIDDEN, HEADING, HEADER):
                places.setdefault(sentence.text, []).append((block, start))
        return places

    @cached_property
    def sentences(self) -> Sequence[Sentence]:
        return [sentence for sentence, _, _ in self._placed]

    def is_fixed(self, at: int, start: int, end: int) -> bool:
        """Whether that stretch of the sentence at `at` is in a link, a heading or code."""
        sentence, block, offset = self._placed[at]
        return sentence.kind == HIDDEN or block.is_fixed(offset + start, offset + end)

    def _in_the_source(self, sentence: str, edit: Splice) -> list[Sequence[Splice]]:
        """For each place where the sentence stands."""
        text = self._format.escaped(edit.text)
        places = self._places.get(sentence, ())
        return [block.splices(Splice(at + edit.start, at + edit.end, text)) for block, at in places]

    def can_edit(self, sentence: str, edit: Splice) -> bool:
        """Wherever on the page that sentence stands."""
        if (sentence, edit) not in self._is_editable:
            found = self._in_the_source(sentence, edit)
            self._is_editable[sentence, edit] = bool(found) and all(found)
        return self._is_editable[sentence, edit]

    def edited(self, edits: Mapping[str, Iterable[Splice]]) -> bytes:
        """The file as an edition holds it. `edits` are by sentence."""
        places = (self._in_the_source(sentence, edit) for sentence, some in edits.items() for edit in some)
        source = spliced(self._source, (splice for found in places for splices in found for splice in splices))
        return self._format.saved(source, self._data)
