"""One job from end to end: cases, conversations, replies, scores, report."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.errors import LanesError
from lanes.pipeline.session import Session, Usage
from lanes.project.config import Project
from lanes.project.resolve import lane_of
from lanes.project.selection import Job
from lanes.reports import writing
from lanes.reports.rows import RowBuilder, is_replayed
from lanes.reports.writing import Rendered
from lanes.system.disk import shown
from lanes.system.muting import muted
from lanes.types.lane import Lane
from lanes.types.runtime import Runtime


class Work(NamedTuple):
    job: Job
    lane: Lane
    cases: Cases
    baseline: Runtime | None

    def conversations(self) -> Iterator[list[str]]:
        for case in self.cases:
            yield from self.lane.conversations(case)

    @property
    def askings(self) -> list[tuple[Runtime, Sequence[int]]]:
        """Which runtimes are asked, for which replays."""
        runtime = self.job.runtime
        own: tuple[Runtime, Sequence[int]] = (runtime, (0, 1) if is_replayed(self.lane, runtime) else (0,))
        return [own, (self.baseline, (0,))] if self.baseline else [own]


class Measured(NamedTuple):
    report: Rendered
    used: Sequence[tuple[Session, Usage]]


@contextmanager
def _withheld() -> Iterator[None]:
    """A user's scorer may print or raise the text of a case."""
    try:
        with muted():
            yield
    except Exception:
        raise LanesError("the scorer failed on a holdout case, whose text is withheld; try it on split=dev") from None


def _discreet(function: Callable[..., Any]) -> Callable[..., Any]:
    return _withheld()(function)


def prepare(project: Project, job: Job) -> Work:
    lane = lane_of(job.lane)
    if job.private and job.lane.contract.scorer:
        lane = replace(lane, conversations=_discreet(lane.conversations), score=_discreet(lane.score))
    baseline = project.runtimes[job.runtime.baseline] if job.runtime.baseline and lane.refuses else None
    cases = loading.load(job.source, lane.schema, private=job.private)
    for plain in job.lane.left_plain if job.private and not job.external else ():
        if loading.load(plain, lane.schema, private=True).sha256() != cases.sha256():
            raise LanesError(
                f"{shown(plain)} has other cases than {shown(job.source)}; remove the plain file or, "
                "to keep its cases, delete the sealed one and run `lanes seal` again"
            )
    return Work(job, lane, cases, baseline)


def ask(work: Work, session_of: Callable[[Runtime], Session]) -> tuple[RowBuilder, list[tuple[Session, Usage]]]:
    used = []
    for runtime, replays in work.askings:
        session, is_baseline = session_of(runtime), runtime is work.baseline
        label = f"{work.job.name}{' (baseline)' * is_baseline}"
        used.append(
            (
                session,
                session.fill(
                    work.conversations(), replays, label, optional=is_baseline, patient=work.job.split != "public"
                ),
            )
        )
    return RowBuilder(
        work.lane, work.job.runtime, used[0][0].lookup, used[1][0].lookup if work.baseline else None
    ), used


def measure(work: Work, session_of: Callable[[Runtime], Session]) -> Measured:
    scorer, used = ask(work, session_of)
    report = writing.render(work.job, work.lane, work.cases, scorer)
    for session, _ in used:
        session.check_unchanged()
    return Measured(report, used)
