"""One job from end to end: cases, requests, replies, rows, report. Build, verify, try and audit all measure here."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from lanes.asking.inquiry import Ask, Inquiry, Usage
from lanes.asking.telling import teller
from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.holdouts import vault
from lanes.project.config import Project
from lanes.project.resolve import lane_of, reviews_of
from lanes.project.reviews import Review, Reviews
from lanes.project.selection import Job
from lanes.reports import judging
from lanes.reports.rows import RowBuilder, Source, is_replayed
from lanes.reports.writing import Measured, render
from lanes.system import events
from lanes.types.lane import Case, Lane
from lanes.types.runtime import Lookup, Request, Runtime
from lanes.types.verdict import Referral


class Work(NamedTuple):
    job: Job
    lane: Lane
    cases: Cases
    baseline: Runtime | None = None
    judge: Runtime | None = None
    reviewed: Mapping[str, Review] = {}

    def _requests(self, runtime: Runtime, samples: range) -> Iterator[Request]:
        tell = teller(runtime, self.job.place, self.lane)
        for case in self.cases:
            for turns in self.lane.conversations(case):
                for sample in samples:
                    yield Request(tuple(turns), sample, tell(case, turns) if tell else "")

    def inquiries(self) -> Iterator[Inquiry]:
        """Of the runtime, then of its baseline."""
        job, runtime, baseline = self.job, self.job.runtime, self.baseline
        samples = range(2 if is_replayed(self.lane, runtime) else runtime.samples)
        yield Inquiry(runtime, self._requests(runtime, samples), job.name, patient=job.split != "public")
        if baseline:
            yield Inquiry(baseline, self._requests(baseline, range(1)), job.name, "baseline")

    def with_cases(self, cases: Iterable[Case]) -> "Work":
        return self._replace(cases=Cases.of(cases))

    def reviews(self) -> Reviews | None:
        return Reviews(self.lane, self.job.split, self.reviewed) if self.reviewed else None

    def source(self, runtime: Runtime, replies: Lookup) -> Source:
        return Source(replies, teller(runtime, self.job.place, self.lane))

    def referrals(self, replies: Lookup) -> Iterator[Referral]:
        """What scoring these replies would put to a judge."""
        referred: list[Referral] = []
        source = self.source(self.job.runtime, replies)
        builder = RowBuilder(
            self.lane, self.job.runtime, source, reviewed=self.reviews(), rulings=lambda _, it: referred.append(it)
        )
        for case in self.cases:
            builder.samples(case)
            yield from referred
            referred.clear()

    def judging(self, judge: Runtime, replies: Lookup) -> Inquiry:
        method, job = judging.method_of(judge.kind), self.job
        requests = (Request(turns) for it in self.referrals(replies) for turns in method.conversations(it))
        return Inquiry(judge, requests, job.name, "judge", patient=job.split != "public")


@contextmanager
def prepared(project: Project, job: Job) -> Iterator[Work]:
    """Use the work only inside the block, which for a holdout is its vault."""
    lane = lane_of(job.lane)
    baseline = project.runtimes[job.runtime.baseline] if job.runtime.baseline and lane.refuses else None
    grading = job.judge(project), reviews_of(job.lane, lane)
    if job.lane.contract.judge and not grading[0]:
        remedy = "to allow that, write judge_holdout = true in its contract"
        events.warn(f'{job.name}: a holdout is not sent to the judge "{job.lane.contract.judge}"; {remedy}')
    if not job.private:
        yield Work(job, lane, loading.load(job.source, lane.schema), baseline, *grading)
        return
    with vault.opened(job, lane) as (lane, cases):
        yield Work(job, lane, cases, baseline, *grading)


def builder_for(work: Work, ask: Ask, rulings: judging.Rulings | None = None) -> tuple[RowBuilder, list[Usage]]:
    """Asks all that scoring the cases takes. With `rulings`, the judge is not asked."""
    runtime, answers, sources = work.job.runtime, [], []
    for inquiry in work.inquiries():
        answers.append(ask(inquiry))
        sources.append(work.source(inquiry.runtime, answers[-1].lookup))
    if runtime.signals_assumed and answers[0].is_function:
        runtime = runtime._replace(signals=frozenset())
    if work.judge and not rulings:
        answers.append(ask(work.judging(work.judge, answers[0].lookup)))
        rulings = judging.rulings(work.judge, answers[-1].lookup)
    builder = RowBuilder(work.lane, runtime, *sources, reviewed=work.reviews(), rulings=rulings)
    return builder, [it.usage for it in answers if it.usage]


def measure(work: Work, ask: Ask, rulings: judging.Rulings | None = None) -> Measured:
    builder, usages = builder_for(work, ask, rulings)
    measured = Measured(render(work.job, work.lane, work.cases, builder), usages)
    return vault.totals_only(measured) if work.job.private else measured
