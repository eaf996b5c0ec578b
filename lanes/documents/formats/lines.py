"""Plain text and reStructuredText, whose structure is in how their lines are laid out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise, takewhile, zip_longest
from typing import NamedTuple
from unicodedata import east_asian_width

from lanes.documents.formats import inline
from lanes.documents.formats.blocks import HEADER, HEADING, ITEM, PARAGRAPH, ROW, Block, Slot, Span, hidden
from lanes.text.stated import values_in

_LINE = re.compile(r"([^\r\n\f]*)(?:\r\n?|[\n\f]|\Z)")
_RULE = re.compile(r"([=~^#*+\"'`_-])\1{2,}+")
_MARKER = re.compile(r"(?:[-*+•◦▪●\uf0b7]|\(?(?:\d{1,3}|[a-z#]|[ivx]{2,4})[.)])\s+")

_BORDER = re.compile(r"[-=+|: \t]{3,}")
_COLUMN = re.compile(r"\S+(?: {1,2}\S+)*")
_NUMBERED = re.compile(r"#{1,6} |\d{1,2}(?:(?:\.\d{1,2})+\.?|\.) +(?=[A-Z])")
_A_VALUE = re.compile(r"\b\d{1,3}\b|[$€£¥₹]\d")
"""A heading has none, though it may have a year."""
_LONGEST_HEADING = 60
_LOWEST_LEVEL = 9

_GRID_BORDER = re.compile(r"\+[-=][-=+]*\+")
_SIMPLE_BORDER = re.compile(r"=+( +=+)+")
_PROSE_DIRECTIVE = re.compile(
    r"\.\. (?:note|warning|tip|important|attention|caution|danger|hint|seealso|admonition|topic|table):: *"
)
_SPACES = re.compile(" *")
_FIELD = re.compile(r":[\w -]+:( |$)")
_LISTED_CELL = re.compile(r"(?P<row>[*-] +)?[*-](?: +|$)")

_Row = list[list[Span]]
"""For each cell, its lines."""


class _Line(NamedTuple):
    text: str
    """Without the space around it."""
    start: int
    indent: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class _Reader:
    markup: re.Pattern[str]

    def __init__(self, source: str) -> None:
        self.source = source
        indents = ((it, len(it[1]) - len(it[1].lstrip())) for it in _LINE.finditer(source))
        self._lines = [_Line(it[1].strip(), it.start() + indent, indent) for it, indent in indents]
        self._at = 0
        self._levels: dict[tuple[str, bool], int] = {}

    def blocks(self) -> Iterator[Block]:
        while self._at < len(self._lines):
            if self.line().text:
                yield from self.next_blocks()
            else:
                self.take()

    def next_blocks(self) -> list[Block]:
        """Takes at least one line."""
        raise NotImplementedError

    def ends_a_paragraph(self, first: _Line) -> bool:
        """Whether the next line is no part of the paragraph that began at `first`."""
        raise NotImplementedError

    def line(self, ahead: int = 0) -> _Line:
        at = self._at + ahead
        return self._lines[at] if 0 <= at < len(self._lines) else _Line("", 0, 0)

    def take(self) -> _Line:
        self._at += 1
        return self.line(-1)

    def take_while(self, goes_on: Callable[[_Line], object]) -> list[_Line]:
        first = self._at
        while self._at < len(self._lines) and goes_on(self.line()):
            self._at += 1
        return self._lines[first : self._at]

    def prose(self, block: Block, start: int, end: int) -> list[Block]:
        return [block, *inline.read_into(block, self.markup, self.source, start, end)]

    def is_underlined(self) -> bool:
        return bool(_RULE.fullmatch(self.line(1).text))

    def underlined_heading(self) -> list[Block]:
        """Its level is the order in which its kind of underline first came."""
        kind = self.line(1).text[0], self.line(-1).text == self.line(1).text
        line, _ = self.take(), self.take()
        return self.prose(Block(HEADING, self._levels.setdefault(kind, len(self._levels) + 1)), line.start, line.end)

    def paragraph(self, first: _Line, opening: re.Match[str] | None, *, is_needed: bool = False) -> list[Block]:
        """From `first`, which is taken. One that `is_needed` by the markup around it cannot be cut."""
        self.take_while(lambda line: line.text and not self.ends_a_paragraph(first))
        block = Block(ITEM, 1 + first.indent) if _MARKER.match(first.text) else Block(PARAGRAPH)
        if is_needed:
            block.add_mark()
        return self.prose(block, first.start + (opening.end() if opening else 0), self.line(-1).end)

    def row(self, cells: _Row, *, is_header: bool, slots: Iterable[Slot] = ()) -> list[Block]:
        row = Block(HEADER if is_header else ROW)
        row.slots = sorted(slots)
        return inline.read_row(row, self.markup, self.source, cells)

    def table(self, rows: Sequence[_Row], *, has_header: bool) -> list[Block]:
        return [it for at, cells in enumerate(rows) for it in self.row(cells, is_header=has_header and at == 0)]


def _as_code(lines: Sequence[_Line]) -> list[Block]:
    return [hidden("\n".join(line.text for line in lines))]


def _step_of(text: str) -> int:
    """0 unless it is a numbered item."""
    marker = _MARKER.match(text)
    return int(re.sub(r"\D", "", marker[0]) or 0) if marker else 0


class _Text(_Reader):
    markup = inline.PLAIN

    def next_blocks(self) -> list[Block]:
        line = self.line()
        if line.text.startswith("```"):
            return _as_code([self.take(), *self.take_while(lambda it: not it.text.startswith("```")), self.take()])
        if _RULE.fullmatch(line.text) or _BORDER.fullmatch(line.text):
            self.take()
            return []
        if self._is_a_table():
            lines = self.take_while(lambda it: _BORDER.fullmatch(it.text) or len(self._cells(it)) > 1)
            rows = [[[cell] for cell in self._cells(it)] for it in lines if not _BORDER.fullmatch(it.text)]
            return self.table(rows, has_header=not _A_VALUE.search(line.text))
        if self.is_underlined():
            return self.underlined_heading()
        if self._is_a_heading():
            level = _LOWEST_LEVEL if self._at else 0
            return self.prose(Block(HEADING, level), line.end - len(line.text.lstrip("# ")), self.take().end)
        return self.paragraph(self.take(), _MARKER.match(line.text))

    def _cells(self, line: _Line) -> list[Span]:
        if line.text.startswith("|"):
            return inline.between_bars(self.source, line.start, line.end)
        if _MARKER.match(line.text) or _NUMBERED.match(line.text.expandtabs()):
            return []
        return [Span(*it.span()) for it in _COLUMN.finditer(self.source, line.start, line.end)]

    def _is_a_table(self) -> bool:
        below = self.line(2 if _BORDER.fullmatch(self.line(1).text) else 1)
        return len(self._cells(self.line())) > 1 and len(self._cells(below)) > 1

    def _is_a_heading(self) -> bool:
        """A short line that is no sentence, and stands between two."""
        text, before, after = self.line().text, self.line(-1).text, self.line(1).text
        number = _NUMBERED.match(text)
        words = text[number.end() :] if number else text
        if _MARKER.match(text) and (not number or _MARKER.match(after or self.line(2).text)):
            return False
        is_short = len(text) <= _LONGEST_HEADING and text[-1] not in ".,;:!?。" and ": " not in text
        is_first = self._at == 1 and not inline.is_wrapped(before, text)  # a PDF has no blank line under its title
        is_apart = (not before or is_first or before[-1] in ".!?。") and not (after and inline.is_wrapped(text, after))
        return is_short and is_apart and (text.startswith("#") or not _A_VALUE.search(words))

    def _opens_an_item(self, first: _Line) -> bool:
        """As against a number that ends a wrapped sentence: "up to" and then "30. After that"."""
        text, before = self.line().text, self.line(-1).text
        number = _step_of(text)
        if number in (0, 1, _step_of(first.text) + 1):
            return bool(_MARKER.match(text))
        return not (before[-1].isalpha() and inline.is_wrapped(before, text))

    def ends_a_paragraph(self, first: _Line) -> bool:
        text = self.line().text
        if self._opens_an_item(first):
            return True
        is_apart = text.startswith("```") or bool(_BORDER.fullmatch(text))
        return is_apart or self._is_a_table() or self.is_underlined() or self._is_a_heading()


class _Rest(_Reader):
    markup = inline.REST

    def next_blocks(self) -> list[Block]:
        line = self.line()
        if _RULE.fullmatch(line.text):
            self.take()
            return []
        if _GRID_BORDER.fullmatch(line.text):
            return self._grid_table()
        if _SIMPLE_BORDER.fullmatch(line.text):
            return self._simple_table()
        if line.text.startswith(".. list-table::"):
            return self._list_table()
        if line.text.startswith(">>>"):
            return _as_code(self.take_while(lambda it: it.text))
        directive = _PROSE_DIRECTIVE.match(line.text)
        if not directive and (line.text.partition(" ")[0] in ("..", "__", "::") or _FIELD.match(line.text)):
            return _as_code([self.take(), *self._indented(line.indent)])
        if self.is_underlined():
            return self.underlined_heading()
        marker = _MARKER.match(line.text)
        opening = marker or directive or re.match(r"\| +", line.text)
        blocks = self.paragraph(self.take(), opening, is_needed=bool(directive or line.indent))
        last = self.line(-1)
        if last.text.endswith("::") and not (directive and last is line):
            blocks += _as_code(self._indented(max(last.indent, line.indent + (marker.end() if marker else 0))))
        return blocks

    def ends_a_paragraph(self, first: _Line) -> bool:
        text = self.line().text
        is_the_next_item = _MARKER.match(first.text) and _MARKER.match(text) and self.line().indent <= first.indent
        return bool(is_the_next_item or text.startswith(("| ", ".. ")) or _FIELD.match(text))

    def _indented(self, beyond: int) -> list[_Line]:
        return self.take_while(lambda line: not line.text or line.indent > beyond)

    def _slot(self, cell: Span, gap: int) -> Slot:
        """A cell with several values keeps its length, since their edits could not all count on its spare room."""
        spaces = _SPACES.match(self.source, cell.end)
        is_alone = len(values_in(self.source[cell.start : cell.end])) <= 1
        return Slot(*cell, max(0, len(spaces[0]) - gap) if spaces and is_alone else None)

    def _drawn_row(self, lines: list[list[Span]], *, is_header: bool, gap: int, bounded: int | None) -> list[Block]:
        """Each line has its cells. The first `bounded` columns must keep their width, and `gap` spaces after it."""
        cells = [[it for it in cell if it and it.start < it.end] for cell in zip_longest(*lines)]
        slots = [self._slot(it, gap) for cell in cells[:bounded] for it in cell]
        return self.row(cells, is_header=is_header, slots=slots)

    def _grid_table(self) -> list[Block]:
        rows: list[list[list[Span]]] = []
        headers = 0
        for line in self.take_while(lambda it: it.text.startswith(("+", "|"))):
            if line.text.startswith("+="):
                headers = len(rows)
            if line.text.startswith("+"):
                rows.append([])
            else:
                rows[-1].append(inline.between_bars(self.source, line.start, line.end))
        drawn = (self._drawn_row(row, is_header=at < headers, gap=1, bounded=None) for at, row in enumerate(rows))
        return [*chain.from_iterable(drawn)]

    def _simple_table(self) -> list[Block]:
        border = self.take()
        starts = [it.start() for it in re.finditer("=+", border.text)]
        rows: list[list[_Line]] = []
        headers = 0
        while self.line().text:
            headers = len(rows)
            for line in self.take_while(lambda it: not _SIMPLE_BORDER.fullmatch(it.text)):
                if line.text.strip("- ") and (line.indent <= border.indent or not rows):
                    rows.append([line])
                elif line.text.strip("- "):
                    rows[-1].append(line)
            self.take()
        gap = max(map(len, re.findall(" +", border.text)))
        blocks = []
        for at, row in enumerate(rows):
            lines = [self._columns(line, line.start - line.indent + border.indent, starts) for line in row]
            if all(lines):
                blocks += self._drawn_row(lines, is_header=at < headers, gap=gap, bounded=len(starts) - 1)
            else:
                blocks += _as_code(row)
        return blocks

    def _columns(self, line: _Line, origin: int, starts: Sequence[int]) -> list[Span]:
        """Empty where the border does not say where its cells are: one spans two, or a character is wider than one."""
        edges = list(takewhile(lambda edge: edge < line.end, (origin + start for start in starts)))
        is_spanning = any(self.source[edge - 1] != " " for edge in edges[1:])
        if is_spanning or any(it == "\t" or east_asian_width(it) in ("W", "F") for it in line.text):
            return []
        return [inline.trimmed(self.source, *cell) for cell in pairwise([*edges, line.end])]

    def _list_table(self) -> list[Block]:
        directive = self.take()
        options = [directive, *self.take_while(lambda it: _FIELD.match(it.text))]
        lines = [it for it in self._indented(directive.indent) if it.text]
        if any(it.text.endswith("::") or ".. " in it.text for it in lines):
            return _as_code([*options, *lines])
        rows: list[_Row] = []
        for line in lines:
            marker = _LISTED_CELL.match(line.text)
            if not rows or (marker and marker["row"] and line.indent == lines[0].indent):
                rows.append([])
            if marker or not rows[-1]:
                rows[-1].append([])
            rows[-1][-1].append(Span(line.start + (marker.end() if marker else 0), line.end))
        has_header = any(re.fullmatch(r":header-rows: +[1-9]", it.text) for it in options)
        return [*_as_code(options), *self.table(rows, has_header=has_header)]


def read_text(source: str) -> list[Block]:
    return list(_Text(source).blocks())


def read_rest(source: str) -> list[Block]:
    return list(_Rest(source).blocks())


def new_page(title: str, paragraphs: list[str]) -> str:
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *paragraphs]) + "\n"
