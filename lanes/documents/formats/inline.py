"""The markup inside a line of Markdown, reStructuredText or plain text.

A pattern's group says what it has found. `code`, `link` and `tagged` are shown and fixed, `unseen` is not shown, and
`gap` is filled when the page is built. Whatever may be left open either has a bound or runs to the end, so that a page
full of openings takes linear time.
"""

import html
import re
from collections.abc import Iterable, Sequence

from lanes.documents.formats.blocks import Block, Span, hidden
from lanes.text.vocabulary import GRAMMAR

_LINE_END = r"(?P<line>(?<![ \t])[ \t]*+\\?(?:\r\n?|\n)[ \t>]*)"
_MARKDOWN_UNSEEN = (
    r"<!--.*?(?:-->|\Z)",
    r"<(?P<struck>del|s|strike)>.*?(?:</(?P=struck)>|\Z)|~~[^~]+~~",
    r"<sup>[^<\d]*\d[^<]*</sup>|\[[!^]\w+\]",  # the mark of a footnote, or of an alert
    r"(?<!\S)(?:!!!|\?\?\?|:::)[^\r\n]*",  # what opens an admonition
    r"</?[a-zA-Z]\w*(?:\s[^<>]*)?/?>",
)
_MARKDOWN = (
    r"\\(?P<escaped>[!-/:-@\[-`{-~])",
    r"(?<!`)(?P<ticks>`++)(?P<code>.{1,5000}?)(?<!`)(?P=ticks)(?!`)",
    r"<(?P<tag>a(?=[^<>]*href)|code|kbd)\b(?P<attributes>[^<>]*)>(?P<tagged>.*?)(?:</(?P=tag)>|\Z)",
    f"(?P<unseen>{'|'.join(_MARKDOWN_UNSEEN)})",
    r"(?P<image>!)?\[(?P<link>(?:[^\[\]]|\[[^\[\]]*\])*+)\](?P<target>\((?:[^()]|\([^()]*\))*+\)|\[[^\[\]]*\])?",
    r"(?P<gap>\{%[^%]*%\}|\{\{[^{}]*\}\})",
    r"(?P<entity>&#?\w{1,30};)",
    r"(?P<mark>\*{1,3}(?=\S)|(?<=\S)\*{1,3}|(?<!\w)_{1,3}(?=\S)|(?<=\S)_{1,3}(?!\w))",
    _LINE_END,
)
_REST = (
    r"\\(?P<escaped>\S)",
    r"``(?P<code>.+?)(?:``|\Z)",
    r"(?::[\w:-]{1,40}:)?`(?P<link>[^`<]+)(?P<target><[^`]+)?`_{0,2}",
    r"(?<![\w.-])(?P<tagged>[^\W_][\w.-]{0,100}?)__?(?!\w)",
    r"(?P<unseen>\[[#*\w]{1,30}\]_)",
    r"(?P<gap>\|\w[\w -]{0,50}\|)",
    r"(?P<mark>\*{1,2}(?=\S)|(?<=\S)\*{1,2})",
    _LINE_END,
)
PLAIN = re.compile(_LINE_END)
MARKDOWN = re.compile("|".join(_MARKDOWN), re.DOTALL)
REST = re.compile("|".join(_REST), re.DOTALL)

_LABELLED = re.compile(r"[*_]*[A-Z][^.:]{0,40}:[*_]* ")
_FULL_LINE = 55


def is_wrapped(line: str, following: str) -> bool:
    """Whether a line ends only because it was full."""
    line, following = line.strip(), following.lstrip(" \t>")
    goes_on = following[:1].islower() or line.endswith(",") or line.rpartition(" ")[2] in GRAMMAR
    return goes_on or (len(line) >= _FULL_LINE and not _LABELLED.match(following))


def _end_line(block: Block, source: str, found: re.Match[str], line_start: int) -> None:
    is_hard = found.re is MARKDOWN and found[0].startswith(("  ", "\\"))
    if not is_hard and is_wrapped(source[line_start : found.start()], source[found.end() : found.end() + _FULL_LINE]):
        block.add_as(" ", *found.span())
    else:
        block.end_line()


def read_into(block: Block, markup: re.Pattern[str], source: str, start: int, end: int) -> list[Block]:
    """Adds that stretch of the source to the block, and gives what of it a reader does not see."""
    unseen, at, line_start = [], start, start
    for found in markup.finditer(source, start, end):
        block.add(source[at : found.start()], at)
        at, parts = found.end(), {name: text for name, text in found.groupdict().items() if text is not None}
        shown = next((parts[name] for name in ("code", "link", "tagged") if name in parts), None)
        if "line" in parts:
            _end_line(block, source, found, line_start)
            line_start = at
        elif "mark" in parts:
            block.add_mark()
        elif "escaped" in parts or "entity" in parts:
            block.add_as(parts.get("escaped") or html.unescape(found[0]), *found.span())
        elif shown is not None and "image" not in parts:
            block.add_fixed(shown if "code" in parts else shown.replace("*", "").strip("_"))
            unseen += [parts[name] for name in ("target", "attributes") if name in parts]
        else:
            unseen.append(found[0])
            if "gap" in parts and block.is_in_a_line and found.start() > line_start:
                block.add_fixed("…")
            elif found[0].lower().startswith("<br"):
                block.add_fixed(" ")
            else:
                block.add_mark()
    block.add(source[at:end], at)
    return list(map(hidden, unseen))


def trimmed(source: str, start: int, end: int) -> Span:
    """Without the space around it."""
    text = source[start:end]
    start += len(text) - len(text.lstrip())
    return Span(start, start + len(text.strip()))


def between_bars(source: str, start: int, end: int) -> list[Span]:
    """The cells of a line such as "| a | b |". A bar that is escaped, or in a template's tag, parts none."""
    start, end = trimmed(source, start, end)
    found = re.finditer(r"\\.|\{[%{][^{}]*\}|\|", source[start:end])
    bars = [start + it.start() for it in found if it[0] == "|"]
    cells = zip([start, *(bar + 1 for bar in bars)], [*bars, end], strict=True)
    return [trimmed(source, first, last) for first, last in cells if last != start and first != end]


def read_row(row: Block, markup: re.Pattern[str], source: str, cells: Iterable[Sequence[Span]]) -> list[Block]:
    """The row, and what of it a reader does not see. A cell has a span for each of its lines."""
    blocks = [row]
    for cell in cells:
        for line in cell:
            blocks += read_into(row, markup, source, *line)
            row.add_fixed(" ")
        row.end_cell()
    return blocks
