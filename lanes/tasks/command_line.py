"""What `doit` was asked, and what else dodo.py holds. doit tells a task's creator neither."""

import inspect
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from fnmatch import filter as matching
from typing import Any

from doit import get_var, task_params
from doit.cmd_base import DodoTaskLoader
from doit.cmd_run import Run
from doit.cmdparse import CmdOption, CmdParse, CmdParseError
from doit.doit_cmd import DoitMain

from lanes.cli.goals import GOALS
from lanes.errors import LanesError, suggest
from lanes.project.selection import OPTIONS, VARIABLES

_VERDICTS = ("score", "gate", "verify")
"""CI runs these by name, and must never take another task's success for theirs."""


def group_of(task: str) -> str:
    return task.partition(":")[0]


def _task_names(dodo: Mapping[str, Any]) -> Iterator[str]:
    """Without calling their creators, which need not give the same tasks a second time."""
    for name, value in dodo.items():
        if name.startswith("task_") and name != "task_lanes" and inspect.isroutine(value) and value is not task_params:
            yield from getattr(getattr(value, "doit_create_after", None), "creates", None) or [name[len("task_") :]]
            yield from re.findall(r"""\bbasename["']? *[:=] *["'](\w+)["']""", inspect.getsource(value))
        elif hasattr(value, "create_doit_tasks"):
            yield getattr(value.create_doit_tasks, "basename", name)


def _after_options(command: Any, words: list[str]) -> list[str]:
    options = (*Run.base_options, *DodoTaskLoader.cmd_options, *command.cmd_options)
    with suppress(CmdParseError):  # they are those of a plugin
        _, words = CmdParse(map(CmdOption, options)).parse_only(words)
    return words


class CommandLine:
    def __init__(self) -> None:
        dodo: dict[str, Any] = {}  # the module that imported `task_lanes`, whatever its name
        for name, module in list(sys.modules.items()):
            if name != __package__ and "task_lanes" in getattr(module, "__dict__", ()):
                dodo |= vars(module)
        self.users_tasks = set(_task_names(dodo))
        self.has_only_ours = bool(dodo) and not self.users_tasks
        defaults = dodo.get("DOIT_CONFIG", {}).get("default_tasks") or ()
        self.default_tasks = [self.name_of(name) if name == "score" else name for name in defaults]

        settings = [word for word in sys.argv[1:] if "=" in word and get_var(word.partition("=")[0]) is not None]
        self._given = [word.partition("=")[0] for word in settings]
        self.variables = {name: get_var(name) for name in VARIABLES if get_var(name) is not None}
        words = _after_options(Run, [word for word in sys.argv[1:] if word not in settings])
        command = next((it for it in DoitMain.DOIT_CMDS if words[:1] == [it.get_name()]), Run)
        self.command, self.runs_tasks = command.get_name(), command.execute_tasks
        if words[:1] == [self.command]:
            words = _after_options(command, words[1:])
        self.words = words or self.default_tasks
        """The tasks, targets and patterns, with their own arguments."""

    def name_of(self, ours: str) -> str:
        """A task of the user's keeps its name, and ours of that name moves aside."""
        return f"lanes:{ours}" if group_of(ours) in self.users_tasks else ours

    def is_ours(self, task: str) -> bool:
        return task.startswith("lanes:") or group_of(task) in GOALS.keys() - self.users_tasks

    def meant_for_us(self) -> list[str]:
        """Beside tasks of the user's, the words that name one of ours, or nearly so and none of theirs."""

        def is_near(word: str) -> bool:
            nearest = get_close_matches(group_of(word).strip("*"), [*GOALS, *self.users_tasks], n=1, cutoff=0.75)
            return bool(nearest) and self.is_ours(nearest[0]) and not matching(self.users_tasks, group_of(word))

        first = [word for word in self.words[:1] if is_near(word)]  # a later one may be an argument
        return self.words if self.has_only_ours else [*first, *filter(self.is_ours, self.words)]

    def check_variables(self, *, shared: bool) -> None:
        """Where they are `shared` with the user's tasks, only a name that is nearly one of ours is taken for a slip."""
        known = [name for name in VARIABLES if not (shared and name in OPTIONS)]
        for name in self._given:
            if name in known and self._given.count(name) > 1:
                raise LanesError(f"{name}= is given twice, and doit would keep only the last; write {name}=a,b")
            if name not in known and (not shared or get_close_matches(name.lower(), known, cutoff=0.8)):
                raise LanesError(f'there is no variable "{name}"; {suggest(name, VARIABLES)}')

    def check_names(self, users_tasks: Iterable[str], words: Iterable[str], known: Collection[str]) -> None:
        """Of the user's tasks that are to run, and of the words that must match one of the known tasks."""
        for name in map(group_of, users_tasks if self.runs_tasks else ()):
            if name in _VERDICTS:
                raise LanesError(
                    f'CI trusts "{name}" to be the verdict of lanes; rename yours, or run `doit lanes:{name}`'
                )
        for word in words:
            if "*" in word and not matching(known, word):  # doit would take that for a success
                raise LanesError(f'no task matches "{word}"; `doit list --all` shows them')
