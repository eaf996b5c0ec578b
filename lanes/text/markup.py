"""A reply as its reader sees it: without Markdown, HTML, LaTeX and invisible characters."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal
from unicodedata import normalize

from lanes.text.citations import without_footnotes
from lanes.text.patterns import pattern

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INVISIBLE = pattern(
    "[\0-\x08\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_MARKED = pattern(r"[`\\]|\*\S|(?<![^\W_])_|~~|\]\(|<[/!a-zA-Z]|&#?\w+;")
_BOLD = pattern(r"(?<![\w*\\])\*\*(\w[^*\n]{0,200}+)(?<=[\w.:!?%)])\*\*(?![\w*])")
"""Most replies have no other markup, and so never wait for the parser."""
_DISGUISING = pattern(
    r"\\|\$[^$\n]{0,200}[^$\s\\]\$|~~|\]\(|\[\^?\d|<[/!a-zA-Z]|&#?\w+;"
    r"|\*(?<=[\w'’].)\*{0,2}[\w'’]|`(?<=[\w'’].)[\w'’]|_['’]|_(?<=['’].)"  # emphasis inside a word
)
"""Every reply is searched for this, which is quick only while each alternative begins with a fixed character."""
_WIDE = pattern("[Ａ-ｚ]")
PUNCTUATION = str.maketrans("‘’‚‛ʼ′´“”„‟\u2010\u2011\u2012\u2212\u2044", "'''''''\"\"\"\"----/")
_FORMATTING = pattern(r"</?(a|answer|b|code|em|font|i|ins|kbd|mark|q|small|span|strong|sub|tt|u|wbr)\b|<!--", re.I)
_LAYOUT = pattern(r"</?(blockquote|br|div|h\d|hr|li|ol|p|pre|table|tbody|td|th|thead|tr|ul)\b", re.I)
_STRIKING = pattern(r"<(/?)(s|del|strike)\b", re.IGNORECASE)
_NUMBERED = pattern(r"^[ \t]{0,8}\d{1,2}[.)][ \t]+(?=\S)", re.MULTILINE)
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
    for command, replacement in _LATEX if "\\" in text else ():
        text = re.sub(command, replacement, text)
    return text


def normalized(text: str, form: Literal["NFKC", "NFKD"] = "NFKC") -> str:
    """In linear time: sorting a run of combining marks is quadratic, so one longer than any script's is cut up."""
    if len(text) < 64:
        return normalize(form, text)
    return "".join([normalize(form, piece) for piece in re.split(r"((?:[^\w\s\0-\x7f]|[\uff9e\uff9f]){64})", text)])


def visible(text: str) -> str:
    """With each character in its usual form. A power or a fraction is first set apart, or 10² would become 102."""
    if not text.isascii():
        text = re.sub("(?=[¼-¾⅐-⅞])", " ", re.sub("[⁰¹²³⁴-⁹⁻]+", r"^\g<0>", text.replace("´", "'")))
        text = normalized(text).translate(PUNCTUATION)
    return _INVISIBLE.sub("", text)


def _without_markup(text: str, with_struck: bool) -> str:
    text = _without_latex(text) if "$" in text or "\\" in text else text
    text = without_footnotes(text) if "[" in text else text
    text = _BOLD.sub(r"\1", text) if "**" in text and "`" not in text else text
    if not _MARKED.search(text):
        return text
    pieces = re.findall(rf"[^\n]{{1,{_LONGEST_PARSED}}}|\n", text)
    return "".join("".join(_rendered(it, with_struck)) if _MARKED.search(it) else it for it in pieces)


def plain(text: str, *, with_struck: bool = False) -> str:
    """What is struck through has been taken back, and is left out. So are the numbers of a list."""
    text = _without_markup(text, with_struck)
    if "\n" in text and len(_NUMBERED.findall(text)) > 1:
        text = _NUMBERED.sub("", text)
    return visible(text)


def readable(text: str, *, with_struck: bool = False) -> str:
    """As much of `plain` as `Tokens` needs, so that most replies can be quoted just as they were written.

    `Tokens` itself sees through emphasis around words, and through the forms of a character.
    """
    if _DISGUISING.search(text):
        text = _without_markup(text, with_struck)
    if text.isascii() and text.isprintable():
        return text
    return visible(text) if _WIDE.search(text) else _INVISIBLE.sub("", text)
