"""Writes that are whole or absent, and the lock that lets one command at a time make them."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lanes.errors import LanesError
from lanes.system import events, shutdown
from lanes.system.confinement import CONFINED


def replace(path: Path, chunks: Iterable[bytes | bytearray], *, durable: bool = False) -> None:
    """Write `path` atomically. Only what no build can make again needs `durable`. Raises OSError."""
    if CONFINED.get():
        raise RuntimeError("nothing may be written while a holdout is open")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")

    def discard() -> None:
        with suppress(OSError):
            partial.unlink()

    shutdown.register(discard)
    try:
        with partial.open("xb") as file:
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        discard()
        raise
    finally:
        shutdown.unregister(discard)


def publish(path: Path, chunks: Iterable[bytes | bytearray], *, durable: bool = False) -> None:
    """`replace` for a file that the user asked for, where failing is an error."""
    try:
        replace(path, chunks, durable=durable)
    except OSError as error:
        raise LanesError(
            f"{shown(path)}: cannot write it ({error.strerror}); free some space or make its folder writable, "
            "then run again"
        ) from None


def publish_if_changed(path: Path, data: bytes, *, durable: bool = False) -> None:
    if read(path) != data:
        publish(path, [data], durable=durable)


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def shown(path: Path) -> str:
    """The path as the user would type it here."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """The lock is on the project's folder itself, so it needs no writable file and outlives the deletion of cache/."""
    folder = os.open(root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            events.note("Waiting for another command in this project to finish.")
            fcntl.flock(folder, fcntl.LOCK_EX)
        except OSError as error:
            events.warn(f"this file system cannot lock the project ({error.strerror}); run one command at a time")
        yield
    finally:
        os.close(folder)


def remove(path: Path) -> None:
    try:
        if path.exists():
            path.unlink()
    except OSError as error:
        raise LanesError(f"{shown(path)}: cannot remove it ({error.strerror}); make its folder writable") from None


def sweep(partial_files: Iterable[str]) -> None:
    """The caller holds the lock, so nothing is still writing them."""
    for path in partial_files:
        with suppress(OSError):
            os.unlink(path)
