"""One `doit` command or one call of `lanes.run`: the build that its tasks share, and what a failure leaves behind."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from lanes.build import unfinished
from lanes.build.builder import Build
from lanes.cli.goals import GOALS
from lanes.errors import LanesError
from lanes.system import events


class Invocation:
    def __init__(self, variables: Mapping[str, str], listener: events.Listener, tasks: Collection[str] = ()) -> None:
        self._root, self._variables, self._listener = Path.cwd(), variables, listener
        self.tasks = tasks
        """What is to be run: goals, and single reports by names like "build:mine/faq/v1/public"."""

    @cached_property
    def build(self) -> Build:
        """Raises LanesError each time, so that a fault in the settings stops only what needs them."""
        return Build(self._root, self._variables)

    @contextmanager
    def working(self) -> Iterator[Build]:
        """Holds the project's lock. It may be entered on any thread."""
        with events.heard_by(self._listener):
            try:
                with self.build.locked():
                    yield self.build
            except LanesError:
                self.note_failure()
                raise

    def prepare(self) -> None:
        """Tells the build all that is to come, since a failure may stop the command before it gets there."""
        with self.working() as build:
            selection = build.selection
            jobs = [job for job in selection.jobs if f"build:{job.name}" in self.tasks]
            asking = [goal for name, goal in GOALS.items() if name in self.tasks and (goal.builds or name == "stress")]
            build.takes_last_replies = bool(asking) and not jobs and all(goal.takes_last_replies for goal in asking)
            if not selection.options:  # each goal checks those first, and then does all its building itself
                build.intend([*jobs, *(job for goal in asking for job in goal.jobs(selection))])

    def note_failure(self) -> None:
        """So that no view shows an earlier pass after a gate that could not run."""
        if any(goal.gates for name, goal in GOALS.items() if name in self.tasks):
            unfinished.note_failed_gate(self._root)
