"""What a job asks of a runtime, and what it gets back. A job may make any number of inquiries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from lanes.types.runtime import Edition, Lookup, Request, Runtime


class Inquiry(NamedTuple):
    runtime: Runtime
    requests: Iterable[Request]
    subject: str
    """What it is asked for: as a rule, a job's name."""
    role: Literal["", "baseline", "judge", "writer"] = ""
    patient: bool = False
    """Ask every request, however many fail. It is for the splits whose errors never block."""
    run: str = ""
    """The run that it is a part of, where that is not named by its `label`."""
    editions: Mapping[str, Edition] = {}
    """Those that its requests name, by digest."""

    @property
    def label(self) -> str:
        return f"{self.subject} ({self.role})" if self.role else self.subject

    @property
    def optional(self) -> bool:
        """A baseline that cannot run gives errors instead of stopping the build."""
        return self.role == "baseline"

    @property
    def judges(self) -> bool:
        return self.role == "judge"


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
    oldest: int | None = None
    """When the earliest of its replies was given, as the cache counts time."""

    def since(self, time: int) -> "Usage":
        """With replies that were given as early as that."""
        return self._replace(oldest=time if self.oldest is None else min(time, self.oldest))

    def counts_only(self) -> "Usage":
        """What may leave a holdout's vault."""
        return Usage(self.runtime, self.declared, self.asked, self.cached)


class Answers(NamedTuple):
    lookup: Lookup
    usage: Usage | None = None
    """None when they do not come from a configured runtime."""
    is_function: bool = False
    """The runtime has turned out to be a Python target that is no factory."""


Ask = Callable[[Inquiry], Answers]
