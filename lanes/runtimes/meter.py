"""The build's end of metering: adds up what one runtime spends, and holds it to its budget."""

import os
import tempfile
import weakref
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Any

from lanes.errors import LanesError
from lanes.runtimes.worker.metering import Budget, tokens_in
from lanes.types.runtime import Price, Runtime

_LATENCY_STEP = 1.02
"""Latencies are counted in classes of this width, so that a million take no more room than a hundred."""
_STEPS_PER_LOG = 1 / log(_LATENCY_STEP)
_LONG_CALL_TOKENS = (100_000, 10_000)
_TRIES = 3
_UNKNOWN = "unknown"


def _step(microseconds: float) -> int:
    return round(log(microseconds or 1) * _STEPS_PER_LOG)


def _quantile(steps: Counter[int], share: float) -> float | None:
    wanted, seen = share * steps.total(), 0
    for step, times in sorted(steps.items()):
        if (seen := seen + times) >= wanted:
            return _LATENCY_STEP**step / 1e6
    return None


@dataclass
class Spending:
    """What asking took. None of it may enter a report, since it differs from run to run."""

    answered: float = 0
    metered: float = 0
    """The answered conversations whose tokens are known."""
    calls: float = 0
    input: float = 0
    output: float = 0
    unpriced: float = 0
    """The calls that failed without giving their tokens, and may have been billed."""
    latencies: Counter[int] = field(default_factory=Counter)
    first_texts: Counter[int] = field(default_factory=Counter)
    """How long each reply that was streamed took to begin."""

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(**{name: own + getattr(other, name) for name, own in vars(self).items()})

    def like(self, conversations: int) -> "Spending":
        """What so many would take, at this average. Their tokens are unknown if nothing is known to go by."""
        calls = self.calls / self.answered * conversations if self.answered else 0
        if not self.metered:
            return Spending(conversations, 0, calls)
        share = conversations / self.metered
        return Spending(conversations, conversations, calls, self.input * share, self.output * share)

    @property
    def tokens(self) -> tuple[int, int] | None:
        """None unless those of every reply are known. Calls that all failed, and gave none, may still be billed."""
        is_known = self.metered == self.answered and (self.metered or self.input or not self.calls)
        return (round(self.input), round(self.output)) if is_known else None

    def cost(self, price: Price | None) -> float | None:
        if not (self.calls or self.answered):
            return 0.0
        return price.of(self.input, self.output) if price and self.tokens else None

    def latency(self, share: float) -> float | None:
        """In seconds, to within 1%: that share of the answered conversations took no longer."""
        return _quantile(self.latencies, share)

    @property
    def first_text(self) -> float | None:
        """The median, in seconds."""
        return _quantile(self.first_texts, 0.5)


class BudgetReached(LanesError):
    """It quotes no case, so it may leave a holdout's vault."""


def budget_of(runtime: Runtime) -> Budget | None:
    if not runtime.has_budget:
        return None
    price = runtime.price or Price(0, 0)
    # Until a call has been priced, a small budget still lets a run get past a first case that hangs.
    assumed = min(price.of(*_LONG_CALL_TOKENS), (runtime.max_cost or 0) / _TRIES)
    try:
        with tempfile.TemporaryFile() as file:
            budget = Budget(os.dup(file.fileno()), runtime.max_calls, runtime.max_cost, price, assumed)
    except OSError as error:
        raise LanesError(f"cannot write to the temporary folder ({error.strerror}); set TMPDIR") from None
    weakref.finalize(budget, os.close, budget.file)
    return budget


class Meter:
    """A worker may meter its own calls. For any other program, each conversation counts as one."""

    def __init__(self, runtime: Runtime, budget: Budget | None = None) -> None:
        self.runtime, self.budget, self.spent = runtime, budget, Spending()
        self.reached = ""
        """The setting that has held back a conversation. No more are handed out."""

    def note_calls(self, message: Mapping[str, Any], is_answered: bool) -> None:
        """From a worker that has drawn on the budget itself."""
        microseconds, first_text, calls, unpriced, *tokens = message.get("spent") or (None, None, 0, 0)
        if is_answered and first_text is not None:
            self.spent.first_texts[_step(first_text)] += 1
        self.spent.calls += calls
        self.spent.unpriced += unpriced
        self._note(microseconds, tokens, is_answered)

    def admits_conversation(self) -> bool:
        if self.budget and not self.reached:
            self.reached = self.budget.take(1)
        self.spent.calls += not self.reached
        return not self.reached

    def note_conversation(self, message: Mapping[str, Any], seconds: float | None, is_answered: bool) -> None:
        turns = message.get("turns")
        by_turn = [it for turn in turns if (it := tokens_in([turn]))] if isinstance(turns, list) else []
        tokens = tokens_in([message]) or list(map(sum, zip(*by_turn, strict=True)))
        if tokens and self.budget:
            self.budget.pay(tokens)
        if not (tokens or is_answered):
            self.write_off(1)
        self._note(seconds and seconds * 1e6, tokens, is_answered)

    def _note(self, microseconds: float | None, tokens: Sequence[int], is_answered: bool) -> None:
        spent = self.spent
        if tokens:
            spent.input += tokens[0]
            spent.output += tokens[1]
            spent.metered += is_answered
        elif is_answered and self.runtime.max_cost is not None:
            self.reached = _UNKNOWN
        if is_answered:
            spent.answered += 1
            if microseconds is not None:
                spent.latencies[_step(microseconds)] += 1

    def write_off(self, calls: int) -> None:
        """For calls that gave no tokens, and may have been billed."""
        self.spent.unpriced += calls
        if self.budget:
            self.budget.pay_unpriced(calls)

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
