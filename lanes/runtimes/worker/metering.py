"""What each conversation takes: its calls, tokens and time. No call is made that the budget does not allow."""

from collections.abc import Mapping
from contextvars import ContextVar
from time import perf_counter
from typing import TYPE_CHECKING, Any

from lanes.runtimes.worker.usage import Tokens, tokens_in

if TYPE_CHECKING:
    from lanes.system.allowance import Allowance


class OverBudget(Exception):
    """Its message is the setting that was reached. The conversation has not failed, and is left for a later command."""


class Tab:
    """Of one conversation."""

    allowance: "Allowance | None" = None
    price = (0.0, 0.0)

    def __init__(self) -> None:
        self._began, self._calls, self._set_aside = perf_counter(), 0, 0
        self._tokens: Tokens | tuple[()] = ()
        self._unpriced, self._is_open = 0, False
        """The last call is open while it may be billed and its tokens are not known."""
        _current.set(self)

    def call(self, to_come: int = 1) -> None:
        """Before each call and retry. All that are `to_come` are set aside at once, so none is paid for in vain."""
        self._is_open = False
        if self.allowance:
            wanted = max(0, to_come - self._set_aside)
            if reached := self.allowance.take(wanted):
                raise OverBudget(reached)
            self._set_aside += wanted - 1
        self._calls += 1
        self._is_open = True

    def charge(self, *holders: object) -> None:
        """After each call, with what may hold its `usage`."""
        if tokens := tokens_in(holders):
            before, self._is_open = self._tokens or (0, 0), False
            self._tokens = before[0] + tokens[0], before[1] + tokens[1]
            if self.allowance:
                self.allowance.pay((tokens[0] * self.price[0] + tokens[1] * self.price[1]) / 1e6)

    def waive(self) -> None:
        """The last call never reached a model."""
        self._is_open = False

    def write_off(self) -> None:
        """After a failure. A call that timed out or broke may well have been billed."""
        if self._is_open:
            self._unpriced, self._is_open = self._unpriced + 1, False
            if self.allowance:
                self.allowance.pay_unpriced(1)

    def closed(self) -> list[int]:
        """Microseconds, calls and those written off, then the tokens if they are known."""
        return [int((perf_counter() - self._began) * 1e6), self._calls, self._unpriced, *self._tokens]


_current: ContextVar[Tab] = ContextVar("tab")


def tab() -> Tab:
    """That of the conversation in hand."""
    return _current.get(None) or Tab()


def hold_to(budget: Mapping[str, Any]) -> None:
    from lanes.system.allowance import Allowance

    Tab.allowance, Tab.price = Allowance(*budget["allowance"]), budget["price"] or Tab.price
