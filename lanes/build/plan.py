"""`doit plan`: what a build would ask, and about what that would cost."""

from collections.abc import Iterator
from typing import NamedTuple

from lanes import limits
from lanes.asking.accounts import Accounts
from lanes.asking.asker import ask_afresh
from lanes.asking.guard import Guard
from lanes.asking.inquiry import Inquiry
from lanes.asking.store import CachedStore, Store
from lanes.build import ledger
from lanes.build.builder import Build
from lanes.build.estimate import Estimate
from lanes.build.measure import Work, prepared
from lanes.build.problems import missing_cases, raise_any
from lanes.cache.packs import version_hash
from lanes.project.selection import Job
from lanes.system import events
from lanes.types.runtime import Lookup


class Needed(NamedTuple):
    cached: int
    missing: int
    unheard: int = 0
    """For a judge: the replies that are still to come."""
    at_most: int = 0
    """The calls that it may get about those."""


class Plan:
    def __init__(self, build: Build) -> None:
        raise_any(missing_cases(build.selection))
        self._build, self._ledger = build, ledger.read(build.project.cache)
        self._stores: dict[str, Store] = {}
        self.estimates: dict[str, Estimate] = {}
        """For each runtime that may be paid for."""
        jobs = (job for job in build.selection.jobs if not (job.private and build.selection.limit))
        self.jobs = dict(pair for job in jobs for pair in self._of_job(job))
        """By job, and then its judge. None for a holdout whose key is not here."""

    def _counted(self, inquiry: Inquiry, job: Job, unheard: int = 0) -> tuple[Store, Needed]:
        at_most = unheard * (1 + limits.CLAIMS * job.lane.contract.support)
        build, runtime = self._build, inquiry.runtime
        if not job.private and runtime.name not in self._stores:
            self._stores[runtime.name] = CachedStore(Guard(runtime, build.observer), build.askers.remote, build.reask)
        store = Store() if job.private else self._stores[runtime.name]
        backlog = store.begin(inquiry)
        if build.is_fresh(job):
            return store, Needed(backlog.cached + backlog.missing, 0)
        if (backlog.missing or unheard) and not ledger.is_free(runtime):
            if runtime.name not in self.estimates:
                version = version_hash(Guard(runtime, build.observer).declared)
                self.estimates[runtime.name] = Estimate(runtime, version, self._ledger)
            self.estimates[runtime.name].add(job.name, backlog, at_most)
        return store, Needed(backlog.cached, backlog.missing, unheard, at_most)

    def _replies(self, work: Work, store: Store) -> Lookup:
        """Those at hand. A file of replies costs nothing to read, so its judge's calls can be counted exactly."""
        if work.job.runtime.kind != "recorded":
            return store.get
        with events.heard_by(events.Listener()):
            return ask_afresh(next(work.inquiries()), self._build.observer, Accounts(), None).lookup

    def _of_job(self, job: Job) -> Iterator[tuple[str, Needed | None]]:
        if job.locked:
            yield job.name, None
            return
        with prepared(self._build.project, job, self._build.selection.limit) as work:
            stores, counts = zip(*(self._counted(inquiry, job) for inquiry in work.inquiries()), strict=True)
            found = [(job.name, Needed(*map(sum, zip(*counts, strict=True))))]
            if work.judge:
                replies = self._replies(work, stores[0])
                inquiry = work.judging(work.judge, work.row_maker(replies).scored(work.cases))
                unheard = sum(isinstance(replies(it), str) for it in next(work.inquiries()).requests)
                found.append((inquiry.label, self._counted(inquiry, job, unheard)[1]))
        yield from found
