"""Small named records in the cache: what a report was built from, and the digests of large files."""

from contextlib import suppress
from pathlib import Path

from lanes.cache import blobs
from lanes.runtimes.versions import digests
from lanes.system import disk

DIGESTS = "digests.record"
_CHECK_BYTES = 32


def _check(name: str, data: bytes) -> bytes:
    """A record is looked up by a name other than its digest, so it begins with a digest of its name and its data."""
    return digests.of_bytes(f"{blobs.FORMAT}\0{name}\0".encode() + data).encode()


def read(cache: Path, name: str) -> bytes | None:
    """None if the record is missing, damaged or was made for another name."""
    content = disk.read(blobs.folder(cache) / name) or b""
    check, data = content[:_CHECK_BYTES], content[_CHECK_BYTES:]
    return data if check == _check(name, data) else None


def write(cache: Path, name: str, data: bytes) -> None:
    """A record only saves time, and an outdated one no longer matches its inputs, so failing to write is no fault."""
    with suppress(OSError):
        disk.replace(blobs.folder(cache) / name, [_check(name, data), data])


def remove(cache: Path, name: str) -> None:
    with suppress(OSError):
        (blobs.folder(cache) / name).unlink()
