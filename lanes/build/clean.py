"""Removes from results/ what a build can make again, or would not make. Pins and cached replies stay."""

from collections.abc import Sequence
from pathlib import Path

from lanes.build import stamps
from lanes.build.holdouts import vault
from lanes.cache import upkeep
from lanes.project.selection import Job, Selection, report_name
from lanes.reports import ownership, stored, summary
from lanes.runtimes.versions.outputs import SEALED_EDITIONS
from lanes.system import disk, events
from lanes.types.runtime import Runtime


def _remove(path: Path, *, dry_run: bool) -> None:
    if path.exists():
        if not dry_run:
            disk.remove(path)
        events.note(f"{'Would remove' if dry_run else 'Removed'} {disk.shown(path)}")


def views(results: Path, *, dry_run: bool) -> None:
    for path in ownership.our_views(results):
        _remove(path, dry_run=dry_run)


def _why_irreplaceable(job: Job) -> str:
    """Empty for a report that a build can make again."""
    if job.private:
        return "it is a sealed holdout's"
    if not job.runtime.deterministic:
        return "its runtime is not deterministic"
    return "its runtime may have changed unseen" if stamps.is_unseen(job) else ""


def clean(job: Job, *, dry_run: bool) -> None:
    layout = job.lane.layout
    if not job.path.exists() or ownership.is_foreign(layout.results, job.report):
        return
    stored.read_if_intact(job.path)  # refuses a newer format
    if cause := _why_irreplaceable(job):
        events.note(f"Kept {disk.shown(job.path)}: {cause}.")
        return
    _remove(job.path, dry_run=dry_run)
    if not dry_run:
        stamps.remove(job)
        ownership.make_room(layout, job.runtime.name, job.lane.id)
        summary.refresh(layout.results, job.runtime.name, job.lane.id)


def _retire(report: Path, runtime: Runtime, cause: str) -> None:
    """Cases may be gone only for a moment, so a report that could not be made again is left for the user to delete."""
    found = stored.read_if_intact(report)
    if found and (found.sealed or not runtime.deterministic):
        events.warn(f"{disk.shown(report)} is kept, though {cause}; restore the cases, or delete the report")
    else:
        disk.remove(report)
        events.note(f"Removed {disk.shown(report)}: {cause}.")


def tidy(selection: Selection, jobs: Sequence[Job]) -> None:
    """Leave results/ as a clean build would: no report of a split that is gone, and summaries that agree."""
    results = selection.project.results
    for runtime, lane in selection.pairs:
        if ownership.make_room(lane.layout, runtime.name, lane.id):
            continue
        for split in selection.splits:
            orphan = results / report_name(runtime.name, lane.id, split)
            if split not in lane.splits and "public" in lane.splits and orphan.exists():
                _retire(orphan, runtime, f"{lane.id} has no {split} split now")
        summary.refresh(results, runtime.name, lane.id)
    upkeep.drop(Path(selection.project.layout.outputs.editions, SEALED_EDITIONS))
    for job in jobs:
        if job.private:
            vault.warn_of_plain_text(job)
