"""What each task does, for `doit` and `lanes.run` alike."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from lanes.build import gate, unfinished
from lanes.build.builder import Build, Built
from lanes.build.lint import lint
from lanes.build.pin import pin
from lanes.build.plan import Plan
from lanes.build.problems import missing_cases, raise_any
from lanes.build.verify import Verification
from lanes.cache import dates
from lanes.errors import LanesError
from lanes.project.contract import SPLITS
from lanes.project.selection import Job, Selection
from lanes.system import events, quantities
from lanes.system.text import Line, count
from lanes.views import costs, findings, scoreboard


class Ending(NamedTuple):
    """How a task ends."""

    exit_code: int
    message: Sequence[Line]
    details: Sequence[Line] = ()
    """What a terminal shows before the message."""


class Goal(NamedTuple):
    doc: str
    work: Callable[[Build, Sequence[Built]], Ending]
    builds: Sequence[str] = ()
    """The splits whose reports are brought up to date first."""
    takes: Collection[str] = ()
    """Which of `holdout`, `limit`, `stop`, `seed` and `against`."""
    gates: bool = False
    takes_last_replies: bool = False
    """It builds, but does not ask an unseen runtime again."""

    def jobs(self, selection: Selection) -> list[Job]:
        return [
            job for job in selection.jobs if job.split in self.builds and ("holdout" in self.takes or not job.external)
        ]

    def _result(self, build: Build) -> tuple[Ending, list[Built]]:
        selection = build.selection
        if self.builds and selection.limit:
            return _subset(build, selection.limit), []
        build.intend(self.jobs(selection))
        if selection.stops_early and (stopped := _early(build)):
            return stopped, []
        built = build.finish(self.jobs(selection)) if self.builds else []
        return self.work(build, built), built

    def reach(self, build: Build) -> tuple[Ending, list[Built]]:
        """Raises LanesError where there is nothing to measure."""
        if build.selection.external and "holdout" not in self.takes:
            raise LanesError("holdout=PATH stays outside the gate and the pins; use it with plain `doit`")
        check_options(build.selection, self.takes)
        result, built = self._result(build)
        if self.gates and result.exit_code == 2:
            unfinished.note_failed_gate(build.project.root)
        elif not build.takes_last_replies and any(it.job.split == "public" for it in built):
            unfinished.forget_failed_gate(build.project.cache)
        message = _with_age(result.message, build.oldest) if build.selection.reask == "none" else result.message
        return Ending(result.exit_code, message, [*result.details, *spending(build)]), built


def _with_age(message: Sequence[Line], given: int | None) -> Sequence[Line]:
    """In its last line, which is the one that is read."""
    if given is None:
        return message
    age = "of unknown age" if given == dates.UNDATED else f"{quantities.age(max(0, dates.now() - given) / 1000)} old"
    *before, last = message or [Line()]
    return [*before, last._replace(text=f"{last.text} The oldest reply used is {age}.".strip())]


def spending(build: Build) -> list[Line]:
    return list(costs.of_command(build.project, build.accounts, build.account()))


def check_options(selection: Selection, takes: Collection[str]) -> None:
    for name in selection.options:
        if name not in takes:
            takers = (task for task, goal in GOALS.items() if name in goal.takes)
            *others, last = ("`doit`" if task == "score" else f"`doit {task}`" for task in takers)
            tasks = f"{', '.join(others)} and {last}" if others else last
            cause = "asks only some cases, so it gates and pins nothing; it " if name == "limit" else ""
            raise LanesError(f"{name}= {cause}is only for {tasks}")
    if selection.limit and (selection.stops_early or selection.external):
        raise LanesError("limit= goes with neither stop= nor holdout=; leave one out")


def _subset(build: Build, limit: int) -> Ending:
    from lanes.build.subset import subsets

    if not (found := list(subsets(build, limit))):
        raise LanesError("limit= leaves out sealed holdouts, and no other selected split has cases; select another")
    text = f"With limit={limit}, no report was written and nothing was gated. `doit reask=none` asks only the rest."
    last, details = Line(text, "yellow", folds=True), list(findings.of_subsets(found))
    if any(it.measured.rendered.report.errors or it.measured.rendered.report.judge_errors for it in found):
        return Ending(2, [Line("some cases had an error; reask=none asks only those again", "error"), last], details)
    return Ending(0, [last], details)


def _early(build: Build) -> Ending | None:
    from lanes.build import early

    stop = early.stop(build)
    return stop and Ending(
        2 if stop.problems else 1, list(findings.of_stop(stop)), list(findings.examples_of_stop(stop))
    )


def _gate(build: Build, built: Sequence[Built]) -> Ending:
    selection = build.selection
    jobs, verdict = GOALS["gate"].jobs(selection), gate.enforce(selection, built)
    board = list(scoreboard.lines(selection, jobs, built, build.accounts)) if jobs else []
    return Ending(verdict.exit_code, list(scoreboard.verdict_lines(verdict)), board)


def _score(build: Build, built: Sequence[Built]) -> Ending:
    selection = build.selection
    if not selection.jobs:
        raise_any(missing_cases(selection))
        raise LanesError(f"no selected lane has a {' or '.join(selection.splits)} split; select another")
    board = list(scoreboard.lines(selection, selection.jobs, built, build.accounts))
    verdict = gate.enforce(selection, built)
    if verdict.gated or verdict.problems:
        return Ending(verdict.exit_code, list(scoreboard.verdict_lines(verdict)), board)
    cause = "no selected runtime has `gate` on" if "public" in selection.splits else "only the public split is gated"
    return Ending(0, [Line(f"Nothing was gated: {cause}.", "yellow")], board)


def _pin(build: Build, _: object) -> Ending:
    return Ending(0, list(findings.of_pinning(pin(build.selection), build.project.results)))


def _verify(build: Build, _: object, *, hashes: bool = True, rerun: bool = True) -> Ending:
    verification = Verification(build.selection, build.accounts)
    if hashes:
        verification.hashes()
    if rerun:
        verification.rerun()
    return Ending(verification.exit_code, list(findings.of_verification(verification)))


def _plan(build: Build, _: object) -> Ending:
    return Ending(0, list(findings.of_plan(Plan(build))))


def _lint(build: Build, _: object) -> Ending:
    cases, warnings = lint(build.selection)
    return Ending(0, [Line(f"Checked {count(cases, 'case')}: no errors, {count(warnings, 'warning')}.")])


def _audit(build: Build, _: object) -> Ending:
    from lanes.build.audit import audit

    audited = audit(build.selection, build.ask)
    return Ending(int(any(fault for it in audited for fault in it.faults())), list(findings.of_audit(audited)))


def _stress(build: Build, _: object) -> Ending:
    from lanes.build.stress.running import stress
    from lanes.views import stress as view

    if "public" not in build.selection.splits:
        raise LanesError("`doit stress` varies the public split, so leave out split=")
    if not (seed := build.selection.seed):
        seed = os.urandom(3).hex()
        events.note(f"Drew seed={seed}. Give it to ask the same cases again, from the cache.")
    found = stress(build, seed)
    return Ending(found.exit_code, list(view.verdict(found, seed)), list(view.details(found)))


def _report(build: Build, _: object) -> Ending:
    from lanes.views import files

    return Ending(0, list(files.write(build.selection)))


GOALS = {
    "build": Goal("Builds the reports, and gates nothing.", lambda *_: Ending(0, ()), SPLITS, ["holdout", "limit"]),
    "score": Goal(
        "The default: builds, prints the scoreboard, gates.", _score, SPLITS, ["holdout", "limit", "stop"], gates=True
    ),
    "gate": Goal("Builds the public splits and enforces their thresholds.", _gate, ["public"], ["stop"], gates=True),
    "pin": Goal("Builds, then accepts the reports as the pins.", _pin, SPLITS, takes_last_replies=True),
    # `verify` does both parts itself: as a group it would stop at the first mismatch, or exit 2 under --continue.
    "verify": Goal("Checks the pins, then asks everything again and compares bytes.", _verify),
    "verify:hashes": Goal("Recomputes SHA-256 over the reports against the pins.", partial(_verify, rerun=False)),
    "verify:rerun": Goal("Asks everything again, uncached, and compares bytes.", partial(_verify, hashes=False)),
    "plan": Goal("Counts what would be asked, and estimates its cost.", _plan, takes=["holdout", "limit"]),
    "lint": Goal("Checks the case files.", _lint, takes=["holdout"]),
    "audit": Goal("Runs cheating runtimes against each lane and says which get through.", _audit),
    "stress": Goal("Asks fresh and varied twins, and fails on a fall beyond noise.", _stress, takes=["limit", "seed"]),
    "report": Goal("Writes report.html, junit.xml and summary.md beside the reports.", _report, takes=["against"]),
}
