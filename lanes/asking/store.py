"""The replies of one runtime that a command has at hand, and the cache that keeps them for the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from lanes.asking.guard import Guard
from lanes.cache import dates
from lanes.cache.remote import Remote
from lanes.cache.shelf import Pack, Shelf, key_of
from lanes.errors import LanesError
from lanes.project.scorer import ScorerFailed
from lanes.runtimes.child import Result
from lanes.runtimes.kinds import is_reasked, unseen_causes
from lanes.runtimes.protocol import Failure
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.spool import LineSpool, Spool
from lanes.types.runtime import Reask, Request
from lanes.versions import unseen
from lanes.versions.observer import summarise
from lanes.versions.variables import WHOLE_ENVIRONMENT

_SIZE_BITS = 24  # a place is one small int, offset above size, to keep a million of them in little memory
_EXPECTED = -1


class Backlog:
    """The requests that a store cannot answer, each once. There may be millions, so they wait in spools."""

    def __init__(self) -> None:
        self.by_sample: defaultdict[int, LineSpool] = defaultdict(LineSpool)
        self.missing = self.cached = 0
        self.reused = 0
        """Those of `cached` that an earlier command asked."""
        self.oldest = dates.UNDATED
        """When the earliest of its replies was given."""

    def requests(self, sample: int, *, backwards: bool = False) -> Iterator[Request]:
        lines = self.by_sample[sample]
        for *turns, told in map(orjson.loads, reversed(lines) if backwards else lines):
            yield Request(tuple(turns), sample, told)


class Store:
    """Starts empty. It holds its own copy of each reply, so nothing that happens to cache/ can reach a report."""

    has_answered_before = False

    def __init__(self) -> None:
        self._spool, self._born = Spool(), dates.now()
        self._places: dict[bytes, int] = {}
        self._errors: dict[bytes, str] = {}
        self._ages: list[tuple[int, int]] = []
        """For each pack that it started with, the earliest first: where its places end, and its time."""

    def backlog(self, requests: Iterable[Request]) -> Backlog:
        """What is missing counts as expected from now on, so that nothing is asked twice."""
        backlog = Backlog()
        first = inherited = self._ages[-1][0] if self._ages else 0
        try:
            for request in requests:
                key = key_of(request)
                if key not in self._places:
                    self._places[key] = _EXPECTED
                    backlog.missing += 1
                    backlog.by_sample[request.sample].append(orjson.dumps((*request.turns, request.told)))
                elif (place := self._places[key]) != _EXPECTED:
                    backlog.cached += 1
                    if place < inherited:
                        backlog.reused += 1
                        first = min(first, place)
        except LanesError:  # a scorer failed, and `doit --continue` goes on with this store
            self.give_up("exception")
            raise
        backlog.oldest = next((time for end, time in self._ages if first < end), self._born)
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

    def _keep(self, keys: list[bytes], replies: list[bytes]) -> int:
        """Gives a place above all of theirs."""
        offset = self._spool.append(b"".join(replies))
        for key, size in zip(keys, map(len, replies), strict=True):
            self._places[key] = offset << _SIZE_BITS | size
            offset += size
        return offset << _SIZE_BITS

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
    """Starts with the cached replies that the guard admits and that are not due again, and saves new ones."""

    def __init__(self, guard: Guard, remote: Remote | None = None, reask: Reask = None) -> None:
        super().__init__()
        self._guard, self._saving = guard, True
        self._unsaved: tuple[list[bytes], list[bytes]] = ([], [])
        self._renewed: set[bytes] = set()
        self.shelf, runtime = Shelf(Path(guard.observer.outputs.cache), guard.declared, remote), guard.runtime
        admitted = [digest for digest, inputs in self.shelf.manifests().items() if guard.admits(inputs)]
        self._outdated: list[Pack] = []
        for pack in self.shelf.packs(admitted):
            causes = unseen_causes(runtime, guard.manifest.inputs, undated=pack.time == dates.UNDATED)
            if is_reasked(runtime, causes, reask) or not dates.is_within(pack.time, runtime.max_age):
                self._outdated.append(pack)
            else:
                keys, replies = self.shelf.entries(pack)
                self._ages.append((super()._keep(keys, replies), pack.time))
                self.has_answered_before |= bool(keys)

    def _keep(self, keys: list[bytes], replies: list[bytes]) -> int:
        self._unsaved[0].extend(keys)
        self._unsaved[1].extend(replies)
        return super()._keep(keys, replies)

    def _drop_replaced(self) -> None:
        """Only once the runtime has answered, so an outage costs no reply. One that it now fails on goes too."""
        if not self._renewed:
            return
        self._renewed.update(self._errors)
        self._outdated, self._renewed = self.shelf.drop(self._outdated, self._renewed), set()

    def save(self, *, last: bool) -> str:
        (keys, replies), self._unsaved = self._unsaved, ([], [])
        if keys:
            self._warn_of_blind_spots()
        runtime, manifest = self._guard.runtime, self._guard.manifest
        if manifest.rewritten and self._saving:
            self._saving = False
            events.warn(
                f'runtime "{runtime.name}" reads and then changes {summarise(manifest.rewritten)}, '
                f"so its replies are not cached; if that changes no reply, keep it under {self._guard.scratch}/"
            )
        if self._saving and (keys or last):
            try:
                digest = self.shelf.label(runtime.name, manifest.inputs)
                if self._outdated and keys:
                    self._renewed.update(keys)
                    self.shelf.note_replacing(self._born)
                self.shelf.save(digest, keys, replies, last=last)
                if last:
                    self._drop_replaced()
                return digest
            except OSError as error:
                self._saving, cache = False, shown(Path(self._guard.observer.outputs.cache))
                events.warn(f"cannot write to {cache}/ ({error.strerror}); these replies will be asked again")
        return ""

    def _warn_of_blind_spots(self) -> None:
        runtime, inputs = self._guard.runtime, self._guard.manifest.inputs
        if WHOLE_ENVIRONMENT in inputs:
            events.warn(
                f'runtime "{runtime.name}" goes through the whole environment, so any changed variable asks '
                "everything again; have it read only the variables that it needs"
            )
        for cause in unseen.undeclared(runtime, unseen.causes(inputs)):
            events.warn(
                f'runtime "{runtime.name}" {cause}, so lanes cannot see all that it depends on; {unseen.remedy(cause)}'
            )
