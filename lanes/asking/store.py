"""The replies of one runtime that a command has at hand, and the cache that keeps them for the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from lanes.asking.guard import Guard
from lanes.cache import table
from lanes.cache.shelf import Shelf
from lanes.errors import LanesError
from lanes.runtimes.child import Result
from lanes.runtimes.protocol import Failure
from lanes.system import events
from lanes.system.spool import LineSpool
from lanes.types.runtime import Request
from lanes.versions.observer import summarise
from lanes.versions.tracer import CHILD, WHOLE_ENVIRONMENT

if TYPE_CHECKING:
    from lanes.cache.remote import Remote


class Backlog:
    """The requests that a store cannot answer, each once. There may be millions, so they wait in spools."""

    def __init__(self) -> None:
        self.by_sample: defaultdict[int, LineSpool] = defaultdict(LineSpool)
        self.missing = self.cached = 0

    def requests(self, sample: int, *, backwards: bool = False) -> Iterator[Request]:
        lines = self.by_sample[sample]
        return (Request(tuple(orjson.loads(line)), sample) for line in (reversed(lines) if backwards else lines))


class Store:
    """Starts empty, and keeps nothing."""

    has_answered_before = False

    def __init__(self) -> None:
        self._table = table.ReplyTable()
        self._errors: dict[bytes, str] = {}

    def backlog(self, requests: Iterable[Request]) -> Backlog:
        """What is missing counts as on its way from now on, until `give_up`."""
        backlog = Backlog()
        for request in requests:
            missing = self._table.expect(table.key(request))
            if missing:
                backlog.missing += 1
                backlog.by_sample[request.sample].append(orjson.dumps(request.turns))
            elif missing is not None:
                backlog.cached += 1
        return backlog

    def give_up(self) -> None:
        self._table.give_up()

    def add(self, results: Iterable[Result]) -> None:
        keys, replies = [], []
        for request, outcome in results:
            if isinstance(outcome, Failure):
                self._errors[table.key(request)] = outcome.word
            else:
                keys.append(table.key(request))
                replies.append(outcome)
        self._keep(keys, replies)

    def _keep(self, keys: list[bytes], replies: list[bytes]) -> None:
        self._table.add(keys, replies)

    def get(self, request: Request) -> bytes | str:
        key = table.key(request)
        found = self._table.get(key) or self._errors.get(key)
        if found is None:
            raise LanesError("a scorer's conversations(case) gave other turns when called again; make it repeatable")
        return found

    def save(self, *, last: bool) -> str:
        """Call only when the guard is sure. Gives the name of the manifest that the cache holds them under, if any."""
        return ""


class CachedStore(Store):
    """Starts with the cached replies that the guard admits, and saves new ones."""

    def __init__(self, guard: Guard, remote: "Remote | None" = None) -> None:
        super().__init__()
        self._guard, self._saving = guard, True
        self._unsaved: tuple[list[bytes], list[bytes]] = ([], [])
        self.shelf = Shelf(Path(guard.observer.root), guard.declared, remote)
        for digest, inputs in self.shelf.manifests().items():
            for keys, replies in self.shelf.packs(digest) if guard.admits(inputs) else ():
                self._table.add(keys, replies)
                self.has_answered_before = True

    def _keep(self, keys: list[bytes], replies: list[bytes]) -> None:
        super()._keep(keys, replies)
        self._unsaved[0].extend(keys)
        self._unsaved[1].extend(replies)

    def save(self, *, last: bool) -> str:
        (keys, replies), self._unsaved = self._unsaved, ([], [])
        if keys:
            self._warn_of_blind_spots()
        runtime, manifest = self._guard.runtime, self._guard.manifest
        if manifest.rewritten and self._saving:
            self._saving = False
            events.warn(
                f'runtime "{runtime.name}" reads and then changes {summarise(manifest.rewritten)}, '
                "so its replies are not cached; have it keep such state under cache/"
            )
        if self._saving and (keys or last):
            try:
                digest = self.shelf.label(runtime.name, manifest.inputs)
                self.shelf.save(digest, keys, replies, last=last)
                return digest
            except OSError as error:
                self._saving = False
                events.warn(f"cannot write to cache/ ({error.strerror}); these replies will be asked again")
        return ""

    def _warn_of_blind_spots(self) -> None:
        runtime, inputs = self._guard.runtime, self._guard.manifest.inputs
        if WHOLE_ENVIRONMENT in inputs:
            events.warn(
                f'runtime "{runtime.name}" goes through the whole environment, so any changed variable asks '
                "everything again; have it read only the variables that it needs"
            )
        if CHILD in inputs and not (runtime.watch or runtime.version):
            events.warn(
                f'runtime "{runtime.name}" starts a child process, and lanes cannot see what that reads; '
                "list those files in `watch`, or set `version`"
            )
