"""A paragraph, heading, item or row as its reader sees it, with the place in the source of each of its characters.

The word list is model-written.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

PARAGRAPH, HEADING, ITEM, ROW, HEADER = "paragraph", "heading", "item", "row", "header"
HIDDEN = "hidden"
"""Code, front matter, addresses and the like: a runtime may read them, and they are never edited."""
BETWEEN_CELLS = " | "

_ODD_SPACE = re.compile(r"(\s{2,}|[^\S ]|^ | $)")
_BETWEEN_WORDS_OF_CODE = re.compile(r"[_/=]|%20|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])-")
_NUMBERED_PARTS = """steps? sections? chapters? clauses? articles? paragraphs? appendix annex figure schritt abschnitt
    kapitel absatz artikel étape chapitre paso sección capítulo artículo passo seção sezione capitolo articolo stap
    hoofdstuk шаг раздел глава статья"""
_FIXED_IN_ANY_FORMAT = re.compile(
    r"""
    \b(?:https?://|www\.)\S*[^\s.,;:!?)] | (?<![\w.+-])[\w.+-]++@[\w.-]*\w      # an address
    | `[^`]+` | \[[^\[\]]*\]\([^()]*\) | \{[^{}]*\} | \$\$[^$]+\$\$             # markup that the format leaves as text
    | ^[ ]?\$[ ][a-z].*                                                         # a command
    | ^[ ]?\(?\d{1,3}(?:(?:\.\d{1,2})*[.)](?!\S) | (?:\.\d{1,2})+(?=[ ][A-ZÀ-Þ][^A-Z]))     # "3." and "4.2 Notice"
    | (?:§|\b(?i:PARTS))[ ]?\d+(?:\.\d+)* | 第\d+[章条條節节項步]                 # "see section 4.2"
    """.replace("PARTS", "|".join(_NUMBERED_PARTS.split())),
    re.VERBOSE | re.MULTILINE,
)


class Unreadable(Exception):
    """Its text follows the file's name: "is encrypted"."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Span(NamedTuple):
    start: int
    end: int


class Slot(NamedTuple):
    """A stretch of the source that must keep its width, as a cell does in a table that is drawn with spaces."""

    start: int
    end: int
    spare: int | None
    """The spaces after it that it may grow into. None if it may neither grow nor shrink."""


class _Run(NamedTuple):
    start: int
    end: int
    source: Span
    is_fixed: bool


_Stretch = TypeVar("_Stretch", Span, Slot, _Run)


def _overlapping(ordered: list[_Stretch], start: int, end: int) -> list[_Stretch]:
    first = bisect_right(ordered, start, key=lambda it: it.end)
    return ordered[first : bisect_left(ordered, end, key=lambda it: it.start)]


class Block:
    def __init__(self, kind: str = PARAGRAPH, level: int = 0) -> None:
        self.kind, self.level = kind, level
        self.slots: list[Slot] = []
        self._parts: list[str] = []
        self._runs: list[_Run] = []
        self._marks: list[int] = []
        self._length = 0

    @property
    def text(self) -> str:
        if len(self._parts) > 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0] if self._parts else ""

    @property
    def _is_after_a_space(self) -> bool:
        return bool(self._parts) and self._parts[-1].endswith(" ")

    @property
    def is_in_a_line(self) -> bool:
        return bool(self._parts) and not self._parts[-1].endswith("\n ")

    def _append(self, text: str, source: Span, *, is_fixed: bool) -> None:
        self._runs.append(_Run(self._length, self._length + len(text), source, is_fixed))
        self._parts.append(text)
        self._length += len(text)

    def add_as(self, text: str, start: int, end: int, *, is_fixed: bool = False) -> None:
        """What stands for that stretch of the source, as "&" does for "&amp;"."""
        if text.isspace():
            text = " " if self._parts and not self._is_after_a_space else ""
        if self.kind in (ROW, HEADER):  # where a bar would count as another column
            text = text.replace("|", "¦")
        if text:
            self._append(text, Span(start, end), is_fixed=is_fixed)

    def add(self, text: str, start: int, *, is_fixed: bool = False) -> None:
        """What stands in the source from `start`. Any white space becomes one space."""
        for piece in _ODD_SPACE.split(text):
            self.add_as(piece, start, start + len(piece), is_fixed=is_fixed)
            start += len(piece)

    def add_fixed(self, text: str) -> None:
        self.add(text, 0, is_fixed=True)

    def add_mark(self) -> None:
        """Markup such as emphasis begins or ends here, and an edit across it would leave that unpaired."""
        self._marks.append(self._length)

    def end_cell(self) -> None:
        self._append(BETWEEN_CELLS.lstrip() if self._is_after_a_space else BETWEEN_CELLS, Span(0, 0), is_fixed=True)

    def end_line(self) -> None:
        """What follows is another sentence, with or without a stop."""
        if self._parts:
            self._append("\n ", Span(0, 0), is_fixed=True)

    @cached_property
    def _fixed_words(self) -> list[Span]:
        return [Span(*it.span()) for it in _FIXED_IN_ANY_FORMAT.finditer(self.text)]

    def is_fixed(self, start: int, end: int) -> bool:
        return (
            self.kind in (HEADING, HEADER, HIDDEN)
            or any(run.is_fixed for run in _overlapping(self._runs, start, end))
            or bool(_overlapping(self._fixed_words, start, end))
        )

    def _unpairs_a_mark(self, edit: Splice) -> bool:
        """A cut does so from beside one too, since emphasis cannot be empty or end in a space."""
        first, last = (edit.start + 1, edit.end - 1) if edit.text else (edit.start, edit.end)
        return bisect_left(self._marks, first) < bisect_right(self._marks, last)

    def splices(self, edit: Splice) -> Sequence[Splice]:
        """What makes this edit of its text in the source. Empty if that would touch a link, code or markup."""
        start, end, text = edit
        if self._unpairs_a_mark(edit) or self.is_fixed(start, end):
            return []
        is_cut_whole = not text and self.kind != ROW and (start == 0 or self.text[start - 1] == " ")
        if is_cut_whole and self.text.startswith(" ", end) and not self.is_fixed(end, end + 1):
            end += 1  # the space would otherwise indent what follows
        found: list[Splice] = []
        for run in _overlapping(self._runs, start, end):
            first, last = run.source
            if last - first == run.end - run.start:
                first, last = first + max(0, start - run.start), last - max(0, run.end - end)
            found.append(Splice(first, last, "" if found else text))
        return self._padded(found)

    def _padded(self, splices: list[Splice]) -> Sequence[Splice]:
        growth = sum(len(it.text) - (it.end - it.start) for it in splices)
        slots = _overlapping(self.slots, splices[0].start, splices[-1].end) if splices else []
        if not slots or not growth:
            return splices
        _, end, spare = slots[0]
        if spare is None or growth > spare:
            return []
        return [*splices, Splice(end, end + max(0, growth), " " * -growth)]


def hidden(text: str) -> Block:
    block = Block(HIDDEN)
    for line in text.splitlines():
        block.add_fixed(_BETWEEN_WORDS_OF_CODE.sub(" ", line))
        block.end_line()
    return block
