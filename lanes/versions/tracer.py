"""Records, inside a worker, what a Python runtime reads, lists or finds missing, as a compiler writes a depfile."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from types import FrameType
from typing import Any

from lanes.versions import digests, patches
from lanes.versions.observer import Observer, counts_as_input
from lanes.versions.places import PACKAGE, absolute, places, within

SAW = "saw"
"""(SAW, name, value): an input, and what was there."""
OWNS = "owns"
"""(OWNS, name, ""): the runtime writes this whatever was there, so it is no input."""
FILLS = "fills"
"""(FILLS, name, ""): the runtime writes this after finding it missing or out of date. Its new content is an input,
since a later run would find it and read it."""
REWRITES = "rewrites"
"""(REWRITES, name, ""): the runtime reads this and may also change it."""

CHILD = "unseen:starts a child process"
WHOLE_ENVIRONMENT = "env-names:"
NETWORK = "unseen:opens a network connection"

Event = tuple[str, str, str]

_CHILD_EVENTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.fork", "os.forkpty")


def _is_under(path: str, paths: set[str]) -> bool:
    while path not in paths:
        path, name = os.path.split(path)
        if not name:
            return False
    return True


class Tracer:
    def __init__(self, observer: Observer, send: Callable[[], None]) -> None:
        """`send` is called before a write happens, so that the build never takes it for someone else's."""
        self._send = send
        self._observe = observer
        self._root = observer.root
        self._events: list[Event] = []
        self._told: set[Event] = set()
        self._seen: dict[str, str] = {}
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._own: set[str] = set()
        self._logs: set[str] = set()
        self._missed: set[str] = set()
        self._looked_at: set[str] = set()
        self._filled: list[str] = []
        self._thread = threading.local()

    def take(self, *, settled: bool) -> list[Event]:
        """The events since the last call. `settled` says that the files it was filling are complete."""
        while settled and self._filled:
            self._unless_paused(self._note, "file", self._filled.pop())
        if not self._events:
            return []
        news = self._events[:]
        del self._events[: len(news)]
        return news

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
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "os.mkdir": self._on_mkdir,
            "tempfile.mkdtemp": self._own.add,
            "tempfile.mkstemp": self._own.add,
            "os.rename": self._on_rename,
            "os.remove": lambda path, *_: self._on_write(absolute(path), replaces=False),
            "sqlite3.connect": self._on_database,
            "ctypes.dlopen": lambda name: self._on_look(name) if "/" in str(name) else None,
            "import": lambda _, library, *rest: self._on_look(library),  # names a file for native modules only
            "socket.connect": lambda *_: self._record(NETWORK),
            **dict.fromkeys(_CHILD_EVENTS, lambda *_: self._record(CHILD)),
        }

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                self._unless_paused(handlers[event], *arguments)

        # These raise no audit event. Native readers, such as those of model weights, are caught by their stat.
        for function, kind in (("stat", "file"), ("lstat", "file"), ("access", "file"), ("readlink", "link")):
            patches.before_calls(function, partial(self._unless_paused, partial(self._on_look, kind=kind)))
        patches.before_variable_reads(self._observe.sites, self._on_variable)
        patches.compile_from_source(lambda path, source: self._note("file", path, digests.of_bytes(source)))
        sys.meta_path.insert(0, self)
        sys.addaudithook(audit)

    def _record(self, name: str, value: str | None = None) -> None:
        value = self._observe(name) if value is None else value
        if self._seen.get(name) != value:  # a second value tells the build that the input changed mid-run
            self._events.append((SAW, name, value))
            self._seen[name] = value

    def _names(self, kind: str, path: str) -> list[str]:
        return [f"{kind}:{place}" for place in places(kind, path, self._root, self._observe.sites)]

    def _is_own(self, path: str) -> bool:
        return _is_under(path, self._own)

    def _note(self, kind: str, path: str | None, value: str | None = None) -> None:
        if path is None or self._is_own(path) or within(path, PACKAGE):
            return
        for site in self._observe.sites:
            if path.startswith(site + "/"):
                if path.endswith("/entry_points.txt"):
                    return None if "plugins:" in self._seen else self._record("plugins:")
                top = path[len(site) + 1 :].partition("/")[0]
                return self._on_package(top if top.endswith(".dist-info") else top.partition(".")[0])
        for name in self._names(kind, path):
            self._record(name, value)

    def _tell(self, what: str, path: str, kind: str = "file") -> None:
        news = [event for name in self._names(kind, path) if (event := (what, name, "")) not in self._told]
        if news:
            self._told.update(news)
            self._events += news
            self._send()

    def _on_variable(self, variable: str | None) -> None:
        name = WHOLE_ENVIRONMENT if variable is None else f"env:{variable}"
        if name not in self._seen and (variable is None or counts_as_input(variable)):
            self._record(name)

    def _on_package(self, top: str) -> None:
        if f"package:{top}" not in self._seen and top != "__pycache__":
            self._record(f"package:{top}")

    def _on_look(self, path: object, kind: str = "file") -> None:
        path = absolute(path)
        if path and path not in self._written and not within(self._root, path):
            self._note(kind, path)
            (self._looked_at if os.path.lexists(path) else self._missed).add(path)

    def _on_read(self, path: str) -> None:
        if self._is_own(path):
            return
        if path in self._written:
            self._tell(REWRITES, path)
        self._note("file", path)
        (self._read if os.path.lexists(path) else self._missed).add(path)

    def _on_write(self, path: str | None, *, replaces: bool, appends: bool = False) -> None:
        if path is None or self._is_own(path):
            return
        first, missing = path not in self._written, not os.path.lexists(path)
        self._written.add(path)
        if missing:
            self._tell(REWRITES, os.path.dirname(path), "list")
        if path in self._read:
            self._tell(REWRITES, path)
        elif appends:  # a log, unless it is read later
            self._logs.add(path)
            self._tell(OWNS, path)
        elif path not in self._logs and (path in self._looked_at or _is_under(path, self._missed)):
            self._tell(FILLS, path)
            self._filled.append(path)
        elif replaces:
            self._own.add(path)
            self._tell(OWNS, path)
        elif first:
            self._tell(OWNS, path)

    def _on_open(self, file: object, _mode: object, flags: int) -> None:
        path = absolute(file)
        if path is None:
            return
        access = flags & os.O_ACCMODE
        if access != os.O_WRONLY and not flags & os.O_TRUNC:
            self._on_read(path)
        if access != os.O_RDONLY and not os.path.isdir(path) and (flags & os.O_CREAT or os.path.exists(path)):
            if flags & os.O_EXCL:
                self._missed.add(path)
            self._on_write(path, replaces=bool(flags & os.O_TRUNC), appends=bool(flags & os.O_APPEND))

    def _on_mkdir(self, folder: object, *_: object) -> None:
        """What the runtime reads in a folder that it made still counts: the user may fill that folder later."""
        path = absolute(folder)
        if path and not self._is_own(path) and not os.path.isfile(path):
            self._written.add(path)
            self._tell(OWNS, path)
            if not os.path.lexists(path):
                self._tell(REWRITES, os.path.dirname(path), "list")

    def _on_rename(self, source: object, target: object, *_: object) -> None:
        rotates = absolute(source) in self._logs
        self._on_write(absolute(source), replaces=False, appends=rotates)
        self._on_write(absolute(target), replaces=True, appends=rotates)

    def _on_listing(self, folder: object) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename == __file__:
            frame = frame.f_back
        caller = frame.f_globals.get("__name__", "") if frame else ""
        if "importlib" not in caller or "resources" in caller:  # `find_spec` covers the importer's own listings
            self._note("list", absolute("." if folder is None else folder))

    def _on_database(self, database: Any) -> None:
        for path in patches.database_files(database):
            self._on_read(path)
            if not os.path.exists(path) and "mode=ro" not in os.fsdecode(database) and not path.endswith("-wal"):
                self._on_write(path, replaces=False)

    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> None:
        """Finds nothing: it notes every place where an import may look, and leaves the search to the next finder."""
        self._unless_paused(self._on_import, name, sys.path if folders is None else folders)

    def _on_import(self, name: str, folders: Sequence[str]) -> None:
        top, module = name.partition(".")[0], name.rpartition(".")[2]
        if name == "sqlite3.dbapi2":
            patches.before_database_writes(partial(self._unless_paused, self._tell, REWRITES))
        if name in ("multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver"):  # these raise no event
            self._record(CHILD)
        if top == "lanes":
            # `Reply` and `read_reply` keep their behaviour, so only the reference runtime may change with an upgrade.
            return self._record(f"file:<lanes>/{module}") if name in ("lanes.reference", "lanes.english") else None
        if name == top and top not in sys.stdlib_module_names:
            self._on_package(top)
            self._record("editable:")
        for folder in filter(None, map(absolute, folders)):
            if os.path.isdir(folder):
                if folder != os.path.dirname(PACKAGE) or folder == self._root:
                    for place in self._names("module", folder):
                        self._record(f"{place}/{module}")
            elif os.path.isfile(folder):  # a zip archive
                self._note("file", folder)
