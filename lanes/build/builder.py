"""Brings reports up to date."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property, partial
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

from lanes.asking.accounts import Accounts
from lanes.asking.asker import ask_afresh
from lanes.asking.inquiry import Answers, Inquiry
from lanes.build import clean, edits, ledger, stamps, unfinished
from lanes.build.askers import Askers
from lanes.build.edits import Edits
from lanes.build.measure import Measured, Work, measure, prepared
from lanes.build.stamps import RuntimeVersion, Stamp
from lanes.build.status import Cause, Freshness, State, Status, observer_of
from lanes.cache import dates, packs, records
from lanes.cases.loading import BadCases, Cases
from lanes.errors import LanesError
from lanes.project import config, folders
from lanes.project.selection import Job, select
from lanes.reports import ownership, provenance, stored, summary
from lanes.runtimes.declared import declared
from lanes.runtimes.kinds import is_reasked
from lanes.runtimes.versions.observer import Observer
from lanes.system import disk, events
from lanes.types.runtime import Reask, Runtime


class Built(NamedTuple):
    job: Job
    stamp: Stamp
    rebuilt: bool = False


class Build:
    """Lasts for one command. `doit -n` calls `run` from several threads, which take turns for each runtime."""

    def __init__(self, root: Path, variables: Mapping[str, str], *, is_a_look: bool = False) -> None:
        self._variables, self._is_a_look = variables, is_a_look
        self.selection = select(config.load(root), variables)
        self.accounts = Accounts()
        self._built: dict[str, Built] = {}
        self._askers: Askers | None = None
        self.takes_last_replies = False
        """The command only looks at an unseen runtime's replies, as `pin` does, and is no run of its own."""
        self._intended: dict[str, Job] = {}
        self.oldest: int | None = None
        """When the earliest reply was given that the command has used of an unseen runtime."""
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._freshness: Freshness | None = None
        self._has_begun = False
        self._newcomers: set[str] = set()
        self._asked_by_edition: set[tuple[str, str]] = set()
        self._door, self._inside, self._held = threading.RLock(), 0, ExitStack()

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

    @property
    def askers(self) -> Askers:
        with self._door:
            if self._askers is None:
                settings = self.accounts, self.reask, self.selection.scheduler
                self._askers = Askers(self.project, self.observer, *settings, is_a_look=self._is_a_look)
            return self._askers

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
            self._askers, self._built = None, {}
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

    def _versions_used(self) -> set[str]:
        return {used.declared for it in self._built.values() for used in it.stamp.runtimes.values() if used.manifest}

    def is_fresh(self, job: Job) -> bool:
        if job.locked or job.name in self._built:
            return True
        status = self.freshness.status(job, self.reask)
        if status.reasons or not status.stamp:
            return False
        if used := status.stamp.runtimes.get(job.runtime.name):
            self._note_age(job.runtime, used)
        self._built[job.name] = Built(job, status.stamp)
        return True

    def why(self, job: Job) -> str:
        """Why the job is stale, in the user's terms."""
        status = self.freshness.status(job, self.reask)
        if status.stamp and status.has(Cause.CASES):
            with suppress(LanesError), prepared(self.project, job) as work:
                status = status.with_cases(Edits(job, status.stamp.sha256, work.cases).describe())
        return status.why

    def _note_age(self, runtime: Runtime, used: RuntimeVersion) -> None:
        if is_reasked(runtime, used.unseen, None):
            self.oldest = min(used.oldest, dates.now() if self.oldest is None else self.oldest)

    def ask(self, inquiry: Inquiry) -> Answers:
        """Through the cache."""
        job = self._intended.get(inquiry.subject)
        answers = self.askers.ask(inquiry, is_first_time=job is not None and not job.path.exists())
        if answers.usage and not inquiry.role:
            self._note_age(inquiry.runtime, stamps.versions_used([answers.usage])[inquiry.runtime.name])
        return answers

    def rest(self, keep: Sequence[str] = ()) -> None:
        """End the processes of the runtimes that no other thread is using, since each may hold a model."""
        for asker in self._askers or ():
            name = asker.guard.runtime.name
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
            self.askers.begin_run(job.runtime, name)

    def _is_surely_fresh(self, job: Job) -> bool:
        try:
            return self.is_fresh(job)
        except LanesError:  # running it says what is wrong
            return False

    def _note_progress(self, *, begun: Sequence[Job] = (), done: Sequence[Job] = ()) -> None:
        if not self.takes_last_replies:
            with self._door:
                unfinished.note(self.project.cache, begun=begun, done=done)

    def forewarn(self, runtime: Runtime, works: Iterable[Work] = ()) -> None:
        """Of `works` and of its intended jobs. Raises LanesError."""
        jobs = (job for job in map(self.current, list(self._intended.values())) if job.runtime.name == runtime.name)
        stale = (prepared(self.project, job, self.selection.limit) for job in jobs if not self._is_surely_fresh(job))
        self.askers.forewarn(runtime, chain(map(nullcontext, works), stale))

    def _announce(self, job: Job, status: Status) -> None:
        """A runtime with no report at all takes one line, and not one for every split."""
        name, subject = job.runtime.name, job.name
        if status.has_only(Cause.UNSEEN):  # `forewarn` has said so, for all its jobs
            return
        if status.has(Cause.NEVER_BUILT):
            if name in self._newcomers:
                return
            jobs = [it for it in self.selection.jobs if it.runtime.name == name]
            if len(jobs) > 1 and not any(map(stamps.read, jobs)):
                self._newcomers.add(name)
                subject = name
        events.note(f".  {subject}: {status.why or 'asked for'}")

    def _ask_by_edition(self, work: Work) -> None:
        """For all the lane's splits that are due, so that a runtime's index is built once for each edition."""
        job = work.job
        if not job.runtime.load or (job.runtime.name, job.lane.id) in self._asked_by_edition:
            return
        self._asked_by_edition.add((job.runtime.name, job.lane.id))
        jobs = (it for it in map(self.current, list(self._intended.values())) if it.runtime == job.runtime)
        due = [it for it in jobs if it.lane == job.lane and not (it.private or self._is_surely_fresh(it))]
        with ExitStack() as stack:
            works = [stack.enter_context(prepared(self.project, it)) for it in due]
            stack.enter_context(self.askers.of(job.runtime).visit())
            for digest, inquiry in ((digest, next(it.inquiries())) for digest in work.editions for it in works):
                self.ask(inquiry._replace(requests=[it for it in inquiry.requests if it.edition == digest]))

    def _measure(self, work: Work) -> Measured:
        job = work.job
        status = self.freshness.status(job, self.reask)
        if work.editions and not job.private:  # any edit changes every row, so none is copied
            self._announce(job, status)
            self._ask_by_edition(work)
            return measure(work, self.ask)
        if not (status.stamp and status.has(Cause.CASES)):
            self._announce(job, status)
            afresh = partial(ask_afresh, observer=self.observer, accounts=self.accounts)
            return measure(work, afresh if job.private else self.ask)
        stamp, changes = status.stamp, Edits(job, status.stamp.sha256, work.cases)
        self._announce(job, status.with_cases(changes.describe()))
        # Copied rows rest on what the runtimes read for them, and are as old as their replies.
        if not (status.has_only(Cause.CASES) and all(map(self._guards, stamp.runtimes.items()))):
            return measure(work, self.ask)
        takes_reviews = work.lane.takes_reviews
        tickets = stamps.read_lines(job, stamps.TICKETS, stamp.sha256, stamp.inputs) if takes_reviews else repeat(b"")
        if tickets is None:
            return measure(work, self.ask)
        rendered, usages = measure(work, self.ask, earlier=changes.earlier(tickets))
        if stored.sha256(job.path) != stamp.sha256:
            raise LanesError(f"{disk.shown(job.path)} changed during the run; run again")
        self._note_age(job.runtime, stamp.runtimes[job.runtime.name])
        return Measured(rendered, [it.since(stamp.runtimes[it.runtime.name].oldest) for it in usages])

    def _guards(self, used: tuple[str, RuntimeVersion]) -> bool:
        """Whether that version is still the runtime's. If so, it is held to it from now on."""
        name, version = used
        traced = packs.recall(self.project.cache, version.declared, f"{version.manifest}.manifest")
        return traced is not None and self.askers.of(self.project.runtime(name)).guard.admits(traced)

    def run(self, job: Job) -> None:
        self._has_begun = True
        self.intend([job])
        if job.locked:
            return
        if job.private:
            declared(job.runtime, self.observer)  # in the vault, a fault in its settings would be withheld
        with ExitStack() as locks:
            for name in job.runtimes:
                locks.enter_context(self._locks[name])
            self.rest(keep=() if job.private else job.runtimes)
            ownership.claim(self.project.layout, job.runtime.name, job.lane.id)
            stored.read_if_intact(job.path)  # refuses to overwrite a report of a newer format
            inputs = self.freshness.inputs(job)
            self.forewarn(job.runtime)
            try:
                with prepared(self.project, job) as work:
                    measured = self._measure(work)
            except BadCases as bad:
                raise LanesError("\n".join(dict.fromkeys([str(bad), *self._other_faults(job)]))) from None
            now = self.freshness.inputs(job)
            if now["reviews"] != inputs["reviews"]:  # somebody is reviewing, and the next build will count that
                now["reviews"] = inputs["reviews"] = "changed during the run"
            if now != inputs or folders.load(self.project.layout, job.lane.id) != job.lane:
                raise LanesError(f"{disk.shown(job.source)} or its contract changed during the run; run again")
            self._built[job.name] = self._publish(job, measured, inputs, work.cases)

    def _publish(self, job: Job, measured: Measured, inputs: dict[str, str], cases: Cases) -> Built:
        rendered, sha256 = measured.rendered, measured.rendered.sha256()
        if stored.sha256(job.path) != sha256:
            disk.publish(job.path, rendered.content.chunks())
            stored.remember_sha256(job.path, sha256)
        if not job.external:
            summary.refresh(self.project.results, job.runtime.name, job.lane.id)
        provenance.record(job, sha256, measured.usages)
        stamp = stamps.of(job, measured, inputs, sha256, sorted(cases.unread))
        if job.private:  # a fingerprint could confirm a guessed case, and an older stamp would hold failing rows
            stamps.remove(job)
        else:
            edits.remember(job, sha256, cases, rendered.reusable)
            if rendered.tickets:
                stamps.keep_for_review(job, sha256, inputs, rendered.tickets, cases)
            stamps.write(job, stamp)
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
        self.askers.share(self._versions_used())  # also what was asked while the shared cache was out of reach
        if not self.selection.external:
            clean.tidy(self.selection, jobs)
        return built

    def _check_unchanged(self, built: Sequence[Built]) -> None:
        written = {name for asker in self.askers for name in asker.guard.manifest.written}
        again = Freshness(self.project, self.observer, written)
        for asker in self.askers:
            asker.settle()
        for it in built:
            status = again.status(it.job, stamp=it.stamp).without(Cause.REVIEWS)
            if status.state is State.OUT_OF_DATE:
                raise LanesError(f"{it.job.name}: {status.why}, during the run; run again")

    @cached_property
    def _books(self) -> ledger.Books:
        return ledger.Books(self.project.cache, self.accounts)

    def account(self) -> ledger.Ledger:
        """Records what this command has spent so far, and gives the entries of what it has built."""
        books, jobs = self._books, {job.name for job in self.selection.jobs}
        versions = {asker.guard.runtime.name: asker.store.cached.name for asker in self._askers or ()}
        used: dict[ledger.Key, tuple[str, int | None]] = {
            (job, name): (versions[name], None) for job, name in self.accounts.spent if job in jobs and name in versions
        }
        for job, it in self._built.items() if self._has_begun else ():
            used |= {(job, name): (of.declared, of.conversations) for name, of in it.stamp.runtimes.items()}
        for key, (version, needed) in used.items():
            if not ledger.is_free(self.project.runtime(key[1])):
                books.enter(key, version, needed)
        books.save()
        return books.built

    def close(self, *, save: bool = True) -> None:
        if save:
            self.account()
        self.rest()
        for name in self._versions_used() if save else ():
            packs.touch(self.project.cache, name)
        if save and self.observer.files.has_news:
            records.write(self.project.cache, records.DIGESTS, self.observer.files.dump())
