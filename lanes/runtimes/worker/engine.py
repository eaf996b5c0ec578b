"""What a worker runs, which is one of three ways to turn conversations into replies, and what a reply may hold."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

Message = dict[str, str]
Turns = list[Any]
"""Each is a text. For a runtime that takes messages, a case with a history is one turn that is a list of those."""
RawReplies = Sequence[object]
"""One for each turn: a string, a `lanes.Reply` or a mapping."""

notices: list[dict[str, Any]] = []
"""What an engine has to tell the build before its next reply: a "warning", or events of a "trace"."""


class Blocking(NamedTuple):
    """Runs on the main thread, or on one thread for each conversation in flight."""

    converse: Callable[[Turns], RawReplies]


class Awaiting(NamedTuple):
    """Runs on one lasting event loop."""

    converse: Callable[[Turns], Awaitable[RawReplies]]


class Batching(NamedTuple):
    """Is given all the conversations in flight at once. An error in the result fails that conversation alone."""

    converse: Callable[[list[Turns]], Sequence[RawReplies | Exception]]


Engine = Blocking | Awaiting | Batching


class Failed(Exception):
    """Fails one conversation, with a message and no traceback."""

    def __init__(self, word: str, message: str) -> None:
        """`word` is "exception", "timeout", "protocol" or "incomplete"."""
        super().__init__(message)
        self.word = word


class Fatal(Exception):
    """Stops the run, because every other conversation would fail the same way. The message says what to do."""


ABSENT: Any = object()


def field(value: Any, name: str, default: Any = None) -> Any:
    """A key of a mapping, or an attribute of any other object that is no JSON value."""
    if isinstance(value, Mapping):
        return value.get(name, default)
    return default if value is None or isinstance(value, (str, int, float, list)) else getattr(value, name, default)


def as_text(value: object) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, (str, int, float)) else None


def _id(value: object) -> str | None:
    return str(value) if isinstance(value, (str, int)) and not isinstance(value, bool) else None


def _source(value: object) -> object:
    if isinstance(value, str):
        return value
    id, text = _id(field(value, "id")), field(value, "text")
    return {"id": id, "text": text} if id is not None and isinstance(text, str) else None


def _step(value: object) -> object:
    step = {name: field(value, name) for name in ("name", "arguments", "result")}
    if not isinstance(step["name"], str) or field(value, "arguments", field(value, "result", ABSENT)) is ABSENT:
        return None
    try:
        return json.loads(json.dumps(step, default=str), parse_constant=str)  # what JSON lacks becomes text
    except (TypeError, ValueError, RecursionError):
        return None


def _list_of(convert: Callable[[object], object]) -> Callable[[object], object]:
    def converted(value: object) -> object:
        items = [convert(item) for item in (value if isinstance(value, (list, tuple)) else [value])]
        return None if None in items else items

    return converted


class LooseField(NamedTuple):
    """A runtime may use its name for an object of its own, so a value of another shape is left out."""

    convert: Callable[[object], Any]
    """To its stored form, or to None."""
    description: str


LOOSE_FIELDS = {
    "answer": LooseField(as_text, "a text or a number"),
    "sources": LooseField(_list_of(_source), "a list of texts, or of objects with `id` and `text`"),
    "citations": LooseField(_list_of(_id), "a list of ids"),
    "steps": LooseField(_list_of(_step), "a list of objects with `name`, `arguments` and `result`"),
}
