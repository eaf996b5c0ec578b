"""From the reviews of the first tickets in a random order, to what reviewing all of them would change."""

from collections.abc import Callable, Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from lanes.reports.report import Estimate
from lanes.reports.statistics import most_in_all
from lanes.reports.tickets import Ticket

Test = Callable[[Ticket], bool]

_GAPS = 4
"""A sample goes on while it has a review for every so many that were skipped, since a reviewer may mark only the
errors. Where a skipped one counts as bad, that would mislead."""
_LEAST_LEAD = 3
"""So that a few reviews which happen to lie near the front are not taken for a sample."""


class Changes(NamedTuple):
    """How many of some tickets a review changes."""

    seen: int
    found: int
    """Among those seen."""
    sure: int
    """Among all that have been reviewed, in order or not."""
    likely: float
    least: float
    most: float


def _sample_of(tickets: Sequence[Ticket], known: Sequence[bool], gaps: int) -> int:
    """How far the reviews go. Copies of a reply take one review, so they count once."""
    end = lead = best = 0
    left, met = sum(known), set[tuple[str, ...]]()
    for length, (ticket, is_known) in enumerate(zip(tickets, known, strict=True), 1):
        if not left or lead + left * gaps < best:
            break
        left -= is_known
        if ticket.keys not in met:
            met.add(ticket.keys)
            lead += gaps if is_known else -1
        if is_known and lead >= max(best, _LEAST_LEAD):
            end, best = length, lead
    return end


def changes(tickets: Sequence[Ticket], is_known: Test, is_changed: Test, gaps: int = _GAPS) -> Changes:
    """One that was skipped stands as it is counted, and widens the interval."""
    known, changed = list(map(is_known, tickets)), list(map(is_changed, tickets))
    may_change = [it or not is_settled for it, is_settled in zip(changed, known, strict=True)]
    size, seen, sure, possible = len(tickets), _sample_of(tickets, known, gaps), sum(changed), sum(may_change)
    found = sum(changed[:seen])
    least, most = size - most_in_all(seen - found, seen, size), most_in_all(sum(may_change[:seen]), seen, size)
    likely = found * size / seen if seen else sure
    return Changes(seen, found, sure, *(min(possible, max(sure, it)) for it in (likely, least, most)))


def share(counted: int, parts: Iterable[tuple[int, Changes]], of: int) -> Estimate:
    """To what is `counted`, each part adds or takes away, by its sign, the changes that are still to be found.

    Their margins combine as in Zou and Donner's MOVER (2008). That of a part without a sample is no matter of chance,
    and counts whole.
    """
    total, squares, whole = float(counted), [0.0, 0.0], [0.0, 0.0]
    for sign, it in parts:
        total += sign * (it.likely - it.sure)
        for side, margin in enumerate([it.likely - it.least, it.most - it.likely][::sign]):
            if it.seen:
                squares[side] += margin * margin
            else:
                whole[side] += margin
    below, above = (sqrt(sum_of_squares) + rest for sum_of_squares, rest in zip(squares, whole, strict=True))
    return Estimate(*(round(min(1.0, max(0.0, it / of)), 4) for it in (total, total - below, total + above)))
