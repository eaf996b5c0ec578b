"""What each conversation takes: its calls, tokens and time. No call is made that the budget does not allow."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from time import perf_counter
from typing import TYPE_CHECKING, Any

from lanes.runtimes.worker.returned import field

if TYPE_CHECKING:
    from lanes.system.allowance import Allowance

Tokens = tuple[int, int]
"""In, and out."""

_INPUT = ("prompt_tokens", "input_tokens", "input")
_OUTPUT = ("completion_tokens", "output_tokens", "output")
_ALSO_INPUT = ("cache_creation_input_tokens", "cache_read_input_tokens")
"""Anthropic leaves these out of `input_tokens`."""


class OverBudget(Exception):
    """Its message is the setting that was reached. The conversation has not failed, and is left for a later command."""


def _number(usage: object, names: Iterable[str]) -> int | None:
    for value in (field(usage, name) for name in names):
        if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 1 << 53:
            return int(value)
    return None


def tokens_in(holders: Iterable[object]) -> Tokens | None:
    """By the first `usage` among these. Some servers send zeros where they do not count, and those say nothing."""
    for usage in (field(holder, name) for holder in holders for name in ("usage", "usage_metadata")):
        input, output = (None, None) if usage is None else (_number(usage, _INPUT), _number(usage, _OUTPUT))
        if input is not None and output is not None and input + output:
            input += sum(_number(usage, [name]) or 0 for name in _ALSO_INPUT)
            total = _number(usage, ["total_tokens"]) or 0  # it may hold reasoning that `output` leaves out
            return input, max(output, total - input)
    return None


class Tab:
    """Of one conversation."""

    allowance: "Allowance | None" = None
    price = (0.0, 0.0)

    def __init__(self) -> None:
        self._began, self._calls, self._set_aside = perf_counter(), 0, 0
        self._tokens: Tokens | tuple[()] = ()
        _current.set(self)

    def call(self, to_come: int = 1) -> None:
        """Before each call and retry. All that are `to_come` are set aside at once, so none is paid for in vain."""
        if self.allowance:
            wanted = max(0, to_come - self._set_aside)
            if reached := self.allowance.take(wanted):
                raise OverBudget(reached)
            self._set_aside += wanted - 1
        self._calls += 1

    def charge(self, *holders: object) -> None:
        """After each call, with what may hold its `usage`."""
        if tokens := tokens_in(holders):
            before = self._tokens or (0, 0)
            self._tokens = before[0] + tokens[0], before[1] + tokens[1]
            if self.allowance:
                self.allowance.pay((tokens[0] * self.price[0] + tokens[1] * self.price[1]) / 1e6)

    def closed(self) -> list[int]:
        """Microseconds and calls, then the tokens if they are known."""
        return [int((perf_counter() - self._began) * 1e6), self._calls, *self._tokens]


_current: ContextVar[Tab] = ContextVar("tab")


def tab() -> Tab:
    """That of the conversation in hand."""
    return _current.get(None) or Tab()


def hold_to(budget: Mapping[str, Any]) -> None:
    from lanes.system.allowance import Allowance

    Tab.allowance, Tab.price = Allowance(*budget["allowance"]), budget["price"] or Tab.price
