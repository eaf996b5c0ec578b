"""Small named records in the cache: what a report was built from, and the digests of large files."""

from contextlib import suppress
from pathlib import Path

from lanes.cache import blobs
from lanes.system import disk

DIGESTS = "digests.record"


def read(root: Path, name: str) -> bytes | None:
    return blobs.unchecked(name, disk.read(blobs.folder(root) / name))


def write(root: Path, name: str, data: bytes) -> None:
    """A record only saves time, and an outdated one no longer matches its inputs, so failing to write is no fault."""
    with suppress(OSError):
        disk.replace(blobs.folder(root) / name, [blobs.checked(name, data)])


def remove(root: Path, name: str) -> None:
    with suppress(OSError):
        (blobs.folder(root) / name).unlink()
