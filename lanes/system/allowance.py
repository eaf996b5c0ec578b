"""A budget that several processes draw on: the calls made and the cost so far, in a nameless file that they inherit."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIZE = 64


class Allowance:
    def __init__(self, file: int, max_calls: int | None, max_cost: float | None) -> None:
        self.file, self.max_calls, self.max_cost = file, max_calls, max_cost
        self._lock = threading.Lock()

    @contextmanager
    def _totals(self) -> Iterator[list[float]]:
        with self._lock:
            fcntl.lockf(self.file, fcntl.LOCK_EX)
            try:
                totals = list(map(float, os.pread(self.file, _SIZE, 0).split() or [b"0", b"0"]))
                yield totals
                os.pwrite(self.file, (b"%r %r" % tuple(totals)).ljust(_SIZE), 0)
            finally:
                fcntl.lockf(self.file, fcntl.LOCK_UN)

    def take(self, calls: int) -> str:
        """Sets these calls aside, or gives the name of the setting that forbids them."""
        with self._totals() as totals:
            if self.max_cost is not None and totals[1] >= self.max_cost * (1 - 1e-9):
                return "max_cost"
            if self.max_calls is not None and totals[0] + calls > self.max_calls:
                return "max_calls"
            totals[0] += calls
            return ""

    def pay(self, cost: float) -> None:
        with self._totals() as totals:
            totals[1] += cost
