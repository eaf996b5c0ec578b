"""Measures the change from one report to another. The fields of these classes are the keys of `--json`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lanes.pipeline.gate import cut_off
from lanes.pipeline.status import Cause, State
from lanes.reports.statistics import mcnemar, sign_flip_p
from lanes.system.text import clip, count
from lanes.views.diff.pairing import Pairing, pair
from lanes.views.metrics import Metrics
from lanes.views.reports import ReportView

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
    broke: Sequence[Mapping[str, Any]] = ()
    mended: Sequence[Mapping[str, Any]] = ()
    regressions: Sequence[str] = ()
    problems: Sequence[str] = ()
    """Why a regression could have gone unseen."""
    compared: bool = False


def _metric(name: str, before: ReportView, after: ReportView, metrics: Metrics, pairing: Pairing) -> MetricChange:
    lower, moves = name in metrics.lower_is_better, pairing.metrics[name]
    worse, better = (moves.up, moves.down) if lower else (moves.down, moves.up)
    estimates, paired = (before.estimate(name), after.estimate(name)), moves.differences.n
    old, new = (it.value if it else None for it in estimates)
    if not paired:
        return MetricChange(old, new, lower, 0, 0, 0, None, None)
    is_mean = any(it and it.count is None for it in estimates)
    p = moves.differences.p_of_zero() if is_mean else mcnemar(worse, better)
    if not is_mean and (moves.is_clustered or before.head.samples > 1):
        p = min(1.0, 2 * min(sign_flip_p([sign * total for total in moves.totals]) for sign in (1, -1)))
    return MetricChange(old, new, lower, paired, worse, better, p, float(moves.differences.mean))


def _some(names: Sequence[str]) -> str:
    return ", ".join(clip(name, 60) for name in names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


def _loosened(before: ReportView, after: ReportView) -> Iterator[str]:
    """A floor goes with its group's cases, so only the thresholds of the whole split are compared."""
    for name, requirement in before.head.thresholds.items():
        old, new = requirement.threshold, after.threshold(name)
        if new is None or new.bound != old.bound:
            if name in before.head.metrics:
                yield f"the threshold on {name} was dropped"
        elif not old.met(new.value, 1):
            yield f"the threshold on {name} was loosened from {float(old.value):g} to {float(new.value):g}"


def _eased(before: ReportView, after: ReportView, pairing: Pairing) -> Iterator[str]:
    """What was done to the lane, and so is never noise."""
    if removed := pairing.unpaired["removed"]:
        yield f"{count(len(removed), 'failing case was', 'failing cases were')} deleted or replaced: {_some(removed)}"
    yield from _loosened(before, after)


def _worsened(before: ReportView, after: ReportView, changes: Mapping[str, MetricChange]) -> Iterator[str]:
    for name, it in changes.items():
        fell = it.before is not None and it.after is not None and it.before != it.after
        if is_worse(it) or (fell and ((it.after or 0) > (it.before or 0)) == it.lower_is_better):
            yield f"{name} got worse"
    old = before.head.thresholds
    lost = [name for name in after.head.violated if name in old and old[name].met]
    if lost:
        yield f"no longer met: {_some(lost)}"


def compare(
    before: ReportView, after: ReportView, metrics: Metrics, limit: int | None, counted: Collection[str], *, noisy: bool
) -> tuple[Change, Pairing]:
    """With `noisy`, whether a metric got worse is left to `noise.judged`. Sealed cases cannot be tested so."""
    sealed = before.withheld or after.withheld
    pairing = Pairing() if sealed else pair(before, after, limit)
    if sealed:
        pairing.cases["new_errors"] = max(0, after.head.errors - before.head.errors)
    cases = {name: pairing.cases[name] for name in _COUNTS}
    changes = {name: _metric(name, before, after, metrics, pairing) for name in metrics.names}
    same_cases = before.head.cases_sha256 == after.head.cases_sha256
    compared = bool(cases["paired"] or (sealed and same_cases and after.head.n and after.state is not State.NOT_RERUN))

    sides = (("before", before), ("after", after))
    notes = [
        f"{side} is {report.note}" for side, report in sides if report.state in (State.NOT_CHECKED, State.NOT_RERUN)
    ]
    notes += ["sealed, so its cases cannot be paired"] * sealed
    notes += [f"{side}: {cut_off(report.head)}" for side, report in sides if report.head.truncated]
    for way, words in (("edited", "failed, and passes as edited"), ("failing", "passed, and fails as edited")):
        notes += [f"{words}: {_some(ids)}" for ids in [pairing.unpaired[way]] if ids]
    problems = [f"{side} is {report.note}" for side, report in sides if report.state is State.OUT_OF_DATE]
    if (
        after.state is State.NOT_CHECKED and after.status.has(Cause.NEVER_BUILT) and after.split in counted
    ):  # a fresh clone would be compared with itself
        problems.append("after was not built here, so run `doit` first")
    if cases["new_errors"]:
        problems.append(count(cases["new_errors"], "new runtime error"))
    if before.head.n and not compared:
        problems.append("its sealed cases changed or were not rerun" if sealed else "no case is the same on both sides")
    for name, it in changes.items():
        if it.before is not None and it.after is None:
            problems.append(f"{name} is no longer measured")
        elif dropped := pairing.metrics[name].dropped:
            notes.append(f"{name} no longer applies to {count(dropped, 'case')}")
    regressions = list(_eased(before, after, pairing))
    if sealed or not noisy:
        broke = [f"{count(cases['broke'], 'case')} passed before and not after"] * bool(cases["broke"])
        regressions = [*broke, *regressions, *_worsened(before, after, changes)]
    flips = pairing.flips["broke"], pairing.flips["mended"]
    names = before.name, after.name, after.split
    return Change(*names, notes, cases, changes, *flips, regressions, problems, compared), pairing


def exit_code(changes: Sequence[Change], counted: Collection[str]) -> int:
    """What `--fail-on-regression` makes of the changes in the `counted` splits."""
    relevant = [change for change in changes if change.split in counted]
    if any(change.problems for change in relevant) or not any(change.compared for change in relevant):
        return 2
    return int(any(change.regressions for change in relevant))
