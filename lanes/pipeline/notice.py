"""Before a runtime is asked: why its cached replies will not do, and whether the user means to pay for so many."""

from collections import Counter

from lanes import limits
from lanes.asking.store import CachedStore
from lanes.cache.shelf import key_of
from lanes.errors import LanesError
from lanes.pipeline.estimate import takes_turns
from lanes.pipeline.measure import Work
from lanes.reports import stored
from lanes.system import events
from lanes.system.text import count
from lanes.types.runtime import Runtime
from lanes.versions import unseen


class Consent:
    """Counts the calls of one command that are new to the user, may cost money, and are under no budget."""

    def __init__(self) -> None:
        self._calls: Counter[str] = Counter()
        self._given: set[str] = set()

    def get(self, runtime: Runtime, calls: int) -> None:
        """Raises LanesError."""
        payer = runtime.payer or runtime.name
        self._calls[payer] += calls
        if self._calls[payer] <= limits.UNASKED_CALLS or payer in self._given:
            return
        text = f"This would make at least {self._calls[payer]:,} calls to {payer}, which has no budget."
        if not events.listener().confirms(f"{text} Go on?"):
            raise LanesError(
                f"{text} To allow them, set `max_calls` or `max_cost` under [tool.lanes.runtimes.{payer}]; "
                "`doit plan` counts them all. To ask fewer, give limit=20 or lane=NAME."
            )
        self._given.add(payer)


class Notice:
    """Counts the calls that a command will make to one runtime, without retries."""

    def __init__(self, runtime: Runtime, store: CachedStore, consent: Consent | None) -> None:
        """Without `consent`, none is needed."""
        self._runtime, self._store, self._consent = runtime, store, consent
        self._causes = store.why_asked_again()
        self.is_needed = bool(self._causes or consent)
        self._counted: set[bytes] = set()
        self._calls = 0
        self._first_time = 0
        """Those for more cases than a job's report has. For as many as that, the user has paid before."""

    def add(self, work: Work) -> None:
        """A conversation that two splits share is asked once, unless one of them is sealed."""
        inquiry, by_turn, calls = next(work.inquiries()), takes_turns(self._runtime), 0
        counted = set[bytes]() if work.job.private else self._counted
        for request in inquiry.requests if work.job.private else self._store.lacking(inquiry):
            if (key := key_of(request)) not in counted:
                counted.add(key)
                calls += len(request.turns) if by_turn else 1
        self._calls += calls
        known = head["n"] if (head := stored.head_if_intact(work.job.path)) else 0
        if len(work.cases) > known:
            self._first_time += calls - calls * known // len(work.cases)

    def give(self) -> None:
        """Raises LanesError."""
        if self._causes and self._calls:
            events.note(
                f"{self._runtime.name} {' and '.join(self._causes)}, so lanes cannot see when it changes, and asks it "
                f"afresh: {count(self._calls, 'call')}. To reuse its replies, {unseen.remedy(self._causes[0])}."
            )
        if self._consent:
            self._consent.get(self._runtime, self._first_time)
