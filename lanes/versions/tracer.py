"""Hears, inside a worker, what a Python runtime reads, lists or finds missing, as a compiler writes a depfile."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import filterfalse, islice
from types import CodeType
from typing import Any

from lanes.versions import digests, globs, libraries, patches, unseen
from lanes.versions.environment import Environment
from lanes.versions.installed import ANY_GROUP
from lanes.versions.journal import REWRITES, Event, Journal
from lanes.versions.observer import Observer
from lanes.versions.places import PACKAGE, absolute, is_litter, within
from lanes.versions.stack import callers, names_in

_TIMES = frozenset({"getmtime", "getctime", "st_mtime", "st_ctime", "st_mtime_ns"})
_CHILD_EVENTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.fork", "os.forkpty")


class Tracer:
    def __init__(self, observer: Observer, send: Callable[[], None], target: str) -> None:
        self._journal, self._root = Journal(observer, send, target), observer.root
        self._environment = Environment(self._journal, observer)
        self._thread = threading.local()

    def take(self, *, settled: bool) -> list[Event]:
        """The events since the last call. `settled` says that the files it was filling are complete."""
        while settled and self._journal.filled:
            self._unless_paused(self._journal.note, "file", self._journal.filled.pop())
        return self._journal.take()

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
            "pathlib.Path.glob": partial(self._on_search, globs.PATHLIB),
            "pathlib.Path.rglob": lambda folder, pattern: self._on_search(globs.PATHLIB, folder, f"**/{pattern}"),
            "os.mkdir": journal.on_mkdir,
            "tempfile.mkdtemp": journal.on_temporary,
            "tempfile.mkstemp": journal.on_temporary,
            "os.symlink": journal.on_link,
            "os.rename": journal.on_rename,
            "os.remove": lambda path, *_: journal.on_write(absolute(path), replaces=False),
            "sqlite3.connect": self._on_database,
            "sqlite3.load_extension": lambda *_: self._journal.on_unseen(
                unseen.NATIVE.format("an extension of SQLite")
            ),
            "ctypes.dlopen": self._on_library,
            "import": self._on_compiled,
            "socket.connect": lambda *_: self._journal.on_unseen(unseen.NETWORK),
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
        patches.before_variable_reads(partial(self._unless_paused, self._environment.on_read))
        patches.compile_from_source(self._on_compile, is_own)
        sys.meta_path.insert(0, self)
        sys.addaudithook(audit)

    def _on_child(self, *_: object) -> None:
        if not any(module in libraries.ASK_ABOUT_THE_MACHINE for module, _ in callers()):
            self._journal.on_unseen(unseen.CHILD)

    def _on_compile(self, path: str, source: bytes, code: CodeType) -> None:
        with self.paused():
            self._journal.note("file", path, digests.of_bytes(source))
            names = () if within(path, PACKAGE) else names_in(code)
            for library in libraries.used_directly(names):
                self._journal.on_unseen(unseen.NATIVE.format(library))
            # Either keeps the statements of a connection from us.
            if {"Connection", "set_authorizer"}.intersection(names) and re.search(rb"(?i)[\"']\s*attach\s", source):
                self._journal.on_unseen(unseen.ATTACHES)

    def _on_compiled(self, module: str, file: str | None, *_: object) -> None:
        """The event of an import names a file only for a module that is compiled."""
        if file:
            self._journal.on_look(file)
            if libraries.reads_natively(module):
                self._journal.on_unseen(unseen.NATIVE.format(module.partition(".")[0].lstrip("_")))

    def _on_library(self, name: object) -> None:
        if "/" in str(name):
            self._journal.on_look(name)
        caller = next((module for module, _ in callers() if not module.startswith("ctypes")), "ctypes")
        if libraries.reads_natively(caller):
            self._journal.on_unseen(unseen.NATIVE.format(f"ctypes in {caller.partition('.')[0]}"))

    def _group_sought(self) -> str:
        """Plugins are sought in every distribution, and only those of the group that is asked for count."""
        for module, frame in callers():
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
        return any(frame.f_code.co_name in ("entry_points", "packages_distributions") for _, frame in callers())

    def _on_look(self, path: object, kind: str) -> None:
        path = absolute(path)
        if path is None or self._is_census(path):
            return
        self._journal.on_look(path, kind)
        if self._wants_times() and os.path.isdir(path):  # a file's time moves with its content, which counts
            self._journal.on_unseen(unseen.TIMES)

    def _wants_times(self) -> bool:
        for module, frame in islice(callers(), 4):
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
        self._environment.on_open(path)

    def _on_listing(self, folder: object) -> None:
        for module, frame in callers():
            is_importing = "importlib" in module and "resources" not in module  # `find_spec` covers that
            is_searching = module == "glob" or (module.startswith("pathlib") and frame.f_code.co_name.endswith("glob"))
            if is_importing or is_searching:
                return
            if not module.startswith("pathlib"):
                break
        path = absolute("." if folder is None else folder)
        self._journal.note("list", path)
        if (
            path
            and self._journal.is_users_code(frame.f_code.co_filename)
            and {"scandir", "stat"} <= {*names_in(frame.f_code)}
        ):
            with suppress(OSError):  # an entry's own `stat` raises no event
                for name in filterfalse(is_litter, os.listdir(path)):
                    self._journal.on_look(os.path.join(path, name))

    def _on_glob(self, pattern: Any, recursive: bool, folder: Any, _descriptor: object) -> None:
        _, iglob = next(callers())
        pattern = os.fsdecode(pattern) if recursive else re.sub(r"\*\*+", "*", os.fsdecode(pattern))
        self._on_search(globs.GLOB_HIDDEN if iglob.f_locals.get("include_hidden") else globs.GLOB, folder, pattern)

    def _on_search(self, how: str, folder: Any, pattern: Any) -> None:
        start, rest = globs.split(os.fsdecode(pattern))
        path = absolute(os.path.join(os.fsdecode(folder or "."), start))
        if rest:
            self._journal.note("glob", path, ending=globs.ending(how, rest))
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
            on_write, on_attach = partial(journal.tell, REWRITES), self._on_database
            patches.before_statements(partial(self._unless_paused, on_write), partial(self._unless_paused, on_attach))
        if module in ("popen_spawn_posix", "popen_forkserver", "popen_loky_posix"):  # these raise no event
            self._journal.on_unseen(unseen.CHILD)
        if top == "lanes":
            # `Reply` and `read_reply` keep their behaviour, so only the reference runtime may change with an upgrade.
            return journal.record(f"file:<lanes>/{module}") if name in ("lanes.reference", "lanes.english") else None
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
