"""What asking took. None of it may enter a report, since it differs from run to run."""

from collections.abc import Mapping, Sequence
from math import log
from typing import Any

from lanes.types.runtime import Price

_STEP = 1.02
"""Latencies are counted in classes of this width, so that a million take no more room than a hundred."""
_PER_LOG = 1 / log(_STEP)
_SUMS = ("answered", "metered", "calls", "input", "output", "unpriced")


class Spending:
    def __init__(self, fields: Mapping[str, Any] = {}) -> None:
        sums = (float(fields.get(it, 0)) for it in _SUMS)
        self.answered, self.metered, self.calls, self.input, self.output, self.unpriced = sums
        """`metered` counts the answered conversations whose tokens are known, and `unpriced` the calls that failed
        without telling theirs, and may have been billed."""
        self._latencies = {int(step): times for step, times in fields.get("latencies", {}).items()}

    def fields(self) -> dict[str, Any]:
        return {**{name: getattr(self, name) for name in _SUMS}, "latencies": self._latencies}

    def note(self, microseconds: int | None, calls: int, tokens: Sequence[int], is_answered: bool) -> None:
        self.calls += calls
        if tokens:
            self.input += tokens[0]
            self.output += tokens[1]
            self.metered += is_answered
        if is_answered:
            self.answered += 1
            if microseconds is not None:
                step = round(log(microseconds or 1) * _PER_LOG)
                self._latencies[step] = self._latencies.get(step, 0) + 1

    def __iadd__(self, other: "Spending") -> "Spending":
        for name in _SUMS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for step, times in other._latencies.items():
            self._latencies[step] = self._latencies.get(step, 0) + times
        return self

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(self.fields()).__iadd__(other)

    def like(self, conversations: int) -> "Spending":
        """What so many would take, at this average. Their tokens are unknown if nothing is known to go by."""
        if not (self.answered and conversations):
            return Spending({"answered": conversations})
        each = (
            {"input": self.input / self.metered, "output": self.output / self.metered, "metered": 1}
            if self.metered
            else {}
        )
        each |= {"answered": 1, "calls": self.calls / self.answered}
        return Spending({name: number * conversations for name, number in each.items()})

    @property
    def tokens(self) -> tuple[int, int] | None:
        """None unless those of every reply are known. Calls that all failed, and told nothing, may still be billed."""
        is_known = self.metered == self.answered and (self.metered or self.input or not self.calls)
        return (round(self.input), round(self.output)) if is_known else None

    def cost(self, price: Price | None) -> float | None:
        if not (self.calls or self.answered):
            return 0.0
        return price.of(self.input, self.output) if price and self.tokens else None

    def latency(self, share: float) -> float | None:
        """In seconds, to within 1%: that share of the answered conversations took no longer."""
        wanted, seen = share * sum(self._latencies.values()), 0
        for step, times in sorted(self._latencies.items()):
            if (seen := seen + times) >= wanted:
                return _STEP**step / 1e6
        return None
