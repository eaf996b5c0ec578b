"""The build's end of metering: adds up what one runtime spends, and holds it to its budget."""

import os
import tempfile
import weakref
from collections.abc import Mapping
from typing import Any

from lanes.errors import LanesError
from lanes.runtimes.worker.usage import tokens_in
from lanes.system.allowance import Allowance
from lanes.types.runtime import Runtime
from lanes.types.spending import Spending

_UNKNOWN = "unknown"
_LONG_CALL = (100_000, 10_000)
"""In tokens."""
_TRIES = 3


class BudgetReached(LanesError):
    """It quotes no case, so it may leave a holdout's vault."""


def _assumed_cost(runtime: Runtime) -> float:
    """Of a failed call, until one has been priced. A small budget still lets a run get past a first case that hangs."""
    if runtime.price is None or runtime.max_cost is None:
        return 0
    return min(runtime.price.of(*_LONG_CALL), runtime.max_cost / _TRIES)


def allowance_for(runtime: Runtime) -> Allowance | None:
    if not runtime.has_budget:
        return None
    try:
        with tempfile.TemporaryFile() as file:
            allowance = Allowance(os.dup(file.fileno()), runtime.max_calls, runtime.max_cost, _assumed_cost(runtime))
    except OSError as error:
        raise LanesError(f"cannot write to the temporary folder ({error.strerror}); set TMPDIR") from None
    weakref.finalize(allowance, os.close, allowance.file)
    return allowance


class Meter:
    def __init__(self, runtime: Runtime, allowance: Allowance | None = None) -> None:
        self.runtime, self.allowance, self.spent = runtime, allowance, Spending()
        self.reached = ""
        """The setting that has held back a conversation. No more are handed out."""

    def for_worker(self) -> dict[str, Any]:
        """The part of a worker's first line that has it meter itself, and draw on any allowance."""
        it = self.allowance
        return {
            "budget": it
            and {"allowance": [it.file, it.max_calls, it.max_cost, it.assumed], "price": self.runtime.price}
        }

    def admits_one(self) -> bool:
        """For a program that does not meter itself, so that each conversation counts as a call."""
        if self.allowance and not self.reached:
            self.reached = self.allowance.take(1)
        self.spent.calls += not self.reached
        return not self.reached

    def note(self, message: Mapping[str, Any], seconds: float | None, is_answered: bool, *, has_tab: bool) -> None:
        if has_tab:
            microseconds, calls, unpriced, *tokens = message.get("spent") or (None, 0, 0)
            self.spent.unpriced += unpriced
        else:
            turns = message.get("turns")
            known = [it for turn in turns if (it := tokens_in([turn]))] if isinstance(turns, list) else []
            whole = tokens_in([message])
            microseconds, calls = seconds and int(seconds * 1e6), 0
            tokens = whole or list(map(sum, zip(*known, strict=True)))
            if tokens and self.allowance and self.runtime.price:
                self.allowance.pay(self.runtime.price.of(*tokens))
            if not (tokens or is_answered):
                self.write_off(1, has_tab=False)
        self.spent.note(microseconds, calls, tokens, is_answered)
        if is_answered and not tokens and self.runtime.max_cost is not None:
            self.reached = _UNKNOWN

    def write_off(self, calls: int, *, has_tab: bool) -> None:
        """For calls that told no tokens, and may have been billed. A tab that was killed has not counted them."""
        self.spent.unpriced += calls
        self.spent.calls += calls if has_tab else 0
        if self.allowance:
            self.allowance.pay_unpriced(calls)

    def check(self) -> None:
        """Raises BudgetReached."""
        runtime, kept = self.runtime, "The replies so far are cached, unless they are a sealed holdout's"
        if self.reached == _UNKNOWN:
            raise BudgetReached(
                f'runtime "{runtime.name}" gave a reply without `usage`, so its cost cannot be known and `max_cost` '
                f"cannot be held; have it send the tokens, or set `max_calls` instead. {kept}"
            )
        if self.reached:
            raise BudgetReached(
                f'runtime "{runtime.payer or runtime.name}" has reached its {self.reached} = '
                f"{getattr(runtime, self.reached):.12g}; to carry on, run again with reask=none, or raise it. {kept}"
            )
