"""A configured runtime, and what is asked of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

SIGNALS = ("grounding_source", "proposals")


Reask = Literal["unseen", "all", None]
"""Which runtimes a command asks again, whatever is cached."""


class Runtime(NamedTuple):
    name: str
    kind: str
    own: Mapping[str, Any]
    """The settings that belong to its kind, with their defaults filled in."""
    signals: frozenset[str] = frozenset(SIGNALS)
    watch: Sequence[str] = ()
    env: Sequence[str] = ()
    version: str = ""
    deterministic: bool = True
    baseline: str | None = None
    lanes: Sequence[str] | None = None
    gate: bool | Sequence[str] = True
    timeout: float = 120
    retries: int = 0
    workers: int = 1
    concurrency: int = 1
    max_age: float | None = None
    """In seconds."""
    signals_assumed: bool = False
    """`signals` is not set. A Python target that turns out to be no factory then gives none."""

    @property
    def where(self) -> str:
        return f"pyproject.toml: [tool.lanes.runtimes.{self.name}]"

    @property
    def startup_timeout(self) -> float:
        return max(60, 5 * self.timeout)


class Request(NamedTuple):
    """One asking of one conversation. Each sample is really asked, and a replay is sample 1."""

    turns: tuple[str, ...]
    sample: int = 0
    told: str = ""
    """For a runtime that takes more than the turns' text: the JSON that it gets in their place."""


Lookup = Callable[[Request], bytes | str]
"""From a request to its replies as JSON, or to the word for its error."""
