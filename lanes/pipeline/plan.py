"""`doit plan`: how many conversations a build would ask."""

from typing import NamedTuple

from lanes.asking.guard import Guard
from lanes.asking.inquiry import Inquiry
from lanes.asking.store import CachedStore, Store
from lanes.pipeline.build import Build
from lanes.pipeline.measure import prepared
from lanes.pipeline.problems import missing_cases, raise_any
from lanes.project.selection import Job


class Needed(NamedTuple):
    cached: int
    missing: int
    unheard: int = 0
    """For a judge: the cases whose replies are still to come, any of which it may be asked about."""


def plan(build: Build) -> dict[str, Needed | None]:
    """By job, and then its judge. None for a holdout whose key is not here."""
    raise_any(missing_cases(build.selection))
    stores: dict[str, Store] = {}
    needed: dict[str, Needed | None] = {}

    def counted(inquiry: Inquiry, job: Job) -> tuple[Store, Needed]:
        name = inquiry.runtime.name
        if not job.private and name not in stores:
            stores[name] = CachedStore(Guard(inquiry.runtime, build.observer), build.remote, build.selection.reask)
        store = Store() if job.private else stores[name]
        backlog = store.backlog(inquiry.requests)
        cached, missing = backlog.cached, backlog.missing
        return store, Needed(cached + missing, 0) if build.is_fresh(job) else Needed(cached, missing)

    for job in build.selection.jobs:
        if job.locked:
            needed[job.name] = None
            continue
        with prepared(build.project, job) as work:
            used, counts = zip(*(counted(inquiry, job) for inquiry in work.inquiries()), strict=True)
            needed[job.name] = Needed(*map(sum, zip(*counts, strict=True)))
            if work.judge:
                lookup = used[0].get
                inquiry = work.judging(work.judge, lookup)
                unheard = sum(isinstance(lookup(it), str) for it in next(work.inquiries()).requests)
                needed[inquiry.label] = counted(inquiry, job)[1]._replace(unheard=0 if build.is_fresh(job) else unheard)
    return needed
