"""Runs `doit` or `lanes` inside the process of a test, as if it had its own, and then puts everything back."""

import atexit
import contextvars
import gc
import importlib
import inspect
import os
import signal
import sys
import sysconfig
import tempfile
import threading
import warnings
from contextlib import ExitStack, chdir, contextmanager
from functools import cache
from importlib.machinery import SourceFileLoader
from socketserver import BaseServer
from traceback import print_exc
from unittest.mock import patch

import pytest
from doit.doit_cmd import DoitMain

import lanes

_INSTALLED = (sysconfig.get_path("stdlib"), sys.prefix, os.path.dirname(lanes.__file__))
_MEMO = type(cache(print))


def _read_at_start_up(environment):
    names = [name for name in environment if name.startswith(("PYTHON", "LC_", "LANG", "TZ", "HF_"))]
    return {name: environment[name] for name in names if name != "PYTHONDONTWRITEBYTECODE"}


_STARTED_WITH = _read_at_start_up(os.environ)


def is_possible(environment):
    """Python and the Hub's client read some variables only once, and only the main thread can be given a time limit."""
    return _read_at_start_up(environment) == _STARTED_WITH and threading.current_thread() is threading.main_thread()


@contextmanager
def _streams_to(file):
    """Both the descriptors, which child processes inherit, and Python's own objects. There is no input."""
    with ExitStack() as undo, open(os.devnull) as nothing:
        # What a server on a thread of the test's prints is no output of the command's.
        undo.enter_context(patch.object(BaseServer, "handle_error", lambda *_, to=sys.stderr: print_exc(file=to)))
        for number, name, target in ((0, "stdin", nothing), (1, "stdout", file), (2, "stderr", file)):
            real = os.dup(number)
            undo.callback(os.close, real)
            undo.callback(os.dup2, real, number)
            os.dup2(target.fileno(), number)
            mode = "w" if number else "r"
            stream = undo.enter_context(open(number, mode, 1, "utf-8", "backslashreplace", closefd=False))
            undo.enter_context(patch.object(sys, name, stream))
        yield


@contextmanager
def _signals_restored(timeout):
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)}
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"the command took over {timeout} seconds"))
    signal.alarm(timeout)
    try:
        yield
    finally:
        signal.alarm(0)
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _is_users(module):
    attributes = getattr(module, "__dict__", {})
    places = [attributes["__file__"]] if attributes.get("__file__") else attributes.get("__path__", [])
    return any(os.path.isabs(place) and not place.startswith(_INSTALLED) for place in places)


@contextmanager
def _imports_restored():
    before = set(sys.modules)
    importlib.invalidate_caches()
    with (
        patch.object(sys, "path", list(sys.path)),
        patch.object(sys, "dont_write_bytecode", False),
        patch.object(SourceFileLoader, "get_code", SourceFileLoader.get_code),
    ):
        try:
            yield
        finally:
            for name in set(sys.modules) - before:
                if name.startswith("lanes.tasks") or _is_users(sys.modules[name]):  # a dodo.py may edit DOIT_CONFIG
                    del sys.modules[name]


@contextmanager
def _exit_handlers_run():
    """Those of lanes. A library that the command was first to import keeps its own for the end of this process."""
    pending, register, unregister = [], atexit.register, atexit.unregister

    def add(handler, *arguments, **options):
        if str(getattr(handler, "__module__", "")).startswith("lanes."):
            pending.append(handler)
        elif handler is not gc.freeze:
            register(handler, *arguments, **options)
        return handler

    def remove(handler):
        pending[:] = [it for it in pending if it != handler]
        unregister(handler)

    with patch.multiple(atexit, register=add, unregister=remove):
        yield
    for handler in reversed(pending):
        handler()


def _forget_memos():
    """One without arguments holds a constant of the installation, such as the table of units, and may stay."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("lanes.")]
    for value in (value for module in modules for value in list(vars(module).values())):
        if isinstance(value, _MEMO) and inspect.signature(value).parameters:
            value.cache_clear()


def _exit_code(program, arguments):
    try:
        if program == "lanes":
            from lanes.cli.commands import main

            return main(arguments)
        doit = DoitMain(extra_config={"GLOBAL": {"outfile": sys.stdout}})  # its default is the stdout of its import
        doit.BIN_NAME = program
        return doit.run(arguments) or 0
    except SystemExit as exit:
        return exit.code or 0


def run(argv, folder, environment, timeout):
    """Gives the exit code, and stdout and stderr together."""
    program, *arguments = map(str, argv)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        with (
            chdir(folder),
            patch.dict(os.environ, environment, clear=True),
            patch.object(sys, "argv", [program, *arguments]),
            patch.object(tempfile, "tempdir", None),
            warnings.catch_warnings(),
            _imports_restored(),
            _streams_to(output),
            _signals_restored(timeout),
            ExitStack() as undo,
            _exit_handlers_run(),
        ):
            undo.callback(_forget_memos)
            undo.callback(gc.set_threshold, *gc.get_threshold())
            undo.callback(gc.enable)
            code = contextvars.Context().run(_exit_code, program, arguments)
        output.seek(0)
        return code, output.read()
