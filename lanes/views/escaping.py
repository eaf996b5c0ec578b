"""Keeps text as text in XML, Markdown, LaTeX and spreadsheets."""

import re
import unicodedata

from lanes.system.text import safe

_PLAIN = re.compile(r"(?!.*(?:www\.|(?<![^\W_])_|_(?![^\W_])))[^\W_][\w ,./=()+%-]*", re.IGNORECASE)
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\ they would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def xml(text: str) -> str:
    """Spells out what XML 1.0 cannot hold even as a reference. The writer escapes the markup."""
    return safe(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")


def _one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def code(text: str) -> str:
    """A Markdown code span: the one place where GitHub makes no link, mention or emoji of anything."""
    text = _one_line(text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def markdown(text: str) -> str:
    """For the middle of a line."""
    return text if not text or _PLAIN.fullmatch(text) else code(text)


def _markdown_word(found: re.Match[str]) -> str:
    if found["code"] is not None:
        return code(found["code"]) + found[0].rpartition("`")[2]
    word = found[0].lstrip("“(").rstrip("”).,;:")
    return found[0] if not word or _PLAIN.fullmatch(word.replace("'", "")) else found[0].replace(word, code(word), 1)


def markdown_sentences(message: str) -> str:
    """A message of ours, whose backticks mark code. So that it reads as prose, only its odd words become code too."""
    return re.sub(r"(?<!\S)`(?P<code>[^`]+)`(?=[.,;:]?(?:\s|$))[.,;:]?|\S+", _markdown_word, _one_line(message))


def markdown_cell(text: str) -> str:
    return markdown(text).replace("|", "\\|")


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))


def spreadsheet(text: str) -> str:
    """An apostrophe goes before whatever a spreadsheet could take for a formula."""
    text = safe(text)
    first = unicodedata.normalize("NFKC", text.lstrip()[:1])
    return f"'{text}" if first.startswith(("=", "+", "-", "@")) else text
