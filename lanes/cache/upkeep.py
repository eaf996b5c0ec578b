"""Looks after the cache: what it holds, what is damaged, and what can go. The caller holds the project's lock."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lanes.cache import blobs, records
from lanes.errors import LanesError
from lanes.runtimes.versions.outputs import Outputs
from lanes.system.disk import shown


@dataclass(frozen=True)
class Holding:
    """The replies of one version, of this format or another."""

    folder: Path
    runtimes: tuple[str, ...]
    size: int
    last_used: float

    def count_replies(self) -> int:
        packs = (blobs.read(path) for path in self.folder.glob("*.pack"))
        return sum(pack.count(b"\n") - 1 for pack in packs if pack)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in _files(folder))


def holdings(cache: Path) -> list[Holding]:
    """The least recently used first. Whatever else lies under cache/ belongs to a runtime, and is left alone."""
    candidates = cache.glob(f"v[0-9]*/replies/{'[0-9a-f]' * 32}")
    folders = [path for path in candidates if path.is_dir() and not path.is_symlink()]
    found = [
        Holding(path, tuple(sorted(it.stem for it in path.glob("*.runtime"))), size(path), path.stat().st_mtime)
        for path in folders
    ]
    return sorted(found, key=lambda holding: holding.last_used)


def _is_sound(cache: Path, path: Path) -> bool:
    if path.suffix == ".record":
        return records.read(cache, path.relative_to(blobs.folder(cache)).as_posix()) is not None
    if path.suffix == ".pack" and blobs.read(path.with_name(f"{path.name.partition('-')[0]}.manifest")) is None:
        return False
    return path.suffix == ".runtime" or blobs.read(path) is not None


def damaged(outputs: Outputs) -> Iterator[Path]:
    """Files that fail their check, packs without their manifest, and writes that never finished."""
    cache = Path(outputs.cache)
    return (path for path in _files(blobs.folder(cache)) if outputs.is_file(str(path)) and not _is_sound(cache, path))


def drop(path: Path) -> None:
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise LanesError(f"{shown(path)}: cannot remove it ({error.strerror}); make its folder writable") from None
