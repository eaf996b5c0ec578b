"""How the readers say that something cannot be read. Their callers add the file's name."""

from typing import Any, NamedTuple

from lanes import limits


class Fault(NamedTuple):
    """A record that cannot be read. The text says what is wrong and what to do."""

    text: str


class Unreadable(Exception):
    """Nothing from this line on can be read."""

    def __init__(self, line: int, text: str) -> None:
        super().__init__(text)
        self.line, self.text = line, text


Record = tuple[int, Any]
"""A line number, and a value or a Fault."""

TOO_DEEP = Fault(f"it is nested more than {limits.NESTING} deep; flatten it")
TOO_LONG = Fault(f"it is longer than the limit of {limits.CASE_BYTES // limits.MIB} MiB for a case; shorten it")
HALF_CHARACTER = Fault("it holds half of a character (a lone surrogate, such as \\ud83d); remove or complete it")


def is_too_long(text: str) -> bool:
    """Counted in UTF-8 without the line's end, whatever the file's encoding."""
    return len(text) > limits.CASE_BYTES // 4 and len(text.removesuffix("\n").encode()) > limits.CASE_BYTES
