"""One job from end to end: cases, requests, replies, grades, rows, report. Every command measures here."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import orjson
from blake3 import blake3

from lanes.asking.inquiry import Answers, Ask, Inquiry, Usage
from lanes.asking.requests import requester
from lanes.build.holdouts import vault
from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.project.config import Project
from lanes.project.resolve import lane_of, reviews_of
from lanes.project.reviews import Review, Reviews
from lanes.project.selection import Job
from lanes.reports import judging
from lanes.reports.rows import ReplySource, RowMaker, Scored, is_replayed
from lanes.reports.writing import Rendered, Writer
from lanes.runtimes.handover import is_given_passages
from lanes.system import events
from lanes.types.lane import Case, Lane
from lanes.types.reply import from_stored
from lanes.types.runtime import Edition, Lookup, Request, Runtime

_BATCH_CASES = 10_000
_BATCH_CHARACTERS = 1 << 24
"""Graded cases wait in memory for the judge, so it is asked about so many at a time."""


class Work(NamedTuple):
    job: Job
    lane: Lane
    cases: Cases
    baseline: Runtime | None = None
    judge: Runtime | None = None
    reviewed: Mapping[str, Review] = {}
    editions: Mapping[str, Edition] = {}
    """By digest."""
    shown: Collection[str] | None = None
    """Where `cases` are only some: what the replies to all of them showed the runtime to offer."""

    def samples_asked(self, role: str) -> int:
        """Of each conversation. A replay is one."""
        if role:
            return 1
        return 2 if is_replayed(self.lane, self.job.runtime) else self.job.runtime.samples

    def _requests(self, runtime: Runtime, samples: int) -> Iterator[Request]:
        requests = requester(runtime, self.job.place)
        for case in self.cases:
            conversations = self.lane.conversations(case)
            for sample in range(samples):
                yield from requests(case, conversations, sample)

    def inquiries(self) -> Iterator[Inquiry]:
        """Of the runtime, then of its baseline."""
        job, baseline = self.job, self.baseline
        requests = self._requests(job.runtime, self.samples_asked(""))
        yield Inquiry(job.runtime, requests, job.name, patient=job.split != "public", editions=self.editions)
        if baseline:
            yield Inquiry(baseline, self._requests(baseline, 1), job.name, "baseline")

    def judging(self, judge: Runtime, graded: Iterable[Sequence[Scored]]) -> Inquiry:
        """What these cases leave pending."""
        referrals = (it for samples in graded for each in samples for it in each.referrals)
        requests = judging.requests(judge.kind, referrals)
        return Inquiry(judge, requests, self.job.name, "judge", patient=self.job.split != "public")

    def row_maker(self, replies: Lookup, baseline: Lookup | None = None, *, is_function: bool = False) -> RowMaker:
        runtime, place = self.job.runtime, self.job.place
        other = ReplySource(requester(self.baseline, place), baseline) if self.baseline and baseline else None
        own = ReplySource(requester(runtime, place), replies)
        if runtime.signals_assumed and is_function:
            runtime = runtime._replace(signals=frozenset())
        reviews = Reviews(self.lane, self.job.split, self.reviewed) if self.lane.takes_reviews else None
        shown = self._shown(replies) if self.shown is None else self.shown
        return RowMaker(self.lane, runtime, own, other, reviews=reviews, shown=shown)

    def _shown(self, replies: Lookup) -> set[str]:
        if not any(metric.rests_on for metric in self.lane.metrics):
            return set()
        from lanes.scoring.grounding.grounds import offered_by

        found = (it for it in map(replies, next(self.inquiries()).requests) if not isinstance(it, str))
        return offered_by(from_stored(orjson.loads(it)[-1]) for it in found if b'"sources":' in it or b'"steps":' in it)

    def with_cases(self, cases: Iterable[Case]) -> "Work":
        return self._replace(cases=Cases.of(cases))

    def mixed(self) -> list[Case]:
        """The order in which cases are asked when not all of them will be."""
        cases = list(self.cases)
        return [cases[at] for at in _mixed_places(self)]

    def limited(self, limit: int | None) -> "Work":
        """A higher limit keeps the cases of a lower one."""
        if limit is None:
            return self
        chosen = set(islice(_mixed_places(self), limit))
        return self.with_cases(case for at, case in enumerate(self.cases) if at in chosen)


_Ranked = tuple[bytes, Sequence[str], int]
"""A case's lot, its group in each grouping, and its place in the file."""


def _dealt(cases: Sequence[_Ranked], depth: int) -> Iterable[_Ranked]:
    """The groups of the first grouping take turns. Within each, so do those of the second, and so on."""
    if not cases or depth == len(cases[0][1]):
        return cases
    groups: dict[str, list[_Ranked]] = {}
    for case in cases:
        groups.setdefault(case[1][depth], []).append(case)
    return filter(None, chain.from_iterable(zip_longest(*(_dealt(group, depth + 1) for group in groups.values()))))


def _mixed_places(work: Work) -> Iterator[int]:
    """Seeded by the cases' ids, so that it is the same for every runtime, and in every run."""
    lane = work.lane
    ranked = [
        (blake3(orjson.dumps(case["id"])).digest(8), [lane.groups(case).get(it, "") for it in lane.groupings], at)
        for at, case in enumerate(work.cases)
    ]
    return (at for *_, at in _dealt(sorted(ranked), 0))


def _with_editions(work: Work) -> Work:
    job = work.job
    if not job.lane.contract.documents:
        return work
    from lanes.build import editing

    editions = editing.editions(job.lane, list(work.cases) if job.private else None)
    lane = editing.with_editions(job.lane, editions, gives_passages=is_given_passages(job.runtime))
    return work._replace(lane=lane, editions={it.digest: it for it in editions.values()})


@contextmanager
def prepared(project: Project, job: Job, limit: int | None = None, *, has_cases: bool = True) -> Iterator[Work]:
    """Use the work only inside the block, which for a holdout is its vault."""
    lane = lane_of(job.lane)
    if job.lane.contract.documents:
        is_given_passages(job.runtime)  # in the vault, its message would be withheld
    baseline = project.runtimes[job.runtime.baseline] if job.runtime.baseline and lane.refuses else None
    judge, reviewed = job.judge(project), reviews_of(job.lane, lane)
    if job.lane.contract.judge and not judge:
        remedy = "to allow that, write judge_holdout = true in its contract"
        events.warn(f'{job.name}: a holdout is not sent to the judge "{job.lane.contract.judge}"; {remedy}')
    if not job.private:
        cases = loading.load(job.source, lane.schema) if has_cases else Cases()
        yield _with_editions(Work(job, lane, cases, baseline, judge, reviewed)).limited(limit)
        return
    with vault.opened(job, lane) as cases:
        yield _with_editions(Work(job, lane, cases, baseline, judge, reviewed)).limited(limit)


def _batches(graded: Iterable[list[Scored]]) -> Iterator[list[list[Scored]]]:
    """At least one, so that a report always records which judge it had."""
    batch: list[list[Scored]] = []
    size = 0
    for samples in graded:
        if len(batch) == _BATCH_CASES or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(samples)
        size += sum(len(orjson.dumps([it.turns, it.replies])) for each in samples for it in each.row.conversations)
    yield batch


class Grading:
    """Asks the runtime and its baseline. Each reply then gets a grade, and the judge is asked what is left pending."""

    def __init__(self, work: Work, ask: Ask, rulings: judging.Rulings | None = None) -> None:
        """With `rulings`, the judge is not asked."""
        self._work, self._ask, self._rulings = work, ask, rulings
        self.usages: list[Usage] = []
        replies, *baseline = map(self._asked, work.inquiries())
        self.maker = work.row_maker(replies.lookup, *(it.lookup for it in baseline), is_function=replies.is_function)

    def _asked(self, inquiry: Inquiry) -> Answers:
        answers = self._ask(inquiry)
        if answers.usage:
            self.usages.append(answers.usage)
        return answers

    def cases(self) -> Iterator[list[Scored]]:
        """The samples of each."""
        work = self._work
        graded = self.maker.scored(work.cases)
        if work.judge is None:
            yield from graded
            return
        for batch in _batches(graded):
            rule = self._rulings or judging.rulings(work.judge, self._asked(work.judging(work.judge, batch)).lookup)
            for samples in batch:
                yield [it.settled(partial(rule, (it.row.id, at))) for at, it in enumerate(samples)]


class Measured(NamedTuple):
    rendered: Rendered
    usages: list[Usage]


class Earlier(NamedTuple):
    """What an earlier report still has to give, when nothing but its cases has changed."""

    other_cases: Cases
    rows: Iterable[tuple[bytes, bytes] | None]
    """For each case: its row and its tickets, or None for the next of `other_cases`."""


def measure(work: Work, ask: Ask, rulings: judging.Rulings | None = None, earlier: Earlier | None = None) -> Measured:
    grading = Grading(work._replace(cases=earlier.other_cases) if earlier else work, ask, rulings)
    if earlier and grading.maker.shown and len(earlier.other_cases) < len(work.cases):
        return measure(work, ask, rulings)  # the earlier rows took the runtime for one that has no sources
    writer, graded = Writer(work.job, work.lane, grading.maker), grading.cases()
    for row in earlier.rows if earlier else ():
        if row is None:
            writer.add(next(graded))
        else:
            writer.copy(*row)
    for samples in graded:
        writer.add(samples)
    rendered, usages = writer.finish(work.cases), grading.usages
    if work.job.private:
        return Measured(vault.totals_only(rendered), [it.counts_only() for it in usages])
    for at, inquiry in enumerate(work.inquiries() if earlier else ()):
        reused = writer.copied_conversations * work.samples_asked(inquiry.role)
        usages[at] = usages[at]._replace(cached=usages[at].cached + reused)
    return Measured(rendered, usages)
