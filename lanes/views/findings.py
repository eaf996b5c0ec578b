"""What `doit plan`, `pin`, `verify` and `audit` print, and a run that `limit=` or `stop=early` cut short."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from lanes import limits
from lanes.build.pin import Pinned
from lanes.build.plan import Plan
from lanes.build.verify import Verification
from lanes.reports import pins
from lanes.system.disk import shown
from lanes.system.text import Line, clip, count, wrap
from lanes.views import conversation, costs, scoreboard

if TYPE_CHECKING:  # every build imports this, and needs none of these
    from lanes.build.audit import Audited
    from lanes.build.early import Stop
    from lanes.build.subset import Subset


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
        calls, replies = sum(it.at_most for it in jobs.values() if it), count(unheard, "reply", "replies")
        text = f"A judge may also get up to {count(calls, 'call')} about {replies} still to come"
        each = f": one for a verdict, and one for each claim, of which a reply has at most {limits.CLAIMS}"
        yield Line(f"{text}{each if calls > unheard else ''}.", folds=True)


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


def _attempt(name: str, stopped_by: str, if_passed: str, style: str = "") -> Line:
    if stopped_by:
        return Line(f"  {name:<28}{clip(f'fails {stopped_by}', 50)}")
    return Line(f"  {name:<28}{if_passed}", style)


def of_audit(lanes: Sequence["Audited"]) -> Iterator[Line]:
    for it in lanes:
        yield Line(wrap(f"{it.lane}, {count(it.cases, 'public case')}"), "bold")
        yield _attempt(it.honest, it.reference, "passes")
        for name, stopped_by in it.cheats.items():
            yield _attempt(name, stopped_by, "GETS THROUGH", "yellow" if it.known_holes else "red")
        if it.needs_sources:
            note = "The last three list their sources. Without those or a context, no reply is checked for inventions."
            yield Line(wrap(note, "  "))
        if it.known_holes:
            yield Line(wrap(f"Known holes: {it.known_holes}.", "  "))
        yield Line()
    faults = [Line(wrap(fault, rest="  "), "red") for it in lanes for fault in it.faults()]
    yield from faults
    totals = f"{count(len(lanes), 'lane')}, {sum(bool(it.known_holes) for it in lanes)} with known holes."
    yield Line(f"Audit failed: {totals}", "red") if faults else Line(f"Audit passed: {totals}", "green")


def of_subsets(subsets: Sequence["Subset"]) -> Iterator[Line]:
    """In place of a scoreboard, since there is no whole report to show."""
    for job, of, (rendered, _) in subsets:
        report = replace(rendered.report, thresholds={}, groups={})
        cases = f"{report.n:,} of its {count(of, f'{job.split} case')}"
        yield Line(f"\n{job.runtime.name} on {job.lane.id}, {cases}", "bold")
        yield from scoreboard.table([report], report, rendered.metrics)
        for row in rendered.failures:
            yield from conversation.lines(row)
    usages = [usage for it in subsets for usage in it.measured.usages]
    asked, cached = sum(it.asked for it in usages), sum(it.cached for it in usages)
    yield Line(f"\nAsked {count(asked, 'conversation')}; {cached:,} came from the cache.")


def examples_of_stop(stop: "Stop") -> Iterator[Line]:
    for lost in stop.lost[:1]:
        yield Line(f"\n{lost.job.runtime.name} on {lost.job.lane.id}", "bold")
        for row in lost.examples:
            yield from conversation.lines(row)
    yield Line()


def of_stop(stop: "Stop") -> Iterator[Line]:
    yield from (Line(wrap(f"{it.job.name}: {it.text}", "FAIL ", "  "), "red") for it in stop.lost)
    yield from (Line(f"{it.subject}: {it.text}", "error") for it in stop.problems)
    text = f"Gate {'could not measure' if stop.problems else 'failed'}. It stopped early, after {stop.scored:,} of "
    text += f"{count(stop.cases, 'case')}, and wrote no report. reask=none carries on from its replies."
    yield Line(text, "red", folds=True)
