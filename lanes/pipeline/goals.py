"""What each task does once its reports are built. Each returns the exit code, or raises LanesError for 2."""

from lanes.errors import LanesError
from lanes.pipeline import gate
from lanes.pipeline.build import Build
from lanes.project.selection import Job, Selection
from lanes.system.terminal import say
from lanes.views import scoreboard


def public_jobs(selection: Selection) -> list[Job]:
    return [job for job in selection.jobs if job.split == "public"]


def score(build: Build) -> int:
    selection = build.selection
    if not selection.jobs:
        gate.raise_any(gate.missing_cases(selection))
        raise LanesError(f"no selected lane has a {' or '.join(selection.splits)} split; select another")
    scoreboard.show(selection, selection.jobs, build.finish(selection.jobs))
    verdict = gate.enforce(selection)
    if verdict.gated or verdict.problems:
        scoreboard.show_verdict(verdict)
        return verdict.exit_code
    cause = "no selected runtime has `gate` on" if "public" in selection.splits else "only the public split is gated"
    say(f"Nothing was gated: {cause}.", "yellow")
    return 0


def enforce(build: Build) -> int:
    jobs = public_jobs(build.selection)
    if jobs:
        scoreboard.show(build.selection, jobs, build.finish(jobs))
    verdict = gate.enforce(build.selection)
    scoreboard.show_verdict(verdict)
    return verdict.exit_code
