"""Streams the values of JSON Lines and of a JSON array, and reads a JSON object that is a whole file."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TextIO

from lanes import canonical, limits
from lanes.cases.faults import TOO_DEEP, TOO_LONG, Document, Fault, Record, bounded_lines, is_too_long

_SPACE = re.compile(r"[ \t\n]*")


def explain(error: BaseException | None, remedy: str = "correct it") -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP.text
    if isinstance(error, json.JSONDecodeError):
        if error.doc[error.pos : error.pos + 1] in tuple("“”„‘’'"):
            return 'it is not JSON, which needs straight double quotes (") around text; retype them'
        return f"it is not JSON ({error.msg}: column {error.colno}); {remedy}"
    if "integer string conversion" in str(error):
        return "it holds a number of thousands of digits; put it in quotes"
    return str(error)


def _lines(text: TextIO) -> Iterator[Record]:
    import jsonlines

    number = 0

    def filled() -> Iterator[str]:
        nonlocal number
        for line in bounded_lines(text):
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
            value = Fault(explain(error.__cause__, "write one JSON object on each line"))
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
                raise Fault(TOO_LONG, line) from None
            line += self._held.count("\n", self._at, error.pos)
            raise Fault(explain(error), line) from None
        except (ValueError, RecursionError) as error:
            raise Fault(explain(error), line) from None
        if is_too_long(self._held[self._at : end]):
            raise Fault(TOO_LONG, line)
        self.advance(end - self._at)
        return line, value


def _array(text: TextIO) -> Iterator[Record]:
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
            raise Fault(problem, window.line)
    if window.peek():
        raise Fault("there is more after the closing ]; move it inside, or remove it", window.line)


def _document(text: TextIO, decoder: json.JSONDecoder) -> Document | None:
    """None for any JSON but one object."""
    start = text.read(limits.CASE_BYTES + 2).lstrip()
    if not start.startswith("{"):
        return None
    with suppress(ValueError, RecursionError):  # it is longer than that, or the whole will show what is wrong
        if start[decoder.raw_decode(start)[1] :].strip():
            return None
    text.seek(0)
    content = text.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        size = limits.DOCUMENT_BYTES // limits.MIB
        raise Fault(f"it is longer than the limit of {size} MiB for one JSON object; save it as JSON Lines", 1)
    try:
        return Document(decoder.decode(content))
    except (ValueError, RecursionError) as error:
        raise Fault(explain(error), getattr(error, "lineno", 1)) from None


def records(text: TextIO, ending: str, whole: json.JSONDecoder | None) -> Iterable[Record]:
    """By the file's ending, unless it is an array of objects under the wrong name."""
    if whole and ending == ".json" and (document := _document(text, whole)) is not None:
        return [(1, document)]
    text.seek(0)
    is_array = ending == ".json" or re.match(r"\s*\[\s*\{", text.read(256))
    text.seek(0)
    return _array(text) if is_array else _lines(text)
