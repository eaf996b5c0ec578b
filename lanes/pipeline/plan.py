"""`doit plan`: how many conversations a build would ask."""

from typing import NamedTuple

from lanes.asking.guard import Guard
from lanes.asking.store import CachedStore, Store
from lanes.pipeline import gate
from lanes.pipeline.build import Build
from lanes.pipeline.measure import prepared


class Needed(NamedTuple):
    cached: int
    missing: int


def plan(build: Build) -> dict[str, Needed | None]:
    """By job. None for a holdout whose key is not here."""
    gate.raise_any(gate.missing_cases(build.selection))
    stores: dict[str, Store] = {}
    needed: dict[str, Needed | None] = dict.fromkeys(job.name for job in build.selection.jobs)
    for job in (job for job in build.selection.jobs if not job.locked):
        cached = missing = 0
        with prepared(build.project, job) as work:
            for runtime, requests, *_ in work.inquiries():
                if not job.private and runtime.name not in stores:
                    stores[runtime.name] = CachedStore(Guard(runtime, build.observer), build.remote)
                backlog = (Store() if job.private else stores[runtime.name]).backlog(requests)
                cached, missing = cached + backlog.cached, missing + backlog.missing
        needed[job.name] = Needed(cached + missing, 0) if build.is_fresh(job) else Needed(cached, missing)
    return needed
