"""What a runtime says back for one turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NotRequired, TypedDict, get_args, get_origin


class NamedSource(TypedDict):
    """A source that a citation can name."""

    id: str
    """The chunks of one file may share it."""
    text: str
    """Empty if only its name was given."""
    names: NotRequired[list[str]]
    """What else it may be cited or expected by: a title, a URL, a file's name or another id."""


class Step(TypedDict):
    """One call of a tool. What it took and gave may be any JSON value."""

    name: str
    arguments: Any
    result: Any


@dataclass(frozen=True)
class Reply:
    """One reply. Only `surface` is required: a signal that the runtime does not give stays None."""

    surface: str
    """What the user would read."""
    walk_surface: str | None = None
    """The chain of reasoning, as text."""
    grounding_source: str | None = None
    """Where the answer came from. "none" and "oov" say that nothing grounds it."""
    proposals: int | None = None
    """How many facts the runtime proposed to store from this turn."""
    trace_hash: str | None = None
    """A digest of how the reply was reached. Two replays must agree on it."""
    refused: bool | None = None
    """A typed refusal."""
    truncated: bool | None = None
    """A token limit cut the reply off. It is counted, and passes no lane."""
    answer: str | None = None
    """The final answer alone, which is graded unless the prose takes it back."""
    sources: Sequence[str | NamedSource] | None = None
    """The passages that it answered from."""
    usage: Mapping[str, int] | None = field(default=None, compare=False)
    """Its `input_tokens` and `output_tokens`. They are counted and not stored, so a scorer never sees them."""
    has_secret: bool | None = None
    """lanes sets it when it has masked a secret in `surface` or `answer`."""
    citations: Sequence[str] | None = None
    """The sources that it cites, each by its id or another of its names."""
    steps: Sequence[Step] | None = None
    """The tools that it called, in order."""

    @property
    def with_answer(self) -> str:
        """The surface, and below it a typed answer that it lacks."""
        return self.surface if not self.answer or self.answer in self.surface else f"{self.surface}\n{self.answer}"

    @property
    def passages(self) -> list[str]:
        """The text of each source."""
        return [source if isinstance(source, str) else source["text"] for source in self.sources or ()]


def _stored_type(annotation: Any) -> type:
    given = (get_args(annotation) or [annotation])[0]
    return list if get_origin(given) is Sequence else given


FIELDS: Mapping[str, Any] = {it.name: _stored_type(it.type) for it in fields(Reply) if it.compare}
"""The type of each field that is stored. It decides what a worker sends, and what the build accepts and caches."""


def from_stored(stored: Mapping[str, Any]) -> Reply:
    """For a reply as the cache or a report holds it, whose fields were checked when it arrived.

    It passes over `__init__`, which takes six times as long to set every field. The class holds the defaults.
    """
    reply = object.__new__(Reply)
    vars(reply).update(stored)
    return reply
