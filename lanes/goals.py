"""What each task does, for `doit` and `lanes.run` alike."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from lanes.errors import LanesError
from lanes.pipeline import gate
from lanes.pipeline.build import Build, Built
from lanes.pipeline.lint import lint
from lanes.pipeline.pin import pin
from lanes.pipeline.plan import plan
from lanes.pipeline.problems import missing_cases, raise_any
from lanes.pipeline.verify import Verification
from lanes.project.contract import SPLITS
from lanes.project.selection import Job, Selection
from lanes.system.text import Line, count
from lanes.views import findings, scoreboard


class Result(NamedTuple):
    exit_code: int
    message: Sequence[Line]
    details: Sequence[Line] = ()
    """What a terminal shows before the message."""


class Goal(NamedTuple):
    doc: str
    work: Callable[[Build, Sequence[Built]], Result]
    builds: Sequence[str] = ()
    """The splits whose reports are brought up to date first."""
    takes_holdout: bool = False

    def jobs(self, selection: Selection) -> list[Job]:
        return [job for job in selection.jobs if job.split in self.builds and (self.takes_holdout or not job.external)]

    def reach(self, build: Build) -> tuple[Result, list[Built]]:
        """Raises LanesError where there is nothing to measure."""
        if build.selection.external and not self.takes_holdout:
            raise LanesError("holdout=PATH stays outside the gate and the pins; use it with plain `doit`")
        built = build.finish(self.jobs(build.selection)) if self.builds else []
        return self.work(build, built), built


def _gate(build: Build, built: Sequence[Built]) -> Result:
    selection = build.selection
    jobs, verdict = GOALS["gate"].jobs(selection), gate.enforce(selection, built)
    board = list(scoreboard.lines(selection, jobs, built)) if jobs else []
    return Result(verdict.exit_code, list(scoreboard.verdict_lines(verdict)), board)


def _score(build: Build, built: Sequence[Built]) -> Result:
    selection = build.selection
    if not selection.jobs:
        raise_any(missing_cases(selection))
        raise LanesError(f"no selected lane has a {' or '.join(selection.splits)} split; select another")
    board, verdict = list(scoreboard.lines(selection, selection.jobs, built)), gate.enforce(selection, built)
    if verdict.gated or verdict.problems:
        return Result(verdict.exit_code, list(scoreboard.verdict_lines(verdict)), board)
    cause = "no selected runtime has `gate` on" if "public" in selection.splits else "only the public split is gated"
    return Result(0, [Line(f"Nothing was gated: {cause}.", "yellow")], board)


def _pin(build: Build, _: object) -> Result:
    return Result(0, list(findings.of_pinning(pin(build.selection), build.project.results)))


def _verify(build: Build, _: object, *, hashes: bool = True, rerun: bool = True) -> Result:
    verification = Verification(build.selection)
    if hashes:
        verification.hashes()
    if rerun:
        verification.rerun()
    return Result(verification.exit_code, list(findings.of_verification(verification)))


def _plan(build: Build, _: object) -> Result:
    return Result(0, list(findings.of_plan(plan(build))))


def _lint(build: Build, _: object) -> Result:
    cases, warnings = lint(build.selection)
    return Result(0, [Line(f"Checked {count(cases, 'case')}: no errors, {count(warnings, 'warning')}.")])


def _audit(build: Build, _: object) -> Result:
    from lanes.audit import audit

    audited = audit(build.selection, build.ask)
    return Result(int(any(fault for it in audited for fault in it.faults())), list(findings.of_audit(audited)))


def _report(build: Build, _: object) -> Result:
    from lanes.views import files

    return Result(0, list(files.write(build.selection)))


GOALS = {
    "build": Goal("Builds the reports, and gates nothing.", lambda *_: Result(0, ()), SPLITS, takes_holdout=True),
    "score": Goal("The default: builds, prints the scoreboard, gates.", _score, SPLITS, takes_holdout=True),
    "gate": Goal("Builds the public splits and enforces their thresholds.", _gate, ["public"]),
    "pin": Goal("Builds, then accepts the reports as the pins.", _pin, SPLITS),
    # `verify` does both parts itself: as a group it would stop at the first mismatch, or exit 2 under --continue.
    "verify": Goal("Checks the pins, then asks everything again and compares bytes.", _verify),
    "verify:hashes": Goal("Recomputes SHA-256 over the reports against the pins.", partial(_verify, rerun=False)),
    "verify:rerun": Goal("Asks everything again, uncached, and compares bytes.", partial(_verify, hashes=False)),
    "plan": Goal("Counts what is cached and what would be asked.", _plan, takes_holdout=True),
    "lint": Goal("Checks the case files.", _lint, takes_holdout=True),
    "audit": Goal("Runs cheating runtimes against each lane and says which get through.", _audit),
    "report": Goal("Writes report.html, junit.xml and summary.md beside the reports.", _report),
}
