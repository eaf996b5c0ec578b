"""The documents that a runtime has before it: an edition while that is asked of, and otherwise the real ones."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import orjson

from lanes.asking.guard import Guard
from lanes.asking.loading import LoadFailed, load
from lanes.errors import LanesError
from lanes.runtimes.child import Result
from lanes.runtimes.versions.journal import OWNS, SAW
from lanes.runtimes.versions.places import glob_folder
from lanes.system import events, shutdown
from lanes.types.runtime import Edition

_alone = threading.RLock()
"""Runtimes may share an index, and do share the editions' folders."""


class Shelf:
    def __init__(self, guard: Guard, restart: Callable[[str], None]) -> None:
        """`restart` ends the runtime's processes, which may have read the index. New ones are told that folder."""
        self._guard, self._runtime, self._restart = guard, guard.runtime, restart
        self._root = Path(guard.observer.root)
        self._edition: Edition | None = None
        self._folder = ""
        """Empty until it is known, since an earlier run may have died with an edition loaded."""
        self._open, self._visits = ExitStack(), 0
        self._loads: list[range] = []

    def _load(self, folder: str, what: str) -> None:
        shutdown.yield_if_stopping()
        events.note(f"   {self._runtime.name}: loading {what}", "dim")
        self._loads.append(load(self._runtime, self._root, self._guard.observer.outputs.cases, folder, what))

    def _change_to(self, folder: str, what: str) -> None:
        guard, self._folder = self._guard, ""
        self._restart(folder)
        if self._runtime.load:
            before = set(guard.manifest.changed(guard.observer))
            try:
                self._load(folder, what)
            finally:
                changed = guard.observer.changed(guard.manifest.inputs)
                guard.manifest.apply((OWNS, name, "") for name in changed if name not in before and not _is_code(name))
        self._folder = folder

    def _real_folder(self) -> str:
        runtime = self._runtime
        if len(runtime.documents) == 1:
            return os.path.normpath(self._root / runtime.documents[0])
        problem = f"its lanes have several folders of documents ({', '.join(runtime.documents)})"
        remedy = "give each a runtime of its own, with `lanes`"
        if not runtime.documents:
            problem, remedy = "it runs no lane of documents", "make one with `lanes generate NAME --documents DIR`"
        raise LanesError(f"{runtime.where}: nothing says which folder {{documents}} is here, as {problem}; {remedy}")

    def put(self, edition: Edition | None) -> None:
        """None for the real documents. Call it during a visit."""
        if edition is None:
            if self._folder != (real := self._real_folder()):
                self._change_to(real, "the real documents")
            return
        if self._folder and self._edition and self._edition.digest == edition.digest:
            return
        self._restart("")
        self._open.close()
        folder, self._edition = self._open.enter_context(edition.written()), edition
        shutdown.register(self._restore_at_once)
        self._change_to(folder, f"the edition {edition.digest[:8]}")

    def _restore(self, edition: Edition) -> None:
        try:
            self._change_to(os.path.normpath(self._root / edition.originals), "the real documents")
        except LoadFailed as failed:
            raise LoadFailed(
                f"{failed}\nIts index may still hold false facts; load {edition.originals} by hand."
            ) from None
        finally:
            self._edition = None
            shutdown.unregister(self._restore_at_once)
            self._open.close()

    def _restore_at_once(self) -> None:
        """After Ctrl-C, when its processes have been killed."""
        if self._edition and self._runtime.load:
            shutdown.say(
                f"Loading the real documents again for {self._runtime.name}. To skip that, press Ctrl-C again."
            )
            folder, cases = os.path.normpath(self._root / self._edition.originals), self._guard.observer.outputs.cases
            try:
                load(self._runtime, self._root, cases, folder, "the real documents")
            except LoadFailed as failed:
                shutdown.say(f"{failed}\nIts index may still hold false facts.")

    @contextmanager
    def visit(self) -> Iterator[None]:
        """No edition stays loaded beyond the outermost."""
        with _alone:
            self._visits += 1
            try:
                yield
            finally:
                self._visits -= 1
                if self._edition and not self._visits:
                    self._restore(self._edition)

    def _was_loaded(self, name: str) -> bool:
        kind, _, place = name.partition(":")
        with suppress(OSError, ValueError):
            if kind in ("file", "list", "glob") and not _is_code(name):
                changed = os.stat(
                    self._guard.observer.path(glob_folder(place) if kind == "glob" else place)
                ).st_ctime_ns
                return any(changed in times for times in self._loads)
        return False

    def on_trace(self, trace: Sequence[Sequence[str]]) -> None:
        """What `load` wrote is the edition in another form, and so is no part of the runtime's version."""
        if self._loads:
            trace = [(OWNS, it[1], "") if it[0] == SAW and self._was_loaded(it[1]) else it for it in trace]
        self._guard.manifest.apply(trace)

    def unplaced(self, results: list[Result]) -> list[Result]:
        """A reply that names a file names it in the real folder, and so reads the same on every machine."""
        if not self._edition:
            return results
        # The longer comes first, since either may end with the other.
        places = sorted([self._folder, os.path.relpath(self._folder, self._root)], key=len, reverse=True)
        longer, shorter, real = (orjson.dumps(it)[1:-1] for it in (*places, self._edition.originals))
        return [
            (request, outcome.replace(longer, real).replace(shorter, real) if isinstance(outcome, bytes) else outcome)
            for request, outcome in results
        ]


def _is_code(name: str) -> bool:
    return name.endswith(".py") or name.startswith("module:")
