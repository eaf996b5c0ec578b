"""What dodo.py imports. This is the one package that imports doit, which schedules but never decides what is fresh."""

from collections.abc import Iterator
from typing import Any

from doit.task import Task

from lanes.tasks.command_line import CommandLine
from lanes.tasks.schedule import Reporter, Schedule

__all__ = ["DOIT_CONFIG", "task_lanes"]


class _Config(dict[str, Any]):
    """doit reads its items once dodo.py has been imported, when it is known whether that has tasks of its own."""

    def items(self) -> Any:
        line, settings = CommandLine(), dict(super().items())
        if line.has_only_ours:  # so no file of doit's is needed, which would be neither locked nor safe from a kill
            settings |= {"backend": "sqlite3", "dep_file": ":memory:"}
        if line.default_tasks:
            settings["default_tasks"] = line.default_tasks
        return settings.items()


# On threads, since the work is in the runtimes' processes, and a killed worker of doit's hangs doit.
DOIT_CONFIG: dict[str, Any] = _Config(default_tasks=["score"], par_type="thread", reporter=Reporter, verbosity=2)


def task_lanes() -> Iterator[Task]:
    """The tasks of lanes."""
    yield from Schedule().load()
