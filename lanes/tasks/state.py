"""What doit remembers and prints of tasks: all as usual for the user's, and nothing for ours.

Its records trust mtimes, are saved only at exit and are not locked. With none, no task of ours can be stale or ignored.
"""

from pathlib import Path
from typing import Any

from doit.cmd_base import DoitCmdBase
from doit.dependency import Dependency, DependencyStatus, SqliteDB
from doit.exceptions import BaseFail
from doit.reporter import ConsoleReporter
from doit.task import Task

from lanes.reports import stored
from lanes.system import events
from lanes.tasks.ours import OurTask

IN_MEMORY = ":memory:"
"""So that a project with no tasks of its own has no file of doit's."""


def usual_records(command: DoitCmdBase) -> Dependency:
    """Those that doit would have opened, but for our DOIT_CONFIG."""
    opened, settings = command.dep_manager, command.config_vals
    if opened.name != IN_MEMORY:
        return opened
    backend = command.get_backends()[settings.get("backend", "dbm")] if opened.db_class is SqliteDB else opened.db_class
    return Dependency(backend, settings.get("dep_file", ".doit.db"), type(opened.checker), type(opened.backend.codec))


class Records:
    """Stands in for doit's `Dependency`."""

    def __init__(self, theirs: Dependency) -> None:
        self._theirs = theirs

    def __getattr__(self, name: str) -> Any:
        return getattr(self._theirs, name)

    def get_status(self, task: Task, tasks: dict[str, Task], get_log: bool = False) -> DependencyStatus:
        if not isinstance(task, OurTask):
            return self._theirs.get_status(task, tasks, get_log)
        status, task.dep_changed = DependencyStatus(get_log), []
        if not task.uptodate:
            status.set_reason("has_no_dependencies", True)
        for check in task.uptodate:
            if not (callable(check[0]) and check[0]()):
                status.add_reason("uptodate_false", check)
        self.save_success(task)
        return status

    def save_success(self, task: Task, result_hash: str | None = None) -> None:
        if not isinstance(task, OurTask):
            self._theirs.save_success(task, result_hash)
        elif task.targets:  # for the user's `result_dep`
            self._theirs.backend.set(task.name, "result:", stored.sha256(Path(task.targets[0])))

    def status_is_ignore(self, task: Task) -> bool:
        return not isinstance(task, OurTask) and bool(self._theirs.status_is_ignore(task))


class Reporter(ConsoleReporter):  # type: ignore[misc]
    """Our tasks speak for themselves."""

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
            events.note(f"{task.name}: {fail.get_msg().strip()}", "error")
