"""`doit clean`: removes the reports that a build can make again. Pins and cached replies stay."""

from lanes.pipeline import stamps
from lanes.project.selection import Job
from lanes.reports import stored, summary
from lanes.system import disk, terminal


def clean(job: Job, *, dry_run: bool) -> None:
    if not job.path.exists():
        return
    stored.head_if_intact(job.path)  # refuses a newer format
    if job.private or not job.runtime.deterministic:
        cause = "it is a sealed holdout's" if job.private else "its runtime is not deterministic"
        terminal.say(f"Kept {disk.shown(job.path)}: {cause}.")
        return
    terminal.say(f"{'Would remove' if dry_run else 'Removed'} {disk.shown(job.path)}")
    if not dry_run:
        disk.remove(job.path)
        stamps.remove(job)
        summary.refresh(job.lane.root / "results", job.runtime.name, job.lane.id)
