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

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*[\r\n].*?(?<=[\r\n])(\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL)
_TAGGED_CODE = re.compile(r"\{(?:%-?|\{[<%]) *(highlight|raw|comment)\b.*?(?:(?:end|/)\1 *-?[%>]\}+|\Z)", re.DOTALL)
_TITLE = re.compile(r"[\r\n]title *[:=]([^\r\n]*)")
_NO_PROSE = re.compile(r"\[[^\]]+\]: |(import|export) .* (from|=) ")
"""What defines a link or a footnote, and the code of an MDX page."""
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")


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
        blocks[0].add_fixed(html.unescape(title[1].strip(" \t\"'")))
    return _TAGGED_CODE.sub(blanked, _FRONT_MATTER.sub(blanked, source)), blocks


def _row(kind: str, source: str, start: int, end: int) -> list[Block]:
    cells = inline.between_bars(source, end - len(source[start:end].lstrip(" \t>")), end)
    return inline.read_row(Block(kind), inline.MARKDOWN, source, ([cell] for cell in cells))


def _prose(block: Block, content: str, source: str, start: int, end: int) -> list[Block]:
    """`content` is what the parser found between `start` and `end`, without the marks of its list or quotation."""
    first = source.find(content.partition("\n")[0].strip(), start, end)
    if first < 0 or _NO_PROSE.match(content):
        return [hidden(content)]
    last = first + len(content) if block.kind == HEADING else inline.trimmed(source, start, end).end
    return [block, *inline.read_into(block, inline.MARKDOWN, source, first, last)]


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
        elif token.type == "heading_open":
            kind, level = HEADING, int(token.tag[1])
        elif token.type == "paragraph_open":
            kind, level = ITEM if items else PARAGRAPH, items
        elif token.type == "inline" and not rows and token.content:
            blocks += _prose(Block(kind, level), token.content, source, start, end)
        elif token.type == "html_block":
            blocks += tagged.read_html(source, start, end)
        elif token.type in ("fence", "code_block"):
            blocks.append(hidden(f"{token.info}\n{token.content}"))
    return blocks


def new_page(title: str, paragraphs: list[str]) -> str:
    return "\n\n".join([f"# {title}", *paragraphs]) + "\n"
