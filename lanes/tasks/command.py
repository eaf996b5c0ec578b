"""Shares one `doit` command with the user's own tasks, and refuses what would succeed with ours left undone."""

import atexit
import gc
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from copy import copy
from difflib import get_close_matches
from fnmatch import filter as matching
from functools import wraps
from pathlib import Path
from typing import Any

from doit import Globals, doit_cmd
from doit.cmd_base import DoitCmdBase, tasks_and_deps_iter
from doit.control import TaskControl
from doit.exceptions import InvalidCommand
from doit.task import Task

from lanes.errors import LanesError, suggest
from lanes.goals import GOALS
from lanes.pipeline import unfinished
from lanes.project.selection import OPTIONS, VARIABLES
from lanes.system import events, shutdown
from lanes.tasks.ours import Ours, OurTask
from lanes.tasks.state import Records, usual_records

_VERDICTS = ("score", "gate", "verify")
"""CI runs these by name, and must never take another task's success for theirs."""


def _group(name: str) -> str:
    return name.partition(":")[0]


def _split(tasks: Iterable[Task]) -> tuple[list[Task], list[Task]]:
    """Into ours and the user's."""
    tasks = list(tasks)
    return [it for it in tasks if isinstance(it, OurTask)], [it for it in tasks if not isinstance(it, OurTask)]


def _give_way(command: DoitCmdBase) -> None:
    """A task of the user's keeps its name, and ours of that name moves aside."""
    ours, theirs = _split(command.task_list)
    clashes = {_group(task.name) for task in ours} & {_group(task.name) for task in theirs}

    def moved(name: str) -> str:
        return f"lanes:{name}" if _group(name) in clashes else name

    for task in ours:
        task.name, task.task_dep = moved(task.name), list(map(moved, task.task_dep))
        task.subtask_of = task.subtask_of and moved(task.subtask_of)
    if command.sel_default_tasks and command.sel_tasks:
        command.sel_tasks = [moved(name) if name == "score" else name for name in command.sel_tasks]
    for name in sorted(clashes):
        events.warn(f'dodo.py has a task "{name}", so that of lanes is `doit lanes:{name}`; rename yours to end this')


def _needed(command: DoitCmdBase) -> tuple[dict[str, Task], list[str]]:
    """The selected tasks and all that they may depend on, and the names of those of ours that are surely wanted.

    They are copies, since selecting a task changes it.
    """
    copies = list(map(copy, command.task_list))
    for task in copies:
        task.task_dep = list(task.task_dep)
    control, ours = TaskControl(copies), [task.name for task in _split(copies)[0]]
    try:
        control.process(command.sel_tasks)
    except InvalidCommand:  # doit will say so itself, unless a fault of ours is why the task is missing
        if command.execute_tasks and any(GOALS[it].gates for it in command.sel_tasks or () if it in GOALS):
            unfinished.note_failed_gate(Path.cwd())
        return {task.name: task for task in tasks_and_deps_iter(control.tasks, ours)}, []
    selected = control.selected_tasks
    is_open = any(task.loader or task.calc_dep for task in tasks_and_deps_iter(control.tasks, selected))
    if is_open:
        selected = [*selected, *ours]  # what those depend on is known only later
    needed = {task.name: task for task in tasks_and_deps_iter(control.tasks, selected)}
    for name in () if is_open else {"pin", "lanes:pin"}.intersection(ours):
        control.tasks[name].task_dep = []  # a report that only `pin` needs is not wanted afresh
    return needed, [task.name for task in _split(tasks_and_deps_iter(control.tasks, control.selected_tasks))[0]]


def _check_names(command: DoitCmdBase, theirs_needed: list[Task]) -> None:
    for name in (_group(task.name) for task in theirs_needed):
        if name in _VERDICTS and command.execute_tasks:
            raise LanesError(f'CI trusts "{name}" to be the verdict of lanes; rename yours, or run `doit lanes:{name}`')
    theirs = {_group(task.name) for task in _split(command.task_list)[1]}
    # doit takes a pattern that matches nothing for a success. After a task of the user's, it may be an argument.
    for word in command.sel_tasks or ():
        is_for_us = _group(word) in GOALS or not (theirs_needed or _group(word) in theirs)
        if "*" in word and is_for_us and not matching((task.name for task in command.task_list), word):
            raise LanesError(f'no task matches "{word}"; `doit list --all` shows them')


def _check_arguments(variables: Iterable[str], with_theirs: bool) -> None:
    given = [word.partition("=")[0] for word in sys.argv[1:] if "=" in word]
    known = [name for name in VARIABLES if not (with_theirs and name in OPTIONS)]
    for name in variables:
        if name in known and given.count(name) > 1:
            raise LanesError(f"{name}= is given twice, and doit would keep only the last; write {name}=a,b")
        if name not in known and (not with_theirs or get_close_matches(name.lower(), known, cutoff=0.8)):
            raise LanesError(f'there is no variable "{name}"; {suggest(name, VARIABLES)}')
    if re.search(r"(^| )(-P ?|--par[\w-]*[ =])process\b", " ".join(sys.argv[1:])):
        raise LanesError(
            "lanes runs its tasks on threads and its runtimes in processes; leave out -P, or set `workers`"
        )


def _check_ignored(command: DoitCmdBase, needed: dict[str, Task]) -> None:
    ours = [task.name for task in _split(needed.values())[0]]
    if command.name == "ignore" and set(ours).intersection(command.sel_tasks or ()):
        raise LanesError("a task of lanes cannot be ignored; narrow it with runtime= or lane=, or set `gate`")
    for task in tasks_and_deps_iter(needed, ours) if command.execute_tasks else ():
        if command.dep_manager.status_is_ignore(task):
            raise LanesError(
                f'"{task.name}" is ignored, and doit would skip the tasks of lanes that need its files; '
                f"run `doit forget {task.name}`"
            )


def _settle_in(command: DoitCmdBase, ours: Ours, variables: Iterable[str], options: dict[str, Any]) -> ExitStack:
    """Gives what must be undone when the command is over."""
    _give_way(command)
    (needed, wanted), running, undo = _needed(command), command.execute_tasks, ExitStack()
    ours.want(wanted)
    ours_needed, theirs_needed = _split(needed.values())
    with_theirs = bool(theirs_needed if running else _split(command.task_list)[1])
    only_theirs = with_theirs and not ours_needed
    command.dep_manager = Globals.dep_manager = Records(usual_records(command) if with_theirs else command.dep_manager)
    try:
        build = ours.build
    except LanesError as error:
        if not only_theirs:
            raise
        events.warn(f"the tasks of lanes are left out of this command: {error}")
    _check_names(command, theirs_needed)
    if only_theirs:
        return undo
    _check_arguments(variables, with_theirs)
    for name in build.drop_options() if theirs_needed else ():
        events.warn(f"{name}= is left to your own tasks; for lanes to take it, run the tasks of lanes by themselves")
    _check_ignored(command, needed)
    if "par_type" in options:
        options["par_type"] = "thread"  # the work is in the runtimes' processes, and a killed doit worker hangs doit
    if running and not with_theirs:  # a task of the user's may need doit's Ctrl-C, or run lanes and need the lock
        shutdown.handle_signals()
        gc.set_threshold(50_000)  # a build makes millions of short-lived containers, and almost no cycles
        atexit.register(gc.freeze)  # spares the interpreter a full collection on its way out
        undo.enter_context(build.locked())
    if running:
        ours.prepare()
    undo.callback(build.close, save=running)
    return undo


def _loading_command() -> DoitCmdBase | None:
    """doit tells a task's creator nothing of the command that it serves, so it is found on the stack."""
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), DoitCmdBase):
        frame = frame.f_back
    command = frame and frame.f_locals["self"]
    return None if hasattr(command, "task_list") else command


def join() -> Iterator[Task]:
    """Gives our tasks, and steps in once doit has loaded the user's too, before it runs any."""
    command, variables = _loading_command(), doit_cmd._CMDLINE_VARS or {}
    if command is None:
        return Ours(variables, running=True).tasks()
    ours = Ours({name: variables[name] for name in VARIABLES if name in variables}, running=command.execute_tasks)
    execute = command._execute  # the method that each of doit's commands supplies

    @wraps(execute)
    def shared(**options: Any) -> Any:
        with events.heard_by(ours.terminal):
            try:
                undo = _settle_in(command, ours, variables, options)
            except LanesError as error:
                ours.fail(error)
                sys.exit(2)
            with undo:
                return execute(**options)

    command._execute = shared
    return ours.tasks()
