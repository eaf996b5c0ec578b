"""A report with how far it can be trusted today, and the reports of one lane with its metrics.

Nothing here asks a runtime or imports a scorer of the user's.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lanes.build.gate import cut_off
from lanes.build.status import Cause, Freshness, State, Status
from lanes.errors import LanesError
from lanes.project import folders
from lanes.project.config import Project
from lanes.project.layout import Layout
from lanes.project.selection import HOLDOUT_KEY, Job
from lanes.reports import stored
from lanes.reports.report import Report, Row
from lanes.scoring import catalog
from lanes.system.text import clip
from lanes.types.lane import Metric, Threshold
from lanes.views.places import Place


@dataclass(frozen=True)
class ReportView(Place):
    report: Report
    status: Status
    withheld: bool = False
    """Its split is sealed, so no case may be shown, even from a report older than the seal."""

    @property
    def state(self) -> State:
        return self.status.state

    @property
    def is_out_of_date(self) -> bool:
        return self.state is State.OUT_OF_DATE

    @property
    def marks(self) -> list[str]:
        """What a reader should know beside its figures."""
        return list(filter(None, [self.state.value, cut_off(self.report)]))

    @property
    def note(self) -> str:
        """Empty when nothing stands against it."""
        return f"{self.state}: {self.status.why}" if self.state and self.status.why else self.state.value

    def threshold(self, metric: str) -> Threshold | None:
        requirement = self.report.thresholds.get(metric)
        return requirement.threshold if requirement else None

    def rows(self) -> Iterator[Row]:
        """Raises DamagedReport, also when rows are missing."""
        if self.withheld:
            return
        seen = 0
        for row in stored.rows(self.path):
            seen += 1
            yield row
        if seen != self.report.n:
            raise stored.DamagedReport(self.path, f"it holds {seen:,} of its {self.report.n:,} cases")


def _job(project: Project, place: Place) -> Job | None:
    runtime = project.runtimes.get(place.runtime)
    if runtime is None or not (project.layout.cases / place.lane).is_dir():
        return None
    lane = folders.load(project.layout, place.lane)
    return Job(runtime, lane, place.split, lane.splits[place.split]) if place.split in lane.splits else None


def _portable(text: str, root: Path) -> str:
    """A message that reads the same wherever the project lies."""
    text = text.replace(f"{root}/", "")
    return clip(text.replace(f"{Path.home()}/", "~/") if Path.home().name else text, 400)


def _checked(view: ReportView, freshness: Freshness) -> ReportView:
    project = freshness.project
    try:
        job = _job(project, view)
        if job is None:
            gone = "its cases are gone" if view.runtime in project.runtimes else "no such runtime is set up"
            return view if view.state else replace(view, status=Status.because(Cause.LEFT_OVER, gone))
        view = replace(view, withheld=view.withheld or job.private)
        status = freshness.status_of_report(job, view.report)
    except LanesError as error:  # a build would stop here
        status = Status.because(Cause.CHANGED, str(error).partition("\n")[0])
    reasons = [reason._replace(text=_portable(reason.text, project.root)) for reason in status.reasons]
    return replace(view, status=Status(reasons))


def read(place: Place, freshness: Freshness | None = None) -> ReportView:
    """With `freshness`, it is checked against the project as that is now. A report of the past needs none."""
    report = stored.read(place.path)
    status = Status.because(Cause.LOCKED) if report.sealed and not os.environ.get(HOLDOUT_KEY) else Status()
    view = ReportView(place.runtime, place.lane, place.split, place.path, report, status, withheld=report.sealed)
    return _checked(view, freshness) if freshness else view


class LaneView(NamedTuple):
    id: str
    views: Sequence[ReportView]
    metrics: Mapping[str, Metric]
    """Those that its reports have, in the order shown. Each report has thresholds of its own."""
    about: str = ""


def lane_view(layout: Layout, views: Sequence[ReportView]) -> LaneView:
    """Of a user's scorer, all that is known is what the thresholds show."""
    id = views[0].lane
    like: str | None = id
    with suppress(LanesError, ValueError):
        like = folders.load(layout, id).contract.like
    model = catalog.model(like) if like in catalog.MODELS else None
    present = {name for view in views for name in view.report.metrics}
    bounds = {name: it.threshold.bound for view in views for name, it in view.report.thresholds.items()}
    metrics = {it.name: it for it in model.metrics if it.name in present} if model else {}
    for name in sorted(present.difference(metrics), key=lambda name: (name not in bounds, name)):
        metrics[name] = Metric(name, lower_is_better=bounds.get(name) == "max")
    return LaneView(id, views, metrics, model.about if model else "")


def by_lane(layout: Layout, views: Iterable[ReportView]) -> list[LaneView]:
    lanes: dict[str, list[ReportView]] = {}
    for view in views:
        lanes.setdefault(view.lane, []).append(view)
    return [lane_view(layout, lanes[id]) for id in sorted(lanes)]
