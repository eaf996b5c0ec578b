"""Printing. Text from cases and replies passes through here, and can neither move the cursor nor change colours."""

import os
import sys
from typing import TextIO

from lanes.system.text import safe

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}
_status_shown = False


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
