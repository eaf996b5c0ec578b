"""What a worker runs: one of three ways to turn conversations into replies."""

from collections.abc import Awaitable, Callable, Sequence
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
