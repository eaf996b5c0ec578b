"""Streams the values of JSON Lines and of a JSON array."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from lanes import canonical, limits
from lanes.cases import decoding
from lanes.cases.faults import TOO_DEEP, TOO_LONG, Fault, Record, Unreadable, is_too_long

_SPACE = re.compile(r"[ \t\n]*")


def explain(error: BaseException | None, remedy: str) -> Fault:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        if error.doc[error.pos : error.pos + 1] in tuple("“”„‘’'"):
            return Fault('it is not JSON, which needs straight double quotes (") around text; retype them')
        return Fault(f"it is not JSON ({error.msg}: column {error.colno}); {remedy}")
    if "integer string conversion" in str(error):
        return Fault("it holds a number of thousands of digits; put it in quotes")
    return Fault(str(error))


def json_lines(text: TextIO) -> Iterator[Record]:
    import jsonlines

    number = 0

    def filled() -> Iterator[str]:
        nonlocal number
        for line in decoding.lines(text):
            number += 1
            if not line.isspace():
                yield line

    # Without `loads=`, jsonlines would let the last of two equal keys win, and pick its parser by what is installed.
    reader = jsonlines.Reader(filled(), loads=canonical.loads_strict)  # type: ignore[arg-type]
    value: Any
    while True:
        try:
            value = reader.read(allow_none=True)
        except EOFError:
            return
        except RecursionError:
            value = TOO_DEEP
        except jsonlines.InvalidLineError as error:
            value = explain(error.__cause__, "write one JSON object on each line")
        yield number, value


class _Window:
    """Holds at least one case's worth of the text ahead, and never the whole of a long file."""

    def __init__(self, text: TextIO) -> None:
        self._text, self._held, self._at, self._ended = text, "", 0, False
        self.line = 1

    def advance(self, length: int) -> None:
        self.line += self._held.count("\n", self._at, self._at + length)
        self._at += length

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            if not self._ended and len(self._held) - self._at <= limits.CASE_BYTES:
                more = self._text.read(2 * limits.CASE_BYTES)
                self._held, self._at, self._ended = self._held[self._at :] + more, 0, not more
            space = _SPACE.match(self._held, self._at)
            if not space or space.end() == self._at:
                return self._held[self._at : self._at + 1]
            self.advance(space.end() - self._at)

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.advance(found)
        return found

    def record(self) -> Record:
        self.peek()
        line = self.line
        try:
            value, end = canonical.STRICT.raw_decode(self._held, self._at)
        except json.JSONDecodeError as error:
            cut_short = error.msg.startswith("Unterminated") or error.pos - self._at > limits.CASE_BYTES
            if cut_short and len(self._held) - self._at > limits.CASE_BYTES:
                raise Unreadable(line, TOO_LONG.text) from None
            line += self._held.count("\n", self._at, error.pos)
            raise Unreadable(line, explain(error, "correct it").text) from None
        except (ValueError, RecursionError) as error:
            raise Unreadable(line, explain(error, "").text) from None
        if is_too_long(self._held[self._at : end]):
            raise Unreadable(line, TOO_LONG.text)
        self.advance(end - self._at)
        return line, value


def json_array(text: TextIO) -> Iterator[Record]:
    """Also takes objects that simply follow each other, since JSON Lines is often saved as .json."""
    window = _Window(text)
    if not window.take("["):
        while window.peek():
            yield window.record()
        return
    while not window.take("]"):
        yield window.record()
        if not window.take(",") and window.peek() != "]":
            problem = "a comma is missing before this; add it" if window.peek() else "the closing ] is missing; add it"
            raise Unreadable(window.line, problem)
    if window.peek():
        raise Unreadable(window.line, "there is more after the closing ]; move it inside, or remove it")


def records(text: TextIO, ending: str) -> Iterator[Record]:
    """By the file's ending, unless it is an array of objects under the wrong name."""
    text.seek(0)
    is_array = ending == ".json" or re.match(r"\s*\[\s*\{", text.read(256))
    text.seek(0)
    return json_array(text) if is_array else json_lines(text)
