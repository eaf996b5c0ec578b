"""Settles how many of a finite set are bad from its first few, as a risk-limiting audit settles an election.

It is Wald's sequential test, without replacement, against a mixture of alternatives. By Ville's inequality the chance
that it ever says "few enough" of too many is at most the risk, so it may be asked after every review.
"""

from collections.abc import Collection
from math import exp, inf, log
from typing import NamedTuple

from lanes.reports.statistics import log_arrangements

GOOD, BAD, OPEN = "+", "-", "?"

_ALTERNATIVES = ((0.0, 0.2), (0.1, 0.6), (0.5, 0.12))
"""The odds of a bad one as a share of those at the limit, each with its weight.

Any weights that add up to at most 1 keep the risk. These leave a margin, which costs hardly a review.
"""


def _log_chance(seen: int, bad: int, size: int, bad_in_all: int) -> float:
    """Of drawing just that sequence, less a term that does not depend on `bad_in_all`."""
    good, good_in_all = seen - bad, size - bad_in_all
    if bad > bad_in_all or good > good_in_all:
        return -inf
    return log_arrangements(bad_in_all, bad) + log_arrangements(good_in_all, good)


def _rules_out(seen: int, bad: int, size: int, allowed: int, risk: float) -> bool:
    """That more than `allowed` are bad."""
    too_many = allowed + 1
    if bad > allowed:
        return False
    if (at_the_limit := _log_chance(seen, bad, size, too_many)) == -inf:
        return True
    ratio = 0.0
    for odds, weight in _ALTERNATIVES:
        fewer = min(allowed, round(size * odds * too_many / (size - too_many + odds * too_many))) if odds else 0
        ratio += weight * exp(min(_log_chance(seen, bad, size, fewer) - at_the_limit, -log(risk * weight)))
    return round(ratio * risk, 6) >= 1  # the last bits of `exp` differ among machines


def _shortest(marks: str, known: str, allowed: int, risk: float, good: str) -> int | None:
    """The length of a sample that shows at most `allowed` to be other than `good`, and leaves out no review in order.

    A skipped one counts against. So does a bad one that was reviewed out of order, by leaving less room for others.
    """
    size, least = len(marks), len(known.partition(OPEN)[0])
    start = max(0, least - 1)
    bad, beyond = start - marks.count(good, 0, start), size - start - known.count(good, start) - known.count(OPEN)
    for seen, (mark, really) in enumerate(zip(marks.rstrip(OPEN)[start:], known[start:], strict=False), start + 1):
        bad += mark != good
        beyond -= really not in (good, OPEN)
        if bad + beyond > allowed:
            break
        if (seen == least or (seen > least and mark == good)) and all(
            _rules_out(seen, bad, size - it, allowed - it, risk) for it in {0, beyond}
        ):
            return seen
    return None


class Outcome(NamedTuple):
    passes: bool
    seen: int
    """How many of the first it rests on."""


class Question(NamedTuple):
    """Whether few enough are bad."""

    marks: str
    """GOOD, BAD or OPEN for each, in a random order."""
    allowed: int
    """With so many bad ones it surely passes."""
    bearable: int
    """With more than so many it surely fails."""
    risk: float
    """Of a wrong pass."""
    risk_of_failing: float

    def _outcome(self, marks: str) -> Outcome | None:
        if not self.risk:
            return None
        passes = _shortest(marks, self.marks, self.allowed, self.risk, GOOD)
        fails = _shortest(marks, self.marks, len(marks) - self.bearable - 1, self.risk_of_failing, BAD)
        return Outcome(False, fails) if fails else Outcome(True, passes) if passes else None

    def outcome(self) -> Outcome | None:
        return self._outcome(self.marks)

    def needed(self, skipped: Collection[int] = ()) -> tuple[list[int], bool]:
        """The places that would settle it if they went as the sample has so far, and whether it would then pass."""
        sample = self.marks[: len(self.marks.partition(OPEN * 3)[0])]
        # As if it had begun with a few good ones, so that the first bad one does not decide the guess.
        share = sample.count(BAD) / (len(sample) + len(self.marks) / (self.bearable + 1) / 2)
        places = [at for at, mark in enumerate(self.marks) if mark == OPEN and at not in skipped]
        marks = list(self.marks)
        good, bad = marks.count(GOOD), marks.count(BAD)
        counted = None
        for number, at in enumerate(places):
            is_bad = int((number + 1) * share) > int(number * share)
            marks[at], good, bad = BAD if is_bad else GOOD, good + (not is_bad), bad + is_bad
            if len(marks) - good <= self.allowed or bad > self.bearable:
                counted = Outcome(bad <= self.bearable, at + 1)
                break
        outcome = self._outcome("".join(marks)) or counted
        return ([at for at in places if at < outcome.seen] or places[:1], outcome.passes) if outcome else ([], True)
