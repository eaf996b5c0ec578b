"""Markdown, with tables, front matter and the tags of a site generator."""

import html
import re
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from lanes.documents.formats import inline, tagged
from lanes.documents.formats.blocks import HEADER, HEADING, ITEM, PARAGRAPH, ROW, Block, hidden

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n(?s:.*?)^(\1|\.\.\.)[ \t]*\r?$", re.MULTILINE)
_TAGGED_CODE = re.compile(r"\{%-? *(highlight|raw|comment)\b(?s:.{0,20000}?)\{%-? *end\1 *-?%\}")
_TITLE = re.compile(r"""^title *[:=] *["']?(.*?)["']?\s*$""", re.MULTILINE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")
_CELL = re.compile(r"(?:\\.|\{[%{].{0,500}?[%}]\}|[^|\r\n])+")


@cache
def _parser() -> "MarkdownIt":
    """It finds the blocks. It keeps no places for what is inside them, so `inline` reads that."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])


def _set_aside(source: str) -> tuple[str, list[Block]]:
    """The source with its front matter and tagged code blanked, and those as blocks."""
    blocks = []

    def blanked(found: re.Match[str]) -> str:
        blocks.append(hidden(found[0]))
        return re.sub(r"[^\r\n]", " ", found[0])

    if (front := _FRONT_MATTER.match(source)) and (title := _TITLE.search(front[0])):
        blocks.append(Block(HEADING))
        blocks[0].add(html.unescape(title[1]), 0)
    return _TAGGED_CODE.sub(blanked, _FRONT_MATTER.sub(blanked, source)), blocks


def _row(kind: str, source: str, start: int, end: int) -> list[Block]:
    row, unseen = Block(kind), []
    start = end - len(source[start:end].lstrip(" \t>"))
    for cell in _CELL.finditer(source, start, start + len(source[start:end].rstrip())):
        unseen += inline.read_into(row, inline.MARKDOWN, source, *cell.span())
        row.end_cell()
    return [row, *unseen]


def read(source: str) -> list[Block]:
    source, blocks = _set_aside(source)
    starts = [0, *accumulate(map(len, _LINE.findall(source)))]
    kind, level, items, rows = PARAGRAPH, 0, 0, ""
    for token in _parser().parse(source):
        start, end = (starts[line] for line in token.map) if token.map else (0, 0)
        if token.tag == "li":
            items += token.nesting
        elif token.tag in ("thead", "tbody"):
            rows = "" if token.nesting < 0 else HEADER if token.tag == "thead" else ROW
        elif token.type == "tr_open":
            blocks += _row(rows, source, start, end)
        elif token.type in ("heading_open", "paragraph_open"):
            kind, level = (HEADING, int(token.tag[1])) if token.tag != "p" else (ITEM if items else PARAGRAPH, items)
        elif token.type == "inline" and not rows and token.content:
            first = source.find(token.content.partition("\n")[0].strip(), start, end)
            stop = first + len(token.content) if kind == HEADING else start + len(source[start:end].rstrip())
            if first < 0 or re.match(r"\[[^\]]+\]: |(import|export) .* (from|=) ", token.content):
                blocks.append(hidden(token.content))
            else:
                block = Block(kind, level)
                blocks += [block, *inline.read_into(block, inline.MARKDOWN, source, first, stop)]
        elif token.type == "html_block":
            blocks += tagged.read_html(source[start:end], start)
        elif token.type in ("fence", "code_block"):
            blocks.append(hidden(token.content))
    return blocks


def new_page(title: str, paragraphs: list[str]) -> str:
    return "\n\n".join([f"# {title}", *paragraphs]) + "\n"
