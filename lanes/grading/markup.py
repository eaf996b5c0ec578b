"""A reply as its reader sees it: without Markdown, HTML, LaTeX and invisible characters."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from lanes.reading.tokens import normalized

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INVISIBLE = re.compile(
    "[\0-\x08\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_PLAIN = str.maketrans("‘’‚‛ʼ′´“”„‟\u2010\u2011\u2012\u2212\u2044", "'''''''\"\"\"\"----/")
_MARKED = re.compile(r"[*_`~\\]|\]\(|<[/!a-zA-Z]|&#?\w+;")
_FORMATTING = re.compile(r"</?(a|answer|b|code|em|font|i|ins|mark|small|span|strong|sub|u|wbr)\b|<!--", re.IGNORECASE)
_LAYOUT = re.compile(r"</?(br|div|h\d|li|ol|p|pre|table|td|th|tr|ul)\b", re.IGNORECASE)
_STRIKING = re.compile(r"<(/?)(s|del|strike)\b", re.IGNORECASE)
_REFERENCE = re.compile(r"(?<=\S)(?<![:=(])(?<! is) ?\[\^?\d{1,3}\](?!\()")
"""A citation, like the "[2]" of "It costs $40 [2].", or a link's label."""
_NUMBERED = re.compile(r"^[ \t]{0,8}\d{1,2}[.)][ \t]+(?=\S)", re.MULTILINE)
_LATEX = (
    (r"\\[dt]?frac\{([^{}]{1,40})\}\{([^{}]{1,40})\}", r"\1/\2"),
    (r"\\(?:text\w{0,4}|math\w{2,3}|boxed|emph|operatorname)\{|\{(?=,\})|(?<=\{,)\}|\\[()\[\]]", ""),
    (r"\\[,;! ]", " "),
    (r"\^\{?\\circ", "°"),
    (r"\\sqrt\{?", "√"),
    (r"\^\{", "^"),
    (r"\}", ""),
)
_LONGEST_PARSED = 2000
"""The Markdown parser is slower than linear on some lines, so a longer one is given to it in pieces."""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")


def _rendered(line: str, with_struck: bool) -> Iterator[str]:
    """Only inline markup is parsed. As a block, the reply "1994." would be an empty list."""
    struck = 0
    for token in _parser().parseInline(re.sub(r"(?<=\d)\*(?=\d)", "×", line))[0].children or ():
        html = token.content if token.type == "html_inline" else ""
        if token.tag == "s":
            struck += token.nesting
        elif tag := _STRIKING.match(html):
            struck += -1 if tag[1] else 1
        elif _LAYOUT.match(html):
            yield "\n"
        elif (with_struck or struck <= 0) and not _FORMATTING.match(html):  # List<String> is no tag
            yield token.content


def _without_latex(text: str) -> str:
    text = re.sub(r"\$\$?([^$\n]{0,200}[^$\s\\])\$\$?(?!\d)", r"\1", text)
    for pattern, replacement in _LATEX if "\\" in text else ():
        text = re.sub(pattern, replacement, text)
    return text


def visible(text: str) -> str:
    """With each character in its usual form. A power or a fraction is first set apart, or 10² would become 102."""
    if not text.isascii():
        text = re.sub("(?=[¼-¾⅐-⅞])", " ", re.sub("[⁰¹²³⁴-⁹⁻]+", r"^\g<0>", text.replace("´", "'")))
        text = normalized(text).translate(_PLAIN)
    return _INVISIBLE.sub("", text)


def plain(text: str, *, with_struck: bool = False) -> str:
    """What is struck through has been taken back, and is left out."""
    text = _without_latex(text) if "$" in text or "\\" in text else text
    if "[" in text and not with_struck:
        text = _REFERENCE.sub("", text)
    if _MARKED.search(text):
        pieces = re.findall(rf"[^\n]{{1,{_LONGEST_PARSED}}}|\n", text)
        text = "".join("".join(_rendered(it, with_struck)) if _MARKED.search(it) else it for it in pieces)
    if "\n" in text and len(_NUMBERED.findall(text)) > 1:
        text = _NUMBERED.sub("", text)
    return visible(text)
