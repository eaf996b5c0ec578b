"""Brings reports up to date."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from lanes.asking.accounts import Accounts
from lanes.asking.asker import Asker, ask_afresh
from lanes.asking.guard import Guard
from lanes.asking.inquiry import Answers, Ask, Inquiry
from lanes.asking.store import CachedStore
from lanes.cache import dates, records, shelf
from lanes.cache.remote import Remote
from lanes.cases.loading import BadCases, Cases
from lanes.errors import LanesError
from lanes.pipeline import clean, ledger, notice, stamps, unfinished
from lanes.pipeline.measure import Work, measure, prepared
from lanes.pipeline.mixing import limited
from lanes.pipeline.runs import Runs
from lanes.pipeline.stamps import Freshness, Stamp, observer_of
from lanes.project import config, folders
from lanes.project.selection import Job, select
from lanes.reports import ownership, provenance, stored, summary
from lanes.reports.writing import Measured
from lanes.runtimes.declared import declared
from lanes.runtimes.kinds import calls_a_server, is_reasked
from lanes.runtimes.protocol import RuntimeStopped
from lanes.system import disk, events
from lanes.types.runtime import Reask, Runtime
from lanes.versions.observer import Observer


class Built(NamedTuple):
    job: Job
    stamp: Stamp
    rebuilt: bool = False


class Build:
    """Lasts for one command. `doit -n` calls `run` from several threads, which take turns for each runtime."""

    def __init__(self, root: Path, variables: Mapping[str, str], *, is_a_look: bool = False) -> None:
        """For a look at a few cases, what the runtimes print is shown, and their latest runs stay whole."""
        self._variables, self._is_a_look = variables, is_a_look
        self.selection = select(config.load(root), variables)
        self.accounts = Accounts()
        self._built: dict[str, Built] = {}
        self._askers: dict[str, Asker] = {}
        self._stores: dict[str, CachedStore] = {}
        self.takes_last_replies = False
        """The command only looks at an unseen runtime's replies, as `pin` does, and is no run of its own."""
        self._intended: dict[str, Job] = {}
        self._runs, self._consent = Runs(), notice.Consent()
        self.oldest: int | None = None
        """When the earliest reply was given that the command has used of an unseen runtime."""
        self._forewarned: set[str] = set()
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._freshness: Freshness | None = None
        self._has_begun = False
        self._newcomers: set[str] = set()
        self._door, self._inside, self._held = threading.Lock(), 0, ExitStack()

    @property
    def project(self) -> config.Project:
        return self.selection.project

    @property
    def reask(self) -> Reask:
        return self.selection.reask or ("none" if self.takes_last_replies else None)

    @cached_property
    def observer(self) -> Observer:
        return observer_of(self.project)

    @property
    def freshness(self) -> Freshness:
        self._freshness = self._freshness or Freshness(self.project, self.observer)
        return self._freshness

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the project while any thread is inside."""
        try:
            with self._door:
                self._inside += 1
                if self._inside == 1:
                    self._held.enter_context(disk.locked(self.project.root))
                    self._look_again()
            yield
        finally:
            with self._door:
                self._inside -= 1
                if not self._inside:
                    self._held.close()

    def _look_again(self) -> None:
        """Without the lock, another command or a task of the user's may have changed anything."""
        before = self.project
        self.selection, self._freshness = select(config.load(before.root), self._variables), None
        if self.project != before:
            self.rest()
            self._askers, self._stores, self._built = {}, {}, {}
        jobs = self.selection.jobs
        self._built = {name: it for name, it in self._built.items() if it.rebuilt and it.job in jobs}

    def drop_options(self) -> list[str]:
        dropped = list(self.selection.options)
        self._variables = {name: value for name, value in self._variables.items() if name not in dropped}
        self.selection = self.selection._replace(options={})
        return dropped

    def current(self, job: Job) -> Job:
        """With today's settings and contract."""
        return next((it for it in self.selection.jobs if it.name == job.name), job)

    @cached_property
    def remote(self) -> Remote | None:
        if self.project.remote_cache is None:
            return None
        return Remote(self.project.root, self.project.remote_cache, self.project.remote_cache_read_only)

    def _share(self, shelves: Iterable[str]) -> None:
        for name in sorted(shelves):
            if self.remote:
                self.remote.share(shelf.shelves(self.project.cache) / name)

    def _shelves_used(self) -> set[str]:
        used = [used for it in self._built.values() for used in it.stamp.runtimes.values()]
        return {it["declared"] for it in used if it["manifest"]}

    def is_fresh(self, job: Job) -> bool:
        if job.locked or job.name in self._built:
            return True
        stamp, _ = stamps.read(job)
        if stamp is None or self.freshness.reasons(job, stamp, self.reask):
            return False
        if used := stamp.runtimes.get(job.runtime.name):
            self._note_age(job.runtime, used["unseen"], used["oldest"])
        self._built[job.name] = Built(job, stamp)
        return True

    def why(self, job: Job, fingerprints: "array[int] | None" = None) -> str:
        """Why the job is stale, in the user's terms."""
        stamp, before = stamps.read(job)
        reasons = self.freshness.reasons(job, stamp, self.reask)
        if stamps.CASES_CHANGED in reasons:
            with suppress(LanesError):
                if fingerprints is None:
                    with prepared(self.project, job) as work:
                        fingerprints = work.cases.fingerprints
                reasons[reasons.index(stamps.CASES_CHANGED)] = stamps.cases_changed(before, fingerprints)
        return "; ".join(reasons)

    def _asker(self, runtime: Runtime) -> Asker:
        name = runtime.name
        if name not in self._askers:
            guard = Guard(runtime, self.observer)
            self._stores[name] = store = CachedStore(guard, self.remote, self.reask)
            if self._is_a_look:
                store.spare_the_last_run()
            self._askers[name] = Asker(guard, store, self.accounts, self.selection.scheduler, echo=self._is_a_look)
        return self._askers[name]

    def _note_age(self, runtime: Runtime, causes: Sequence[str], given: int) -> None:
        if is_reasked(runtime, causes, None):
            self.oldest = min(given, dates.now() if self.oldest is None else self.oldest)

    def ask(self, inquiry: Inquiry) -> Answers:
        """Through the cache."""
        runtime, job = inquiry.runtime, self._intended.get(inquiry.subject)
        asker = self._asker(runtime)
        store = self._stores[runtime.name]
        version = store.shelf.name
        if inquiry.role and is_reasked(runtime, store.causes, self.reask, is_measured=False):
            self._runs.begin(self.project.cache, version, inquiry.label)
        # A judge and a baseline are left out of `forewarn`: what the first is asked depends on the replies.
        needs_consent = inquiry.role and job and not job.path.exists() and self._needs_consent(runtime)
        try:
            answers = asker.ask(inquiry, partial(self._consent.get, runtime) if needs_consent else None)
        except RuntimeStopped as stopped:
            if not asker.has_replied:
                self._runs.take_back(self.project.cache, version)
            elif is_reasked(runtime, store.causes, self.reask):
                raise RuntimeStopped(f"{stopped}\nTo go on from its replies so far, give reask=none.") from None
            raise
        finally:
            self._share([version])
        if answers.usage and not inquiry.role:
            used = stamps.versions_used([answers.usage])[runtime.name]
            self._note_age(runtime, used["unseen"], used["oldest"])
        return answers

    def rest(self, keep: Sequence[str] = ()) -> None:
        """End the processes of the runtimes that no other thread is using, since each may hold a model."""
        for name, asker in list(self._askers.items()):
            if name not in keep and self._locks[name].acquire(blocking=False):
                asker.close()
                self._locks[name].release()

    def _other_faults(self, job: Job) -> Iterator[str]:
        """So that one run shows every bad line."""
        for other in {it.source: it for it in self.selection.jobs if it.source != job.source}.values():
            try:
                if not other.private:
                    with prepared(self.project, other):
                        pass
            except LanesError as error:
                yield str(error)

    def intend(self, jobs: Iterable[Job]) -> None:
        """Call before any of these is asked. Until it is made again, a stale report of theirs passes in no view."""
        with self._door:
            new = [job for job in jobs if job.name not in self._intended]
            self._intended |= {job.name: job for job in new}
        for job in new:
            with suppress(LanesError):  # running it says what is wrong
                self.begin_run(job, job.name)
        if new and not self.takes_last_replies and not self.selection.limit:
            stale = [job for job in new if not job.private and not self._is_surely_fresh(job)]
            self._note_progress(begun=stale, done=[job for job in new if job not in stale])
            if any(job.split == "public" for job in stale):
                unfinished.withdraw_views(self.project.results)

    def begin_run(self, job: Job, name: str) -> None:
        """If the job's runtime is to be asked again, its older replies no longer stand in for what is not reached."""
        if not job.private and is_reasked(job.runtime, stamps.unseen_causes_of(job), self.reask):
            self._runs.begin(self.project.cache, shelf.version_hash(declared(job.runtime, self.observer)), name)

    def _is_surely_fresh(self, job: Job) -> bool:
        try:
            return self.is_fresh(job)
        except LanesError:  # running it says what is wrong
            return False

    def _note_progress(self, *, begun: Sequence[Job] = (), done: Sequence[Job] = ()) -> None:
        if not self.takes_last_replies:
            with self._door:
                unfinished.note(self.project.cache, begun=begun, done=done)

    def _needs_consent(self, runtime: Runtime) -> bool:
        """A cluster cannot be given a budget, and nobody starts one by accident."""
        traced = self._asker(runtime).guard.manifest.inputs
        return calls_a_server(runtime, traced) and not runtime.has_budget and not self.selection.scheduler

    def forewarn(self, runtime: Runtime, works: Iterable[Work] = ()) -> None:
        """Once for each runtime, of its intended jobs and of `works`. Raises LanesError.

        That a Python runtime calls a server may show only after its first job.
        """
        if runtime.name in self._forewarned:
            return
        consent = self._consent if self._needs_consent(runtime) else None
        coming = notice.Notice(runtime, self._stores[runtime.name], consent)
        if not coming.is_needed:
            return
        for work in works:
            coming.add(work)
        for job in map(self.current, list(self._intended.values())):
            if job.runtime.name == runtime.name and not self._is_surely_fresh(job):
                with suppress(LanesError), prepared(self.project, job) as work:  # a fault is told in its turn
                    coming.add(limited(work, self.selection.limit))
        coming.give()
        self._forewarned.add(runtime.name)

    def _announce(self, job: Job, reason: str) -> None:
        """A runtime with no report at all takes one line, and not one for every split."""
        name, subject = job.runtime.name, job.name
        if reason == stamps.UNSEEN:  # `forewarn` has said so, for all its jobs
            return
        if reason == stamps.NEVER_BUILT:
            if name in self._newcomers:
                return
            jobs = [it for it in self.selection.jobs if it.runtime.name == name]
            if len(jobs) > 1 and not any(stamps.read(it)[0] for it in jobs):
                self._newcomers.add(name)
                subject = name
        events.note(f".  {subject}: {reason}")

    def run(self, job: Job) -> None:
        self._has_begun = True
        self.intend([job])
        if job.locked:
            return
        names = job.runtimes
        ask: Ask = self.ask
        if job.private:
            declared(job.runtime, self.observer)  # in the vault, a fault in its settings would be withheld
            ask = partial(ask_afresh, observer=self.observer, accounts=self.accounts)
        with ExitStack() as locks:
            for name in names:
                locks.enter_context(self._locks[name])
            self.rest(keep=() if job.private else names)
            ownership.claim(self.project.layout, job.runtime.name, job.lane.id)
            stored.head_if_intact(job.path)  # refuses to overwrite a report of a newer format
            inputs = self.freshness.inputs(job)
            self.forewarn(job.runtime)
            try:
                with prepared(self.project, job) as work:
                    self._announce(job, self.why(job, work.cases.fingerprints) or "asked for")
                    measured = measure(work, ask)
            except BadCases as bad:
                raise LanesError("\n".join(dict.fromkeys([str(bad), *self._other_faults(job)]))) from None
            if self.freshness.inputs(job) != inputs or folders.load(self.project.layout, job.lane.id) != job.lane:
                raise LanesError(f"{disk.shown(job.source)} or its contract changed during the run; run again")
            self._built[job.name] = self._publish(job, measured, inputs, work.cases)

    def _publish(self, job: Job, measured: Measured, inputs: dict[str, str], cases: Cases) -> Built:
        report, sha256 = measured.report, measured.report.sha256()
        if stored.sha256(job.path) != sha256:
            disk.publish(job.path, report.content.chunks())
            stored.remember_sha256(job.path, sha256)
        if not job.external:
            summary.refresh(self.project.results, job.runtime.name, job.lane.id)
        provenance.record(job, sha256, measured.usages)
        stamp = stamps.of(job, measured, inputs, sha256, sorted(cases.unread))
        stamps.write(job, stamp, cases.fingerprints)
        self._note_progress(done=[job])
        return Built(job, stamp, rebuilt=True)

    def finish(self, jobs: Sequence[Job]) -> list[Built]:
        """Vouch for these reports now. It trusts no scheduler: a job that doit skipped is built here."""
        self._has_begun = True
        self.intend(jobs)
        disk.sweep(self.project.layout.outputs.partial_files())
        for job in jobs:
            if not self.is_fresh(job):
                self.run(job)
        built = [self._built[job.name] for job in jobs if not job.locked]
        if any(it.rebuilt for it in self._built.values()):
            self._check_unchanged(built)
        self._note_progress(done=jobs)
        self._share(self._shelves_used())  # also what was asked while the shared cache was out of reach
        if not self.selection.external:
            clean.tidy(self.selection, jobs)
        return built

    def _check_unchanged(self, built: Sequence[Built]) -> None:
        written = {name for asker in self._askers.values() for name in asker.guard.manifest.written}
        again = Freshness(self.project, self.observer, written)
        for asker in self._askers.values():
            asker.settle()
        for it in built:
            if changes := [change for change in again.changes(it.job, it.stamp) if stamps.UNCACHED not in change]:
                raise LanesError(f"{it.job.name}: {changes[0]}, during the run; run again")

    @cached_property
    def _books(self) -> ledger.Books:
        return ledger.Books(self.project.cache, self.accounts)

    def account(self) -> ledger.Ledger:
        """Records what this command has spent so far, and gives the entries of what it has built."""
        books, jobs = self._books, {job.name for job in self.selection.jobs}
        used: dict[ledger.Key, tuple[str, int | None]] = {
            (job, name): (shelf.version_hash(self._askers[name].guard.declared), None)
            for job, name in self.accounts.spent
            if job in jobs and name in self._askers
        }
        for job, it in self._built.items() if self._has_begun else ():
            used |= {(job, name): (of["declared"], of["conversations"]) for name, of in it.stamp.runtimes.items()}
        for key, (version, needed) in used.items():
            if not ledger.is_free(self.project.runtime(key[1])):
                books.enter(key, version, needed)
        books.save()
        return books.built

    def close(self, *, save: bool = True) -> None:
        if save:
            self.account()
        self.rest()
        for name in self._shelves_used() if save else ():
            shelf.touch(self.project.cache, name)
        if save and self.observer.files.has_news:
            records.write(self.project.cache, records.DIGESTS, self.observer.files.dump())
