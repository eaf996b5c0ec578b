"""A budget that several processes draw on: the calls made and the cost so far, in a nameless file that they inherit."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIZE = 128


class _Totals:
    def __init__(self, calls: float = 0, cost: float = 0, dearest: float = -1, unpriced: float = 0) -> None:
        """`dearest` is below 0 until a call has been priced."""
        self.calls, self.cost, self.dearest, self.unpriced = calls, cost, dearest, unpriced


class Allowance:
    def __init__(self, file: int, max_calls: int | None, max_cost: float | None, assumed: float) -> None:
        """A call whose cost is not known counts as the dearest so far, or as `assumed` while there is none."""
        self.file, self.max_calls, self.max_cost, self.assumed = file, max_calls, max_cost, assumed
        self._lock = threading.Lock()

    @contextmanager
    def _totals(self) -> Iterator[_Totals]:
        with self._lock:
            fcntl.lockf(self.file, fcntl.LOCK_EX)
            try:
                totals = _Totals(*map(float, os.pread(self.file, _SIZE, 0).split()))
                yield totals
                os.pwrite(self.file, " ".join(map(repr, vars(totals).values())).encode().ljust(_SIZE), 0)
            finally:
                fcntl.lockf(self.file, fcntl.LOCK_UN)

    def take(self, calls: int) -> str:
        """Sets these calls aside, or gives the name of the setting that forbids them."""
        with self._totals() as totals:
            cost = totals.cost + totals.unpriced * (self.assumed if totals.dearest < 0 else totals.dearest)
            if self.max_cost is not None and cost >= self.max_cost * (1 - 1e-9):
                return "max_cost"
            if self.max_calls is not None and totals.calls + calls > self.max_calls:
                return "max_calls"
            totals.calls += calls
            return ""

    def pay(self, cost: float) -> None:
        """For one call."""
        with self._totals() as totals:
            totals.cost += cost
            totals.dearest = max(totals.dearest, cost)

    def pay_unpriced(self, calls: int) -> None:
        with self._totals() as totals:
            totals.unpriced += calls
