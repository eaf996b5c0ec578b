"""Asks cases that are in no file, through the cache and the budget, and grades only what the replies say."""

from collections.abc import Iterable

from lanes.asking.inquiry import Answers, Inquiry, Usage
from lanes.pipeline.build import Build
from lanes.pipeline.measure import Grading, Work
from lanes.pipeline.problems import judge_errors, raise_any
from lanes.reports.report import Row
from lanes.types.lane import Case


class Examiner:
    """No signal, replay, baseline or review counts: a new case has no review, and must be graded like an old one."""

    def __init__(self, build: Build, work: Work, samples: int, run: str = "") -> None:
        """Without a `run` of its own, it adds to that of the job."""
        self.run = run or work.job.name
        self._build, self._runtime = build, work.job.runtime._replace(samples=samples)
        text_only = self._runtime._replace(signals=frozenset(), deterministic=False)
        self._work = work._replace(job=work.job._replace(runtime=text_only), baseline=None, reviewed={})
        self.usages: list[Usage] = []

    def work_on(self, cases: Iterable[Case]) -> Work:
        return self._work.with_cases(cases)

    @property
    def asked(self) -> int:
        """Conversations with the runtime that the cache did not have."""
        return sum(usage.asked for usage in self.usages if usage.runtime.name == self._runtime.name)

    def rows(self, cases: Iterable[Case], label: str = "", *, patient: bool = False) -> list[list[Row]]:
        """For each case, a row for each sample. With a `label`, what is spent stays out of the lane's averages."""

        def ask(inquiry: Inquiry) -> Answers:
            subject = f"{inquiry.subject}, {label}" if label else inquiry.subject
            own = inquiry if inquiry.role else inquiry._replace(runtime=self._runtime, run=self.run)
            return self._build.ask(own._replace(subject=subject, patient=patient))

        grading = Grading(self.work_on(cases), ask)
        rows = [[it.row for it in samples] for samples in grading.cases()]
        self.usages += grading.usages
        raise_any(judge_errors(self._work.job, sum(any(row.judge_failed for row in samples) for samples in rows)))
        return rows
