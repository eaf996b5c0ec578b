"""The markup inside a line of Markdown, reStructuredText or plain text."""

import html
import re

from lanes.documents.formats.blocks import Block, hidden, is_wrapped

_ADDRESS = r"(?P<fixed>\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)]|(?<![\w.+-])[\w.+-]{1,64}@\w[\w.-]{1,200}\w)"
_LINE_END = r"(?P<line>(?<![ \t])[ \t]*+\\?(?:\r\n?|\n)[ \t>]*)"
_EMPHASIS = r"(?P<mark>\*{1,3}(?=\S)|(?<=\S)\*{1,3}|(?<!\w)_{1,3}(?=\S)|(?<=\S)_{1,3}(?!\w)|~~)"
_TEMPLATE = r"\{%[^%]{0,2000}%\}|\{\{[^{}]{0,2000}\}\}"

PLAIN = re.compile(f"{_ADDRESS}|{_LINE_END}")
MARKDOWN = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])|(?P<ticks>`{1,9})(?P<code>[\s\S]{1,2000}?)(?P=ticks)"
    r"|(?P<image>!)?\[(?P<link>(?:[^\[\]]|\[[^\[\]]{0,500}\]){0,1000}+)\]"
    r"(?P<target>\((?:[^()]|\([^()]{0,500}\)){0,4000}+\)|\[[^\[\]]{0,500}\])?"
    r"|<(?P<tag>a|code|kbd)\b(?P<attributes>[^<>]{0,2000})>(?P<tagged>[\s\S]{0,2000}?)</(?P=tag)>"
    rf"|(?P<gap>{_TEMPLATE})|(?P<unseen><!--[\s\S]{{0,5000}}?-->|</?[a-zA-Z]\w*(?:\s[^<>]{{0,2000}})?/?>)"
    rf"|(?P<entity>&#?\w{{1,30}};)|{_ADDRESS}|{_LINE_END}|{_EMPHASIS}"
)
REST = re.compile(
    r"\\(?P<escaped>\S)|``(?P<code>[\s\S]{1,2000}?)``|(?P<gap>\|\w[\w -]{0,50}\||\[[#*\w]{1,30}\]_)"
    r"|(?::[\w:-]{1,40}:)?`(?P<link>[^`<]{1,1000})(?P<target><[^`]{1,2000})?`_{0,2}"
    rf"|{_ADDRESS}|{_LINE_END}|(?P<mark>\*{{1,2}}(?=\S)|(?<=\S)\*{{1,2}})"
)


def _end_line(block: Block, source: str, found: re.Match[str], line_start: int) -> None:
    is_hard = found[0].startswith(("  ", "\\"))
    if not is_hard and is_wrapped(source[line_start : found.start()], source[found.end() : found.end() + 50]):
        block.add_as(" ", *found.span())
    else:
        block.end_line()


def read_into(block: Block, markup: re.Pattern[str], source: str, start: int, end: int) -> list[Block]:
    """Adds that stretch of the source to the block, and gives what of it a reader does not see."""
    unseen, at, line_start = [], start, start
    for found in markup.finditer(source, start, end):
        block.add(source[at : found.start()], at)
        at, parts = found.end(), {name: text for name, text in found.groupdict().items() if text is not None}
        shown = next((parts[name] for name in ("code", "link", "tagged", "fixed") if name in parts), None)
        if "line" in parts:
            _end_line(block, source, found, line_start)
            line_start = at
        elif "mark" in parts:
            block.add_mark()
        elif "escaped" in parts or "entity" in parts:
            block.add_as(parts.get("escaped") or html.unescape(found[0]), *found.span())
        elif shown is not None and "image" not in parts:
            block.add(shown if "code" in parts else shown.replace("*", "").strip("_"), 0, is_fixed=True)
            unseen += [parts[name] for name in ("target", "attributes") if name in parts]
        else:
            unseen.append(found[0])
            if "gap" in parts and source[line_start : found.start()].strip():
                block.add("…", 0, is_fixed=True)
            elif found[0].lower().startswith("<br"):
                block.add_as(" ", *found.span(), is_fixed=True)
            else:
                block.add_mark()
    block.add(source[at:end], at)
    return list(map(hidden, unseen))
