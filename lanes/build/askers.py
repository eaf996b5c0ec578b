"""One command's asking through the cache. It first says why cached replies will not do, and gets leave to pay."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property, partial

from lanes import limits
from lanes.asking.accounts import Accounts
from lanes.asking.asker import Asker
from lanes.asking.guard import Guard
from lanes.asking.inquiry import Answers, Inquiry
from lanes.asking.store import CachedStore
from lanes.build.estimate import takes_turns
from lanes.build.measure import Work
from lanes.cache import dates, packs
from lanes.cache.remote import Remote
from lanes.errors import LanesError
from lanes.project.config import Project
from lanes.reports import stored
from lanes.runtimes.declared import declared
from lanes.runtimes.kinds import calls_a_server, is_reasked
from lanes.runtimes.protocol import RuntimeStopped
from lanes.runtimes.versions import unseen
from lanes.runtimes.versions.observer import Observer
from lanes.system import events
from lanes.system.text import count
from lanes.types.runtime import Reask, Runtime

Opening = AbstractContextManager[Work]
"""A holdout's work can be used only inside its vault."""


class _Consent:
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


def _coming_calls(runtime: Runtime, store: CachedStore, coming: Iterable[Opening]) -> tuple[int, int]:
    """Without retries. Then those for more cases than a job's report has: for as many, the user has paid before."""
    total, first_time, shared = 0, 0, set[bytes]()
    for opening in coming:
        with suppress(LanesError), opening as work:  # a fault is reported in its turn
            inquiry, by_turn, calls = next(work.inquiries()), takes_turns(runtime), 0
            counted = set() if work.job.private else shared  # what two splits share is asked once, unless one is sealed
            for request in inquiry.requests if work.job.private else store.lacking(inquiry):
                if (key := packs.key_of(request)) not in counted:
                    counted.add(key)
                    calls += len(request.turns) if by_turn else 1
            known = report.n if (report := stored.read_if_intact(work.job.path)) else 0
            total += calls
            if len(work.cases) > known:
                first_time += calls - calls * known // len(work.cases)
    return total, first_time


class Askers:
    """One for each runtime, made when it is first needed."""

    def __init__(
        self,
        project: Project,
        observer: Observer,
        accounts: Accounts,
        reask: Reask,
        scheduler: str | None = None,
        *,
        is_a_look: bool = False,
    ) -> None:
        """For a look at a few cases, what the runtimes print is shown, and their latest runs stay whole."""
        self._project, self._observer, self._accounts = project, observer, accounts
        self.reask, self._scheduler, self._is_a_look = reask, scheduler, is_a_look
        self._askers: dict[str, Asker[CachedStore]] = {}
        self._consent, self._forewarned = _Consent(), set[str]()
        self._began, self._runs_lock = dates.now(), threading.Lock()
        self._earlier_runs: dict[str, dict[str, int]] = {}
        """By version, what this command found recorded."""

    def __iter__(self) -> Iterator[Asker[CachedStore]]:
        return iter(list(self._askers.values()))

    @cached_property
    def remote(self) -> Remote | None:
        project = self._project
        if project.remote_cache is None:
            return None
        return Remote(project.root, project.remote_cache, project.remote_cache_read_only)

    def share(self, versions: Iterable[str]) -> None:
        for version in sorted(versions):
            if self.remote:
                self.remote.share(packs.root(self._project.cache) / version)

    def of(self, runtime: Runtime) -> Asker[CachedStore]:
        if runtime.name not in self._askers:
            guard = Guard(runtime, self._observer)
            store = CachedStore(guard, self.remote, self.reask)
            if self._is_a_look:
                store.spare_the_last_run()
            self._askers[runtime.name] = Asker(guard, store, self._accounts, self._scheduler, echo=self._is_a_look)
        return self._askers[runtime.name]

    def begin_run(self, runtime: Runtime, name: str) -> None:
        """Recorded before anything is asked, since that may stop at any point. `reask=none` takes no earlier reply."""
        version = packs.version_hash(declared(runtime, self._observer))
        with self._runs_lock:
            runs = packs.runs(self._project.cache, version)
            self._earlier_runs.setdefault(version, runs)
            packs.write_runs(self._project.cache, version, {**runs, name: self._began})

    def _take_back_runs(self, version: str) -> None:
        """For a runtime that could not be reached at all. Its latest run is then still the one before."""
        with self._runs_lock:
            if version in self._earlier_runs:
                packs.write_runs(self._project.cache, version, self._earlier_runs.pop(version))

    def _needs_consent(self, runtime: Runtime) -> bool:
        """A cluster cannot be given a budget, and nobody starts one by accident."""
        traced = self.of(runtime).guard.manifest.inputs
        return calls_a_server(runtime, traced) and not runtime.has_budget and not self._scheduler

    def forewarn(self, runtime: Runtime, coming: Iterable[Opening]) -> None:
        """Once for each runtime. That a Python one calls a server may show only after its first job."""
        if runtime.name in self._forewarned:
            return
        store = self.of(runtime).store
        causes, needs_consent = store.why_asked_again(), self._needs_consent(runtime)
        if not (causes or needs_consent):
            return
        calls, first_time = _coming_calls(runtime, store, coming)
        if causes and calls:
            events.note(
                f"{runtime.name} {' and '.join(causes)}, so lanes cannot see when it changes, and asks it "
                f"afresh: {count(calls, 'call')}. To reuse its replies, {unseen.remedy(causes[0])}."
            )
        if needs_consent:
            self._consent.get(runtime, first_time)
        self._forewarned.add(runtime.name)

    def ask(self, inquiry: Inquiry, *, is_first_time: bool) -> Answers:
        """A judge and a baseline are left out of `forewarn`, since what a judge is asked depends on the replies."""
        runtime, asker = inquiry.runtime, self.of(inquiry.runtime)
        store, version = asker.store, asker.store.cached.name
        if inquiry.role and is_reasked(runtime, store.causes, self.reask, is_measured=False):
            self.begin_run(runtime, inquiry.label)
        needs_consent = inquiry.role and is_first_time and self._needs_consent(runtime)
        try:
            return asker.ask(inquiry, partial(self._consent.get, runtime) if needs_consent else None)
        except RuntimeStopped as stopped:
            if not asker.has_replied:
                self._take_back_runs(version)
            elif is_reasked(runtime, store.causes, self.reask):
                raise RuntimeStopped(f"{stopped}\nTo go on from its replies so far, give reask=none.") from None
            raise
        finally:
            self.share([version])
