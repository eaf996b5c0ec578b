"""HTML, and the XML inside a Word file."""

import html
import re
from collections import Counter
from collections.abc import Mapping
from html.parser import HTMLParser

from lanes.documents.formats.blocks import HEADER, HEADING, ITEM, PARAGRAPH, ROW, Block, hidden
from lanes.text.patterns import word_set

_BLOCKS = word_set("p div li dd dt blockquote section article main body caption figcaption summary ul ol dl table hr")
_FIXED = word_set("a code kbd samp var time nav footer button w:hyperlink w:fldsimple")
_UNSEEN = word_set("pre script style textarea template svg w:instrtext w:deltext")
_TOLD = ("alt", "title", "content", "href", "value", "datetime", "descr")
_WORD_HEADING = re.compile(r"(?i)(?:heading|berschrift|titre|t[ií]?tulo|titolo|kop)(\d)|title")
_WORD_CODE = re.compile(r"(?i)code|verbatim|preformatted|macro|toc\d")


class _Reader(HTMLParser):
    def __init__(self, source: str, offset: int) -> None:
        super().__init__(convert_charrefs=False)
        self._source, self._offset = source, offset
        self._lines = [0, *(it.end() for it in re.finditer("\n", source))]
        self.blocks, self._unseen = [Block()], list[Block]()
        self.open: Counter[str] = Counter()
        self.in_a_row = False

    def read(self) -> list[Block]:
        self.feed(self._source)
        self.close()
        return [block for block in (*self.blocks, *self._unseen) if block.text]

    def begin(self, kind: str, level: int = 0) -> None:
        """Inside a table's row there are only cells."""
        if self.in_a_row:
            self.blocks[-1].add_as(" ", 0, 0, is_fixed=True)
        else:
            self.blocks.append(Block(kind, level))

    def begin_row(self, kind: str) -> None:
        self.blocks.append(Block(kind))
        self.in_a_row = True

    def started(self, tag: str, attributes: Mapping[str, str]) -> None: ...

    def ended(self, tag: str) -> None: ...

    def is_fixed(self) -> bool:
        return any(self.open[tag] for tag in _FIXED)

    def is_text(self) -> bool:
        return not any(self.open[tag] for tag in _UNSEEN)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.open[tag] += 1
        self._unseen += [hidden(text) for name, text in attrs if text and name in _TOLD]
        self.started(tag, {name: text or "" for name, text in attrs})

    def handle_endtag(self, tag: str) -> None:
        self.open[tag] = max(0, self.open[tag] - 1)
        self.ended(tag)

    def handle_comment(self, data: str) -> None:
        self._unseen.append(hidden(data))

    def _place(self) -> int:
        line, column = self.getpos()
        return self._offset + self._lines[line - 1] + column

    def handle_data(self, data: str) -> None:
        if self.is_text():
            self.blocks[-1].add(data, self._place(), is_fixed=self.is_fixed())
        elif data.strip():
            self._unseen.append(hidden(data))

    def handle_entityref(self, name: str) -> None:
        start = self._place()
        written = f"&{name};" if self._source.startswith(f"&{name};", start - self._offset) else f"&{name}"
        if self.is_text():
            self.blocks[-1].add_as(html.unescape(written), start, start + len(written), is_fixed=self.is_fixed())

    def handle_charref(self, name: str) -> None:
        self.handle_entityref(f"#{name}")


class _Html(_Reader):
    _items = 0
    _is_in_a_cell = False

    def _end_cell(self) -> None:
        if self._is_in_a_cell:
            self.blocks[-1].end_cell()
        self._is_in_a_cell = False

    def started(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "tr":
            self._end_cell()
            self.begin_row(HEADER)
        elif tag in ("td", "th") and self.in_a_row:
            self._end_cell()
            self._is_in_a_cell = True
            if tag == "td":
                self.blocks[-1].kind = ROW
        elif tag == "title" or re.fullmatch("h[1-6]", tag):
            self.begin(HEADING, 1 if tag == "title" else int(tag[1]))
        elif tag == "br" and not self.in_a_row:
            self.blocks[-1].end_line()
        elif tag in _BLOCKS or tag == "br":
            self._items += tag in ("ul", "ol")
            self.begin(ITEM if self._items else PARAGRAPH, self._items)

    def ended(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self._end_cell()
            self.in_a_row &= tag in ("td", "th")
        if tag in _BLOCKS or tag in ("title", "tr") or re.fullmatch("h[1-6]", tag):
            self._items = max(0, self._items - (tag in ("ul", "ol")))
            self.begin(ITEM if self._items else PARAGRAPH, self._items)


class _Word(_Reader):
    _is_code = _is_code_run = _is_first_row = False
    _fields = 0

    def is_fixed(self) -> bool:
        return self._is_code or self._is_code_run or self._fields > 0 or super().is_fixed()

    def is_text(self) -> bool:
        return bool(self.open["w:t"])

    def _style(self, name: str) -> None:
        block, self._is_code = self.blocks[-1], bool(_WORD_CODE.search(name))
        if (heading := _WORD_HEADING.search(name)) and not self.in_a_row:
            block.kind, block.level = HEADING, int(heading[1] or 0)
        elif name.startswith("List") and block.kind == PARAGRAPH:
            block.kind, block.level = ITEM, 1

    def started(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "w:tbl":
            self._is_first_row = True
        elif tag == "w:tr":
            self.begin_row(HEADER if self._is_first_row else ROW)
            self._is_first_row = False
        elif tag == "w:p":
            self._is_code = False
            self.begin(PARAGRAPH)
        elif tag in ("w:pstyle", "w:numpr"):
            self._style(attributes.get("w:val", "List"))
        elif tag in ("w:r", "w:rstyle"):
            self._is_code_run = bool(_WORD_CODE.search(attributes.get("w:val", "")))
        elif tag == "w:fldchar":
            self._fields += {"begin": 1, "end": -1}.get(attributes.get("w:fldchartype", ""), 0)
        elif tag == "w:br" and not self.in_a_row:
            self.blocks[-1].end_line()
        elif tag in ("w:tab", "w:br", "w:nobreakhyphen"):
            self.blocks[-1].add_as("-" if tag == "w:nobreakhyphen" else " ", 0, 0, is_fixed=True)

    def ended(self, tag: str) -> None:
        if tag == "w:tc":
            self.blocks[-1].end_cell()
        elif tag == "w:tr":
            self.in_a_row = False


def read_html(source: str, offset: int = 0) -> list[Block]:
    """`offset` is where it stands in a larger source."""
    return _Html(source, offset).read()


def read_word(source: str) -> list[Block]:
    return _Word(source, 0).read()


def new_html_page(title: str, paragraphs: list[str]) -> str:
    head = f'<!doctype html>\n<html>\n<head><meta charset="utf-8"><title>{html.escape(title)}</title></head>\n'
    body = "".join(f"<p>{html.escape(it)}</p>\n" for it in paragraphs)
    return f"{head}<body>\n<h1>{html.escape(title)}</h1>\n{body}</body>\n</html>\n"
