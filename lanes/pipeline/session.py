"""One runtime for the length of one command: its version, the replies at hand, and the asking of the rest."""

import time
from binascii import hexlify, unhexlify
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from lanes.cache import table
from lanes.cache.shelf import Shelf, version_hash
from lanes.cache.table import ReplyTable
from lanes.errors import LanesError
from lanes.runtimes.child import Request, Result
from lanes.runtimes.declared import declared, differing
from lanes.runtimes.kinds import kind_of
from lanes.runtimes.pool import Asker, Pool
from lanes.runtimes.protocol import Failure, RuntimeStopped
from lanes.system import terminal
from lanes.system.progress import Progress
from lanes.system.spool import LineSpool
from lanes.system.text import clip, quoted
from lanes.types.runtime import Runtime
from lanes.versions.manifest import Manifest, unseen
from lanes.versions.observer import Observer, describe, summarise
from lanes.versions.tracer import CHILD, WHOLE_ENVIRONMENT

if TYPE_CHECKING:
    from lanes.cache.remote import Remote

_SAVE_SECONDS = 0.25
_SAVE_BYTES = 1 << 21
_DETAILS_SHOWN = 3
_DETAILS_KEPT = 100


class Mode(NamedTuple):
    cached: bool = True
    private: bool = False
    """For a sealed holdout: no text of a case or reply reaches the disk or the screen."""
    seeds: tuple[int, int] = (1, 2)
    """The hash seed of each replay."""
    backwards: bool = False
    echo: bool = False
    """Show what the runtime prints."""
    remote: "Remote | None" = None
    scheduler: str | None = None
    """The address of a Dask cluster. A private session never uses one."""


@dataclass
class Wanted:
    """The conversations of one replay that are missing."""

    replay: int
    lines: LineSpool
    """For each: its key in 32 hexadecimal digits, its number of turns in 5 places, and its turns."""
    missing: int = 0
    cached: int = 0


@dataclass
class Usage:
    asked: int = 0
    cached: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    details: list[dict[str, str]] = field(default_factory=list)


class Session:
    def __init__(self, runtime: Runtime, observer: Observer, mode: Mode) -> None:
        self.runtime, self._observer, self._mode = runtime, observer, mode
        self._root = Path(observer.root)
        self.declared = declared(runtime, observer)
        self.manifest = Manifest()
        self.shelf = Shelf(self._root, self.declared, mode.remote)
        self.saving = mode.cached
        self._table = ReplyTable(private=mode.private)
        self._errors: dict[bytes, str] = {}
        self._asker: Asker | None = None
        self._last_replay = 0
        self._has_replies = False
        self._stopped: LanesError | None = None
        self._unsaved: tuple[list[bytes], list[bytes]] = ([], [])
        self._warned: set[str] = set()
        if mode.cached:
            self._load()

    def _load(self) -> None:
        for digest, inputs in self.shelf.manifests(lambda inputs: not self._observer.changed(inputs)).items():
            self.manifest.extend(inputs)
            for keys, replies in self.shelf.packs(digest):
                self._table.add(keys, replies)
                self._has_replies = True

    def lookup(self, turns: bytes, replay: int) -> bytes | str:
        """The replies to a conversation that `fill` was given, or the word for its error."""
        key = table.key(turns, replay)
        found = self._table.get(key) or self._errors.get(key)
        if found is None:
            raise LanesError("a scorer's conversations(case) gave other turns when called again; make it repeatable")
        return found

    def wanted(self, conversations: Iterable[list[str]], replays: Sequence[int]) -> list[Wanted]:
        """Finds what is missing, and asks nothing."""
        every = [Wanted(replay, LineSpool(private=self._mode.private)) for replay in replays]
        for turns in conversations:
            try:
                asked = orjson.dumps(turns)
            except TypeError:
                raise LanesError("a scorer made a turn with a lone surrogate; make it valid Unicode") from None
            for wanted in every:
                key = table.key(asked, wanted.replay)
                missing = self._table.expect(key)
                if missing:
                    wanted.missing += 1
                    wanted.lines.append(b"%b%5d%b" % (hexlify(key), len(turns), asked))
                elif missing is not None:
                    wanted.cached += 1
        return every

    def fill(
        self,
        conversations: Iterable[list[str]],
        replays: Sequence[int],
        label: str,
        *,
        optional: bool = False,
        patient: bool = False,
    ) -> Usage:
        """Ask what is missing. An `optional` runtime that cannot run gives errors instead of stopping the build.

        `patient` is for the splits whose errors never block: it asks every case however many fail.
        """
        usage = Usage()
        every = self.wanted(conversations, replays)
        usage.cached = sum(wanted.cached for wanted in every)
        progress = Progress(label, sum(wanted.missing for wanted in every))
        # Each replay has processes of its own. Starting with those that are alive saves one start-up.
        every.sort(key=lambda wanted: wanted.replay != self._last_replay)
        complete = False
        try:
            for wanted in every:
                try:
                    self._ask(wanted, usage, progress, patient and not optional)
                except RuntimeStopped as stopped:
                    if not optional:
                        raise
                    self._warn_once(f"the baseline cannot run, so coincidence_rate is null: {stopped}")
                    self._errors |= {request.key: "exception" for request in self._requests(wanted)}
                    usage.errors["exception"] += 1
            complete = not usage.errors
        finally:
            progress.close()
            if not complete:
                self._table.give_up()
        return usage

    def _requests(self, wanted: Wanted) -> Iterator[Request]:
        for line in reversed(wanted.lines) if self._mode.backwards else wanted.lines:
            yield Request(unhexlify(line[:32]), line[37:], int(line[32:37]))

    def _start(self) -> Asker:
        if self._mode.scheduler and not self._mode.private:
            from lanes.cluster.asker import Cluster

            return Cluster(self._mode.scheduler, self.runtime, self.declared, self._observer, self.manifest.apply)
        digests = self._observer.files.dump()
        pool = Pool(self.runtime, self._root, self.manifest.apply, digests=digests, echo=self._mode.echo)
        pool.has_answered = self._has_replies
        return pool

    def _ask(self, wanted: Wanted, usage: Usage, progress: Progress, patient: bool) -> None:
        if not wanted.missing:
            return
        if self._stopped:
            raise self._stopped
        self._asker = self._asker or self._start()
        self._last_replay = wanted.replay
        due, size = 0.0, 0
        try:
            for results in self._asker.ask(self._requests(wanted), self._mode.seeds[wanted.replay], patient=patient):
                size += self._accept(results, usage)
                progress.advance(len(results))
                if (now := time.monotonic()) > due or size > _SAVE_BYTES:
                    self._save_unless_in_doubt()
                    # Looking at very many watched files must not take over the run.
                    due, size = now + max(_SAVE_SECONDS, 10 * (time.monotonic() - now)), 0
        except RuntimeStopped as stopped:
            withheld = f'runtime "{self.runtime.name}" stopped on a holdout; its message is withheld, so try split=dev'
            self._stopped = RuntimeStopped(withheld) if self._mode.private else stopped
            self._save(last=True)
            raise self._stopped from None
        self._save(last=True)
        if WHOLE_ENVIRONMENT in self.manifest.inputs and self._mode.cached:
            self._warn_once(
                f'runtime "{self.runtime.name}" goes through the whole environment, so any changed variable asks '
                "everything again; have it read only the variables that it needs"
            )
        if CHILD in self.manifest.inputs and not (self.runtime.watch or self.runtime.version):
            self._warn_once(
                f'runtime "{self.runtime.name}" starts a child process, and lanes cannot see what that reads; '
                "list those files in `watch`, or set `version`"
            )

    def _accept(self, results: list[Result], usage: Usage) -> int:
        keys, replies = [], []
        for request, outcome in results:
            if isinstance(outcome, Failure):
                self._on_error(request, outcome, usage)
            else:
                keys.append(request.key)
                replies.append(outcome)
        usage.asked += len(results)
        self._table.add(keys, replies)
        self._unsaved[0].extend(keys)
        self._unsaved[1].extend(replies)
        return sum(map(len, replies))

    def _on_error(self, request: Request, failure: Failure, usage: Usage) -> None:
        self._errors[request.key] = failure.word
        usage.errors[failure.word] += 1
        if self._mode.private or len(usage.details) >= _DETAILS_KEPT:
            return
        turn = clip(orjson.loads(request.turns)[-1], 100)
        usage.details.append({"last_turn": turn, "error": failure.word, "details": failure.details})
        if len(usage.details) <= _DETAILS_SHOWN and failure.details not in self._warned:
            self._warned.add(failure.details)
            terminal.warn(f'runtime "{self.runtime.name}": {failure.word} on "{turn}"\n{quoted(failure.details)}')

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            terminal.warn(text)

    def check_unchanged(self, *, just_looked: bool = False) -> None:
        """Replies from two versions of a runtime must never share a pack or a report."""
        changed = differing(self.declared, declared(self.runtime, self._observer))
        if not just_looked:
            changed += self.manifest.changed(self._observer)
        if changed:
            self._stopped = LanesError(
                f'runtime "{self.runtime.name}" changed while it was running '
                f"({'an input' if self._mode.private else summarise(changed)}); run again. "
                "If the runtime writes that itself, have it keep such state under cache/"
            )
            self.close()
            raise self._stopped
        if self.manifest.rewritten and self.saving:
            self.saving = False
            self._warn_once(
                f'runtime "{self.runtime.name}" reads and then changes {summarise(self.manifest.rewritten)}, '
                "so its replies are not cached; have it keep such state under cache/"
            )

    def _save_unless_in_doubt(self) -> None:
        """Word that the runtime made a change itself may still be in its pipe, so a change gets until the next look."""
        if self.manifest.has_doubts:
            self._save(last=False)
        elif not self.manifest.doubt(self._observer):
            self._save(last=False, just_looked=True)  # a second look could find a change, and give it no such time

    def _save(self, *, last: bool, just_looked: bool = False) -> None:
        (keys, replies), self._unsaved = self._unsaved, ([], [])
        self.check_unchanged(just_looked=just_looked)
        if self.saving and (keys or last):
            try:
                self.shelf.save(self.shelf.label(self.runtime.name, self.manifest.inputs), keys, replies, last=last)
            except OSError as error:
                self.saving = False
                self._warn_once(f"cannot write to cache/ ({error.strerror}); these replies will be asked again")

    def shelve_manifest(self) -> str:
        """The name under which the cache holds all that its replies depend on. Empty if it does not hold them."""
        with suppress(OSError):
            if self.saving:
                return self.shelf.label(self.runtime.name, self.manifest.inputs)
        return ""

    def unseen(self) -> list[str]:
        """Why its version hash may not cover all that its replies depend on."""
        return list(filter(None, [kind_of(self.runtime.kind).unseen, *unseen(self.manifest.inputs)]))

    def describe(self, usage: Usage) -> dict[str, Any]:
        traced = {} if self._mode.private else self.manifest.inputs
        return {
            "kind": self.runtime.kind,
            "settings": self.runtime.own,
            "version": self.runtime.version,
            "version_hash": {"declared": self.shelf.name, "traced": version_hash(traced)},
            "inputs": sorted(
                describe(name) for name in {**self.declared, **traced} if name.startswith(("file:", "env:"))
            ),
            "asked": usage.asked,
            "cached": usage.cached,
            "errors": usage.details,
        }

    def close(self) -> None:
        """End its processes. It starts new ones if it is asked again."""
        if self._asker:
            self._asker.close()
