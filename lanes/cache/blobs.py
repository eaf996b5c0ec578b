"""Files that carry their own check, and the folder that holds them."""

from pathlib import Path

from blake3 import blake3

from lanes.system import disk

FORMAT = 1
"""Part of every path and every check, so a cache of another format is a miss. Raise it when a key or layout changes."""

DIGEST_CHARACTERS = 32


def folder(root: Path) -> Path:
    return root / "cache" / f"v{FORMAT}"


def digest(data: bytes) -> str:
    return blake3(data).hexdigest(DIGEST_CHARACTERS // 2)


def is_intact(name: str, data: bytes) -> bool:
    """A blob's name ends, before its suffix, with its digest."""
    return name.partition(".")[0].endswith(digest(data))


def read(path: Path) -> bytes | None:
    """A blob, or None if it is missing or damaged."""
    data = disk.read(path)
    return data if data is not None and is_intact(path.name, data) else None


def checked(name: str, data: bytes) -> bytes:
    """The content of a file that is looked up by a name other than its digest."""
    return digest(f"{FORMAT}\0{name}\0".encode() + data).encode() + data


def unchecked(name: str, content: bytes | None) -> bytes | None:
    """What `checked` was given, or None if the file is missing, damaged or was made for another name."""
    if content is None or checked(name, content[DIGEST_CHARACTERS:]) != content:
        return None
    return content[DIGEST_CHARACTERS:]
