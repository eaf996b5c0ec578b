"""Files that are named by their digest, and the folder that holds the cache."""

from pathlib import Path

from lanes.runtimes.versions import digests
from lanes.system import disk

FORMAT = 1
"""Part of every path and every check, so a cache of another format is a miss. Raise it when a key or layout changes."""


def folder(cache: Path) -> Path:
    return cache / f"v{FORMAT}"


def is_intact(name: str, data: bytes) -> bool:
    """A blob's name ends, before its suffix, with its digest."""
    return name.partition(".")[0].endswith(digests.of_bytes(data))


def read(path: Path) -> bytes | None:
    """A blob, or None if it is missing or damaged."""
    data = disk.read(path)
    return data if data is not None and is_intact(path.name, data) else None
