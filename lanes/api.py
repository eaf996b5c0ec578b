"""`lanes.run`: a task of the build, from Python.

The task runs in a process of its own, as it does under doit. A user's scorer needs that: it runs in the project's
folder, may print, and must be imported afresh, or an edit to it between two calls would go unseen.
"""

import os
import pickle
import select
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lanes.errors import LanesError, suggest
from lanes.system import events
from lanes.system.process import Process, own_program
from lanes.system.text import safe


@dataclass(frozen=True)
class ReportSummary:
    metrics: Mapping[str, float | None]
    thresholds: Mapping[str, Mapping[str, Any]]
    """Each has "min" or "max", and "met"."""
    path: Path


@dataclass(frozen=True, repr=False)
class Outcome:
    exit_code: int
    message: str
    reports: Mapping[str, ReportSummary]
    """Those that the task brought up to date, by names like "mine/faq/v1/public"."""
    warnings: Sequence[str]

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        """Also its `str`. pytest shows this one for `assert outcome.passed, outcome`."""
        return self.message


def run(task: str = "score", root: str | os.PathLike[str] = ".", **variables: object) -> Outcome:
    """Runs a task with the variables that doit takes, and prints nothing. Raises LanesError for bad input."""
    if not os.path.isdir(root):
        raise LanesError(f'root is "{root}", and there is no such folder; give the one that holds pyproject.toml')
    words = [
        f"{name}={','.join(map(str, value)) if isinstance(value, (list, tuple)) else value}"
        for name, value in variables.items()
        if value is not None
    ]
    process, answer = Process(own_program(__name__, task, *words), Path(root), os.environ), b""
    try:
        process.close_stdin()
        ready = select.poll()
        ready.register(process.stdout, select.POLLIN)
        ready.register(process.stderr, select.POLLIN)
        while ready.poll() and (chunk := process.read()) != b"":
            answer += chunk or b""
            process.read_stderr()
        if not answer:
            status = process.exit_code(patience=1)
            raise LanesError(f'"{task}" ended with status {status} and no result\n{process.take_stderr()}'.strip())
    finally:
        process.kill()
    outcome: Outcome | LanesError = pickle.loads(answer)
    if isinstance(outcome, LanesError):
        raise outcome
    return outcome


def _outcome(task: str, variables: Mapping[str, str]) -> Outcome:
    from msgspec import to_builtins

    from lanes.cli.goals import GOALS
    from lanes.cli.invocation import Invocation
    from lanes.reports import stored
    from lanes.runtimes.meter import BudgetReached

    if task not in GOALS:
        raise LanesError(f'there is no task "{task}"; {suggest(task, GOALS)}')
    listener, reports = events.Listener(), {}
    invocation = Invocation(variables, listener, [task])
    try:
        with invocation.working() as build, closing(build):
            invocation.prepare()
            result, built = GOALS[task].reach(build)
            for job in (it.job for it in built):
                report = stored.read(job.path)
                reports[job.name] = ReportSummary(report.metrics, to_builtins(report.thresholds), job.path)
    except BudgetReached as error:  # it is no bad input, and a later call can carry on
        return Outcome(2, str(error), {}, listener.warnings)
    return Outcome(result.exit_code, safe("\n".join(line.text for line in result.message)), reports, listener.warnings)


def main() -> None:
    """The task's own process."""
    task, *words = sys.argv[1:]
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        try:
            pickle.dump(_outcome(task, dict(word.split("=", 1) for word in words)), answer)
        except LanesError as error:
            pickle.dump(LanesError(safe(str(error))), answer)
