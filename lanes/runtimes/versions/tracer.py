"""Hears, inside a worker, what a Python runtime reads, lists or finds missing, as a compiler writes a depfile."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import filterfalse, islice
from types import CodeType, FrameType
from typing import Any

from lanes.runtimes.versions import digests, patches, places, unseen, variables
from lanes.runtimes.versions.digests import ANY_GROUP
from lanes.runtimes.versions.journal import REWRITES, Event, Journal
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.versions.places import OWN_CODE, PACKAGE, absolute, is_built_in, is_litter, within

_TIMES = frozenset({"getmtime", "getctime", "st_mtime", "st_ctime", "st_mtime_ns"})
_CHILD_EVENTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.fork", "os.forkpty")


def _callers() -> Iterator[tuple[str, FrameType]]:
    """From the one that raised the event outwards, each with its module's name."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if not (module := str(frame.f_globals.get("__name__", ""))).startswith(f"{__package__}."):
            yield module, frame
        frame = frame.f_back


def _names_in(code: CodeType) -> tuple[str, ...]:
    """The modules, globals and attributes that it or any function in it uses."""
    return sum((_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)), code.co_names)


class _VariableTracer:
    """Records the variables that a runtime reads."""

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
        if not unseen.takes_settings(module):
            return
        source = next(
            (it.f_locals["self"] for _, it in islice(_callers(), 12) if it.f_code.co_name == "_load_env_vars"), None
        )
        patterns = unseen.settings_of(source)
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


class Tracer:
    def __init__(self, observer: Observer, send: Callable[[], None], target: str) -> None:
        self._journal, self._root = Journal(observer, send, target), observer.root
        self._variables = _VariableTracer(self._journal, observer)
        self._is_built_in = is_built_in(target)
        self._thread = threading.local()

    def take(self, *, settled: bool) -> list[Event]:
        """The events since the last call. `settled` says that the files it was filling are complete."""
        filled, events = self._journal.filled, self._journal.events
        while settled and filled:
            self._unless_paused(self._journal.note, "file", filled.pop())
        return [events.popleft() for _ in range(len(events))] if events else []

    @contextmanager
    def paused(self) -> Iterator[None]:
        before, self._thread.paused = getattr(self._thread, "paused", False), True
        try:
            yield
        finally:
            self._thread.paused = before

    def _unless_paused(self, handler: Callable[..., None], *arguments: Any) -> None:
        if not getattr(self._thread, "paused", False):
            with self.paused():
                handler(*arguments)

    def install(self) -> None:
        journal = self._journal
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "glob.glob/2": self._on_glob,
            "pathlib.Path.glob": partial(self._on_search, places.PATHLIB),
            "pathlib.Path.rglob": lambda folder, pattern: self._on_search(places.PATHLIB, folder, f"**/{pattern}"),
            "os.mkdir": journal.on_mkdir,
            "tempfile.mkdtemp": journal.on_temporary,
            "tempfile.mkstemp": journal.on_temporary,
            "os.symlink": journal.on_link,
            "os.rename": journal.on_rename,
            "os.remove": lambda path, *_: journal.on_write(absolute(path), replaces=False),
            "sqlite3.connect": self._on_database,
            "sqlite3.load_extension": lambda *_: journal.on_unseen(unseen.NATIVE.format("an extension of SQLite")),
            "ctypes.dlopen": self._on_library,
            "import": self._on_compiled,
            "socket.connect": lambda *_: journal.on_unseen(unseen.NETWORK),
            **dict.fromkeys(_CHILD_EVENTS, self._on_child),
        }

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                self._unless_paused(handlers[event], *arguments)

        def is_own(path: str) -> bool:
            with self.paused():
                return journal.is_installed_own(path)

        # These raise no audit event. Native readers, such as those of model weights, are caught by their stat.
        for function, kind in (("stat", "file"), ("lstat", "file"), ("access", "file"), ("readlink", "link")):
            patches.before_calls(function, partial(self._unless_paused, partial(self._on_look, kind=kind)))
        patches.before_variable_reads(partial(self._unless_paused, self._variables.on_read))
        patches.compile_from_source(self._on_compile, is_own)
        sys.meta_path.insert(0, self)
        sys.addaudithook(audit)

    def _on_child(self, *_: object) -> None:
        if not any(module in unseen.ASK_ABOUT_THE_MACHINE for module, _ in _callers()):
            self._journal.on_unseen(unseen.CHILD)

    def _on_compile(self, path: str, source: bytes, code: CodeType) -> None:
        with self.paused():
            self._journal.note("file", path, digests.of_bytes(source))
            names = () if within(path, PACKAGE) else _names_in(code)
            for library in unseen.used_directly(names):
                self._journal.on_unseen(unseen.NATIVE.format(library))
            # Either keeps the statements of a connection from us.
            if {"Connection", "set_authorizer"}.intersection(names) and re.search(rb"(?i)[\"']\s*attach\s", source):
                self._journal.on_unseen(unseen.ATTACHES)

    def _on_compiled(self, module: str, file: str | None, *_: object) -> None:
        """The event of an import names a file only for a module that is compiled."""
        if file:
            self._journal.on_look(file)
            if unseen.reads_natively(module):
                self._journal.on_unseen(unseen.NATIVE.format(module.partition(".")[0].lstrip("_")))

    def _on_library(self, name: object) -> None:
        if "/" in str(name):
            self._journal.on_look(name)
        caller = next((module for module, _ in _callers() if not module.startswith("ctypes")), "ctypes")
        if unseen.reads_natively(caller):
            self._journal.on_unseen(unseen.NATIVE.format(f"ctypes in {caller.partition('.')[0]}"))

    def _group_sought(self) -> str:
        """Plugins are sought in every distribution, and only those of the group that is asked for count."""
        for module, frame in _callers():
            if frame.f_code.co_name == "entry_points" and (group := frame.f_locals.get("params", {}).get("group")):
                return str(group)
            if not module.startswith(("importlib", "pathlib")):
                return "pydantic" if module.startswith("pydantic.") else ANY_GROUP  # it picks its group afterwards
        return ANY_GROUP

    def _is_census(self, path: str) -> bool:
        """Whether it reads this of every distribution that is installed, and so not because it uses this one."""
        if "-info/" not in path:
            return False
        if path.endswith("/entry_points.txt"):
            self._journal.record_once(f"plugins:{self._group_sought()}")
            return True
        return any(frame.f_code.co_name in ("entry_points", "packages_distributions") for _, frame in _callers())

    def _on_look(self, path: object, kind: str) -> None:
        path = absolute(path)
        if path is None or self._is_census(path):
            return
        self._journal.on_look(path, kind)
        if self._wants_times() and os.path.isdir(path):  # a file's time moves with its content, which counts
            self._journal.on_unseen(unseen.TIMES)

    def _wants_times(self) -> bool:
        for module, frame in islice(_callers(), 4):
            if not module.startswith(("genericpath", "pathlib")):
                code = frame.f_code
                return not _TIMES.isdisjoint(code.co_names) and self._journal.is_users_code(code.co_filename)
            if frame.f_code.co_name not in (*_TIMES, "stat", "lstat"):
                break
        return False

    def _on_open(self, file: object, _mode: object, flags: int) -> None:
        path = absolute(file)
        if path is None or self._is_census(path):
            return
        self._journal.on_open(path, flags)
        self._variables.on_open(path)

    def _on_listing(self, folder: object) -> None:
        for module, frame in _callers():
            is_importing = "importlib" in module and "resources" not in module  # `find_spec` covers that
            is_searching = module == "glob" or (module.startswith("pathlib") and frame.f_code.co_name.endswith("glob"))
            if is_importing or is_searching:
                return
            if not module.startswith("pathlib"):
                break
        path = absolute("." if folder is None else folder)
        self._journal.note("list", path)
        code = frame.f_code
        if path and self._journal.is_users_code(code.co_filename) and {"scandir", "stat"} <= {*_names_in(code)}:
            with suppress(OSError):  # an entry's own `stat` raises no event
                for name in filterfalse(is_litter, os.listdir(path)):
                    self._journal.on_look(os.path.join(path, name))

    def _on_glob(self, pattern: Any, recursive: bool, folder: Any, _descriptor: object) -> None:
        _, iglob = next(_callers())
        pattern = os.fsdecode(pattern) if recursive else re.sub(r"\*\*+", "*", os.fsdecode(pattern))
        self._on_search(places.GLOB_HIDDEN if iglob.f_locals.get("include_hidden") else places.GLOB, folder, pattern)

    def _on_search(self, how: str, folder: Any, pattern: Any) -> None:
        start, rest = places.split_glob(os.fsdecode(pattern))
        path = absolute(os.path.join(os.fsdecode(folder or "."), start))
        if rest:
            self._journal.note("glob", path, ending=places.glob_ending(how, rest))
        else:
            self._journal.on_look(path)

    def _on_database(self, database: Any) -> None:
        if database is None:
            return self._journal.on_unseen(unseen.ATTACHES)
        self._journal.on_database(patches.database_files(database), creates="mode=ro" not in os.fsdecode(database))

    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> None:
        """Finds nothing: it notes every place where an import may look, and leaves the search to the next finder."""
        self._unless_paused(self._on_import, name, sys.path if folders is None else folders)

    def _on_import(self, name: str, folders: Sequence[str]) -> None:
        journal, top, module = self._journal, name.partition(".")[0], name.rpartition(".")[2]
        if name == "sqlite3.dbapi2":
            on_write, on_attach = partial(journal.announce, REWRITES), self._on_database
            patches.before_statements(partial(self._unless_paused, on_write), partial(self._unless_paused, on_attach))
        if module in ("popen_spawn_posix", "popen_forkserver", "popen_loky_posix"):  # these raise no event
            self._journal.on_unseen(unseen.CHILD)
        if top == "lanes":
            # An upgrade must cost a user's runtime no replies, whatever it imports of lanes.
            if self._is_built_in and name == f"lanes.{module}":
                journal.record(f"file:{OWN_CODE}{module}")
            return
        if name == top and top not in sys.stdlib_module_names:
            journal.record_once(f"package:{top}")
            journal.record_once(f"editable:{top}")
        for folder in filter(None, map(absolute, folders)):
            if os.path.isdir(folder):
                if folder != os.path.dirname(PACKAGE) or folder == self._root:
                    for place in journal.names("module", folder):
                        journal.record(f"{place}/{module}")
            elif os.path.isfile(folder):  # a zip archive
                journal.note("file", folder)
