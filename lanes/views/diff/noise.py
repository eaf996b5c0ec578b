"""`lanes diff --alpha`: tells a worsening from the noise of a runtime that does not repeat itself."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from lanes.reports.statistics import holm, sign_flip_p, smallest_visible
from lanes.views.diff.change import Change, MetricChange
from lanes.views.diff.pairing import Moves, Pairing

Compared = tuple[Change, Pairing]


def _p(metric: MetricChange, moves: Moves) -> float:
    return sign_flip_p([total if metric.lower_is_better else -total for total in moves.totals])


def _tested(metric: MetricChange, moves: Moves, p: float | None, alpha: float, tests: int) -> MetricChange:
    """`p` is None where nothing moved. A fall there would have been one more test."""
    if not metric.paired:
        return metric
    is_share = all(0 <= (value or 0) <= 1 for value in (metric.before, metric.after))
    smallest = smallest_visible(moves.differences, alpha / (tests + (p is None)), is_share=is_share)
    p = 1.0 if p is None else p
    return replace(metric, corrected_p=p, beyond_noise=p <= alpha, smallest_visible=smallest and round(smallest, 4))


def _concluded(change: Change, metrics: dict[str, MetricChange], is_blind: bool) -> Change:
    worse = [f"{name} got worse, beyond noise" for name, it in metrics.items() if it.beyond_noise]
    blind = ["it has too few independent cases for any fall to stand out from noise; add some"] * (
        is_blind and not worse
    )
    return replace(
        change, metrics=metrics, regressions=[*worse, *change.regressions], problems=[*change.problems, *blind]
    )


def judged(compared: Sequence[Compared], alpha: float, counted: Collection[str]) -> list[Change]:
    """The metrics of the `counted` splits are one family of tests, and those of the others a second.

    A metric in which no case moved cannot raise a false alarm, so it takes no share of `alpha`.
    """
    changes = [change for change, _ in compared]
    for is_counted in (True, False):
        family = {at: it for at, it in enumerate(compared) if (it[0].split in counted) == is_counted}
        ps = {
            (at, name): _p(metric, pairing.metrics[name])
            for at, (change, pairing) in family.items()
            for name, metric in change.metrics.items()
            if pairing.metrics[name].totals
        }
        corrected = dict(zip(ps, holm(list(ps.values())), strict=True))
        for at, (change, pairing) in family.items():
            metrics = {
                name: _tested(metric, pairing.metrics[name], corrected.get((at, name)), alpha, len(ps))
                for name, metric in change.metrics.items()
            }
            clusters = max((moves.differences.clusters for moves in pairing.metrics.values()), default=0)
            is_blind = is_counted and bool(clusters) and 0.5**clusters > alpha / max(1, len(ps))
            changes[at] = _concluded(change, metrics, is_blind)
    return changes
