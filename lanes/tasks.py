"""The doit tasks. This is the one module that imports doit, which schedules but never decides what is fresh."""

import atexit
import gc
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path
from typing import Any

from doit import doit_cmd
from doit.exceptions import BaseFail, TaskError, TaskFailed
from doit.reporter import ZeroReporter
from doit.task import Task

from lanes.cache import blobs
from lanes.errors import LanesError
from lanes.pipeline import goals
from lanes.pipeline.build import Build
from lanes.project import config
from lanes.project.selection import Job, select
from lanes.system import disk, shutdown, terminal
from lanes.system.text import safe

__all__ = ["DOIT_CONFIG", "task_lanes"]

_LOOKING = ("list", "info", "help", "tabcompletion")


class _Reporter(ZeroReporter):  # type: ignore[misc]
    """Our tasks speak for themselves. Tasks that the user adds to dodo.py are announced as doit would."""

    def execute_task(self, task: Task) -> None:
        if task.actions and task.name not in _ours:
            terminal.say(f".  {task.title()}")

    def add_failure(self, task: Task, fail: BaseFail) -> None:
        if fail.report:
            terminal.complain(f"{task.name}: {fail.get_msg().strip()}")


DOIT_CONFIG: dict[str, Any] = {
    "default_tasks": ["score"],
    # With no state between runs, none can be stale, damaged or raced for, and no task can stay ignored.
    "backend": "sqlite3",
    "dep_file": ":memory:",
    "par_type": "thread",  # the work is in the runtimes' own processes, and a killed doit worker would hang doit
    "reporter": _Reporter,
    "verbosity": 2,
}

_ours: set[str] = set()
_said: set[str] = set()


def _complain(error: LanesError) -> None:
    if str(error) not in _said:  # with --continue, every task may meet the same fault
        _said.add(str(error))
        terminal.complain(str(error))


def _outcome(work: Callable[[], object]) -> bool | BaseFail:
    """From True or 0, False or 1, and LanesError or 2, to what makes doit exit with 0, 1 and 2."""
    try:
        result = work()
    except LanesError as error:
        _complain(error)
        result = 2
    if isinstance(result, bool):
        result = int(not result)
    return True if not result else (TaskFailed if result == 1 else TaskError)("", report=False)


def _later(module: str, function: str, *arguments: Any, **options: Any) -> Callable[[], Any]:
    """A call whose module is imported only if the task runs."""
    return lambda: getattr(import_module(f"lanes.{module}"), function)(*arguments, **options)


def _task(name: str, doc: str, work: Callable[[], object], **fields: Any) -> Task:
    _ours.add(name)
    group = name.partition(":")[0] if ":" in name else None
    options = {"doc": doc, "subtask_of": group, "io": {"capture": False}, **fields}
    return Task(name, [lambda: _outcome(work)], **options)


class _Fresh:
    """doit's `uptodate` check. `doit info` prints it when it is false."""

    def __init__(self, build: Build, job: Job) -> None:
        self._build, self._job = build, job

    def __call__(self) -> bool:
        try:
            return self._build.is_fresh(self._job)
        except LanesError:  # the task then runs, and says what is wrong
            return False

    def __repr__(self) -> str:
        try:
            return safe(self._build.why(self._job))
        except LanesError as error:
            return safe(str(error))


def _cleaned(task: Task, module: str, subject: object) -> Task:
    def clean(_stream: object, dryrun: bool) -> None:
        if _outcome(_later(module, "clean", subject, dry_run=dryrun)) is not True:
            sys.exit(2)

    task.clean = clean  # a clean action would print its own repr for every task
    return task


def _build_task(build: Build, job: Job) -> Task:
    doc = f"Scores {job.runtime.name} on {disk.shown(job.source)} into results/{job.report}."
    task = _task(f"build:{job.name}", doc, lambda: build.run(job), uptodate=[_Fresh(build, job)])
    return _cleaned(task, "pipeline.clean", job)


def _tasks(build: Build) -> Iterator[Task]:
    selection = build.selection

    def after(jobs: Sequence[Job]) -> list[str]:
        return [f"build:{job.name}" for job in jobs]

    def in_tree(work: Callable[[], object]) -> Callable[[], object]:
        def refuse() -> None:
            raise LanesError("holdout=PATH stays outside the gate and the pins; use it with plain `doit`")

        return refuse if selection.external else work

    everything = after(selection.jobs)
    in_tree_jobs = [] if selection.external else everything
    yield Task("build", None, task_dep=everything, has_subtask=True, doc="Builds the reports, and gates nothing.")
    for job in selection.jobs:
        yield _build_task(build, job)
    doc = "The default: builds, prints the scoreboard, gates."
    score = _task("score", doc, lambda: goals.score(build), task_dep=everything)
    yield _cleaned(score, "views.files", selection)  # a bare `doit clean` cleans only the default task
    doc = "Writes report.html, junit.xml and summary.md in results/."
    report = _task("report", doc, in_tree(_later("views.files", "write", selection)))
    yield _cleaned(report, "views.files", selection)
    yield _task(
        "gate",
        "Builds the public splits and enforces their thresholds.",
        in_tree(lambda: goals.enforce(build)),
        task_dep=after(goals.public_jobs(selection)),
    )
    yield _task(
        "pin",
        "Builds, then accepts the reports as the pins.",
        in_tree(_later("pipeline.pin", "pin", build)),
        task_dep=in_tree_jobs,
    )
    # `verify` does both parts itself: as a group it would stop at the first mismatch, or exit 2 under --continue.
    for name, doc, parts in (
        ("verify", "Checks the pins, then asks everything again and compares bytes.", {}),
        ("verify:hashes", "Recomputes SHA-256 over results/ against the pins.", {"rerun": False}),
        ("verify:rerun", "Asks everything again, without the cache, and compares bytes.", {"hashes": False}),
    ):
        yield _task(name, doc, in_tree(_later("pipeline.verify", "verify", selection, **parts)))
    yield _task("plan", "Counts what is cached and what would be asked.", _later("pipeline.plan", "plan", build))
    yield _task("lint", "Checks the case files.", _later("pipeline.lint", "lint", selection))
    yield _task(
        "audit",
        "Runs cheating runtimes against each lane and says which get through.",
        in_tree(_later("audit", "audit", build.project, selection)),
    )


def _check_arguments(words: Sequence[str], names: Sequence[str]) -> None:
    """Refuse what doit would take as a success with something left undone, or would hang on."""
    variables = [word.partition("=")[0] for word in sys.argv[1:] if "=" in word and not word.startswith("-")]
    for variable in variables:
        if variables.count(variable) > 1:
            raise LanesError(f"{variable}= is given twice, and doit would keep only the last; write {variable}=a,b")
    if re.search(r"(^| )(-P ?|--par[\w-]*[ =])process\b", " ".join(sys.argv[1:])):
        raise LanesError(
            "lanes runs its tasks on threads and its runtimes in processes; leave out -P, or set `workers`"
        )
    if words[:1] == ["ignore"] and any(word in names for word in words):
        raise LanesError("a task of lanes cannot be ignored; narrow it with runtime= or lane=, or set `gate`")
    for word in words:
        if "*" in word and not any(fnmatch(name, word) for name in names):
            raise LanesError(f'no task of lanes matches "{word}"; `doit list --all` shows them')


def task_lanes() -> Iterator[Task]:
    """The tasks of lanes."""
    shutdown.handle_signals()
    gc.set_threshold(50_000)  # a build makes millions of short-lived containers, and almost no cycles
    root = Path.cwd()  # doit has moved to the folder of dodo.py
    words = [word for word in sys.argv[1:] if not word.startswith("-") and "=" not in word]
    looking = any(word in _LOOKING for word in words)
    try:
        if not looking:
            disk.lock(root)
        build = Build(select(config.load(root), doit_cmd._CMDLINE_VARS or {}))
        tasks = list(_tasks(build))
        _check_arguments(words, [task.name for task in tasks])
    except LanesError as error:
        _complain(error)
        sys.exit(2)
    if not looking and not any(word.startswith("verify") for word in words):
        disk.sweep(build.project.results)
        disk.sweep(blobs.folder(root))
    atexit.register(gc.freeze)  # runs last, and spares the interpreter a full collection on its way out
    atexit.register(build.close, save=not looking)
    yield from tasks
