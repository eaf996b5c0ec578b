"""All that `doit report` shows: the gate's verdict, less what is out of date, and every report on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lanes.build import gate, unfinished
from lanes.build.gate import Check, Verdict
from lanes.build.problems import Problem
from lanes.build.status import Freshness
from lanes.build.stress import scores
from lanes.errors import LanesError
from lanes.project.config import Project
from lanes.project.selection import Selection
from lanes.reports.report import Row
from lanes.views import costs, places, reports
from lanes.views.excerpt import Excerpt, excerpt_all
from lanes.views.faults import Explained, explained, gravity
from lanes.views.figures import examples
from lanes.views.history import timelines
from lanes.views.history.timelines import Timeline
from lanes.views.reports import LaneView, ReportView
from lanes.views.sides import Comparison

_HISTORY_BYTES = 3_000_000_000
"""Of old reports, which git gives in a few seconds."""


@dataclass(frozen=True)
class Survey:
    verdict: Verdict
    gated: Sequence[str]
    """The names of the reports that are gated, whether or not they exist."""
    views: Sequence[ReportView]
    """The selected runtimes come first."""
    lanes: Sequence[LaneView]
    excerpts: Mapping[str, Excerpt]
    unreadable: Sequence[Problem]
    """Reports outside the gate that cannot be shown."""
    bills: Mapping[str, costs.Bill]
    """For the reports of which something is known."""
    stressed: Sequence[scores.Stressed]
    """What `doit stress` last found, where that is still current."""
    timelines: Sequence[Timeline]
    """Of the public reports."""
    history_notes: Sequence[str]
    comparison: Comparison | None

    @property
    def tone(self) -> str:
        return {0: "pass", 1: "fail", 2: "error"}[self.verdict.exit_code]

    @property
    def headline(self) -> str:
        return f"Gate {self.verdict.outcome}"

    def view(self, name: str) -> ReportView | None:
        return next((it for it in self.views if it.name == name), None)

    @cached_property
    def violations(self) -> dict[str, list[Check]]:
        """By report, the gravest first. The floors of groups, and what unsure replies leave open, come last."""
        found: dict[str, list[Check]] = {}
        for check in sorted(self.verdict.violations, key=lambda it: (it.unsure, is_floor(it), gravity(it.name))):
            found.setdefault(check.job.name, []).append(check)
        return found

    def explained(self, check: Check) -> Explained:
        view = self.view(check.job.name)
        if view is None or is_floor(check):
            return Explained("", "")
        metrics = next(lane.metrics for lane in self.lanes if lane.id == view.lane)
        return explained(view.report, metrics[check.name], self.excerpts[view.name].against[check.name])

    def examples(self, name: str) -> list[tuple[str, Row]]:
        """Samples that count against the thresholds that a report violates, each with the first of those."""
        if (view := self.view(name)) is None:
            return []
        found = self.excerpts[name].examples
        return examples(view.report, (check.name for check in self.violations[name]), lambda it: found.get(it, ()))

    def advice(self, name: str) -> list[str]:
        """What the gate says to do about one report, in sentences."""
        texts = (it.removeprefix(f"{name}: ") for it in self.verdict.advice if it.startswith(f"{name}: "))
        return [text[0].upper() + text[1:] for text in texts]

    def standing(self, view: ReportView) -> tuple[str, str]:
        """A report's tone, and its verdict in a few words."""
        report = view.report
        if view.is_out_of_date or report.errors:
            return "error", "could not measure"
        if report.passed is None:
            return "none", "no cases"
        if report.is_open:
            return "unsure", ", ".join(["unsure", *view.marks])
        if not report.passed:
            return "fail", ", ".join(["fails", *view.marks])
        if all(requirement.met is None for requirement in report.thresholds.values()):
            return "none", "no thresholds"
        word = "passes on text only" if report.is_text_only else "passes"
        return "none" if view.state else "pass", ", ".join([word, *view.marks])


def is_floor(check: Check) -> bool:
    return check.name.endswith("]")


def _doubts(project: Project, gated: Sequence[ReportView]) -> list[Problem]:
    """Why reports that pass are no proof that the gate does."""
    if unfinished.has_failed_gate(project.cache):
        return [Problem("gate", "it could not run the last time, and its output says why; run `doit gate` again")]
    return [Problem(it.name, f"the report is {it.note}; `doit` checks it") for it in gated if it.state]


def _verdict(selection: Selection, views: Sequence[ReportView], faults: Mapping[str, str]) -> Verdict:
    """A report that is damaged or out of date counts as one that could not be measured."""
    verdict, gated = gate.enforce(selection), {job.name for job in selection.gated}
    stale = {it.name: f"the report is {it.note}; `doit` builds it again" for it in views if it.is_out_of_date}
    void = {name: text for name, text in {**faults, **stale}.items() if name in gated}
    verdict = verdict._replace(
        checks=[check for check in verdict.checks if check.job.name not in void],
        noise=[it for it in verdict.noise if it[0] not in void],
        samples=[it for it in verdict.samples if it[0] not in void],
        problems=[*(it for it in verdict.problems if it.subject not in void), *map(Problem._make, void.items())],
    )
    if verdict.exit_code:
        return verdict
    return verdict._replace(problems=_doubts(selection.project, [it for it in views if it.name in gated]))


def survey(selection: Selection, comparison: Comparison | None = None) -> Survey:
    project, freshness = selection.project, Freshness(selection.project)
    order = {runtime.name: index for index, runtime in enumerate(selection.runtimes)}
    chosen = places.narrow(places.in_folder(project.results), selection.narrowed)
    views, faults = [], {}
    for place in sorted(chosen, key=lambda place: order.get(place.runtime, len(order))):
        try:
            views.append(reports.read(place, freshness))
        except LanesError as error:
            faults[place.name] = str(error)
    excerpts, damaged = excerpt_all(reports.by_lane(project.layout, views))
    faults.update(damaged)
    views = [view for view in views if view.name not in faults]
    gated, known = [job.name for job in selection.gated], costs.bills(project)
    versions, lacking = timelines.versions(project.layout)
    public = [place for place in chosen if place.split == "public" and place.name not in faults]
    past, left_out = timelines.read(project.layout, public, versions, room=_HISTORY_BYTES)
    return Survey(
        _verdict(selection, views, faults),
        gated,
        views,
        reports.by_lane(project.layout, views),
        excerpts,
        [Problem(name, text) for name, text in faults.items() if name not in gated],
        {it.name: bill for it in views if it.report.n and (bill := costs.bill_of(it, known)) != costs.NO_BILL},
        [it for job in selection.jobs if job.split == "public" and (it := scores.read(job, freshness))],
        past,
        [*lacking, *left_out],
        comparison,
    )
