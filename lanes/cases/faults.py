"""What the readers of tables give: records, the faults in them, and where each is."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import Any, TextIO

from lanes import limits

Record = tuple[int, Any]
"""A line's number, and the value that begins there or a Fault."""


class Fault(Exception):
    """Something that cannot be read. The text says what is wrong and what to do, and callers add where it is.

    A reader gives one in place of a record if it can read on, and raises one with its `line` if it cannot.
    One about a single cell has a text that follows the column's name.
    """

    def __init__(self, text: str, line: int = 0) -> None:
        super().__init__(text)
        self.text, self.line = text, line

    def in_column(self, name: str) -> "Fault":
        return Fault(f'"{name}" {self.text}')


class Document(dict[str, Any]):
    """An object that is a whole JSON or YAML document. It may be one row, or hold the rows."""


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
        return f"{unit} {number} of {name}" if len(self._files) > 1 else f"{unit} {number}"

    def __str__(self) -> str:
        first = self._files[0][1]
        return f"{first} and the others" if len(self._files) > 1 else first


TOO_DEEP = Fault(f"it is nested more than {limits.NESTING} deep; flatten it")
TOO_LONG = f"it is longer than the limit of {limits.CASE_BYTES // limits.MIB} MiB for a case; shorten it"
HALF_CHARACTER = Fault("it holds half of a character (a lone surrogate, such as \\ud83d); remove or complete it")


def is_too_long(text: str) -> bool:
    """Counted in UTF-8 without the line's end, whatever the file's encoding."""
    return len(text) > limits.CASE_BYTES // 4 and len(text.removesuffix("\n").encode()) > limits.CASE_BYTES


def bounded_lines(text: TextIO) -> Iterator[str]:
    """Raises Fault at a line over the limit: it may never end, so nothing after it is read."""
    surely_short = limits.CASE_BYTES // 4
    for number, line in enumerate(iter(partial(text.readline, limits.CASE_BYTES + 2), ""), 1):
        if len(line) > surely_short and is_too_long(line):
            raise Fault(TOO_LONG, number)
        yield line
