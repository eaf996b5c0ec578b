"""Brings reports up to date. Asking and scoring are imported only when a report is stale."""

import threading
from array import array
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lanes.cache import records, shelf
from lanes.errors import LanesError
from lanes.pipeline import stamps
from lanes.pipeline.stamps import Freshness, Stamp
from lanes.project.config import Project
from lanes.project.selection import Job, Selection, report_name
from lanes.reports import stored, summary
from lanes.system import disk, terminal
from lanes.types.runtime import Runtime
from lanes.versions.digests import FileDigests
from lanes.versions.observer import Observer

if TYPE_CHECKING:
    from lanes.cache.remote import Remote
    from lanes.pipeline.measure import Measured, Work
    from lanes.pipeline.session import Session


@dataclass(frozen=True)
class Built:
    job: Job
    stamp: Stamp
    asked: dict[str, int] = field(default_factory=dict)
    """How many conversations this command asked of each runtime."""


def observer_of(project: Project) -> Observer:
    return Observer(str(project.root), FileDigests(records.read(project.root, records.DIGESTS)))


def _retire(report: Path, runtime: Runtime, cause: str) -> None:
    """Cases may be gone only for a moment, so a report that could not be made again is left for the user to delete."""
    head = stored.head_if_intact(report)
    if head and (head["sealed"] or not runtime.deterministic):
        terminal.warn(f"{disk.shown(report)} is kept, though {cause}; restore the cases, or delete the report")
    else:
        disk.remove(report)
        terminal.say(f"Removed {disk.shown(report)}: {cause}.")


def _warn_of_plain_text(jobs: Sequence[Job]) -> None:
    sealed = [job for job in jobs if job.private]
    for path in dict.fromkeys(path for job in sealed for path in job.lane.left_plain):
        terminal.warn(f"{disk.shown(path)} is not scored, since the holdout is sealed; move it out of the project")
    for job in sealed:
        if (head := stored.head_if_intact(job.path)) and not head["sealed"]:
            terminal.warn(
                f"{disk.shown(job.path)} is from before the holdout was sealed, and holds its cases; delete it"
            )


class Build:
    """Lasts for one command. `doit -n` calls `run` from several threads, which take turns for each runtime."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self.project = selection, selection.project
        self.observer = observer_of(self.project)
        self._freshness = Freshness(self.project, self.observer)
        self._built: dict[str, Built] = {}
        self._sessions: dict[str, Session] = {}
        self._locks = {name: threading.Lock() for name in self.project.runtimes}
        self._has_run = False

    @cached_property
    def _remote(self) -> "Remote | None":
        if self.project.remote_cache is None:
            return None
        from lanes.cache.remote import Remote

        return Remote(self.project.root, self.project.remote_cache, self.project.remote_cache_read_only)

    def _share(self, shelves: Iterable[str]) -> None:
        for name in sorted(shelves):
            if self._remote:
                self._remote.share(shelf.shelves(self.project.root) / name)

    def _shelves_used(self) -> set[str]:
        built = [it for it in list(self._built.values()) if not it.job.private]
        return {used["declared"] for it in built for used in it.stamp.runtimes.values()}

    def is_fresh(self, job: Job) -> bool:
        if job.locked or job.name in self._built:
            return True
        stamp, _ = stamps.read(job) or (None, b"")
        if stamp is None or self._freshness.reasons(job, stamp):
            return False
        self._built[job.name] = Built(job, stamp)
        return True

    def why(self, job: Job, fingerprints: "array[int] | None" = None) -> str:
        """Why the job is stale, in the user's terms."""
        stamp, before = stamps.read(job) or (None, b"")
        reasons = self._freshness.reasons(job, stamp)
        if stamps.CASES_CHANGED in reasons:
            from lanes.pipeline.measure import prepare

            with suppress(LanesError):
                now = prepare(self.project, job).cases.fingerprints if fingerprints is None else fingerprints
                reasons[reasons.index(stamps.CASES_CHANGED)] = stamps.cases_changed(before, now)
        return "; ".join(reasons)

    def session(self, runtime: Runtime) -> "Session":
        from lanes.pipeline.session import Mode, Session

        if runtime.name not in self._sessions:
            self._sessions[runtime.name] = Session(
                runtime, self.observer, Mode(remote=self._remote, scheduler=self.selection.scheduler)
            )
        return self._sessions[runtime.name]

    def _prepare(self, job: Job) -> "Work":
        from lanes.cases.loading import BadCases
        from lanes.pipeline.measure import prepare

        try:
            return prepare(self.project, job)
        except BadCases as bad:  # so that one run shows every bad line, look at the other files too
            faults = [str(bad)]
            for other in {it.source: it for it in self.selection.jobs if not it.private}.values():
                try:
                    if other.source != job.source:
                        prepare(self.project, other)
                except LanesError as error:
                    faults.append(str(error))
            raise LanesError("\n".join(dict.fromkeys(faults))) from None

    def _rest(self, keep: Sequence[str]) -> None:
        """End the processes of the runtimes that no thread is using, since each may hold a model."""
        for name, session in list(self._sessions.items()):
            if name not in keep and self._locks[name].acquire(blocking=False):
                session.close()
                self._locks[name].release()

    def _measure(self, work: "Work") -> "Measured":
        from lanes.pipeline.measure import measure
        from lanes.pipeline.session import Mode, Session

        if not work.job.private:
            sessions = [self.session(runtime) for runtime, _ in work.askings]
            try:
                return measure(work, self.session)
            finally:
                self._share(session.shelf.name for session in sessions)
        with ExitStack() as stack:

            def private(runtime: Runtime) -> Session:
                if runtime.name in self._sessions:  # a process that has seen a holdout answers nothing else
                    self._sessions[runtime.name].close()
                session = Session(runtime, self.observer, Mode(cached=False, private=True))
                stack.callback(session.close)
                return session

            return measure(work, private)

    def run(self, job: Job) -> None:
        if job.locked:
            return
        names = sorted({job.runtime.name, job.runtime.baseline or job.runtime.name})
        with ExitStack() as locks:
            for name in names:
                locks.enter_context(self._locks[name])
            self._rest(keep=names)
            self._has_run = True
            stored.head_if_intact(job.path)  # refuses to overwrite a report of a newer format
            inputs = self._freshness.inputs(job)
            work = self._prepare(job)
            terminal.say(f".  {job.name}: {self.why(job, work.cases.fingerprints) or 'asked for'}")
            measured = self._measure(work)
            if self._freshness.inputs(job) != inputs:
                raise LanesError(f"{disk.shown(job.source)} or its contract changed during the run; run again")
            self._built[job.name] = self._publish(work, measured, inputs)

    def _publish(self, work: "Work", measured: "Measured", inputs: dict[str, str]) -> Built:
        from lanes.reports import provenance

        job, report = work.job, measured.report
        if stored.sha256(job.path) != report.sha256:
            disk.publish(job.path, report.content.chunks())
            stored.remember_sha256(job.path, report.sha256)
        if not job.external:
            summary.refresh(self.project.results, job.runtime.name, job.lane.id)
        described = {session.runtime.name: session.describe(usage) for session, usage in measured.used}
        provenance.record(job, report.sha256, described)
        runtimes = {
            session.runtime.name: {
                "declared": session.shelf.name,
                "manifest": session.shelve_manifest(),
                "conversations": usage.asked + usage.cached,
                "unseen": session.unseen(),
            }
            for session, usage in measured.used
        }
        incomplete = {
            "the last run had errors": bool(report.head["errors"] or report.baseline_errors),
            "its replies could not be cached": not all(used["manifest"] for used in runtimes.values()),
            "a scorer of your own is always run": job.lane.contract.scorer is not None,
        }
        reason = next((text for text, holds in incomplete.items() if holds), "")
        stamp = Stamp(inputs, runtimes, report.sha256, reason, report.metrics, report.failures)
        if not job.private:
            stamps.write(job, stamp, work.cases.fingerprints)
        else:  # one from before the holdout was sealed would hold failing rows
            stamps.remove(job)
        return Built(job, stamp, {session.runtime.name: usage.asked for session, usage in measured.used})

    def finish(self, jobs: Sequence[Job]) -> list[Built]:
        """Vouch for these reports now. It trusts no scheduler: a job that doit skipped is built here."""
        for job in jobs:
            if not self.is_fresh(job):
                self.run(job)
        built = [self._built[job.name] for job in jobs if not job.locked]
        if self._has_run:
            written = {name for session in self._sessions.values() for name in session.manifest.written}
            again = Freshness(self.project, self.observer, written)
            for session in self._sessions.values():
                session.check_unchanged()
            for it in built:
                if changes := [change for change in again.changes(it.job, it.stamp) if stamps.UNCACHED not in change]:
                    raise LanesError(f"{it.job.name}: {changes[0]}, during the run; run again")
        self._share(self._shelves_used())  # also what was asked while the shared cache was out of reach
        if not self.selection.external:
            self._tidy()
            _warn_of_plain_text(jobs)
        return built

    def _tidy(self) -> None:
        """Leave results/ as a clean build would: no report of a split that is gone, and summaries that agree."""
        for runtime, lane in self.selection.pairs:
            for split in self.selection.splits:
                orphan = self.project.results / report_name(runtime.name, lane.id, split)
                if split not in lane.splits and "public" in lane.splits and orphan.exists():
                    _retire(orphan, runtime, f"{lane.id} has no {split} split now")
            summary.refresh(self.project.results, runtime.name, lane.id)

    def close(self, *, save: bool = True) -> None:
        for session in self._sessions.values():
            session.close()
        if not save:
            return
        for name in self._shelves_used():
            shelf.touch(self.project.root, name)
        if self.observer.files.has_news:
            records.write(self.project.root, records.DIGESTS, self.observer.files.dump())
