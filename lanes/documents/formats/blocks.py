"""A paragraph, heading, item or row as its reader sees it, with the place in the source of each of its characters."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lanes.text.vocabulary import GRAMMAR

PARAGRAPH, HEADING, ITEM, ROW, HEADER = "paragraph", "heading", "item", "row", "header"
HIDDEN = "hidden"
"""Code, front matter, addresses and the like: a runtime may read them, and they are never edited."""
BETWEEN_CELLS = " | "

_ODD_SPACE = re.compile(r"(\s{2,}|[^\S ]|^ | $)")
_LABELLED = re.compile(r"[*_]*[A-Z][^.:]{0,40}:[*_]* ")
_FULL_LINE = 55


class Unreadable(Exception):
    """Its text follows the file's name: "is encrypted"."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Run(NamedTuple):
    start: int
    end: int
    source_start: int
    source_end: int
    is_fixed: bool


class Block:
    def __init__(self, kind: str = PARAGRAPH, level: int = 0) -> None:
        self.kind, self.level = kind, level
        self._parts: list[str] = []
        self._runs: list[_Run] = []
        self._marks: list[int] = []
        self._length = 0
        self.aligned_in = ""
        """For a row whose columns must keep their width: the source."""

    @property
    def text(self) -> str:
        if len(self._parts) > 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0] if self._parts else ""

    def add_as(self, text: str, start: int, end: int, *, is_fixed: bool = False) -> None:
        """What stands for that stretch of the source, as "&" does for "&amp;"."""
        if text.isspace():
            text = " " if self._parts and self._parts[-1][-1] != " " else ""
        if text:
            self._runs.append(_Run(self._length, self._length + len(text), start, end, is_fixed))
            self._parts.append(text)
            self._length += len(text)

    def add(self, text: str, start: int, *, is_fixed: bool = False) -> None:
        """What stands in the source from `start`. Any white space becomes one space."""
        for piece in _ODD_SPACE.split(text):
            self.add_as(piece, start, start + len(piece), is_fixed=is_fixed)
            start += len(piece)

    def add_mark(self) -> None:
        """Emphasis begins or ends here, and would be left unpaired by an edit across it."""
        self._marks.append(self._length)

    def _add_between(self, text: str) -> None:
        self._runs.append(_Run(self._length, self._length + len(text), 0, 0, True))
        self._parts.append(text)
        self._length += len(text)

    def end_cell(self) -> None:
        self._add_between(BETWEEN_CELLS.lstrip() if self._parts and self._parts[-1][-1] == " " else BETWEEN_CELLS)

    def end_line(self) -> None:
        """What follows is another sentence, with or without a stop."""
        if self._parts:
            self._add_between("\n ")

    def _runs_in(self, start: int, end: int) -> Iterator[_Run]:
        for at in range(bisect_right(self._runs, start, key=lambda run: run.end), len(self._runs)):
            if self._runs[at].start >= end:
                break
            yield self._runs[at]

    def is_fixed(self, start: int, end: int) -> bool:
        return self.kind in (HEADING, HEADER, HIDDEN) or any(run.is_fixed for run in self._runs_in(start, end))

    def splices(self, edit: Splice) -> Sequence[Splice]:
        """What makes this edit of its text in the source. Empty if that would touch a link, code or markup."""
        start, end, text = edit
        crosses = any(start < at < end or (not text and at in (start, end)) for at in self._marks)
        if crosses or self.is_fixed(start, end):
            return []
        found: list[Splice] = []
        for run in self._runs_in(start, end):
            first, last = run.source_start, run.source_end
            if last - first == run.end - run.start:
                first, last = first + max(0, start - run.start), last - max(0, run.end - end)
            found.append(Splice(first, last, "" if found else text))
        return self._realigned(found, len(text) - (end - start)) if self.aligned_in else found

    def _realigned(self, splices: list[Splice], growth: int) -> Sequence[Splice]:
        """The spaces at the end of its cell make up for it."""
        room = re.compile(r" *(?= \|)| *(?=  \S)|(?= *\r?$)", re.MULTILINE).search(self.aligned_in, splices[-1].end)
        assert room
        if not self.aligned_in[room.end() : room.end() + 3].strip(" ").partition("\n")[0].strip():
            return splices
        fits = growth <= len(room[0])
        return [*splices, Splice(room.start(), room.end(), " " * (len(room[0]) - growth))] if fits else []


def hidden(text: str) -> Block:
    block = Block(HIDDEN)
    for line in text.splitlines():
        block.add(re.sub(r"[_/=]|%20|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])-", " ", line), 0, is_fixed=True)
        block.end_line()
    return block


def is_wrapped(line: str, following: str) -> bool:
    """Whether a line ends only because it was full."""
    line, following = line.strip(), following.lstrip(" \t>")
    goes_on = following[:1].islower() or line.endswith(",") or line.rpartition(" ")[2] in GRAMMAR
    return goes_on or (len(line) >= _FULL_LINE and not _LABELLED.match(following))
