"""Whether a report on disk still describes the project.

A build that stops leaves the last good report in place, and a fresh clone has the committed one. So no view takes a
report's own verdict on trust. Nothing here asks a runtime or imports a scorer of the user's.
"""

from dataclasses import replace
from pathlib import Path

from lanes.cases import loading
from lanes.errors import LanesError
from lanes.pipeline import stamps, unfinished
from lanes.pipeline.stamps import Freshness, Stamp
from lanes.project import folders
from lanes.project.config import Project
from lanes.project.resolve import lane_of
from lanes.project.scorer import ANY_CASE
from lanes.project.selection import Job
from lanes.reports.rows import offered
from lanes.reports.stored import Head
from lanes.reports.tally import lacks_signals, not_measured
from lanes.system.text import clip
from lanes.views.reports import ReportView, State

NOT_BUILT_HERE = "the cache has no record of the runtime that made it"


def _contradictions(job: Job, head: Head) -> list[str]:
    """What the report itself shows to have changed, with no stamp to go by."""
    lane = None if job.lane.contract.scorer else lane_of(job.lane)
    thresholds = lane.thresholds if lane else job.lane.contract.thresholds
    now = {name: {limit.bound: float(limit.value)} for name, limit in thresholds.items()}
    then = {
        name: {bound: value for bound, value in limit.items() if bound in ("min", "max")}
        for name, limit in head["thresholds"].items()
        if name in head["metrics"]
    }
    cases = loading.load(job.source, lane.schema if lane else ANY_CASE)
    is_function = job.runtime.signals_assumed and lacks_signals(head)  # or a factory, which only a build can tell
    gives = offered(job.runtime._replace(signals=frozenset()) if is_function else job.runtime)
    changed = {
        "the cases changed": cases.sha256() != head["cases_sha256"],
        "the thresholds changed": now != then,
        "`samples` changed": head.get("samples", 1) != job.runtime.samples,
        "`signals` or `deterministic` changed": lane and not_measured(lane, gives) != head["not_measured"],
    }
    return [text for text, holds in changed.items() if holds]


def _job(project: Project, report: ReportView) -> Job | None:
    runtime = project.runtimes.get(report.runtime)
    if runtime is None or not (project.layout.cases / report.lane).is_dir():
        return None
    lane = folders.load(project.layout, report.lane)
    return Job(runtime, lane, report.split, lane.splits[report.split]) if report.split in lane.splits else None


def _state(freshness: Freshness, job: Job, head: Head, stamp: Stamp | None) -> tuple[State, str]:
    if job.private:
        return ("not rerun", "") if job.locked else ("not checked", "a sealed holdout leaves no record in the cache")
    changes = freshness.changes(job, stamp) if stamp else _contradictions(job, head)
    if certain := [change for change in changes if stamps.UNCACHED not in change]:
        return "out of date", "; ".join(certain)
    if job.name in unfinished.jobs(freshness.project.cache):
        return "out of date", "the last build stopped before it had made it again"
    if stamp is None:
        return "not checked", NOT_BUILT_HERE
    doubts = ["the cache has no record of what the runtime read"] if changes else freshness.expired(job, stamp)
    return ("not checked", doubts[0]) if doubts else ("", "")


def _portable(text: str, root: Path) -> str:
    """A message that reads the same wherever the project lies."""
    text = text.replace(f"{root}/", "")
    return clip(text.replace(f"{Path.home()}/", "~/") if Path.home().name else text, 400)


def checked(report: ReportView, freshness: Freshness) -> ReportView:
    project = freshness.project
    try:
        job = _job(project, report)
        if job is None:
            gone = "its cases are gone" if report.runtime in project.runtimes else "no such runtime is set up"
            return report if report.state else replace(report, state="not checked", reason=gone)
        stamp, _ = stamps.read(job)
        state, reason = _state(freshness, job, report.head, stamp)
    except LanesError as error:  # a build would stop here
        return replace(report, state="out of date", reason=_portable(str(error).partition("\n")[0], project.root))
    return replace(report, withheld=report.withheld or job.private, state=state, reason=_portable(reason, project.root))
