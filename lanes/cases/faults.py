"""How the readers say that something cannot be read. Their callers add the file's name."""

from bisect import bisect_left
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


class Unclear(str):
    """In place of a cell whose text is not known: why, and what to do. An error only in a column that is used."""


class Places:
    """Numbers the records of one file or several, and says where a number is."""

    def __init__(self, name: str = "") -> None:
        self._files: list[tuple[int, str, str]] = [(0, name, "line")] if name else []

    def add(self, after: int, name: str, unit: str) -> None:
        """The numbers above `after` are those of this file's lines, or of its rows where it has no lines."""
        self._files.append((after, name, unit))

    def _find(self, number: int) -> tuple[str, str, int]:
        after, name, unit = self._files[max(0, bisect_left(self._files, (number,)) - 1)]
        return name, unit, number - after

    def at(self, number: int) -> str:
        name, unit, number = self._find(number)
        return f"{name}:{number}" if unit == "line" else f"{name}, {unit} {number}"

    def other(self, number: int) -> str:
        """For a message that has named one place already."""
        name, unit, number = self._find(number)
        return f"{unit} {number}" + f" of {name}" * (len(self._files) > 1)

    def __str__(self) -> str:
        return self._files[0][1] + " and the others" * (len(self._files) > 1)


Record = tuple[int, Any]
"""A line number, and a value or a Fault."""

TOO_DEEP = Fault(f"it is nested more than {limits.NESTING} deep; flatten it")
TOO_LONG = Fault(f"it is longer than the limit of {limits.CASE_BYTES // limits.MIB} MiB for a case; shorten it")
HALF_CHARACTER = Fault("it holds half of a character (a lone surrogate, such as \\ud83d); remove or complete it")


def is_too_long(text: str) -> bool:
    """Counted in UTF-8 without the line's end, whatever the file's encoding."""
    return len(text) > limits.CASE_BYTES // 4 and len(text.removesuffix("\n").encode()) > limits.CASE_BYTES
