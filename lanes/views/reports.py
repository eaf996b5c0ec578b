"""Finds the reports in a results folder, whoever built them and whether or not they are still configured."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lanes.errors import LanesError
from lanes.pipeline.gate import cut_off
from lanes.pipeline.status import Cause, Freshness, State, Status
from lanes.project import folders
from lanes.project.config import Project
from lanes.project.contract import SPLITS
from lanes.project.selection import HOLDOUT_KEY, Job
from lanes.reports import ownership, stored
from lanes.reports.report import Report, Row, floor_name
from lanes.reports.statistics import Interval
from lanes.system.text import clip
from lanes.types.lane import Threshold


@dataclass(frozen=True)
class Estimate:
    """A metric's rate or mean before rounding, and its 95% interval."""

    value: float
    count: int | None
    """None for a mean."""
    of: int
    interval: Interval | None
    """None for the mean of a single number."""
    tone: str


@dataclass(frozen=True)
class Place:
    runtime: str
    lane: str
    """With its version."""
    split: str
    path: Path

    @property
    def name(self) -> str:
        return f"{self.runtime}/{self.lane}/{self.split}"

    def read(self) -> "ReportView":
        head = stored.read(self.path)
        status = Status.because(Cause.LOCKED) if head.sealed and not os.environ.get(HOLDOUT_KEY) else Status()
        return ReportView(self.runtime, self.lane, self.split, self.path, head, status, withheld=head.sealed)


@dataclass(frozen=True)
class ReportView(Place):
    """One report, and how far it can be trusted today."""

    head: Report
    status: Status
    withheld: bool = False
    """Its split is sealed, so no case may be shown, even from a report older than the seal."""

    @property
    def state(self) -> State:
        return self.status.state

    @property
    def marks(self) -> list[str]:
        """What a reader should know beside its figures."""
        return list(filter(None, [self.state.value, cut_off(self.head)]))

    @property
    def note(self) -> str:
        return f"{self.state}: {self.status.why}" if self.state and self.status.why else self.state.value

    def estimate(self, metric: str, grouping: str = "", group: str = "") -> Estimate | None:
        """Over the whole split, or in one group. None where no case has a part in the metric."""
        evidence = self.head.evidence_for(metric, grouping, group)
        if evidence.value is None:
            return None
        threshold = self.head.thresholds.get(floor_name(metric, grouping, group) if grouping else metric)
        tone = {True: "none" if self.state else "pass", False: "fail", None: "none"}[
            threshold.met if threshold else None
        ]
        tone = "stale" if self.state is State.OUT_OF_DATE else tone
        return Estimate(evidence.value, evidence.count, evidence.of, evidence.interval, tone)

    def threshold(self, metric: str) -> Threshold | None:
        requirement = self.head.thresholds.get(metric)
        return requirement.threshold if requirement else None

    def rows(self) -> Iterator[Row]:
        """Raises DamagedReport, also when rows are missing."""
        if self.withheld:
            return
        seen = 0
        for row in stored.rows(self.path):
            seen += 1
            yield row
        if seen != self.head.n:
            raise stored.DamagedReport(self.path, f"it holds {seen:,} of its {self.head.n:,} cases")


def places(results: Path) -> list[Place]:
    """By runtime, lane and split."""
    found = [
        Place(path.parent.parent.name, f"{path.parent.name}/{path.name.removesuffix(f'_{split}.json')}", split, path)
        for split in SPLITS
        for path in results.glob(f"*/*/*_{split}.json")
    ]
    found = [
        place for place in found if place.path not in ownership.foreign_reports(results, place.runtime, place.lane)
    ]
    return sorted(found, key=lambda place: (place.runtime, place.lane, SPLITS.index(place.split)))


def last_exchanges(row: Row) -> Iterator[tuple[str, str, str]]:
    """Each conversation's name, its last turn, and the reply to that."""
    for transcript in row.conversations:
        reply = transcript.last_reply
        said = reply.surface if reply else f"(runtime error: {transcript.error})"
        yield transcript.name or "", transcript.turns[-1], said


def _job(project: Project, place: Place) -> Job | None:
    runtime = project.runtimes.get(place.runtime)
    if runtime is None or not (project.layout.cases / place.lane).is_dir():
        return None
    lane = folders.load(project.layout, place.lane)
    return Job(runtime, lane, place.split, lane.splits[place.split]) if place.split in lane.splits else None


def _portable(status: Status, root: Path) -> Status:
    """With reasons that read the same wherever the project lies."""

    def portable(text: str) -> str:
        text = text.replace(f"{root}/", "")
        return clip(text.replace(f"{Path.home()}/", "~/") if Path.home().name else text, 400)

    return status._replace(reasons=[it._replace(text=portable(it.text)) for it in status.reasons])


def checked(view: ReportView, freshness: Freshness) -> ReportView:
    """Against the project as it is now."""
    project = freshness.project
    try:
        job = _job(project, view)
        if job is None:
            gone = "its cases are gone" if view.runtime in project.runtimes else "no such runtime is set up"
            return view if view.state else replace(view, status=Status.because(Cause.UNCHECKED, gone))
        view = replace(view, withheld=view.withheld or job.private)
        status = freshness.status_of_report(job, view.head)
    except LanesError as error:  # a build would stop here
        status = Status.because(Cause.CHANGED, str(error).partition("\n")[0])
    return replace(view, status=_portable(status, project.root))
