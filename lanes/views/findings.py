"""What `doit plan`, `doit pin`, `doit verify` and `doit audit` found, for the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lanes.pipeline.pin import Pinned
from lanes.pipeline.plan import Plan
from lanes.pipeline.verify import Verification
from lanes.reports import pins
from lanes.system.disk import shown
from lanes.system.text import Line, clip, count, wrap
from lanes.views import costs

if TYPE_CHECKING:  # every build imports this, and only an audit needs the cheats
    from lanes.audit import Audited
    from lanes.audit.trials import Trial


def of_plan(plan: Plan) -> Iterator[Line]:
    jobs = plan.jobs
    width = max(map(len, jobs), default=0)
    yield Line(f"{'':{width}} {'cached':>9} {'to ask':>9}")
    for name, it in jobs.items():
        figures = f"{it.cached:9,} {it.missing:9,}" if it else "sealed, and not rerun without its key"
        yield Line(f"{name:{width}} {figures}")
    yield from costs.of_estimates(plan.estimates)
    cached, missing = sum(it.cached for it in jobs.values() if it), sum(it.missing for it in jobs.values() if it)
    yield Line(f"{count(missing, 'conversation')} would be asked; {cached:,} cached. Replays and baselines count too.")
    if unheard := sum(it.unheard for it in jobs.values() if it):
        yield Line(f"A judge may also be asked about up to {count(unheard, 'reply', 'replies')} still to come.")


def of_pinning(pinned: Pinned, results: Path) -> Iterator[Line]:
    for name in pinned.unrepeatable:
        text = f"{name} is not pinned, since it is not deterministic. Commit its reports for `doit verify` to rescore."
        yield Line(text, "yellow", folds=True)
    dropped = f" Dropped {count(pinned.retired, 'pin')} whose cases are gone." if pinned.retired else ""
    where = shown(results / pins.FILE)
    yield Line(f"Pinned {count(pinned.files, 'file')} in {where}, {pinned.changed} new or changed.{dropped}")


def of_verification(found: Verification) -> Iterator[Line]:
    for name, texts in found.mismatches.items():
        yield from (Line(f"{shown(found.results / name)}: {text}", "red") for text in texts)
    yield from map(Line, found.notes)
    if found.problems:
        yield from (Line(f"{subject}: {text}", "error") for subject, text in dict.fromkeys(found.problems))
    elif not found.compared:
        yield Line("verify compared nothing; run `doit` and `doit pin` first", "error")
    elif found.mismatches:
        yield Line(f"Verify failed for {count(len(found.mismatches), 'file')}.", "red")
    elif found.not_rerun:
        text = f"Verify passed for {count(len(found.compared), 'file')}, with {', '.join(found.not_rerun)} not rerun."
        yield Line(text, "yellow", folds=True)
    else:
        yield Line(f"Verify passed for {count(len(found.compared), 'file')}.", "green")


def _trial(name: str, trial: "Trial", if_passed: str, style: str = "") -> Line:
    verdict = if_passed if trial.passed else clip(f"fails {trial.stopped_by}", 50)
    return Line(f"  {name:<28}{verdict}", style if trial.passed else "")


def of_audit(lanes: Sequence["Audited"]) -> Iterator[Line]:
    for it in lanes:
        yield Line(wrap(f"{it.lane}, {count(it.cases, 'public case')}"), "bold")
        yield _trial("the reference runtime", it.reference, "passes")
        for name, trial in it.cheats.items():
            yield _trial(name, trial, "GETS THROUGH", "yellow" if it.known_holes else "red")
        if it.known_holes:
            yield Line(wrap(f"Known holes: {it.known_holes}.", "  "))
        yield Line()
    faults = [Line(wrap(fault, rest="  "), "red") for it in lanes for fault in it.faults()]
    yield from faults
    totals = f"{count(len(lanes), 'lane')}, {sum(bool(it.known_holes) for it in lanes)} with known holes."
    yield Line(f"Audit failed: {totals}", "red") if faults else Line(f"Audit passed: {totals}", "green")
