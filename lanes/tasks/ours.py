"""Our goals, and a task for each lane-split, as doit's tasks."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from doit.exceptions import BaseFail, TaskError, TaskFailed
from doit.task import Task

from lanes.errors import LanesError
from lanes.goals import GOALS, Goal, check_options, spending
from lanes.pipeline import clean, unfinished
from lanes.pipeline.build import Build
from lanes.project.folders import CONTRACT
from lanes.project.selection import Job
from lanes.runtimes.meter import BudgetReached
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.text import safe
from lanes.terminal import Terminal


class OurTask(Task):  # type: ignore[misc]
    """One that is not the user's."""


class _Described:
    """Text that is worked out only if `doit info` prints it."""

    def __init__(self, describe: Callable[[], str]) -> None:
        self._describe = describe

    def __repr__(self) -> str:
        try:
            return safe(self._describe())
        except LanesError as error:
            return safe(str(error))


class _Fresh(_Described):
    """doit's `uptodate` check: the content of the cases, the contract and the report, and the runtime's version."""

    def __init__(self, build: Build, job: Job, locks: bool) -> None:
        super().__init__(partial(build.why, job))
        self._build, self._job, self._locks = build, job, locks

    def __call__(self) -> bool:
        try:
            with self._build.locked() if self._locks else nullcontext():
                return self._build.is_fresh(self._build.current(self._job))
        except LanesError:  # the task then runs, and says what is wrong
            return False


class Ours:
    def __init__(self, variables: Mapping[str, str], *, running: bool) -> None:
        self._root, self._variables, self._running = Path.cwd(), variables, running  # doit has moved to dodo.py
        self.terminal = Terminal()
        self._wanted: set[str] = set()
        self._goals: list[Goal] = []

    @cached_property
    def build(self) -> Build:
        """Raises LanesError each time, so that a fault of ours stops only our tasks."""
        return Build(self._root, self._variables)

    def want(self, tasks: Collection[str]) -> None:
        """The names of our tasks that the command is for, or that a task of the user's needs."""
        self._wanted = {name.removeprefix("lanes:") for name in tasks}
        self._goals = [GOALS[name] for name in self._wanted if name in GOALS]

    def prepare(self) -> None:
        """Tells the build all that is to come, since doit may stop before it gets there."""
        build, selection = self.build, self.build.selection
        jobs = [it for it in selection.jobs if f"build:{it.name}" in self._wanted]
        asking = [goal for goal in self._goals if goal.builds or goal is GOALS["stress"]]
        build.takes_last_replies = bool(asking) and not jobs and all(goal.takes_last_replies for goal in asking)
        if not selection.options:  # each goal checks those first, and then does all its building itself
            with build.locked():
                build.intend([*jobs, *(job for goal in asking for job in goal.jobs(selection))])

    def fail(self, error: LanesError) -> None:
        events.note(str(error), "error")
        if self._running and any(goal.gates for goal in self._goals):
            unfinished.note_failed_gate(self._root)

    def _exit_code(self, work: Callable[[], int | None]) -> int:
        with events.heard_by(self.terminal):  # it may be on a thread of its own
            try:
                with self.build.locked():
                    return work() or 0
            except LanesError as error:
                for line in spending(self.build) if isinstance(error, BudgetReached) else ():
                    self.terminal.say(line)
                self.fail(error)
                return 2

    def _task(self, name: str, doc: str, work: Callable[[], int | None], **fields: Any) -> OurTask:
        def action() -> BaseFail | None:
            code = self._exit_code(work)
            return (TaskFailed if code == 1 else TaskError)("", report=False) if code else None

        group = name.partition(":")[0] if ":" in name else None
        return OurTask(name, [action], doc=doc, subtask_of=group, io={"capture": False}, **fields)

    def _cleaned_by(self, task: OurTask, work: Callable[..., None]) -> OurTask:
        def run(_stream: object, dryrun: bool) -> None:
            if self._exit_code(partial(work, dry_run=dryrun)):
                sys.exit(2)

        task.clean = run  # a clean action would print its own repr for every task
        return task

    def _build(self, job: Job) -> None:
        check_options(self.build.selection, takes=())
        self.build.run(self.build.current(job))

    def _build_task(self, job: Job) -> OurTask:
        build, contract = self.build, job.lane.path / CONTRACT
        task = self._task(
            f"build:{job.name}",
            f"Scores {job.runtime.name} on {shown(job.source)} into {shown(job.path)}.",
            partial(self._build, job),
            file_dep=[shown(job.source), *([shown(contract)] if contract.exists() else [])],
            targets=[shown(job.path)],
            uptodate=[_Fresh(build, job, self._running)],
            meta={
                "contract": shown(contract) if contract.exists() else f"the built-in {job.lane.id}",
                "runtime version hash": _Described(lambda: build.freshness.version(job)),
            },
        )
        return self._cleaned_by(task, partial(clean.clean, job))

    def _clean_views(self, *, dry_run: bool) -> None:
        clean.views(self.build.project.results, dry_run=dry_run)

    def _reach(self, goal: Goal) -> int:
        result, _ = goal.reach(self.build)
        for line in (*result.details, *result.message):
            self.terminal.say(line)
        return result.exit_code

    def tasks(self) -> Iterator[OurTask]:
        selection = None
        with suppress(LanesError):
            selection = self.build.selection
        for name, goal in GOALS.items():
            after = [f"build:{job.name}" for job in goal.jobs(selection)] if selection and not selection.options else []
            task = self._task(name, goal.doc, partial(self._reach, goal), task_dep=after, has_subtask=name == "build")
            # A bare `doit clean` cleans only the default task.
            yield self._cleaned_by(task, self._clean_views) if name in ("score", "report") else task
        yield from map(self._build_task, selection.jobs if selection else ())
