"""Records, inside a worker, what a Python runtime reads, lists or finds missing, as a compiler writes a depfile."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from types import FrameType
from typing import Any

from lanes.versions import digests
from lanes.versions.observer import IN_PACKAGE, OUTPUT_FOLDERS, PACKAGE, Observer, counts_as_input
from lanes.versions.source import STANDARD_LIBRARY, compile_from_source

SAW = "saw"
"""(SAW, name, value): an input, and what was there."""
OWNS = "owns"
"""(OWNS, name, ""): the runtime writes this whatever was there, so it is no input."""
FILLS = "fills"
"""(FILLS, name, ""): the runtime creates this because it was missing. Its new content is an input, since a later run
would find it and read it."""
REWRITES = "rewrites"
"""(REWRITES, name, ""): the runtime reads this and may also change it."""

CHILD = "unseen:starts a child process"
NETWORK = "unseen:opens a network connection"

Event = tuple[str, str, str]

_CHILD_EVENTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.fork", "os.forkpty")


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _absolute(path: object) -> str | None:
    """None for a file descriptor."""
    return os.path.abspath(os.fsdecode(path)) if isinstance(path, (str, bytes, os.PathLike)) else None


def _database_files(database: Any) -> list[str]:
    name = os.fsdecode(database)
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = unquote(urlsplit(name).path)
    return [] if name in ("", ":memory:") else [os.path.abspath(name), os.path.abspath(f"{name}-wal")]


class Tracer:
    def __init__(self, observer: Observer) -> None:
        self._observe = observer
        self._root = observer.root
        self._ignored = ["/proc", "/sys", "/dev", STANDARD_LIBRARY, *map(observer.path, OUTPUT_FOLDERS)]
        self._ignored = [folder for folder in self._ignored if not _within(self._root, folder)]
        self._events: list[Event] = []
        self._told: set[Event] = set()
        self._seen: dict[str, str] = {}
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._own: set[str] = set()
        self._missed: set[str] = set()
        self._filled: list[str] = []
        self._thread = threading.local()

    def take(self) -> list[Event]:
        """The events since the last call. Safe while other threads add more."""
        while self._filled:
            self._unless_paused(self._note, "file", self._filled.pop())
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
            "os.remove": lambda path, *_: self._on_write(_absolute(path), replaces=False),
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
            self._wrap(function, kind)
        self._wrap_environment()
        compile_from_source(lambda path, source: self._note("file", path, digests.of_bytes(source)))
        sys.meta_path.insert(0, self)
        sys.addaudithook(audit)

    def _record(self, name: str, value: str | None = None) -> None:
        value = self._observe(name) if value is None else value
        if self._seen.get(name) != value:  # a second value tells the build that the input changed mid-run
            self._events.append((SAW, name, value))
            self._seen[name] = value

    def _places(self, path: str) -> list[str]:
        """How a manifest names a path. Empty for a path that does not count by its content."""
        if any(_within(path, folder) for folder in (*self._observe.sites, *self._ignored)) or "__pycache__" in path:
            return []
        if _within(path, PACKAGE):
            return [IN_PACKAGE + path[len(PACKAGE) :]]
        relative = os.path.relpath(path, self._root)
        if _within(path, self._root):
            return [relative]
        # We cannot tell whether the runtime reached an outside path from the project or from "/". Near the project
        # both must match, so that a moved checkout is never served replies made from its old neighbours.
        far = os.path.commonpath([path, self._root]) == "/" or _within(path, os.path.expanduser("~/.cache"))
        return [path] if far else [path, relative]

    def _is_own(self, path: str) -> bool:
        while path not in self._own:
            path, name = os.path.split(path)
            if not name:
                return False
        return True

    def _note(self, kind: str, path: str | None, value: str | None = None) -> None:
        if path is None or self._is_own(path):
            return
        for site in self._observe.sites:
            if path.startswith(site + "/"):
                top = path[len(site) + 1 :].partition("/")[0]
                return self._on_package(top if top.endswith(".dist-info") else top.partition(".")[0])
        for place in self._places(path):
            self._record(f"{kind}:{place}", value)

    def _tell(self, what: str, path: str, kind: str = "file") -> None:
        for place in self._places(path):
            if (event := (what, f"{kind}:{place}", "")) not in self._told:
                self._told.add(event)
                self._events.append(event)

    def _on_package(self, top: str) -> None:
        if f"package:{top}" not in self._seen and top != "__pycache__":
            self._record(f"package:{top}")

    def _on_look(self, path: object, kind: str = "file") -> None:
        absolute = _absolute(path)
        if absolute and absolute not in self._written and not _within(self._root, absolute):
            self._note(kind, absolute)
            if not os.path.lexists(absolute):
                self._missed.add(absolute)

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
            self._tell(OWNS, path)
        elif path in self._missed and first:
            self._tell(FILLS, path)
            self._filled.append(path)
        elif replaces and first:
            self._own.add(path)
            self._tell(OWNS, path)
        elif first:
            self._tell(OWNS, path)

    def _on_open(self, file: object, _mode: object, flags: int) -> None:
        path = _absolute(file)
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
        path = _absolute(folder)
        if path and not os.path.lexists(path) and not self._is_own(path):
            self._written.add(path)
            self._tell(OWNS, path)
            self._tell(REWRITES, os.path.dirname(path), "list")

    def _on_rename(self, source: object, target: object, *_: object) -> None:
        self._on_write(_absolute(source), replaces=False)
        self._on_write(_absolute(target), replaces=True)

    def _on_listing(self, folder: object) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename == __file__:
            frame = frame.f_back
        caller = frame.f_globals.get("__name__", "") if frame else ""
        if "importlib" not in caller or "resources" in caller:  # `find_spec` covers the importer's own listings
            self._note("list", _absolute("." if folder is None else folder))

    def _on_database(self, database: Any) -> None:
        for path in _database_files(database):
            self._on_read(path)
            if not os.path.exists(path) and "mode=ro" not in os.fsdecode(database) and not path.endswith("-wal"):
                self._on_write(path, replaces=False)

    def _wrap_sqlite(self) -> None:
        """SQLite writes natively, so only the statements show that a change to a database is the runtime's own."""
        native: Any = import_module("_sqlite3")
        usual, writing = native.connect, (native.SQLITE_INSERT, native.SQLITE_UPDATE, native.SQLITE_DELETE)

        @wraps(usual)
        def connect(database: Any, *arguments: Any, **options: Any) -> Any:
            connection, untold = usual(database, *arguments, **options), _database_files(database)

            def authorise(action: int, *_: object) -> int:
                while action in writing and untold:
                    self._tell(REWRITES, untold.pop())
                return int(native.SQLITE_OK)

            connection.set_authorizer(authorise)
            return connection

        native.connect = connect

    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> None:
        """Finds nothing: it notes every place where an import may look, and leaves the search to the next finder."""
        self._unless_paused(self._on_import, name, sys.path if folders is None else folders)

    def _on_import(self, name: str, folders: Sequence[str]) -> None:
        top, module = name.partition(".")[0], name.rpartition(".")[2]
        if name == "sqlite3.dbapi2":
            self._wrap_sqlite()
        if name == top and top not in sys.stdlib_module_names:
            self._on_package(top)
            self._record("editable:")
        for folder in filter(None, map(_absolute, folders)):
            if os.path.isdir(folder):
                if folder != os.path.dirname(PACKAGE) or folder == self._root:
                    for place in self._places(folder):
                        self._record(f"module:{place}/{module}")
            elif os.path.isfile(folder):  # a zip archive
                self._note("file", folder)

    def _wrap(self, function: str, kind: str) -> None:
        usual = getattr(os, function)

        @wraps(usual)
        def traced(path: object, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self._unless_paused(self._on_look, path, kind)
            return usual(path, *arguments, **options)

        for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if usual in abilities:
                abilities.add(traced)
        setattr(os, function, traced)

    def _called_by_user(self) -> bool:
        """Libraries read hundreds of variables, PWD and TERM among them, so only the user's own code counts."""
        frame: FrameType | None = sys._getframe(2)
        while frame and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc", "posixpath"):
            frame = frame.f_back
        file = frame.f_code.co_filename if frame else "<"
        return not file.startswith(("<", STANDARD_LIBRARY + "/", PACKAGE + "/", *self._observe.sites))

    def _wrap_environment(self) -> None:
        environ: Any = type(os.environ)
        get, iterate = environ.__getitem__, environ.__iter__

        def traced_get(mapping: object, key: Any) -> Any:
            if isinstance(key, (str, bytes)):
                name = f"env:{os.fsdecode(key)}"
                if name not in self._seen and self._called_by_user() and counts_as_input(name[4:]):
                    self._record(name)
            return get(mapping, key)

        def traced_iterate(mapping: object) -> Any:
            if self._called_by_user():
                self._record("env-names:")
            return iterate(mapping)

        environ.__getitem__, environ.__iter__ = traced_get, traced_iterate
