"""What a job asks of a runtime, and what it gets back. A job may make any number of inquiries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lanes.types.runtime import Lookup, Request, Runtime


class Inquiry(NamedTuple):
    runtime: Runtime
    requests: Iterable[Request]
    label: str
    patient: bool = False
    """Ask every request, however many fail. It is for the splits whose errors never block."""
    optional: bool = False
    """A runtime that cannot run gives errors instead of stopping the build, as a baseline does."""
    judges: bool = False
    """It is asked as the judge of another's replies."""


class Usage(NamedTuple):
    """What an inquiry took, and which version of the runtime answered it."""

    runtime: Runtime
    declared: Mapping[str, str]
    asked: int
    cached: int
    traced: Mapping[str, str] = {}
    manifest: str = ""
    """The name of `traced` in the cache. Empty if the cache does not hold the replies."""
    failures: Sequence[Mapping[str, str]] = ()
    reused: int = 0
    """Those of `cached` that an earlier command asked."""
    oldest: int | None = None
    """When the earliest of its replies was given, as the cache counts time."""


class Answers(NamedTuple):
    lookup: Lookup
    usage: Usage | None = None
    """None when they do not come from a configured runtime."""
    is_function: bool = False
    """The runtime has turned out to be a Python target that is no factory."""


Ask = Callable[[Inquiry], Answers]
