"""What a kind of runtime must supply: the shapes of its settings, and how to start it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lanes.runtimes.versions.observer import Observer
from lanes.types.runtime import SIGNALS, Runtime

AS_MESSAGES = "history_as_messages"

Hearing = Literal["text", "messages", "ids"]
"""What a runtime is given of a case: the turns' text, also a history as messages, or what finds a recorded reply."""


class Shape(NamedTuple):
    """What a setting accepts."""

    accepts: Callable[[Any], bool]
    description: str


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def whole_number(least: int, most: int) -> Shape:
    return Shape(lambda value: type(value) is int and least <= value <= most, f"a whole number, {least} to {most:,}")


TEXT = Shape(_is_text, "text in quotes")
TEXTS = Shape(lambda value: isinstance(value, list) and all(map(_is_text, value)), 'a list of texts, like ["a", "b"]')
TABLE = Shape(lambda value: isinstance(value, dict), "a table, like { top_k = 3 }")
SWITCH = Shape(lambda value: isinstance(value, bool), "true or false")


class Launch(NamedTuple):
    """How to start one process of a runtime."""

    argv: Sequence[str]
    in_flight: int
    """How many conversations it works on at once."""
    hello: Mapping[str, Any] | None = None
    """A first line for a program of our own. Such a program says when it is ready, may stop the run with "fatal",
    and takes conversations in order, so more can be queued than are in flight."""
    environment: Mapping[str, str | None] = {}
    """Variables to set or, with None, to remove."""
    may_be_down: bool = False
    """It reports another machine's failures, so a message of failure does not show that the runtime works."""
    meters_itself: bool = False
    """It counts its own calls and tokens, and asks the budget before each call."""
    is_traced: bool = False
    """It reports the files and variables that the runtime reads."""


class Kind(NamedTuple):
    shapes: Mapping[str, Shape]
    defaults: Mapping[str, Any]
    """A setting that has a shape and no default is required."""
    launch: Callable[[Runtime, Path], Launch]
    """Called only when a reply is missing. May raise LanesError."""
    ingredients: Callable[[Runtime, Observer], Mapping[str, str]]
    """What else its replies depend on. Called often, even during a run, so it must be cheap when nothing changed."""
    inert: frozenset[str] = frozenset()
    """The settings that cannot change an answer."""
    signals: frozenset[str] = frozenset(SIGNALS)
    hears: Callable[[Runtime], Hearing] = lambda runtime: "messages" if runtime.own.get(AS_MESSAGES) else "text"
    replays: bool = True
    """Asking it twice shows whether it repeats itself."""
    unseen: str = ""
    """What its version hash cannot cover, to follow the runtime's name: "is a server"."""
    check: Callable[[Runtime], None] = lambda runtime: None
    """Raises LanesError for settings that do not go together."""
