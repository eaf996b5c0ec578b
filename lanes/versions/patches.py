"""Patches Python where it raises no audit event: loads of code, looks at files, reads of variables, SQLite writes."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from lanes.versions.places import PACKAGE, STANDARD_LIBRARY, site_folders


def compile_from_source(on_compile: Callable[[str, bytes], None] = lambda path, source: None) -> None:
    """From now on, ignore bytecode for all that is not installed, and tell `on_compile` the bytes that will run.

    A .pyc is trusted when the source has the same size and the same second of mtime, so after a quick edit it runs old
    code, and neither `-B` nor hash-based checking prevents that.
    """
    installed = tuple(folder + os.sep for folder in (STANDARD_LIBRARY, *site_folders(sys.path)))
    usual = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        path = os.path.abspath(self.get_filename(fullname))
        if path.startswith(installed):
            return usual(self, fullname)
        source = self.get_data(path)
        on_compile(path, source)
        return compile(source, path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def before_calls(function: str, tell: Callable[[object], None]) -> None:
    """Tell the path of each call of a function of `os`."""
    usual = getattr(os, function)

    @wraps(usual)
    def traced(path: object, *arguments: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None:
            tell(path)
        return usual(path, *arguments, **options)

    for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if usual in abilities:
            abilities.add(traced)
    setattr(os, function, traced)


def before_variable_reads(sites: list[str], tell: Callable[[str | None], None]) -> None:
    """Tell each variable that the user's own code reads, or None when it goes through them all.

    Libraries do not count: they read hundreds, PWD and TERM among them.
    """
    environ: Any = type(os.environ)
    get, iterate = environ.__getitem__, environ.__iter__
    not_the_users = ("<", STANDARD_LIBRARY + "/", PACKAGE + "/", *sites)

    def called_by_user() -> bool:
        frame: FrameType | None = sys._getframe(2)
        while frame and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc", "posixpath"):
            frame = frame.f_back
        return frame is not None and not frame.f_code.co_filename.startswith(not_the_users)

    def traced_get(mapping: object, key: Any) -> Any:
        if isinstance(key, (str, bytes)) and called_by_user():
            tell(os.fsdecode(key))
        return get(mapping, key)

    def traced_iterate(mapping: object) -> Any:
        if called_by_user():
            tell(None)
        return iterate(mapping)

    environ.__getitem__, environ.__iter__ = traced_get, traced_iterate


def database_files(database: Any) -> list[str]:
    name = os.fsdecode(database)
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = unquote(urlsplit(name).path)
    return [] if name in ("", ":memory:") else [os.path.abspath(name), os.path.abspath(f"{name}-wal")]


def before_database_writes(tell: Callable[[str], None]) -> None:
    """SQLite writes natively, so only the statements show that a change to a database is the runtime's own."""
    native: Any = import_module("_sqlite3")
    usual, writing = native.connect, (native.SQLITE_INSERT, native.SQLITE_UPDATE, native.SQLITE_DELETE)

    @wraps(usual)
    def connect(database: Any, *arguments: Any, **options: Any) -> Any:
        connection, untold = usual(database, *arguments, **options), database_files(database)

        def authorise(action: int, *_: object) -> int:
            while action in writing and untold:
                tell(untold.pop())
            return int(native.SQLITE_OK)

        connection.set_authorizer(authorise)
        return connection

    native.connect = connect
