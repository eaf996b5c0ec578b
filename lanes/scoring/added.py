"""A lane with more checks than its own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from lanes.types.lane import Case, Checks, Lane, Metric, Observed, Pending, Score


class Added(NamedTuple):
    checks: Checks
    fault: str = ""
    """Why they fail the case. Empty if they do not."""


def _joined(score: Score, added: Added) -> Score:
    """No judge can settle the added checks, so they are the same in the best case."""
    joined = replace(score, checks=score.checks | added.checks)
    if added.fault:
        joined.passed, joined.why = False, f"{score.why}; {added.fault}"
    if score.best_case:
        joined.best_case = score.best_case | added.checks
    if pending := score.pending:
        joined.pending = Pending(pending.referrals, lambda judge: _joined(pending.settle(judge), added))
    return joined


def with_checks(
    lane: Lane, metrics: Sequence[Metric], check: Callable[[Case, Observed], Added], unanswered: Checks | None = None
) -> Lane:
    """`unanswered` holds the added checks of a case with a runtime error, where they are not simply False."""

    def wrapper(inner: Lane) -> Lane:
        return inner._replace(
            score=lambda case, observed: _joined(inner.score(case, observed), check(case, observed)),
            unanswered=lambda case: inner.unanswered(case) | (unanswered or {}),
            metrics=(*inner.metrics, *metrics),
        )

    return lane.wrapped(wrapper)
