"""One job from end to end: cases, requests, replies, rows, report. Build, verify, try and audit all measure here."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lanes.asking.inquiry import Ask, Inquiry
from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.holdouts import vault
from lanes.project.config import Project
from lanes.project.resolve import lane_of
from lanes.project.selection import Job
from lanes.reports.rows import RowBuilder, is_replayed
from lanes.reports.writing import Measured, render
from lanes.types.lane import Lane
from lanes.types.runtime import Request, Runtime


class Work(NamedTuple):
    job: Job
    lane: Lane
    cases: Cases
    baseline: Runtime | None = None

    def _requests(self, samples: range) -> Iterator[Request]:
        for case in self.cases:
            for turns in self.lane.conversations(case):
                for sample in samples:
                    yield Request(tuple(turns), sample)

    def inquiries(self) -> Iterator[Inquiry]:
        """Of the runtime, then of its baseline."""
        job, samples = self.job, 2 if is_replayed(self.lane, self.job.runtime) else 1
        yield Inquiry(job.runtime, self._requests(range(samples)), job.name, patient=job.split != "public")
        if self.baseline:
            yield Inquiry(self.baseline, self._requests(range(1)), f"{job.name} (baseline)", optional=True)


@contextmanager
def prepared(project: Project, job: Job) -> Iterator[Work]:
    """Use the work only inside the block, which for a holdout is its vault."""
    lane = lane_of(job.lane)
    baseline = project.runtimes[job.runtime.baseline] if job.runtime.baseline and lane.refuses else None
    if not job.private:
        yield Work(job, lane, loading.load(job.source, lane.schema), baseline)
        return
    with vault.opened(job, lane) as (lane, cases):
        yield Work(job, lane, cases, baseline)


def measure(work: Work, ask: Ask) -> Measured:
    answers = [ask(inquiry) for inquiry in work.inquiries()]
    builder = RowBuilder(work.lane, work.job.runtime, *(it.lookup for it in answers))
    measured = Measured(render(work.job, work.lane, work.cases, builder), [it.usage for it in answers if it.usage])
    return vault.totals_only(measured) if work.job.private else measured
