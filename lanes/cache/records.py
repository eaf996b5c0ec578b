"""Small named records in the cache: what a report was built from, and the digests of large files."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from blake3 import blake3

from lanes.cache import blobs
from lanes.system import disk

DIGESTS = "digests.record"
_CHECK_BYTES = 32


def _check(name: str, chunks: Iterable[bytes | bytearray]) -> bytes:
    """A record is looked up by a name other than its digest, so it begins with a digest of its name and its data."""
    digest = blake3(f"{blobs.FORMAT}\0{name}\0".encode())
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest(_CHECK_BYTES // 2).encode()


def read(cache: Path, name: str) -> bytes | None:
    """None if the record is missing, damaged or was made for another name."""
    with suppress(OSError), (blobs.folder(cache) / name).open("rb", buffering=0) as file:
        check, data = file.read(_CHECK_BYTES), file.readall()
        return data if check == _check(name, [data]) else None
    return None


def write(cache: Path, name: str, data: bytes, more: Callable[[], Iterable[bytes | bytearray]] = tuple) -> None:
    """A record only saves time, and an outdated one no longer matches its inputs, so failing to write is no fault."""
    with suppress(OSError):
        disk.replace(blobs.folder(cache) / name, chain([_check(name, chain([data], more())), data], more()))


def remove(cache: Path, name: str) -> None:
    with suppress(OSError):
        (blobs.folder(cache) / name).unlink()
