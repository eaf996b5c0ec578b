"""What a runtime says back for one turn."""

from dataclasses import dataclass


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
    """A token limit cut the reply off. It is scored as it stands, and counted."""
