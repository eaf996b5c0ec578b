"""Which of a case's samples to show: the worst, or the one that best shows what a reader asked for."""

from collections.abc import Sequence

from msgspec import Struct

from lanes.reports import outcomes
from lanes.reports.report import Row
from lanes.types.lane import Metric


class RankedSample(Struct, gc=False):
    number: int
    row: Row
    outcome: str
    against: dict[str, str]
    """The metrics that it counts against, each with why."""


class RankedCase(Struct, gc=False):
    row: Row
    samples: Sequence[RankedSample]
    """In the order asked."""
    worst: RankedSample
    by_metric: dict[str, RankedSample]
    """For each metric that the case counts against."""
    by_outcome: dict[str, RankedSample]
    """For each way in which it went wrong, or for its pass."""

    @property
    def varies(self) -> bool:
        return len({(it.outcome, *it.against) for it in self.samples}) > 1


def _sample(number: int, row: Row, metrics: Sequence[Metric]) -> tuple[RankedSample, set[str]]:
    """With all its outcomes. Beside an unsure reply, another check that is gated may have failed plainly."""
    missed = [it for it in metrics if it.counts_against(row.checks.get(it.name))]
    if row.passed and not missed:  # most cases of a large lane
        return RankedSample(number, row, outcomes.PASSED, {}), {outcomes.PASSED}
    against, found = {it.name: outcomes.against(row, it.name) for it in missed}, outcomes.all_of(row)
    if not row.passed and any(it.threshold and against[it.name] == outcomes.FAILED for it in missed):
        found.add(outcomes.FAILED)
    return RankedSample(number, row, outcomes.worst_of(found), against), found


def ranked(row: Row, metrics: Sequence[Metric]) -> RankedCase:
    """It does not trust the row's own choice of a sample, which an earlier release made otherwise."""
    if not row.samples:
        only, found = _sample(0, row, metrics)
        return RankedCase(row, [only], only, dict.fromkeys(only.against, only), dict.fromkeys(found, only))
    pairs = [_sample(number, it, metrics) for number, it in enumerate(row.each_sample())]
    samples = [sample for sample, _ in pairs]
    pairs.sort(key=lambda pair: (outcomes.OUTCOMES.index(pair[0].outcome), outcomes.badness(pair[0].row)))
    by_metric: dict[str, RankedSample] = {}
    by_outcome: dict[str, RankedSample] = {}
    place = outcomes.AS_EXAMPLES.index
    for sample, found in pairs:
        for outcome in found:
            if row.passed or outcome != outcomes.PASSED:
                by_outcome.setdefault(outcome, sample)
        for name, why in sample.against.items():
            if name not in by_metric or place(why) < place(by_metric[name].against[name]):
                by_metric[name] = sample
    return RankedCase(row, samples, pairs[0][0], by_metric, by_outcome)
