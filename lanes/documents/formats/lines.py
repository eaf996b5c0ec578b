"""Plain text and reStructuredText, whose structure is in how their lines are laid out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lanes.documents.formats import inline
from lanes.documents.formats.blocks import HEADER, HEADING, ITEM, PARAGRAPH, ROW, Block, hidden, is_wrapped

_LINE = re.compile(r"([^\r\n\f]*)(?:\r\n?|[\n\f]|\Z)")
_RULE = re.compile(r"([=~^#*+\"'`-])\1{2,}")
_BORDER = re.compile(r"\+[-=+]+\+|=+( +=+)+|\|[-: |]+\|")
_MARKER = re.compile(r"(?:[-*+•◦▪]|\(?(?:\d{1,3}|[a-z#])[.)])\s+")
_NUMBERED = re.compile(r"#{1,6} |\d{1,2}(?:\.\d{1,2})+\.? (?=[A-Z])")
_PROSE_DIRECTIVE = re.compile(
    r"\.\. (?:note|warning|tip|important|attention|caution|hint|admonition|(?:list-)?table):: *"
)
_CELL = re.compile(r"[^|]+")
_COLUMN = re.compile(r"\S+(?: \S+)*")
_LONGEST_HEADING = 60


class _Line(NamedTuple):
    text: str
    """Without the space around it."""
    start: int
    indent: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class _Reader:
    def __init__(self, source: str, *, is_rest: bool) -> None:
        self._source, self._is_rest, self._markup = source, is_rest, inline.REST if is_rest else inline.PLAIN
        indents = ((it, len(it[1]) - len(it[1].lstrip())) for it in _LINE.finditer(source))
        self._lines = [_Line(it[1].strip(), it.start() + indent, indent) for it, indent in indents]
        self._at = 0
        self._underlines: dict[str, int] = {}

    def _text(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self._lines[at].text if 0 <= at < len(self._lines) else ""

    def _block(self, block: Block, start: int, end: int) -> list[Block]:
        return [block, *inline.read_into(block, self._markup, self._source, start, end)]

    def _indented(self, beyond: int) -> Block:
        """The lines from here that are blank or indented further, as code."""
        first = self._at
        while self._at < len(self._lines) and (not self._text() or self._lines[self._at].indent > beyond):
            self._at += 1
        return hidden("\n".join(line.text for line in self._lines[first : self._at]))

    def _table(self) -> Iterator[Block]:
        kind = HEADER
        while text := self._text():
            line, self._at = self._lines[self._at], self._at + 1
            if not (_BORDER.fullmatch(text) or _RULE.fullmatch(text)):
                row, kind = Block(kind), ROW
                row.aligned_in = self._source if self._is_rest else ""
                yield row
                for cell in (_CELL if text.startswith("|") else _COLUMN).finditer(self._source, line.start, line.end):
                    yield from inline.read_into(row, self._markup, self._source, *cell.span())
                    row.end_cell()

    def _is_a_heading(self) -> bool:
        """In plain text: a short line that is no sentence, and stands between two."""
        text, before, after = self._text(), self._text(-1), self._text(1)
        is_short = len(text) <= _LONGEST_HEADING and text[-1] not in ".,;:!?。" and ": " not in text
        is_apart = (not before or before[-1] in ".!?。") and not (after and is_wrapped(text, after))
        return is_short and is_apart and (bool(_NUMBERED.match(text)) or not re.search(r"\b\d{1,3}\b", text))

    def _paragraph(self) -> Iterator[Block]:
        line = self._lines[self._at]
        marker = _MARKER.match(line.text) or _PROSE_DIRECTIVE.match(line.text)
        self._at += 1
        while (text := self._text()) and not (_MARKER.match(text) or _RULE.fullmatch(self._text(1))):
            if not self._is_rest and (self._is_a_heading() or text.startswith("|")):
                break
            self._at += 1
        block = Block(ITEM, 1 + line.indent) if _MARKER.match(line.text) else Block(PARAGRAPH)
        yield from self._block(block, line.start + (marker.end() if marker else 0), self._lines[self._at - 1].end)
        if self._is_rest and self._text(-1).endswith("::") and not line.text.startswith(".."):
            yield self._indented(line.indent)

    def blocks(self) -> Iterator[Block]:
        while self._at < len(self._lines):
            line = self._lines[self._at]
            if not line.text or _RULE.fullmatch(line.text):
                self._at += 1
            elif _BORDER.fullmatch(line.text) or (line.text.startswith("|") and line.text.endswith("|")):
                yield from self._table()
            elif self._is_rest and re.match(r"\.\.( |$)|:[\w -]+:( |$)|>>>", line.text) and not _is_prose(line.text):
                self._at += 1
                yield from (hidden(line.text), self._indented(line.indent))
            elif (rule := _RULE.fullmatch(self._text(1))) or (
                not self._is_rest and not _MARKER.match(line.text) and self._is_a_heading()
            ):
                level = self._underlines.setdefault(rule[1], len(self._underlines) + 1) if rule else 9 * bool(self._at)
                self._at += 1
                yield from self._block(Block(HEADING, level), line.end - len(line.text.lstrip("# ")), line.end)
            else:
                yield from self._paragraph()


def _is_prose(text: str) -> bool:
    return bool(_PROSE_DIRECTIVE.match(text))


def read_text(source: str) -> list[Block]:
    return list(_Reader(source, is_rest=False).blocks())


def read_rest(source: str) -> list[Block]:
    return list(_Reader(source, is_rest=True).blocks())


def new_page(title: str, paragraphs: list[str]) -> str:
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *paragraphs]) + "\n"
