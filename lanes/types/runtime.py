"""A configured runtime, and what is asked of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, Protocol

SIGNALS = ("grounding_source", "proposals")


Reask = Literal["none", "unseen", "all", None]
"""Which runtimes a command asks again, whatever is cached. None, the default, is each unseen one that is measured."""


def names_lane(names: Iterable[str], id: str) -> bool:
    return any(name in (id, id.partition("/")[0]) for name in names)


class Price(NamedTuple):
    """For a million tokens, in whatever currency the user pays in."""

    input: float
    output: float

    def of(self, input: float, output: float) -> float:
        return (input * self.input + output * self.output) / 1e6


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
    samples: int = 1
    price: Price | None = None
    max_calls: int | None = None
    max_cost: float | None = None
    payer: str = ""
    """The runtime whose budget it shares, for a baseline that was made from that one's settings."""
    load: Sequence[str] = ()
    """The command that puts a folder of documents in its index."""
    documents: Sequence[str] = ()
    """For one that takes documents: the folders of the lanes that it runs, from the project's root."""

    @property
    def has_budget(self) -> bool:
        return self.max_calls is not None or self.max_cost is not None

    def runs(self, lane_id: str) -> bool:
        return self.lanes is None or names_lane(self.lanes, lane_id)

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
    payload: str = ""
    """For a runtime that takes more than the turns' text: the JSON that it gets in their place."""
    edition: str = ""
    """The digest of the edition that it is asked of. Empty for the real documents, or none."""


class Edition(Protocol):
    """A team's documents with some facts edited."""

    digest: str
    originals: str
    """The folder of the real documents, from the project's root."""

    def written(self) -> AbstractContextManager[str]:
        """Gives its own folder."""


Lookup = Callable[[Request], bytes | str]
"""From a request to its replies as JSON, or to the word for its error."""
