"""`doit limit=N`: a few cases of each split, through the cache. It writes no report."""

from collections.abc import Iterator
from typing import NamedTuple

from lanes.build.builder import Build
from lanes.build.measure import Measured, measure, prepared
from lanes.build.problems import missing_cases, raise_any
from lanes.project.selection import Job


class Subset(NamedTuple):
    job: Job
    of: int
    """How many cases the split has."""
    measured: Measured


def subsets(build: Build, limit: int) -> Iterator[Subset]:
    """A sealed holdout is left out, since its replies are never cached."""
    raise_any(missing_cases(build.selection))
    jobs = [job for job in build.selection.jobs if not job.private]
    build.intend(jobs)
    for job in jobs:
        build.rest(keep=job.runtimes)
        build.forewarn(job.runtime)
        with prepared(build.project, job) as work:
            if work.cases:
                yield Subset(job, len(work.cases), measure(work.limited(limit), build.ask))
