"""Append-only scratch space that keeps memory flat however many cases there are."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap
from typing import TypeVar

from lanes.errors import LanesError
from lanes.limits import MIB
from lanes.system.confinement import CONFINED

T = TypeVar("T")

_IN_MEMORY = 8 * MIB
_BURST = 32


def lines_of(chunks: Iterable[bytes | bytearray]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
    yield rest


def in_bursts(items: Iterable[T]) -> Iterator[T]:
    """The same items, made a few at a time. Stages that take turns so are a third faster than those that pass each
    item on at once, since the code of each stays in the processor's caches."""
    rest = iter(items)
    return chain.from_iterable(iter(lambda: list(islice(rest, _BURST)), []))


class Spool:
    """Bytes in memory that move to a nameless temporary file as they grow, unless it was made in confinement."""

    def __init__(self) -> None:
        self._confined = CONFINED.get()
        self._recent = bytearray()
        self._spilled = 0
        self._file = -1

    def append(self, data: bytes) -> int:
        """Returns where the data begins."""
        offset = self._spilled + len(self._recent)
        self._recent += data
        if len(self._recent) > _IN_MEMORY and not self._confined:
            self._spill()
        return offset

    def read(self, offset: int, size: int) -> bytes:
        """Any range within what one `append` was given."""
        if offset < self._spilled:
            return os.pread(self._file, size, offset)
        start = offset - self._spilled
        return bytes(self._recent[start : start + size])

    def chunks(self) -> Iterator[bytes | bytearray]:
        for offset in range(0, self._spilled, MIB):
            yield os.pread(self._file, min(MIB, self._spilled - offset), offset)
        yield self._recent

    def _spill(self) -> None:
        try:
            if self._file < 0:
                with tempfile.TemporaryFile() as file:
                    self._file = os.dup(file.fileno())
                weakref.finalize(self, os.close, self._file)
            with open(self._file, "ab", closefd=False) as file:
                file.write(self._recent)
        except OSError as error:
            raise LanesError(
                f"cannot write to the temporary folder ({error.strerror}); free some space or set TMPDIR"
            ) from None
        self._spilled += len(self._recent)
        self._recent = bytearray()


class LineSpool:
    """Lines that can be read back in blocks, in either order, any number of times."""

    _BLOCK_BYTES = 1 << 18

    def __init__(self) -> None:
        self._spool = Spool()
        self._blocks: list[tuple[int, int]] = []
        self._open = bytearray()

    def append(self, line: bytes) -> None:
        """The line holds no newline."""
        self._open += line
        self._open += b"\n"
        if len(self._open) > self._BLOCK_BYTES:
            self._close_block()

    def _close_block(self) -> None:
        if self._open:
            self._blocks.append((self._spool.append(bytes(self._open)), len(self._open)))
            self._open.clear()

    def blocks(self, *, backwards: bool = False) -> Iterator[bytes]:
        """Runs of whole lines, each with its newline."""
        self._close_block()
        return starmap(self._spool.read, reversed(self._blocks) if backwards else self._blocks)

    def __iter__(self) -> Iterator[bytes]:
        return chain.from_iterable(block.split(b"\n")[:-1] for block in self.blocks())

    def __reversed__(self) -> Iterator[bytes]:
        return chain.from_iterable(block.split(b"\n")[-2::-1] for block in self.blocks(backwards=True))
