"""Measures the change from one report to another, and tells it from noise. The fields here are the keys of `--json`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lanes.build.gate import cut_off
from lanes.build.status import Cause, State
from lanes.reports.report import Report
from lanes.reports.statistics import holm, mcnemar, sign_flip_p, smallest_visible
from lanes.system.text import clip, count
from lanes.types.lane import INVENTION, Metric
from lanes.views.pairing import Flip, Moves, Pairing, pair
from lanes.views.reports import ReportView

LEVEL = 0.05
_COUNTS = ("paired", "added", "removed", "edited", "broke", "mended", "new_errors")


@dataclass(frozen=True)
class MetricChange:
    before: float | None
    after: float | None
    lower_is_better: bool
    paired: int
    worse: int
    better: int
    p: float | None
    """None when no case has this metric on both sides."""
    shift: float | None
    """The mean of after less before, over the paired cases."""
    corrected_p: float | None = None
    """With `--alpha`: one-sided for a worsening, and corrected for the number of metrics."""
    beyond_noise: bool | None = None
    smallest_visible: float | None = None
    """With `--alpha`: about the least worsening that would have been found four times in five."""

    @property
    def is_noise(self) -> bool:
        """Some paired cases moved, and chance could explain it."""
        return bool(self.worse or self.better) and self.p is not None and self.p >= LEVEL


def is_worse(it: MetricChange) -> bool:
    """In the paired cases."""
    return bool(it.shift) and ((it.shift or 0) > 0) == it.lower_is_better


@dataclass(frozen=True)
class Change:
    before: str | None
    after: str | None
    split: str
    notes: Sequence[str] = ()
    cases: Mapping[str, int] = field(default_factory=lambda: dict.fromkeys(_COUNTS, 0))
    metrics: Mapping[str, MetricChange] = field(default_factory=dict)
    broke: Sequence[Flip] = ()
    mended: Sequence[Flip] = ()
    regressions: Sequence[str] = ()
    problems: Sequence[str] = ()
    """Why a regression could have gone unseen."""
    compared: bool = False
    unseen: int = 0
    """The cases that may have broken without being counted: sealed ones, and unsure ones after a sample."""

    @property
    def name(self) -> str:
        return self.after or self.before or ""

    @property
    def remarks(self) -> list[str]:
        """All but its flips, in a few words each."""
        counts = [
            f"{self.cases[name]:,} {name}" for name in ("added", "removed", "edited", "mended") if self.cases[name]
        ]
        paired = [", ".join([f"{count(self.cases['paired'], 'case')} paired", *counts])] if self.metrics else []
        return [*paired, *self.problems, *self.regressions, *self.notes]

    @property
    def is_unchanged(self) -> bool:
        moved = any(it.before != it.after or it.worse or it.better for it in self.metrics.values())
        cases = any(number for name, number in self.cases.items() if name != "paired")
        return not (moved or cases or self.unseen or self.problems or self.regressions or self.before is None)


Compared = tuple[Change, Pairing]


def _metric(metric: Metric, before: Report, after: Report, moves: Moves) -> MetricChange:
    lower, paired = metric.lower_is_better, moves.differences.n
    worse, better = (moves.up, moves.down) if lower else (moves.down, moves.up)
    both = before.evidence_for(metric.name), after.evidence_for(metric.name)
    old, new = (it.decisive(metric.name).value for it in (before, after))
    if not paired:
        return MetricChange(old, new, lower, 0, 0, 0, None, None)
    is_mean = any(evidence.of and evidence.sum is not None for evidence in both)
    p = moves.differences.p_of_zero() if is_mean else mcnemar(worse, better)
    if not is_mean and (moves.is_clustered or before.samples > 1):
        p = min(1.0, 2 * min(sign_flip_p([sign * total for total in moves.totals]) for sign in (1, -1)))
    return MetricChange(old, new, lower, paired, worse, better, p, float(moves.differences.mean))


def _some(names: Sequence[str]) -> str:
    return ", ".join(clip(name, 60) for name in names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


def _eased(before: Report, after: Report, pairing: Pairing) -> Iterator[str]:
    """What was done to the lane, and so is never noise. A floor goes with its group's cases, so it is not missed."""
    if removed := pairing.unpaired["removed"]:
        yield f"{count(len(removed), 'failing case was', 'failing cases were')} deleted or replaced: {_some(removed)}"
    for name, requirement in before.thresholds.items():
        old, new = requirement.threshold, after.thresholds[name].threshold if name in after.thresholds else None
        if new is None or new.bound != old.bound:
            if name in before.metrics:
                yield f"the threshold on {name} was dropped"
        elif not old.met(new.value, 1):
            yield f"the threshold on {name} was loosened from {float(old.value):g} to {float(new.value):g}"


def _worsened(
    before: Report, after: Report, changes: Mapping[str, MetricChange], sampled: Collection[str]
) -> Iterator[str]:
    for name, it in changes.items():
        fell = name not in sampled and it.before is not None and it.after is not None and it.before != it.after
        if is_worse(it) or (fell and ((it.after or 0) > (it.before or 0)) == it.lower_is_better):
            yield f"{name} got worse"
    old = before.thresholds
    lost = [name for name in after.violated if name in old and old[name].met]
    if lost:
        yield f"no longer met: {_some(lost)}"


def _notes(before: ReportView, after: ReportView, pairing: Pairing) -> Iterator[str]:
    sides = {"before": before, "after": after}
    yield from (f"{side} is {view.note}" for side, view in sides.items() if view.state and not view.is_out_of_date)
    if before.withheld or after.withheld:
        yield "sealed, so its cases cannot be paired"
    yield from (f"{side}: {cut_off(view.report)}" for side, view in sides.items() if view.report.truncated)
    if unsure := pairing.cases["unsure"]:
        changed = count(unsure, "unsure case whose reply changed is", "unsure cases whose replies changed are")
        yield f"a sample settled the gate, so {changed} not compared"
    for way, words in (("edited", "failed, and passes as edited"), ("failing", "passed, and fails as edited")):
        if ids := pairing.unpaired[way]:
            yield f"{words}: {_some(ids)}"


def compare(
    old: ReportView,
    new: ReportView,
    metrics: Iterable[Metric],
    limit: int | None,
    counted: Collection[str],
    noisy: bool,
) -> Compared:
    """With `noisy`, whether a metric got worse is left to `judged`. Sealed cases cannot be tested so."""
    before, after, sealed = old.report, new.report, old.withheld or new.withheld
    metrics = list(metrics)
    # After a sample, the count of such a metric says mostly how many replies were reviewed.
    sampled = {it.name for it in metrics if it.is_graded and it.name != INVENTION and (before.sample or after.sample)}
    pairing = Pairing() if sealed else pair(old, new, limit, sampled)
    if sealed:
        pairing.cases["new_errors"] = max(0, after.errors - before.errors)
    cases = {name: pairing.cases[name] for name in _COUNTS}
    changes = {it.name: _metric(it, before, after, pairing.metrics[it.name]) for it in metrics}
    same_cases = before.cases_sha256 == after.cases_sha256
    compared = bool(cases["paired"] or (sealed and same_cases and after.n and new.state is not State.NOT_RERUN))

    notes = list(_notes(old, new, pairing))
    problems = [f"{side} is {view.note}" for side, view in (("before", old), ("after", new)) if view.is_out_of_date]
    if new.status.has_only(Cause.NEVER_BUILT) and new.split in counted:  # a fresh clone would be compared with itself
        problems.append("after was not built here, so run `doit` first")
    if new.status.has(Cause.LEFT_OVER) and new.split in counted and old.name == new.name and before == after:
        problems.append("it is left over, and no build makes it again; delete the reports of what you retire")
    if cases["new_errors"]:
        problems.append(count(cases["new_errors"], "new runtime error"))
    if before.n and not compared:
        problems.append("its sealed cases changed or were not rerun" if sealed else "no case is the same on both sides")
    for name, it in changes.items():
        if it.before is not None and it.after is None:
            problems.append(f"{name} is no longer measured")
        elif dropped := pairing.metrics[name].dropped:
            notes.append(f"{name} no longer applies to {count(dropped, 'case')}")
    regressions = list(_eased(before, after, pairing))
    if sealed or not noisy:
        broke = [f"{count(cases['broke'], 'case')} passed before and not after"] if cases["broke"] else []
        regressions = [*broke, *regressions, *_worsened(before, after, changes, sampled)]
    flips = pairing.flips["broke"], pairing.flips["mended"]
    unseen = after.n if sealed and before != after else pairing.cases["unsure"]
    change = Change(
        old.name, new.name, new.split, notes, cases, changes, *flips, regressions, problems, compared, unseen
    )
    return change, pairing


def exit_code(changes: Sequence[Change], counted: Collection[str]) -> int:
    """What `--fail-on-regression` makes of the changes in the `counted` splits."""
    relevant = [change for change in changes if change.split in counted]
    if any(change.problems for change in relevant) or not any(change.compared for change in relevant):
        return 2
    return int(any(change.regressions for change in relevant))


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
            worse = [f"{name} got worse, beyond noise" for name, it in metrics.items() if it.beyond_noise]
            problems = list(change.problems)
            if is_counted and clusters and not worse and 0.5**clusters > alpha / max(1, len(ps)):
                problems.append("it has too few independent cases for any fall to stand out from noise; add some")
            changes[at] = replace(change, metrics=metrics, regressions=[*worse, *change.regressions], problems=problems)
    return changes
