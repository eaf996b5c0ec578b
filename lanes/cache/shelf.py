"""The cached replies of one declared version of a runtime.

    replies/<declared>/<declared>.declared         the ingredients of the declared version, as JSON
    replies/<declared>/<manifest>.manifest         the traced inputs, as JSON
    replies/<declared>/<manifest>-<pack>.pack      replies that were given under that manifest
    replies/<declared>/<name>.runtime              empty; says which runtimes used this shelf

Every blob is immutable and ends its name with its digest. A pack is lines: which shelf and manifest it belongs to,
its keys in hexadecimal, then one conversation's replies on each.
"""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from glob import glob
from pathlib import Path

import orjson
from blake3 import blake3

from lanes.cache import blobs
from lanes.cache.remote import Remote
from lanes.limits import MIB
from lanes.system import disk
from lanes.types.runtime import Request
from lanes.versions import digests

_PACK_BYTES = 2 * MIB
_KEY_BYTES = 16


def key_of(request: Request) -> bytes:
    """The runtime's version is not in it, but in the cache's path."""
    return blake3(b"%d%b" % (request.sample, orjson.dumps(request.turns))).digest(_KEY_BYTES)


def _as_blob(value: Mapping[str, str]) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


def version_hash(ingredients: Mapping[str, str]) -> str:
    return digests.of_bytes(_as_blob(ingredients))


def shelves(root: Path) -> Path:
    return blobs.folder(root) / "replies"


def recall(root: Path, shelf: str, name: str) -> dict[str, str] | None:
    """A `.declared` or `.manifest` blob, if it is still there."""
    data = blobs.read(shelves(root) / shelf / name)
    return None if data is None else dict(json.loads(data))


def touch(root: Path, shelf: str) -> None:
    """Mark a shelf as in use, for pruning by age."""
    with suppress(OSError):
        os.utime(shelves(root) / shelf)


def _entries(data: bytes) -> list[tuple[bytes, bytes]]:
    """Each key of a pack, and its replies."""
    _, spelled, *replies = data.split(b"\n")
    keys = bytes.fromhex(spelled.decode())
    return list(zip((keys[at : at + _KEY_BYTES] for at in range(0, len(keys), _KEY_BYTES)), replies, strict=True))


def held(pack: Path) -> list[tuple[bytes, bytes]]:
    data = blobs.read(pack)
    return _entries(data) if data else []


def forget(pack: Path, unwanted: Collection[bytes]) -> int:
    """Replace a pack with one that lacks the replies under these keys, and count those. Raises OSError."""
    data = blobs.read(pack)
    if data is None:  # there is no telling what it holds, and it would never be read
        pack.unlink(missing_ok=True)
        return 0
    heading, entries = data.partition(b"\n")[0], _entries(data)
    kept = [(key, replies) for key, replies in entries if key not in unwanted]
    if len(kept) < len(entries):
        if kept:
            data = b"\n".join([heading, b"".join(key for key, _ in kept).hex().encode(), *(it for _, it in kept)])
            disk.replace(pack.with_name(f"{pack.name.partition('-')[0]}-{digests.of_bytes(data)}.pack"), [data])
        pack.unlink()
    return len(entries) - len(kept)


class Shelf:
    def __init__(self, root: Path, declared: Mapping[str, str], remote: Remote | None = None) -> None:
        self._declared, self._remote = declared, remote
        self.name = version_hash(declared)
        self.folder = shelves(root) / self.name
        self._keys: list[bytes] = []
        self._replies: list[bytes] = []
        self._journal: set[str] = set()
        self._manifests: list[str] = []

    def _packs(self) -> list[str]:
        shared = self._remote.names(self.name) if self._remote else ()
        return sorted(name for name in {*glob("*", root_dir=self.folder), *shared} if name.endswith(".pack"))

    def _read(self, name: str) -> bytes | None:
        data = blobs.read(self.folder / name)
        if data is None and self._remote and (data := self._remote.get(self.name, name)) is not None:
            with suppress(OSError):
                self.put(name, data)
        return data

    def manifests(self) -> dict[str, dict[str, str]]:
        """Those that have replies, by digest."""
        used = sorted({name.partition("-")[0] for name in self._packs()})
        return {digest: json.loads(data) for digest in used if (data := self._read(f"{digest}.manifest"))}

    def _heading(self, manifest: str) -> bytes:
        return f"lanes replies {blobs.FORMAT} {self.name} {manifest}".encode()

    def packs(self, manifest: str) -> Iterator[tuple[list[bytes], list[bytes]]]:
        """The keys and replies of each intact pack."""
        for name in self._packs():
            data = self._read(name) if name.startswith(f"{manifest}-") else None
            if data and data.startswith(self._heading(manifest) + b"\n"):
                _, spelled, *replies = data.split(b"\n")
                keys = bytes.fromhex(spelled.decode())
                yield [keys[at : at + _KEY_BYTES] for at in range(0, len(keys), _KEY_BYTES)], replies

    def put(self, name: str, data: bytes) -> str:
        if disk.read(self.folder / name) != data:
            disk.replace(self.folder / name, [data])
        return name

    def label(self, runtime: str, inputs: Mapping[str, str]) -> str:
        """Record who uses this shelf, with which manifest, and return the manifest's digest. Raises OSError."""
        self.put(f"{self.name}.declared", _as_blob(self._declared))
        self.put(f"{runtime}.runtime", b"")
        data = _as_blob(inputs)
        return self.put(f"{digests.of_bytes(data)}.manifest", data).partition(".")[0]

    def _put_pack(self, manifest: str, keys: Sequence[bytes], replies: Sequence[bytes]) -> str:
        data = b"\n".join([self._heading(manifest), b"".join(keys).hex().encode(), *replies])
        return self.put(f"{manifest}-{digests.of_bytes(data)}.pack", data)

    def save(self, manifest: str, keys: Sequence[bytes], replies: Sequence[bytes], *, last: bool) -> None:
        """Put replies on disk now. Raises OSError.

        A slow runtime would leave a file for each reply, so small packs are a journal that one larger pack replaces.
        It goes under the newest manifest, which holds all that the earlier ones did.
        """
        self._manifests.append(manifest)
        self._keys += keys
        self._replies += replies
        if not last and sum(map(len, self._replies)) < _PACK_BYTES:
            if keys:
                self._journal.add(self._put_pack(manifest, keys, replies))
        elif self._keys:
            self._journal.discard(self._put_pack(manifest, self._keys, self._replies))
            for name in self._journal:
                (self.folder / name).unlink(missing_ok=True)
            # The first may be named in a stamp, or by older packs. Those after it were only steps on the way.
            needed = {name.partition("-")[0] for name in glob("*.pack", root_dir=self.folder)}
            for passing in set(self._manifests) - {self._manifests[0], manifest, *needed}:
                (self.folder / f"{passing}.manifest").unlink(missing_ok=True)
            self._keys, self._replies, self._manifests, self._journal = [], [], [], set()
