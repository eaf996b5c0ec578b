"""One document as sentences, each under its headings, and the same document with some of them edited."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from lanes.documents.formats.blocks import HEADER, HEADING, HIDDEN, ITEM, PARAGRAPH, ROW, Block, Splice, hidden
from lanes.documents.formats.files import format_of
from lanes.text.sentences import sentence_ends
from lanes.text.topics import is_english

_UNSPACED_END = re.compile(r"[。！？।]")
_ORDINAL = re.compile(r"(?<![\d.,:])\d\d?\.\Z")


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


def _spans(block: Block, *, english: bool) -> Iterator[tuple[int, int]]:
    text = block.text
    ends = [] if block.kind in (ROW, HEADER, HEADING) else sentence_ends(text)
    if not english and block.kind not in (ROW, HEADER):  # where "am 3. Mai" ends nothing
        ends = [end for end in ends if not _ORDINAL.search(text, max(0, end - 3), end)]
        ends = sorted({*ends, *(it.end() for it in _UNSPACED_END.finditer(text))})
    for start, end in pairwise([0, *ends, len(text)]):
        piece = text[start:end]
        if kept := piece.strip():
            start += len(piece) - len(piece.lstrip())
            yield start, start + len(kept.removesuffix(" |"))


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

    @cached_property
    def _placed(self) -> list[tuple[Sentence, Block, int]]:
        """Each sentence, with its block and where it starts there."""
        blocks = [*self._format.blocks(self._source), *self._format.notes(self._data), hidden(self.name)]
        prose = (it.text for it in blocks if it.kind in (PARAGRAPH, ITEM))
        english = is_english(" ".join(text for text in prose if text.rstrip()[-1:] in ".!?。।"))
        untitled = re.sub(r"[-_ ]+", " ", PurePosixPath(self.name).stem).capitalize()
        headings: dict[int, str] = {}
        leads: dict[int, str] = {}
        found, section, header = [], 0, ""
        for number, block in enumerate(blocks):
            spans = list(_spans(block, english=english))
            texts = [block.text[start:end] for start, end in spans]
            if not texts:
                continue
            if block.kind == HEADING:
                headings = {level: it for level, it in headings.items() if level < block.level} | {
                    block.level: texts[0]
                }
                section += 1
            lead = header if block.kind == ROW else ""
            if block.kind != HIDDEN:
                header = texts[0] if block.kind == HEADER else lead
                leads = {level: it for level, it in leads.items() if block.kind == ITEM and level < block.level}
                lead = lead or (leads[max(leads)] if leads else "")
                leads |= {block.level: texts[-1]} if texts[-1].endswith(":") and block.kind != HEADING else {}
            above = tuple(headings.values()) or (untitled,)
            for text, before, (start, _) in zip(texts, ["", *texts], spans, strict=False):
                sentence = Sentence(self.name, text, block.kind, section, number, above, lead, before, english)
                found.append((sentence, block, start))
        return found

    @cached_property
    def _places(self) -> dict[str, list[tuple[Block, int]]]:
        places: dict[str, list[tuple[Block, int]]] = {}
        for sentence, block, start in self._placed:
            if block.kind not in (HIDDEN, HEADING):
                places.setdefault(sentence.text, []).append((block, start))
        return places

    @property
    def sentences(self) -> Sequence[Sentence]:
        return [sentence for sentence, _, _ in self._placed]

    def is_fixed(self, at: int, start: int, end: int) -> bool:
        """Whether that stretch of the sentence at `at` is in a link, a heading or code."""
        _, block, offset = self._placed[at]
        return block.is_fixed(offset + start, offset + end)

    def _in_the_source(self, sentence: str, edit: Splice) -> list[Sequence[Splice]]:
        """For each place where the sentence stands, and may be edited."""
        places = [(block, at + edit.start, at + edit.end) for block, at in self._places.get(sentence, ())]
        text = self._format.escaped(edit.text)
        return [
            block.splices(Splice(start, end, text)) for block, start, end in places if not block.is_fixed(start, end)
        ]

    def can_edit(self, sentence: str, edit: Splice) -> bool:
        found = self._in_the_source(sentence, edit)
        return bool(found) and all(found)

    def edited(self, edits: Mapping[str, Iterable[Splice]]) -> bytes:
        """The file as an edition holds it. `edits` are by sentence."""
        places = (self._in_the_source(sentence, edit) for sentence, some in edits.items() for edit in some)
        source = spliced(self._source, (splice for found in places for splices in found for splice in splices))
        return self._format.saved(source, self._data)
