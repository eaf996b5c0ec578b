"""Records, inside a worker, the variables that a runtime reads."""

import os
import re
from contextlib import suppress
from itertools import islice
from types import FrameType

from lanes.versions import libraries, unseen, variables
from lanes.versions.journal import Journal
from lanes.versions.observer import Observer
from lanes.versions.places import PACKAGE, within
from lanes.versions.stack import callers


class Environment:
    def __init__(self, journal: Journal, observer: Observer) -> None:
        self._journal, self._observe = journal, observer

    def _count(self, variable: str) -> None:
        name = variables.input_of(variable)
        if name and (name.startswith("env:") or self._observe(name) != variables.SET):
            self._doubt(variable, self._journal.record_once(name))
        elif name:
            self._doubt(variable, variables.SET)

    def _doubt(self, variable: str, value: str) -> None:
        if value == variables.UNTOLD:
            self._journal.on_unseen(unseen.MAYBE_SECRET.format(variable))
        elif value == variables.SET and not variables.is_credential(variable):  # an index's id looks like a key too
            self._journal.on_unseen(unseen.LIKELY_SECRET.format(variable))

    def on_read(self, variable: str | None, caller: FrameType, in_passing: bool) -> None:
        path, module = caller.f_code.co_filename, str(caller.f_globals.get("__name__", ""))
        if within(path, PACKAGE):
            return
        if self._journal.is_users_code(path):
            if variable is None:
                self._journal.record_once(variables.WHOLE_ENVIRONMENT)
            else:
                self._count(variable)
        elif variable is None:
            self._on_library_pass(module)
        elif not (in_passing or variables.is_of_the_machine(variable) or variables.is_credential(variable)):
            self._count(variable)

    def _on_library_pass(self, module: str) -> None:
        """It works on a copy, so which variables it wants can only be known from what it is."""
        if not libraries.takes_settings(module):
            return
        source = next(
            (it.f_locals["self"] for _, it in islice(callers(), 12) if it.f_code.co_name == "_load_env_vars"), None
        )
        patterns = libraries.settings_of(source)
        if patterns is None:
            self._journal.on_unseen(unseen.ENVIRONMENT.format(module.partition(".")[0]))
        for pattern in patterns or ():
            self._journal.record_once(f"env-like:{pattern}")
            for variable, value in self._observe.variables_like(pattern).items():
                self._doubt(variable, value)

    def on_open(self, path: str) -> None:
        """dotenv fills ${NAME} in from a copy."""
        if re.search(r"(/\.env[^/]*|\.env)$", path) and os.path.isfile(path):
            with suppress(OSError), open(path, encoding="latin-1") as settings:
                for variable in re.findall(r"\$\{(\w+)", settings.read()):
                    self._count(variable)
