"""Patches Python where it raises no audit event: loads of code, looks at files, reads of variables, SQLite writes."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from lanes.runtimes.versions.places import STANDARD_LIBRARY, site_folders

_BETWEEN = ("os", "collections.abc", "_collections_abc", "posixpath")
"""The modules that stand between a variable and the code that reads it."""


def compile_from_source(
    on_compile: Callable[[str, bytes, CodeType], None] = lambda *_: None,
    is_own: Callable[[str], bool] = lambda _: False,
) -> None:
    """From now on, ignore bytecode for all but installed libraries, and tell `on_compile` what will run.

    A .pyc is trusted when the source has the same size and the same second of mtime, so after a quick edit it runs old
    code, and neither `-B` nor hash-based checking prevents that.
    """
    installed = tuple(folder + os.sep for folder in (STANDARD_LIBRARY, *site_folders(sys.path)))
    usual = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        path = os.path.abspath(self.get_filename(fullname))
        if path.startswith(installed) and not is_own(path):
            return usual(self, fullname)
        source = self.get_data(path)
        code = compile(source, path, "exec", dont_inherit=True)
        on_compile(path, source, code)
        return code

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def before_calls(function: str, hear: Callable[[object], None]) -> None:
    """`hear` gets the path of each call of a function of `os`."""
    usual = getattr(os, function)

    @wraps(usual)
    def traced(path: object, *arguments: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None:
            hear(path)
        return usual(path, *arguments, **options)

    for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if usual in abilities:
            abilities.add(traced)
    setattr(os, function, traced)


def before_variable_reads(hear: Callable[[str | None, FrameType, bool], None]) -> None:
    """`hear` gets each variable that is read, or None for a pass through them all; who reads it; and whether that is
    part of such a pass."""
    environ: Any = type(os.environ)
    get, iterate = environ.__getitem__, environ.__iter__
    listed: dict[object, object] = {}

    def caller() -> FrameType:
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in _BETWEEN:
            frame = frame.f_back
        return frame

    def traced_get(mapping: object, key: Any) -> Any:
        if isinstance(key, (str, bytes)):
            hear(os.fsdecode(key), caller(), listed.get(key) is key)  # a pass hands back the very key that it was given
        return get(mapping, key)

    def traced_iterate(mapping: object) -> Any:
        hear(None, caller(), True)
        keys = list(iterate(mapping))
        listed.update(zip(keys, keys, strict=True))
        return iter(keys)

    environ.__getitem__, environ.__iter__ = traced_get, traced_iterate


def database_files(database: Any) -> list[str]:
    name = os.fsdecode(database)
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = unquote(urlsplit(name).path)
    return [] if name in ("", ":memory:") else [os.path.abspath(name), os.path.abspath(f"{name}-wal")]


def before_statements(on_write: Callable[[str], None], on_attach: Callable[[str | None], None]) -> None:
    """SQLite works natively, so only its statements show which files it attaches, and that it writes to them.

    An attached file is None when the statement does not spell its name.
    """
    native: Any = import_module("_sqlite3")
    usual, writing = native.connect, (native.SQLITE_INSERT, native.SQLITE_UPDATE, native.SQLITE_DELETE)

    @wraps(usual)
    def connect(database: Any, *arguments: Any, **options: Any) -> Any:
        connection, unwritten = usual(database, *arguments, **options), database_files(database)

        def authorise(action: int, subject: str | None, *_: object) -> int:
            if action == native.SQLITE_ATTACH:
                on_attach(subject)
                unwritten.extend(database_files(subject or ""))
            while action in writing and unwritten:
                on_write(unwritten.pop())
            return int(native.SQLITE_OK)

        connection.set_authorizer(authorise)
        return connection

    native.connect = connect
