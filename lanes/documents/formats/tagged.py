"""HTML, and the XML inside a Word file.

`html.parser` is not used: it takes quadratic time on tags that are left open, and loses its place at a stray "&#".
"""

import html
import re
from collections import Counter
from collections.abc import Mapping

from lanes.documents.formats.blocks import HEADER, HEADING, ITEM, PARAGRAPH, ROW, Block, hidden
from lanes.text.patterns import word_set

_MARKUP = re.compile(
    r"""
    (?P<unseen><!--.*?(?:-->|\Z) | <(?P<raw>script|style|textarea)(?=[\s>])(?![^<>]*/>).*?(?:</(?P=raw)\s*>|\Z))
    | <[!?][^>]*>?
    | <(?P<closing>/)?(?P<tag>[a-z][^\s/>]*)(?P<attributes>(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*+)>?
    | (?P<entity>&\#\d{1,8};? | &\#x[\da-f]{1,8};? | &\w{1,30}; | &(?:nbsp|amp|pound|yen|cent|copy)\b)
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([^\s=]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S*))?""")
_TOLD = ("alt", "title", "content", "href", "value", "datetime", "descr")
"""The attributes that may state a fact."""
_MOST_COLUMNS = 50
"""Beyond these, merged cells are not lined up with their headers."""

_BLOCKS = word_set(
    """p div li dd dt blockquote section article main body caption figure figcaption details summary ul ol dl table hr
    pre header footer nav aside address form fieldset legend option center"""
)
_HEADINGS = {"title": 1} | {f"h{level}": level for level in range(1, 7)}
_FIXED = word_set("code kbd samp tt var time nav footer button")
_UNSEEN = word_set("pre template svg math del s strike")

_WORD_HEADING = re.compile(r"(?i)(?:heading|berschrift|titre|t[ií]?tulo|titolo|kop)(\d)|title")
_WORD_CODE = re.compile(r"(?i)code|verbatim|preformatted|macro|toc\d|courier|consolas|menlo|\bmono\b")
"""In the name of a style or a font."""


def _span(written: str) -> int:
    """How many rows or columns a cell covers."""
    return int(written) if re.fullmatch(r"[1-9]\d{0,3}", written) else 1


class _Reader:
    def __init__(self) -> None:
        self.blocks, self._unseen = [Block()], list[Block]()
        self.open: Counter[str] = Counter()
        self.in_a_row = False

    def read(self, source: str, at: int, end: int) -> list[Block]:
        for found in _MARKUP.finditer(source, at, end):
            self._add(source[at : found.start()], at)
            at = found.end()
            if found["unseen"]:
                self._unseen.append(hidden(found[0]))
            elif found["entity"]:
                self._add_entity(found)
            elif found["tag"]:
                self._tag(found["tag"].lower(), found["attributes"], is_closing=bool(found["closing"]))
        self._add(source[at:end], at)
        return [block for block in (*self.blocks, *self._unseen) if block.text]

    def _add(self, text: str, start: int) -> None:
        if not text:
            return
        is_a_footnote = self.is_raised() and any(map(str.isdigit, text))  # it would join the number before it
        if self.is_seen() and not is_a_footnote:
            self.blocks[-1].add(text, start, is_fixed=self.is_fixed())
        elif text.strip():
            self._unseen.append(hidden(text))

    def _add_entity(self, found: re.Match[str]) -> None:
        if self.is_seen():
            self.blocks[-1].add_as(html.unescape(found[0]), *found.span(), is_fixed=self.is_fixed())

    def _tag(self, tag: str, written: str, *, is_closing: bool) -> None:
        if not is_closing:
            attributes = {name.lower(): html.unescape(text.strip("\"'")) for name, text in _ATTRIBUTE.findall(written)}
            self._unseen += [hidden(text) for name, text in attributes.items() if name in _TOLD]
            self.open[tag] += 1
            self.started(tag, attributes)
        if is_closing or (written.endswith("/") and tag != "a"):  # an address without quotes may end so
            self.open[tag] = max(0, self.open[tag] - 1)
            self.ended(tag)

    def begin(self, kind: str, level: int = 0) -> None:
        """Inside a table's row there are only cells."""
        if self.in_a_row:
            self.blocks[-1].add_fixed(" ")
        else:
            self.blocks.append(Block(kind, level))

    def begin_row(self, kind: str) -> None:
        self.blocks.append(Block(kind))
        self.in_a_row = True

    def break_line(self) -> None:
        if self.in_a_row:
            self.blocks[-1].add_fixed(" ")
        else:
            self.blocks[-1].end_line()

    def started(self, tag: str, attributes: Mapping[str, str]) -> None:
        raise NotImplementedError

    def ended(self, tag: str) -> None:
        raise NotImplementedError

    def is_seen(self) -> bool:
        raise NotImplementedError

    def is_fixed(self) -> bool:
        raise NotImplementedError

    def is_raised(self) -> bool:
        raise NotImplementedError


class _Html(_Reader):
    def __init__(self) -> None:
        super().__init__()
        self._is_in_a_link = False
        self._row = self._column = 0
        self._width = 0
        """The columns of the cell that is open."""
        self._covered: dict[int, int] = {}
        """By column, the last row that a cell from above reaches."""

    def is_seen(self) -> bool:
        return not any(self.open[tag] for tag in _UNSEEN)

    def is_fixed(self) -> bool:
        return self._is_in_a_link or any(self.open[tag] for tag in _FIXED)

    def is_raised(self) -> bool:
        return self.open["sup"] > 0

    def _begin_prose(self) -> None:
        depth = self.open["ul"] + self.open["ol"]
        self.begin(ITEM if depth else PARAGRAPH, depth)

    def _end_cell(self) -> None:
        for _ in range(self._width):
            self.blocks[-1].end_cell()
        self._column += self._width
        self._width = 0

    def _begin_cell(self, attributes: Mapping[str, str]) -> None:
        self._end_cell()
        while self._column < _MOST_COLUMNS and self._covered.get(self._column, 0) >= self._row:
            self._width = 1
            self._end_cell()
        self._width = min(_span(attributes.get("colspan", "")), _MOST_COLUMNS)
        last_row = self._row + _span(attributes.get("rowspan", "")) - 1
        self._covered |= dict.fromkeys(range(self._column, self._column + self._width), last_row)

    def started(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "a":
            self._is_in_a_link = "href" in attributes
        elif tag == "tbody":
            self.open["thead"] = 0
        elif tag == "tr":
            self._end_cell()
            self._row, self._column = self._row + 1, 0
            self.begin_row(HEADER)
        elif tag in ("td", "th") and self.in_a_row:
            self._begin_cell(attributes)
            if tag == "td" and not self.open["thead"]:
                self.blocks[-1].kind = ROW
        elif tag in _HEADINGS and self.is_seen():
            self.in_a_row, self._width = False, 0  # a table with headings in it only lays the page out
            self.begin(HEADING, _HEADINGS[tag])
        elif tag == "br":
            self.break_line()
        elif tag in _BLOCKS or tag == "td":
            self._begin_prose()

    def ended(self, tag: str) -> None:
        if tag == "a":
            self._is_in_a_link = False
        elif tag in ("tr", "table"):
            self._end_cell()
            self.in_a_row = False
        if tag == "table":
            self.open["thead"], self._covered = 0, {}
        if tag in _BLOCKS or tag == "tr" or (tag in _HEADINGS and self.is_seen()):
            self._begin_prose()


class _Word(_Reader):
    def __init__(self) -> None:
        super().__init__()
        self._is_code = self._is_first_row = False
        self._fields = 0
        self._width = 1
        self._run: dict[str, str] = {}
        """How the run that is open is formatted."""

    def is_seen(self) -> bool:
        is_struck = any(self._run.get(it, "0") not in ("0", "false") for it in ("w:strike", "w:dstrike", "w:vanish"))
        return self.open["w:t"] > 0 and not (is_struck or self.open["w:movefrom"])

    def is_fixed(self) -> bool:
        is_code = self._is_code or _WORD_CODE.search(f"{self._run.get('w:rstyle')} {self._run.get('w:rfonts')}")
        return bool(is_code or self._fields > 0 or self.open["w:hyperlink"] or self.open["w:fldsimple"])

    def is_raised(self) -> bool:
        return self._run.get("w:vertalign") == "superscript"

    def _style(self, name: str) -> None:
        self._is_code = bool(_WORD_CODE.search(name))
        if (heading := _WORD_HEADING.search(name)) and not self.in_a_row:
            self.blocks[-1].kind, self.blocks[-1].level = HEADING, int(heading[1] or 0)
        elif name.startswith("List"):
            self._list(int(name[-1]) if name[-1].isdecimal() else 1)

    def _list(self, depth: int) -> None:
        if self.blocks[-1].kind in (PARAGRAPH, ITEM):
            self.blocks[-1].kind, self.blocks[-1].level = ITEM, depth

    def started(self, tag: str, attributes: Mapping[str, str]) -> None:
        value = attributes.get("w:val", "")
        if tag == "w:tbl":
            self._is_first_row = True
        elif tag == "w:tr":
            self.begin_row(HEADER if self._is_first_row else ROW)
            self._is_first_row = False
        elif tag == "w:gridspan":
            self._width = min(_span(value), _MOST_COLUMNS)
        elif tag == "w:pstyle":
            self._style(value)
        elif tag == "w:ilvl" and re.fullmatch(r"\d", value):
            self._list(1 + int(value))
        elif tag == "w:r":
            self._run = {}
        elif self.open["w:rpr"]:
            self._run[tag] = attributes.get("w:ascii", value)
        elif tag == "w:fldchar":
            self._fields += {"begin": 1, "end": -1}.get(attributes.get("w:fldchartype", ""), 0)
        elif tag in ("w:br", "w:cr"):
            self.break_line()
        elif tag in ("w:tab", "w:nobreakhyphen"):
            self.blocks[-1].add_fixed(" " if tag == "w:tab" else "-")
        elif tag == "w:txbxcontent":
            self.begin(PARAGRAPH)

    def ended(self, tag: str) -> None:
        if tag == "w:tc":
            for _ in range(self._width):
                self.blocks[-1].end_cell()
            self._width = 1
        elif tag in ("w:p", "w:tr"):
            self._is_code = False
            self.in_a_row &= tag == "w:p"
            self.begin(PARAGRAPH)


def read_html(source: str, start: int = 0, end: int | None = None) -> list[Block]:
    return _Html().read(source, start, len(source) if end is None else end)


def read_word(source: str) -> list[Block]:
    return _Word().read(source, 0, len(source))


def new_html_page(title: str, paragraphs: list[str]) -> str:
    head = f'<!doctype html>\n<html>\n<head><meta charset="utf-8"/><title>{html.escape(title)}</title></head>\n'
    body = "".join(f"<p>{html.escape(it)}</p>\n" for it in paragraphs)
    return f"{head}<body>\n<h1>{html.escape(title)}</h1>\n{body}</body>\n</html>\n"
