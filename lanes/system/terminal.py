"""Printing. Text from cases and replies passes through here, and can neither move the cursor nor change colours."""

import os
import re
import sys
from typing import TextIO

_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}
_status_shown = False


def safe(text: str) -> str:
    """The text with every control character but the newline spelled out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def clip(text: str, limit: int = 200) -> str:
    """The text on one line, cut to `limit` characters."""
    text = " ".join(text[: limit * 8].split())
    return text if len(text) <= limit else text[: limit - 3] + "..."


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quoted(text: str) -> str:
    """Someone else's lines, marked so that no CI log takes one for a command."""
    return "\n".join(f"  | {line}" for line in text.rstrip().splitlines())


def wrap(text: str, first: str = "", rest: str | None = None) -> str:
    """A paragraph folded for an 80-column terminal."""
    if len(first) + len(text) <= 80:
        return first + text
    import textwrap

    indent = " " * len(first) if rest is None else rest
    lines = textwrap.wrap(
        text, 80, initial_indent=first, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    # A line that begins with "::" is a command to GitHub Actions, however far it is indented.
    return "\n".join(re.sub(r"^(\s*)::", r"\1\\::", line) for line in lines)


def is_interactive(stream: TextIO) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def say(text: str = "", style: str = "", stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if stream is None:  # it was closed before we started
        return
    status("")
    encoding = stream.encoding or "utf-8"
    text = safe(text).encode(encoding, "backslashreplace").decode(encoding)
    if style and is_interactive(stream) and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    try:
        stream.write(text + "\n")
        stream.flush()
    except OSError:  # `doit | head` must still finish, and exit with its verdict
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def warn(text: str) -> None:
    say(f"warning: {text}", "yellow", sys.stderr)


def complain(text: str) -> None:
    say(f"error: {text}", "red", sys.stderr)


def status(text: str) -> None:
    """Replace the transient last line of an interactive terminal."""
    global _status_shown
    if text or _status_shown:
        sys.stderr.write(f"\r\x1b[K{safe(text)}")
        sys.stderr.flush()
        _status_shown = bool(text)
