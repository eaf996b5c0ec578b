"""What one command spends, and on what. Every asker gets its meter here, so that a budget holds for them all."""

import threading
from collections import Counter, defaultdict

from lanes.asking.inquiry import Inquiry
from lanes.runtimes.meter import Meter, Spending, budget_of
from lanes.runtimes.worker.metering import Budget
from lanes.types.runtime import Runtime


class Accounts:
    def __init__(self) -> None:
        self.spent: defaultdict[tuple[str, str], Spending] = defaultdict(Spending)
        """By an inquiry's subject, and its runtime's name."""
        self.asked: Counter[tuple[str, str]] = Counter()
        """The same, in conversations, whether or not they were answered."""
        self._budgets: dict[str, Budget | None] = {}
        self._lock = threading.Lock()

    def meter(self, runtime: Runtime) -> Meter:
        with self._lock:
            payer = runtime.payer or runtime.name
            if payer not in self._budgets:
                self._budgets[payer] = budget_of(runtime)
            return Meter(runtime, self._budgets[payer])

    def book(self, inquiry: Inquiry, meter: Meter, asked: int) -> None:
        """Takes over what the meter has counted."""
        with self._lock:
            key = inquiry.subject, inquiry.runtime.name
            self.spent[key] += meter.spent
            self.asked[key] += asked
            meter.spent = Spending()
