"""A lane with more checks than its own."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from lanes.types.lane import Case, Checks, Lane, Metric, Observed, Pending, Score


def _joined(own: Score, added: Score) -> Score:
    joined = replace(own, passed=own.passed and added.passed, checks=own.checks | added.checks)
    joined.why = f"{own.why}; {added.why}" if added.why else own.why
    joined.claims = own.claims or added.claims
    if own.best_case or added.best_case:
        joined.best_case = (own.best_case or own.checks) | (added.best_case or added.checks)
    if own.pending or added.pending:
        referrals = [referral for it in (own.pending, added.pending) if it for referral in it.referrals]
        joined.pending = Pending(referrals, lambda judge: _joined(own.settled(judge), added.settled(judge)))
    return joined


def with_checks(
    lane: Lane,
    metrics: Sequence[Metric],
    check: Callable[[Case, Observed], Score],
    unanswered: Callable[[Case], Checks] = lambda case: {},
) -> Lane:
    """The added score leaves the verdict alone, and has a `why` only for a fault. `unanswered` is as in `Lane`."""
    return lane._replace(
        score=lambda case, observed: _joined(lane.score(case, observed), check(case, observed)),
        unanswered=lambda case: lane.unanswered(case) | unanswered(case),
        metrics=(*lane.metrics, *metrics),
    )
