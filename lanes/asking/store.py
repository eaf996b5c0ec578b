"""The replies of one runtime that a command has at hand, and the cache that keeps them for the next."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from lanes.asking.guard import Guard
from lanes.asking.inquiry import Inquiry
from lanes.cache import dates
from lanes.cache.packs import CachedReplies, Pack, key_of, runs
from lanes.cache.remote import Remote
from lanes.errors import LanesError, ScorerFailed
from lanes.runtimes.child import Result
from lanes.runtimes.kinds import is_reasked, unseen_causes
from lanes.runtimes.protocol import Failure
from lanes.runtimes.versions import unseen
from lanes.runtimes.versions.observer import summarise
from lanes.runtimes.versions.variables import WHOLE_ENVIRONMENT
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.spool import LineSpool, Spool
from lanes.types.runtime import Reask, Request

_SIZE_BITS = 24  # a place is one small int, offset above size, to keep a million of them in little memory
_EXPECTED = -1


class Backlog:
    """The requests that a store cannot answer, each once. There may be millions, so they wait in spools."""

    def __init__(self) -> None:
        self.parts: defaultdict[tuple[str, int], LineSpool] = defaultdict(LineSpool)
        """By edition and sample."""
        self.missing = self.cached = 0
        self.oldest = dates.UNDATED
        """When the earliest of its replies was given."""

    def requests(self, edition: str, sample: int, *, backwards: bool = False) -> Iterator[Request]:
        lines = self.parts[edition, sample]
        for *turns, payload in map(orjson.loads, reversed(lines) if backwards else lines):
            yield Request(tuple(turns), sample, payload, edition)


class Store:
    """Starts empty. It holds its own copy of each reply, so nothing that happens to cache/ can reach a report."""

    has_answered_before = False

    def __init__(self) -> None:
        self._spool, self._born = Spool(), dates.now()
        self._places: dict[bytes, int] = {}
        self._errors: dict[bytes, str] = {}
        self._ages: list[tuple[int, int]] = []
        """For each pack that it started with, the earliest first: where its places end, and its time."""

    def _first_place(self, since: float) -> int:
        return max((end for end, time in self._ages if time < since), default=0)

    def begin(self, inquiry: Inquiry) -> Backlog:
        return self.backlog(inquiry.requests)

    def backlog(self, requests: Iterable[Request], since: float = dates.UNDATED) -> Backlog:
        """What is missing counts as expected from now on, so that nothing is asked twice."""
        backlog, usable, first = Backlog(), self._first_place(since), self._first_place(math.inf)
        try:
            for request in requests:
                key = key_of(request)
                place = self._places.get(key)
                if place is None or _EXPECTED < place < usable:
                    self._places[key] = _EXPECTED
                    backlog.missing += 1
                    line = orjson.dumps((*request.turns, request.payload))
                    backlog.parts[request.edition, request.sample].append(line)
                elif place != _EXPECTED:
                    backlog.cached += 1
                    if place < first:
                        first = place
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
    """Starts with the cached replies that the guard admits, and saves new ones.

    A reply that is asked again stays in the cache until the new one is there, so an outage costs none.
    """

    def __init__(self, guard: Guard, remote: Remote | None = None, reask: Reask = None) -> None:
        super().__init__()
        self._guard, self._reask, self._saving = guard, reask, True
        self._unsaved: tuple[list[bytes], list[bytes]] = ([], [])
        self._renewed: set[bytes] = set()
        self.cached, runtime = CachedReplies(Path(guard.observer.outputs.cache), guard.declared, remote), guard.runtime
        packs = self.cached.packs(
            [digest for digest, inputs in self.cached.manifests().items() if guard.admits(inputs)]
        )
        self._packs = [pack for pack in packs if dates.is_within(pack.time, runtime.max_age)]
        self._outdated: list[Pack] = sorted(set(packs).difference(self._packs))
        for pack in self._packs:
            keys, replies = self.cached.entries(pack)
            self._ages.append((super()._keep(keys, replies), pack.time))
        self.causes = unseen_causes(runtime, guard.manifest.inputs, undated=False)
        """Why its version may miss a change, as far as earlier commands have shown."""
        self._runs = runs(Path(guard.observer.outputs.cache), self.cached.name)

    def _is_reasked(self, inquiry: Inquiry, causes: Iterable[str]) -> bool:
        return is_reasked(self._guard.runtime, causes, self._reask, is_measured=not inquiry.role)

    def _since(self, inquiry: Inquiry) -> float:
        """The time before which the replies of earlier commands are too old for this inquiry."""
        if self._is_reasked(inquiry, self.causes):
            return math.inf
        was_traced_less = self._is_reasked(inquiry, unseen_causes(self._guard.runtime, (), undated=True))
        earliest = dates.UNDATED + 1 if was_traced_less else dates.UNDATED
        return self._runs.get(inquiry.run or inquiry.label, earliest)

    def lacking(self, inquiry: Inquiry) -> Iterator[Request]:
        """What it would have to ask. This changes nothing."""
        usable = self._first_place(self._since(inquiry))
        return (request for request in inquiry.requests if self._places.get(key_of(request), _EXPECTED) < usable)

    def spare_the_last_run(self) -> None:
        """For a look at a few cases. Their replies would take the place of those that were gated and reviewed."""
        if self._packs and self.why_asked_again():
            self._saving = False

    def why_asked_again(self) -> list[str]:
        """The causes for which a build that measures the runtime passes over its cached replies, unbidden."""
        runtime, is_undated = self._guard.runtime, any(pack.time == dates.UNDATED for pack in self._packs)
        causes = dict.fromkeys([*self.causes, *unseen_causes(runtime, (), undated=is_undated)])
        return [cause for cause in causes if self._reask is None and is_reasked(runtime, [cause], None)]

    def begin(self, inquiry: Inquiry) -> Backlog:
        since = self._since(inquiry)
        self._outdated += [pack for pack in self._packs if pack.time < since]
        self._packs = [pack for pack in self._packs if pack.time >= since]
        self.has_answered_before = bool(self._packs)
        return self.backlog(inquiry.requests, since)

    def _keep(self, keys: list[bytes], replies: list[bytes]) -> int:
        self._unsaved[0].extend(keys)
        self._unsaved[1].extend(replies)
        return super()._keep(keys, replies)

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
                digest = self.cached.label(runtime.name, manifest.inputs)
                if self._outdated and keys:
                    if not self._renewed:
                        self.cached.note_replacing(self._born)
                    self._renewed.update(keys)
                self.cached.save(digest, keys, replies, last=last)
                if last and self._renewed:
                    self._outdated, self._renewed = self.cached.drop(self._outdated, self._renewed), set()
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
        for cause in unseen.causes(inputs):
            if cause not in self.causes and is_reasked(runtime, [cause], None):
                events.warn(
                    f'runtime "{runtime.name}" {cause}, so lanes cannot see when it changes, and every build will ask '
                    f"it again; to reuse its replies, {unseen.remedy(cause)}"
                )
