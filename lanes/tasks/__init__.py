"""What dodo.py imports. This is the one package that imports doit, which schedules but never decides what is fresh."""

from collections.abc import Iterator
from typing import Any

from doit.task import Task

from lanes.tasks import command
from lanes.tasks.state import IN_MEMORY, Reporter

__all__ = ["DOIT_CONFIG", "task_lanes"]

DOIT_CONFIG: dict[str, Any] = {
    "default_tasks": ["score"],
    "backend": "sqlite3",
    "dep_file": IN_MEMORY,
    "reporter": Reporter,
    "verbosity": 2,
}


def task_lanes() -> Iterator[Task]:
    """The tasks of lanes."""
    yield from command.join()
