"""Text for people. What comes from cases and replies can neither move the cursor nor change colours."""

import re
import textwrap
from typing import NamedTuple

_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Line(NamedTuple):
    """Something to say. Work makes these, and only the edge prints them."""

    text: str = ""
    style: str = ""
    """One of "bold", "dim", a colour, "warning" or "error"."""
    folds: bool = False
    """A terminal folds it. A log keeps it on one line, for `tail -1`."""


def safe(text: str) -> str:
    """The text with every control character but the newline spelled out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def clip(text: str, limit: int = 200) -> str:
    """The text on one line, cut to `limit` characters."""
    text = " ".join(text[: limit * 8].split())
    return text if len(text) <= limit else text[: limit - 3] + "..."


def clip_turn(turn: str, limit: int = 200) -> str:
    """`clip` for a turn, whose question comes after any context: as many of its last paragraphs as fit."""
    *before, shown = (" ".join(paragraph.split()) for paragraph in turn.strip().split("\n\n"))
    if len(shown) > limit:
        half = (limit - 5) // 2
        return f"{shown[:half]} ... {shown[-half:]}"
    while before and len(before[-1]) + len(shown) + 5 <= limit:
        shown = f"{before.pop()} {shown}".strip()
    return f"... {shown}" if before and len(shown) + 4 <= limit else shown


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quoted(text: str) -> str:
    """Someone else's lines, marked so that no CI log takes one for a command."""
    return "\n".join(f"  | {line}" for line in text.rstrip().splitlines())


def wrap(text: str, first: str = "", rest: str | None = None) -> str:
    """A paragraph folded for an 80-column terminal."""
    if len(first) + len(text) <= 80:
        return first + text
    indent = " " * len(first) if rest is None else rest
    lines = textwrap.wrap(
        text, 80, initial_indent=first, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    # A line that begins with "::" is a command to GitHub Actions, however far it is indented.
    return "\n".join(re.sub(r"^(\s*)::", r"\1\\::", line) for line in lines)
