"""Before a runtime is asked: why its cached replies will not do, and whether the user means to pay for so many."""

from lanes import limits
from lanes.asking.store import CachedStore
from lanes.cache.shelf import key_of
from lanes.errors import LanesError
from lanes.pipeline.estimate import takes_turns
from lanes.pipeline.measure import Work
from lanes.system import events
from lanes.system.text import count
from lanes.types.runtime import Runtime
from lanes.versions import unseen


def get_consent(runtime: Runtime, calls: int) -> None:
    """For a runtime that may cost money and has no budget. Raises LanesError."""
    text = f"This would make {calls:,} calls to {runtime.name}, which has no budget."
    if calls > limits.UNASKED_CALLS and not events.listener().confirms(f"{text} Go on?"):
        raise LanesError(
            f"{text} To allow them, with room for retries, set max_calls = {2 * calls} or a `max_cost` under "
            f"[tool.lanes.runtimes.{runtime.name}]. To ask fewer, give limit=20 or lane=NAME."
        )


class Notice:
    """Counts the calls that a command will make to one runtime, without retries."""

    def __init__(self, runtime: Runtime, store: CachedStore, *, needs_consent: bool) -> None:
        self._runtime, self._store, self._needs_consent = runtime, store, needs_consent
        self._causes = store.why_asked_again()
        self.is_needed = bool(self._causes) or needs_consent
        self._counted: set[bytes] = set()
        self._calls = 0
        self._first_time = 0
        """Those that are for jobs without a report. For the others, the user has paid before."""

    def add(self, work: Work) -> None:
        """A conversation that two splits share is asked once, unless one of them is sealed."""
        inquiry, by_turn, calls = next(work.inquiries()), takes_turns(self._runtime), 0
        counted = set[bytes]() if work.job.private else self._counted
        for request in inquiry.requests if work.job.private else self._store.lacking(inquiry):
            if (key := key_of(request)) not in counted:
                counted.add(key)
                calls += len(request.turns) if by_turn else 1
        self._calls += calls
        if not work.job.path.exists():
            self._first_time += calls

    def give(self) -> None:
        """Raises LanesError."""
        if self._causes and self._calls:
            events.note(
                f"{self._runtime.name} {' and '.join(self._causes)}, so lanes cannot see when it changes, and asks it "
                f"afresh: {count(self._calls, 'call')}. To reuse its replies, {unseen.remedy(self._causes[0])}."
            )
        if self._needs_consent:
            get_consent(self._runtime, self._first_time)
