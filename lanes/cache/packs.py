"""The cached replies of one declared version of a runtime.

    replies/<declared>/<declared>.declared         the ingredients of the declared version, as JSON
    replies/<declared>/<manifest>.manifest         the traced inputs, as JSON
    replies/<declared>/<manifest>-<pack>.pack      replies that were given under that manifest
    replies/<declared>/<manifest>-<pack>-*.date    when
    replies/<declared>/<name>.runtime              empty; says which runtimes used this version
    replies/<declared>/replaced.record             when replies here were last asked again
    replies/<declared>/runs.record                 when the latest run of each job began

Every blob is immutable and ends its name with its digest. A pack is lines: which version and manifest it belongs to,
its keys in hexadecimal, then one conversation's replies on each. Of two replies under one key, the later stands.
"""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import NamedTuple

import orjson
from blake3 import blake3

from lanes.cache import blobs, dates, records
from lanes.cache.dates import UNDATED
from lanes.cache.remote import Remote
from lanes.limits import MIB
from lanes.runtimes.versions import digests
from lanes.system import disk
from lanes.types.runtime import Request

_PACK_BYTES = 2 * MIB
_JOURNAL_PACKS = 256
_KEY_BYTES = 16


class Pack(NamedTuple):
    time: int
    name: str


def key_of(request: Request) -> bytes:
    """The runtime's version is not in it, but in the cache's path."""
    turns, sample, payload, edition = request
    return blake3(b"%d%b%b" % (sample, orjson.dumps(turns), (payload + edition).encode())).digest(_KEY_BYTES)


def _as_blob(value: Mapping[str, str]) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


def version_hash(ingredients: Mapping[str, str]) -> str:
    return digests.of_bytes(_as_blob(ingredients))


def root(cache: Path) -> Path:
    return blobs.folder(cache) / "replies"


def recall(cache: Path, version: str, name: str) -> dict[str, str] | None:
    """A `.declared` or `.manifest` blob, if it is still there."""
    data = blobs.read(root(cache) / version / name)
    return None if data is None else dict(json.loads(data))


def touch(cache: Path, version: str) -> None:
    """Mark a version as in use, for pruning by age."""
    with suppress(OSError):
        os.utime(root(cache) / version)


def _replaced(version: str) -> str:
    return f"replies/{version}/replaced.record"


def last_replaced(cache: Path, version: str) -> int:
    return int(records.read(cache, _replaced(version)) or UNDATED)


def runs(cache: Path, version: str) -> dict[str, int]:
    """By name, when each run began. What was given before then is no part of it."""
    return dict(json.loads(records.read(cache, f"replies/{version}/runs.record") or b"{}"))


def write_runs(cache: Path, version: str, begun: Mapping[str, int]) -> None:
    if (root(cache) / version).is_dir():  # or it has no older reply
        records.write(cache, f"replies/{version}/runs.record", json.dumps(begun, sort_keys=True).encode())


def _entries(data: bytes) -> tuple[list[bytes], list[bytes]]:
    _, spelled, *replies = data.split(b"\n")
    keys = bytes.fromhex(spelled.decode())
    return [keys[at : at + _KEY_BYTES] for at in range(0, len(keys), _KEY_BYTES)], replies


def held(pack: Path) -> list[tuple[bytes, bytes]]:
    data = blobs.read(pack)
    return list(zip(*_entries(data), strict=True)) if data else []


def forget(pack: Path, unwanted: Collection[bytes]) -> tuple[int, str]:
    """Replace a pack with one that lacks the replies under these keys. Raises OSError.

    Gives how many those were, and the name of what is left, if anything is.
    """
    data = blobs.read(pack)
    if data is None:  # there is no telling what it holds, and it would never be read
        pack.unlink(missing_ok=True)
        return 0, ""
    heading, entries = data.partition(b"\n")[0], list(zip(*_entries(data), strict=True))
    kept = [(key, replies) for key, replies in entries if key not in unwanted]
    if len(kept) == len(entries):
        return 0, pack.name
    name = ""
    if kept:
        data = b"\n".join([heading, b"".join(key for key, _ in kept).hex().encode(), *(it for _, it in kept)])
        name = f"{pack.name.partition('-')[0]}-{digests.of_bytes(data)}.pack"
        if date := dates.latest(os.listdir(pack.parent)).get(pack.name):
            dates.write(pack.with_name(name), date[0])
        disk.replace(pack.with_name(name), [data])
    pack.unlink()
    dates.tidy(pack.parent)
    return len(entries) - len(kept), name


class CachedReplies:
    def __init__(self, cache: Path, declared: Mapping[str, str], remote: Remote | None = None) -> None:
        self._cache, self._declared, self._remote = cache, declared, remote
        self._latest, self._begun = UNDATED, UNDATED
        self.name = version_hash(declared)
        self.folder = root(cache) / self.name
        self._keys: list[bytes] = []
        self._replies: list[bytes] = []
        self._journal: set[str] = set()
        self._manifests: list[str] = []

    def _names(self) -> list[str]:
        return sorted({*glob("*", root_dir=self.folder), *(self._remote.names(self.name) if self._remote else ())})

    def _read(self, name: str) -> bytes | None:
        data = blobs.read(self.folder / name)
        if data is None and self._remote and (data := self._remote.get(self.name, name)) is not None:
            with suppress(OSError):
                self.put(name, data)
        return data

    def manifests(self) -> dict[str, dict[str, str]]:
        """Those that have replies, by digest."""
        used = sorted({name.partition("-")[0] for name in self._names() if name.endswith(".pack")})
        return {digest: json.loads(data) for digest in used if (data := self._read(f"{digest}.manifest"))}

    def _heading(self, manifest: str) -> bytes:
        return f"lanes replies {blobs.FORMAT} {self.name} {manifest}".encode()

    def packs(self, manifests: Collection[str]) -> list[Pack]:
        """Those under these manifests, the earliest first."""
        names = self._names()
        dated, found = dates.latest(names), []
        for name in (name for name in names if name.endswith(".pack") and name.partition("-")[0] in manifests):
            given, date = dated.get(name, (UNDATED, ""))
            found.append(Pack(given if date and self._read(date) else UNDATED, name))
        self._latest = max([self._latest, *(pack.time for pack in found)])
        return sorted(found)

    def entries(self, pack: Pack) -> tuple[list[bytes], list[bytes]]:
        """Its keys, and the replies under each. None at all if it is damaged."""
        data = self._read(pack.name)
        return (
            _entries(data) if data and data.startswith(self._heading(pack.name.partition("-")[0]) + b"\n") else ([], [])
        )

    def drop(self, outdated: Sequence[Pack], keys: Collection[bytes]) -> list[Pack]:
        """Take the replies under these keys out of those packs, and give what is left of them. Raises OSError."""
        dated = dates.latest(os.listdir(self.folder))
        # The very same replies may have been given again, and then the pack has a new date.
        old = [pack for pack in outdated if dated.get(pack.name, (UNDATED,))[0] <= pack.time]
        left = [Pack(pack.time, forget(self.folder / pack.name, keys)[1]) for pack in old]
        return [pack for pack in left if pack.name]

    def note_replacing(self, since: int) -> None:
        """Reports that were made before then may rest on replies that are no longer here."""
        records.write(self._cache, _replaced(self.name), b"%d" % since)

    def put(self, name: str, data: bytes) -> str:
        if disk.read(self.folder / name) != data:
            disk.replace(self.folder / name, [data])
        return name

    def label(self, runtime: str, inputs: Mapping[str, str]) -> str:
        """Record who uses this version, with which manifest, and return the manifest's digest. Raises OSError."""
        self.put(f"{self.name}.declared", _as_blob(self._declared))
        self.put(f"{runtime}.runtime", b"")
        data = _as_blob(inputs)
        return self.put(f"{digests.of_bytes(data)}.manifest", data).partition(".")[0]

    def _put_pack(self, manifest: str, keys: Sequence[bytes], replies: Sequence[bytes]) -> str:
        data = b"\n".join([self._heading(manifest), b"".join(keys).hex().encode(), *replies])
        name = f"{manifest}-{digests.of_bytes(data)}.pack"
        dates.write(self.folder / name, self._begun)
        return self.put(name, data)

    def save(self, manifest: str, keys: Sequence[bytes], replies: Sequence[bytes], *, last: bool) -> None:
        """Put replies on disk now. Raises OSError.

        A slow runtime would leave a file for each reply, so small packs are a journal that one larger pack replaces.
        It goes under the newest manifest, which holds all that the earlier ones did.
        """
        if keys and not self._keys:  # later than what it replaces, whatever the clocks of two machines say
            self._begun = self._latest = max(dates.now(), self._latest + 1)
        self._manifests.append(manifest)
        self._keys += keys
        self._replies += replies
        if not last and len(self._journal) < _JOURNAL_PACKS and sum(map(len, self._replies)) < _PACK_BYTES:
            if keys:
                self._journal.add(self._put_pack(manifest, keys, replies))
        elif self._keys:
            self._journal.discard(self._put_pack(manifest, self._keys, self._replies))
            for name in self._journal:
                (self.folder / name).unlink(missing_ok=True)
            # The first may be named in a stamp, or by older packs. Those after it were only steps on the way.
            needed = {name.partition("-")[0] for name in glob("*.pack", root_dir=self.folder)}
            for unneeded in set(self._manifests) - {self._manifests[0], manifest, *needed}:
                (self.folder / f"{unneeded}.manifest").unlink(missing_ok=True)
            dates.tidy(self.folder)
            self._keys, self._replies, self._manifests, self._journal = [], [], [], set()
