"""The first words of a page: whether the assistant passed, what it got wrong, and what to do next.

Backticks mark code, as in any message.
"""

from collections.abc import Iterable
from shlex import quote
from typing import NamedTuple

from lanes.build.problems import Problem
from lanes.reports.outcomes import PLAIN
from lanes.scoring import catalog
from lanes.system.text import count
from lanes.types.runtime import SIGNALS
from lanes.types.verdict import UNSURE
from lanes.views.reports import ReportView
from lanes.views.survey import Survey, is_floor

_NAMED = 3
_AGAIN = "`doit`, and then `doit report`"


class Lead(NamedTuple):
    finding: str
    next_step: str


def listed(names: Iterable[str]) -> str:
    found = list(dict.fromkeys(names))
    if len(found) > _NAMED + 1:
        found[_NAMED:] = [f"{len(found) - _NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(found[:-1]), *found[-1:]]))


def _assistants(names: Iterable[str]) -> str:
    found = [f"“{name}”" for name in dict.fromkeys(names)]
    return f"assistant{'s' if found[1:] else ''} {listed(found)}"


def _review(survey: Survey, view: ReportView) -> str:
    is_alone = all(it.runtime == view.runtime for it in survey.views)
    flags = [] if is_alone else ["--runtime", view.runtime]
    flags += [] if view.split == "public" else ["--split", view.split]
    return f"`{' '.join(['lanes', 'review', view.lane, *flags, '--web'])}`"


def of_unsure(survey: Survey, view: ReportView) -> str:
    """What to do about one report's unsure replies."""
    if view.report.is_settled:
        return "A random sample of reviews has settled the thresholds, so the other unsure replies need no review."
    judge = "" if view.report.judged else ", or name a `judge` in the lane's contract"
    return f"To settle the unsure replies, run {_review(survey, view)}{judge}."


def of_text_only(views: Iterable[ReportView]) -> str:
    """Empty if no report is."""
    unmeasured = [name for it in views for name, lacks in it.report.not_measured.items() if lacks in SIGNALS]
    if not unmeasured:
        return ""
    return (
        "A pass “on text only” is of an assistant that gives just the text of its replies. "
        f"What needs more than that was not measured: {listed(unmeasured)}."
    )


def _gated(survey: Survey) -> list[ReportView]:
    return [view for view in survey.views if view.name in survey.gated]


def _passed(survey: Survey) -> Lead:
    views, enforced = _gated(survey), survey.verdict.enforced
    met = (
        "its one threshold" if enforced == 1 else "both thresholds" if enforced == 2 else f"all {enforced:,} thresholds"
    )
    finding = [f"The {_assistants(survey.verdict.gated)} passed, meeting {met} of {listed(it.lane for it in views)}."]
    if survey.verdict.samples:
        finding.append("Its unsure replies were settled by a random sample of reviews.")
    if worse := next((it for it in survey.stressed if it.fails), None):
        finding.append(
            f"But “{worse.runtime}” does worse on cases that it cannot have seen, which the gate does not ask."
        )
        return Lead(" ".join(finding), f"Run `doit stress seed={quote(worse.seed)}` to see a case that it then fails.")
    if survey.comparison and survey.comparison.tone != "none":
        return Lead(" ".join(finding), "The thresholds are met, but read the comparison below before you merge.")
    step = "Nothing has to be mended."
    found = {view.name: survey.excerpts[view.name].cases for view in views}
    reviewable = {it.job.name for it in survey.verdict.checks if it.job.lane.contract.like in catalog.REVIEWED}
    if unsure := next((it for it in views if found[it.name][UNSURE] and not it.report.is_settled), None):
        step += f" {of_unsure(survey, unsure)}"
    elif any(cases[outcome] for cases in found.values() for outcome in PLAIN):
        step = "Some cases failed, within what the thresholds allow. Read them to see what could be better."
    elif unchecked := next((it for it in views if it.name in reviewable and not it.report.graders), None):
        step += f" To check that lanes grades as you would, run {_review(survey, unchecked)}."
    return Lead(" ".join(finding), step)


def _failed(survey: Survey) -> Lead:
    failing = {name: checks for name, checks in survey.violations.items() if not checks[0].unsure}
    name, checks = next(iter(failing.items()))
    jobs, first = [it[0].job for it in failing.values()], checks[0]
    if is_floor(first):
        deed = f"scored too low in {count(len(checks), 'group')} of cases"
    else:
        deed = survey.explained(first).deed or f"missed the threshold for {first.name}"
    who = f"The {_assistants(it.runtime.name for it in jobs)} did not pass"
    where = f"On {first.job.lane.id}, “{first.job.runtime.name}”"
    finding = f"{who}. {where} {deed}." if jobs[1:] else f"{who} {first.job.lane.id}. It {deed}."
    if diagnosis := next((it for it in survey.advice(name) if "`lanes review " not in it), ""):
        return Lead(finding, f"{diagnosis} Mend that, and run `doit` again.")
    return Lead(finding, "Read the replies that went wrong, mend the assistant or the cases, and run `doit` again.")


def _obstacle(survey: Survey, problem: Problem) -> Lead:
    view = survey.view(problem.subject)
    who = "It"
    if view and survey.gated[1:]:
        who = f"On {view.lane}, " + (f"“{view.runtime}”" if survey.verdict.gated[1:] else "it")
    if view and view.is_out_of_date:
        return Lead("The project has changed since these results were made.", f"Run {_AGAIN}.")
    if view and view.report.errors:
        cases, log = count(view.report.errors, "case"), f"the build's log and `{view.runtime}/provenance.json` describe"
        return Lead(f"{who} gave an error in place of a reply in {cases}.", f"Mend what {log}. Run {_AGAIN}.")
    if view and view.report.judge_errors:
        cases = count(view.report.judge_errors, "case")
        return Lead(f"The judge failed on {cases}.", "Mend what the build's log describes, and run `doit reask=none`.")
    if view and "`lanes review " in problem.text and any(it.unsure for it in view.report.thresholds.values()):
        cases = count(survey.excerpts[view.name].cases[UNSURE], "case")
        finding = f"{who} gave a reply that is not plainly right or wrong in {cases}."
        return Lead(finding, of_unsure(survey, view))
    if view and view.note and view.note in problem.text:
        return Lead("These results have not been checked against the project as it is here.", f"Run {_AGAIN}.")
    if problem.text.endswith("`doit` builds it"):
        return Lead("Its results are missing or damaged.", f"Run {_AGAIN}.")
    return Lead("Something could not be measured.", "Do what it says below, and run `doit report` again.")


def lead(survey: Survey) -> Lead:
    verdict = survey.verdict
    if verdict.exit_code < 2:
        return _failed(survey) if verdict.exit_code else _passed(survey)
    if not verdict.problems:
        step = "Choose a gated runtime, and the public split of a lane that has thresholds."
        return Lead("Nothing was held to a threshold, so nothing has passed.", step)
    finding, step = _obstacle(survey, verdict.problems[0])
    if others := {it.subject for it in verdict.problems} - {verdict.problems[0].subject}:
        finding += f" {count(len(others), 'more thing')} could not be measured, as shown below."
    subject = f" on the {_assistants(verdict.gated)}" if verdict.gated else ""
    return Lead(f"There is no verdict yet{subject}. {finding}", step)
