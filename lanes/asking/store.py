"""The replies of one runtime that a command has at hand, and the cache that keeps them for the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from lanes.asking.guard import Guard
from lanes.cache.remote import Remote
from lanes.cache.shelf import Shelf, key_of
from lanes.errors import LanesError
from lanes.project.scorer import ScorerFailed
from lanes.runtimes.child import Result
from lanes.runtimes.protocol import Failure
from lanes.system import events
from lanes.system.spool import LineSpool, Spool
from lanes.types.runtime import Request
from lanes.versions.observer import summarise
from lanes.versions.tracer import CHILD, WHOLE_ENVIRONMENT

_SIZE_BITS = 24  # a place is one small int, offset above size, to keep a million of them in little memory
_EXPECTED = -1


class Backlog:
    """The requests that a store cannot answer, each once. There may be millions, so they wait in spools."""

    def __init__(self) -> None:
        self.by_sample: defaultdict[int, LineSpool] = defaultdict(LineSpool)
        self.missing = self.cached = 0

    def requests(self, sample: int, *, backwards: bool = False) -> Iterator[Request]:
        lines = self.by_sample[sample]
        return (Request(tuple(orjson.loads(line)), sample) for line in (reversed(lines) if backwards else lines))


class Store:
    """Starts empty. It holds its own copy of each reply, so nothing that happens to cache/ can reach a report."""

    has_answered_before = False

    def __init__(self) -> None:
        self._spool = Spool()
        self._places: dict[bytes, int] = {}
        self._errors: dict[bytes, str] = {}

    def backlog(self, requests: Iterable[Request]) -> Backlog:
        """What is missing counts as expected from now on, so that nothing is asked twice."""
        backlog = Backlog()
        try:
            for request in requests:
                key = key_of(request)
                if key not in self._places:
                    self._places[key] = _EXPECTED
                    backlog.missing += 1
                    backlog.by_sample[request.sample].append(orjson.dumps(request.turns))
                elif self._places[key] != _EXPECTED:
                    backlog.cached += 1
        except LanesError:  # a scorer failed, and `doit --continue` goes on with this store
            self.give_up("exception")
            raise
        return backlog

    def give_up(self, word: str) -> None:
        """What is still expected is an error now, and missing again for the next inquiry."""
        for key in [key for key, place in self._places.items() if place == _EXPECTED]:
            del self._places[key]
            self._errors[key] = word

    def add(self, results: Iterable[Result]) -> list[tuple[Request, Failure]]:
        """Gives back those that failed."""
        keys, replies, failed = [], [], []
        for request, outcome in results:
            key = key_of(request)
            if isinstance(outcome, Failure):
                self._places.pop(key, None)
                self._errors[key] = outcome.word
                failed.append((request, outcome))
            else:
                keys.append(key)
                replies.append(outcome)
        self._keep(keys, replies)
        return failed

    def _keep(self, keys: list[bytes], replies: list[bytes]) -> None:
        offset = self._spool.append(b"".join(replies))
        for key, size in zip(keys, map(len, replies), strict=True):
            self._places[key] = offset << _SIZE_BITS | size
            offset += size

    def get(self, request: Request) -> bytes | str:
        key = key_of(request)
        if (place := self._places.get(key)) is not None:
            return "incomplete" if place == _EXPECTED else self._spool.read(*divmod(place, 1 << _SIZE_BITS))
        if key in self._errors:
            return self._errors[key]
        raise ScorerFailed("a scorer's conversations(case) gave other turns when called again; make it repeatable")

    def save(self, *, last: bool) -> str:
        """Call only when the guard is sure. Gives the name of the manifest that the cache holds them under, if any."""
        return ""


class CachedStore(Store):
    """Starts with the cached replies that the guard admits, and saves new ones."""

    def __init__(self, guard: Guard, remote: Remote | None = None) -> None:
        super().__init__()
        self._guard, self._saving = guard, True
        self._unsaved: tuple[list[bytes], list[bytes]] = ([], [])
        self.shelf = Shelf(Path(guard.observer.root), guard.declared, remote)
        for digest, inputs in self.shelf.manifests().items():
            for keys, replies in self.shelf.packs(digest) if guard.admits(inputs) else ():
                super()._keep(keys, replies)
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
