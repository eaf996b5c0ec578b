"""What a runtime says back for one turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, get_args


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
    sources: Sequence[str] | None = None
    """The passages that it answered from."""
    usage: Mapping[str, int] | None = field(default=None, compare=False)
    """Its `input_tokens` and `output_tokens`. They are counted and not stored, so a scorer never sees them."""
    has_secret: bool | None = None
    """lanes sets it when it has masked a secret in `surface` or `answer`."""


FIELDS: dict[str, Any] = {it.name: (get_args(it.type) or [it.type])[0] for it in fields(Reply) if it.compare}
"""The type that each stored field has when it is given."""
FIELDS["sources"] = list
