"""All that `doit report` shows: the gate's verdict, less what is out of date, and every report on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lanes.errors import LanesError
from lanes.pipeline import gate, unfinished
from lanes.pipeline.gate import Check, Verdict
from lanes.pipeline.problems import Problem
from lanes.pipeline.status import Freshness, State
from lanes.project.config import Project
from lanes.project.selection import Selection
from lanes.reports.report import Row
from lanes.stress import record
from lanes.stress.scores import Stressed
from lanes.views import costs
from lanes.views.excerpt import Excerpt, excerpt_all
from lanes.views.metrics import Metrics, by_lane, metrics_of
from lanes.views.narrowing import narrow
from lanes.views.reports import ReportView, checked, places


@dataclass(frozen=True)
class Survey:
    verdict: Verdict
    gated: Sequence[str]
    """The names of the reports that are gated, whether or not they exist."""
    reports: Sequence[ReportView]
    """The selected runtimes come first."""
    metrics: Mapping[str, Metrics]
    excerpts: Mapping[str, Excerpt]
    unreadable: Sequence[Problem]
    """Reports outside the gate that cannot be shown."""
    bills: Mapping[str, costs.Bill]
    """For the reports of which something is known."""
    stressed: Sequence[Stressed]
    """What `doit stress` last found, where that is still current."""

    @property
    def tone(self) -> str:
        return {0: "pass", 1: "fail", 2: "error"}[self.verdict.exit_code]

    @property
    def headline(self) -> str:
        return f"Gate {self.verdict.outcome}"

    @property
    def counts(self) -> str:
        return self.verdict.totals()

    @property
    def violations(self) -> dict[str, list[Check]]:
        """By report, with the floors of groups after the thresholds of the whole split."""
        found: dict[str, list[Check]] = {}
        for check in self.verdict.violations:
            found.setdefault(check.job.name, []).append(check)
        return {name: sorted(checks, key=is_floor) for name, checks in found.items()}

    def example(self, name: str) -> Row | None:
        """A case that counts against the first threshold that a report violates."""
        return next(iter(self.excerpts[name].examples.get(self.violations[name][0].name, ())), None)

    def standing(self, report: ReportView) -> tuple[str, str]:
        """A report's tone, and its verdict in a few words."""
        head = report.head
        if report.state is State.OUT_OF_DATE or head.errors:
            return "error", "could not measure"
        if head.passed is None:
            return "none", "no cases"
        if head.passed and all(limit.met is None for limit in head.thresholds.values()):
            return "none", "no thresholds"
        text_only = head.is_text_only
        word = "fails" if not head.passed else "passes on text only" if text_only else "passes"
        tone = "fail" if not head.passed else "none" if report.state else "pass"
        return tone, ", ".join([word, *report.marks])


def is_floor(check: Check) -> bool:
    return check.name.endswith("]")


def _doubts(project: Project, gated: Sequence[ReportView]) -> list[Problem]:
    """Why reports that pass are no proof that the gate does."""
    if unfinished.has_failed_gate(project.cache):
        return [Problem("gate", "it could not run the last time, and its output says why; run `doit gate` again")]
    return [Problem(it.name, f"the report is {it.note}; `doit` checks it") for it in gated if it.state]


def survey(selection: Selection) -> Survey:
    project, freshness = selection.project, Freshness(selection.project)
    order = {runtime.name: index for index, runtime in enumerate(selection.runtimes)}
    chosen = narrow(places(project.results), selection.narrowed)
    found, faults = [], {}
    for place in sorted(chosen, key=lambda place: order.get(place.runtime, len(order))):
        try:
            found.append(checked(place.read(), freshness))
        except LanesError as error:
            faults[place.name] = str(error)
    metrics = {lane: metrics_of(project.layout, together) for lane, together in by_lane(found).items()}
    excerpts, damaged = excerpt_all(found, metrics)
    faults.update(damaged)
    found = [report for report in found if report.name not in faults]

    verdict = gate.enforce(selection)
    gated = [job.name for job in selection.gated]
    stale = {
        it.name: f"the report is {it.note}; `doit` builds it again" for it in found if it.state is State.OUT_OF_DATE
    }
    void = {name: text for name, text in {**faults, **stale}.items() if name in gated}
    verdict = verdict._replace(
        checks=[check for check in verdict.checks if check.job.name not in void],
        noise=[it for it in verdict.noise if it[0] not in void],
        problems=[*(it for it in verdict.problems if it.subject not in void), *map(Problem._make, void.items())],
    )
    if not verdict.exit_code:
        verdict = verdict._replace(problems=_doubts(project, [it for it in found if it.name in gated]))
    unreadable = [Problem(name, text) for name, text in faults.items() if name not in gated]
    known = costs.bills(project)
    bills = {it.name: bill for it in found if it.head.n and (bill := costs.bill_of(it, known)) != costs.NO_BILL}
    stressed = [it for job in selection.jobs if job.split == "public" and (it := record.read(job, freshness))]
    return Survey(verdict, gated, found, metrics, excerpts, unreadable, bills, stressed)
