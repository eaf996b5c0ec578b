"""Our goals, and one task for each report, as doit's tasks. It refuses what would succeed with them left undone.

A command is checked twice: by its words when the tasks are loaded, and by what it needs before the first one runs.
"""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from fnmatch import fnmatch
from functools import partial
from typing import Any

from doit import Globals
from doit.cmd_base import tasks_and_deps_iter
from doit.dependency import UptodateCalculator
from doit.exceptions import BaseFail, TaskError, TaskFailed
from doit.reporter import ConsoleReporter
from doit.task import Task

from lanes.build import clean
from lanes.build.builder import Build
from lanes.cli.goals import GOALS, Goal, check_options, spending
from lanes.cli.invocation import Invocation
from lanes.cli.terminal import Terminal
from lanes.errors import LanesError
from lanes.project.folders import CONTRACT
from lanes.project.selection import Job
from lanes.reports import stored
from lanes.runtimes.meter import BudgetReached
from lanes.system import events, shutdown
from lanes.system.disk import shown
from lanes.system.text import safe
from lanes.tasks.command_line import CommandLine, group_of

_START = "_lanes"
"""A hidden task before each report's, so that the checks come before any task of the user's that writes its cases."""


class OurTask(Task):  # type: ignore[misc]
    __slots__ = ("meta", "remove", "schedule")  # what is in its __dict__, `-P process` must be able to pickle
    schedule: "Schedule"
    remove: Callable[[Build, bool], None] | None

    def clean(self, outstream: object, dryrun: bool) -> None:
        """A clean action would print its own repr for every task, and could not fail."""
        remove = self.remove
        if remove and self.schedule.exit_code(lambda build: remove(build, dryrun)):
            sys.exit(2)


def _names(tasks: Iterable[Task], *, ours: bool) -> list[str]:
    return [task.name for task in tasks if isinstance(task, OurTask) == ours]


def _remove_views(build: Build, dry_run: bool) -> None:
    clean.views(build.project.results, dry_run=dry_run)


class _Described:
    """Text that is worked out only if `doit info` prints it."""

    def __init__(self, describe: Callable[[], str]) -> None:
        self._describe = describe

    def __repr__(self) -> str:
        try:
            return safe(self._describe())
        except LanesError as error:
            return safe(str(error))


class _UpToDate(_Described, UptodateCalculator):  # type: ignore[misc]
    """doit's check of each of our tasks. Only a report can be up to date, and content alone decides that."""

    def __init__(self, schedule: "Schedule", job: Job | None = None) -> None:
        super().__init__(lambda: schedule.invocation.build.why(job) if job else "it always runs")
        self._schedule, self._job = schedule, job

    def __call__(self, task: Task) -> bool:
        self._schedule.begin_without_reporter(self.tasks_dict)
        task.file_dep = set()  # they have put the tasks in order, and doit would now judge them by their times
        if self._job is None or not self._schedule.is_fresh(self._job):
            return False
        task.result = stored.sha256(self._job.path)  # for a `result_dep` of the user's
        Globals.dep_manager.save_success(task)
        return True


class Reporter(ConsoleReporter):  # type: ignore[misc]
    """Our tasks speak for themselves."""

    def initialize(self, tasks: Mapping[str, Task], selected_tasks: Collection[str]) -> None:
        if _START in tasks:
            tasks[_START].schedule.begin(tasks, selected_tasks)

    def execute_task(self, task: Task) -> None:
        if not isinstance(task, OurTask):
            super().execute_task(task)

    def skip_uptodate(self, task: Task) -> None:
        if not isinstance(task, OurTask):
            super().skip_uptodate(task)

    def add_failure(self, task: Task, fail: BaseFail) -> None:
        if not isinstance(task, OurTask):
            super().add_failure(task, fail)
        elif fail.report:
            task.schedule.terminal.error(f"{task.name}: {fail.get_msg().strip()}")


class Schedule:
    """Our part of one `doit` command."""

    def __init__(self) -> None:
        self._line, self.terminal = CommandLine(), Terminal()
        self.invocation = Invocation(self._line.variables, self.terminal)
        self._process, self._thread = os.getpid(), threading.get_native_id()
        self._has_begun = False
        self._at_the_end = ExitStack()

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """Outside a task, an error ends the command."""
        with events.heard_by(self.terminal):
            try:
                yield
            except LanesError as error:
                self.terminal.error(str(error))
                self.invocation.note_failure()
                self._at_the_end.close()
                sys.exit(2)

    def _want(self, tasks: Iterable[str]) -> None:
        self.invocation.tasks = {name.removeprefix("lanes:") for name in tasks if self._line.runs_tasks}

    def load(self) -> list[OurTask]:
        line = self._line
        named = list(filter(line.is_ours, line.words))
        self._want(named)
        with self._refusing():
            for name in sorted(GOALS.keys() & line.users_tasks):
                events.warn(f'dodo.py has a task "{name}", so that of lanes is `doit lanes:{name}`; rename yours')
            if named and line.command == "ignore":
                raise LanesError("a task of lanes cannot be ignored; narrow it with runtime= or lane=, or set `gate`")
            is_for_us = line.has_only_ours or named or not line.words
            try:
                tasks = list(self._tasks(self.invocation.build))
            except LanesError as error:
                if is_for_us:
                    raise
                events.warn(f"the tasks of lanes are left out of this command: {error}")
                tasks = list(self._tasks(None))
            if is_for_us:
                line.check_variables(shared=not line.has_only_ours)
            theirs = [word for word in line.words if group_of(word) in line.users_tasks]
            line.check_names(theirs, line.meant_for_us(), _names(tasks, ours=True))
        if line.runs_tasks:
            for task in filter(Globals.dep_manager.status_is_ignore, tasks):  # from when the name was the user's
                Globals.dep_manager.remove_success(task)
        atexit.register(self.invocation.note_failure)  # until it begins, doit may yet refuse another word
        return tasks

    def begin_without_reporter(self, tasks: Mapping[str, Task]) -> None:
        """Under another reporter, nothing says which tasks were selected, so they are found by the command's words."""

        def is_named(task: Task) -> bool:
            files = task.file_dep if task.loader else task.targets
            return any(fnmatch(task.name, word) or word in files for word in self._line.words or ["*"])

        if self._line.runs_tasks and not self._has_begun:
            self.begin(tasks, [_START, *(task.name for task in filter(is_named, tasks.values()))])

    def begin(self, tasks: Mapping[str, Task], selected: Collection[str]) -> None:
        self._has_begun = True
        atexit.unregister(self.invocation.note_failure)
        needed = wanted = list(tasks_and_deps_iter(tasks, selected))
        if any(task.loader or task.calc_dep for task in needed):  # what those depend on is known only later
            needed = list(tasks_and_deps_iter(tasks, [*selected, *_names(tasks.values(), ours=True)]))
        else:  # a report that only `pin` needs is not wanted afresh
            wanted = list(tasks_and_deps_iter({**tasks, self._line.name_of("pin"): self._task("pin", "")}, selected))
        self._want(_names(wanted, ours=True))
        ours, theirs = _names(needed, ours=True), _names(needed, ours=False)
        groups = set(map(group_of, _names(tasks.values(), ours=False)))
        # After a task of the user's, a pattern may be its argument.
        words = [word for word in self._line.words if not theirs and group_of(word) not in groups]
        with self._refusing():
            self._line.check_names(theirs, words, tasks)
            if not selected:  # where doit is called from Python, its words are not those of the process
                raise LanesError("no task matches; `doit list --all` shows them")
            for task in filter(Globals.dep_manager.status_is_ignore, tasks_and_deps_iter(tasks, ours)):
                raise LanesError(
                    f'"{task.name}" is ignored, and doit would skip the tasks of lanes that need its files; '
                    f"run `doit forget {task.name}`"
                )
            if ours:
                self._line.check_variables(shared=bool(theirs))
                self._take_over(self.invocation.build, shared=bool(theirs))

    def _take_over(self, build: Build, *, shared: bool) -> None:
        if shared:  # a task of the user's may need doit's Ctrl-C, or run lanes and need the lock
            for name in build.drop_options():
                events.warn(f"{name}= is left to your own tasks; for lanes to take it, run its tasks by themselves")
        else:
            shutdown.handle_signals()
            gc.set_threshold(50_000)  # a build makes millions of short-lived containers, and almost no cycles
            atexit.register(gc.freeze)  # spares the interpreter a full collection on its way out
            self._at_the_end.enter_context(build.locked())
        self._at_the_end.callback(build.close)
        self.invocation.prepare()

    def _end(self) -> None:
        """Under `-n`, each worker tears down too, while the others are still at work."""
        if threading.get_native_id() == self._thread:
            with self._refusing():
                self._at_the_end.close()

    def is_fresh(self, job: Job) -> bool:
        build = self.invocation.build
        lock = build.locked() if self._line.runs_tasks else nullcontext()
        with suppress(LanesError), events.heard_by(self.terminal), lock:
            return build.is_fresh(build.current(job))
        return False  # the task then runs, and says what is wrong

    def exit_code(self, work: Callable[[Build], int | None]) -> int:
        try:
            with self.invocation.working() as build:
                if os.getpid() != self._process:
                    raise LanesError("lanes runs its tasks on threads and its runtimes in processes; give -P thread")
                return work(build) or 0
        except LanesError as error:
            for line in spending(self.invocation.build) if isinstance(error, BudgetReached) else ():
                self.terminal.say(line)
            self.terminal.error(str(error))
            return 2

    def _task(
        self,
        name: str,
        doc: str,
        work: Callable[[Build], int | None] = lambda _: None,
        remove: Callable[[Build, bool], None] | None = None,
        job: Job | None = None,
        **fields: Any,
    ) -> OurTask:
        def action() -> BaseFail | str | None:
            if code := self.exit_code(work):
                return (TaskFailed if code == 1 else TaskError)("", report=False)
            return stored.sha256(job.path) if job else None

        task = OurTask(
            self._line.name_of(name),
            [action],
            doc=doc,
            subtask_of=self._line.name_of(group_of(name)) if ":" in name else None,
            uptodate=[_UpToDate(self, job)],
            teardown=[self._end],
            io={"capture": False},
            **fields,
        )
        task.schedule, task.remove = self, remove
        return task

    def _report_task(self, build: Build, job: Job) -> OurTask:
        def run(build: Build) -> None:
            check_options(build.selection, takes=())
            build.run(build.current(job))

        contract = job.lane.path / CONTRACT
        inputs = [shown(job.source), *([shown(contract)] if contract.exists() else [])]
        return self._task(
            f"build:{job.name}",
            f"Scores {job.runtime.name} on {shown(job.source)} into {shown(job.path)}.",
            run,
            lambda _, dry_run: clean.clean(job, dry_run=dry_run),
            job,
            task_dep=[_START],
            file_dep=inputs,
            targets=[shown(job.path)],
            meta={"inputs": inputs, "runtime version hash": _Described(lambda: build.freshness.version(job))},
        )

    def _reach(self, goal: Goal, build: Build) -> int:
        result, _ = goal.reach(build)
        for line in (*result.details, *result.message):
            self.terminal.say(line)
        return result.exit_code

    def _tasks(self, build: Build | None) -> Iterator[OurTask]:
        yield self._task(_START, "Checks the command.")
        for name, goal in GOALS.items():
            jobs = goal.jobs(build.selection) if build and not build.selection.options else []
            yield self._task(
                name,
                goal.doc,
                partial(self._reach, goal),
                _remove_views if name in ("score", "report") else None,  # a bare `doit clean` cleans `score`
                # With _START first, no report waits for it. doit would wake those that do in any order.
                task_dep=[_START, *(self._line.name_of(f"build:{job.name}") for job in jobs)],
                has_subtask=name == "build",
            )
        yield from [self._report_task(build, job) for job in build.selection.jobs] if build else []
