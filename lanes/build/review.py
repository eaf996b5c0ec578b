"""`lanes review`: which replies a person should look at, and how often the graders agreed with what they found."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lanes.build.measure import Work, prepared
from lanes.errors import LanesError
from lanes.project.review_keys import Keys
from lanes.project.reviews import Review, Reviews
from lanes.project.selection import Job, Selection
from lanes.reports import stored
from lanes.reports.report import Row
from lanes.system.disk import shown
from lanes.types.lane import Case, Observed
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, UNSURE, Grade


class Item(NamedTuple):
    """One reply that can be reviewed."""

    job: Job
    id: str
    twin: str
    asked: Sequence[str]
    reply: Reply
    expected: str
    right: str
    """The verdict that passes."""
    grade: Grade
    """What was said of it before any review."""
    keys: Sequence[str]
    """The one that it is saved under, then those that a sheet of an earlier release may have for it."""
    review: Review | None
    replaces: Review | None = None

    @property
    def key(self) -> str:
        return self.keys[0]

    def reviewed(self, verdict: str, note: str = "") -> "Item":
        """Where a refusal is expected, "correct" means that the reply is one."""
        verdict = ABSTAINED if (verdict, self.right) == (CORRECT, ABSTAINED) else verdict
        before = {"by": self.grade.by, "verdict": self.grade.verdict}
        review = {"key": self.key, "split": self.job.split, "case": self.id, "verdict": verdict, "before": before}
        review |= {name: text for name, text in (("twin", self.twin), ("note", note)) if text}
        return self._replace(review=review, replaces=self.review)


def _of_row(work: Work, reviews: Reviews | None, case: Case, row: Row) -> Iterator[Item]:
    replies = row.replies()
    score = work.lane.score(case, Observed(replies))
    if score.pending:
        score = score.pending.settle(row.judgement)
    found = reviews.of(case, replies) if reviews else [None] * len(replies)
    for at, grade in enumerate(score.grades):
        reply, transcript, review = replies[at][-1], row.conversations[at], found[at]
        keys, twin, right = list(Keys(at, reply).all(case)), transcript.name or "", grade.wanted
        match review:  # the judge is not asked about a reply that has a review, so its verdict is kept there
            case {"before": {"by": str(by), "verdict": str(verdict)}} if (by, verdict) != (grade.by, grade.verdict):
                grade = Grade(verdict, "as it stood when it was reviewed", by=by)
        asked = [f"[Its edition says: {transcript.edit}]", *transcript.turns] if transcript.edit else transcript.turns
        yield Item(work.job, case["id"], twin, asked, reply, row.expected, right, grade, keys, review)


def _of_job(selection: Selection, job: Job) -> Iterator[Item]:
    with prepared(selection.project, job) as work:
        if stored.read(job.path).cases_sha256 != work.cases.sha256():
            raise LanesError(f"{shown(job.path)} is of other cases than {shown(job.source)}; run `doit` first")
        reviews = work.reviews()
        try:
            for case, row in zip(work.cases, stored.rows(job.path), strict=True):
                for sample in row.each_sample():
                    yield from () if sample.error else _of_row(work, reviews, case, sample)
        except (KeyError, TypeError, ValueError, IndexError):
            raise stored.DamagedReport(job.path, "it is damaged") from None


def items_of(selection: Selection, jobs: Sequence[Job]) -> dict[str, Item]:
    """By key, from the reports on disk. Nothing is asked."""
    items: dict[str, Item] = {}
    for job in jobs:
        for item in _of_job(selection, job):
            items.setdefault(item.key, item)
    return items


def queue(items: Sequence[Item], sample: int, seed: str, *, again: bool = False) -> list[Item]:
    """The unsure, then the failing, then a sample of those that passed: only that can show a false pass."""
    passed = [item for item in items if item.grade.verdict == item.right]
    passed.sort(key=lambda item: hashlib.sha256(f"{seed!a}{item.key}".encode()).digest())
    others = sorted((it for it in items if it.grade.verdict != it.right), key=lambda it: it.grade.verdict != UNSURE)
    return [item for item in (*others, *passed[:sample]) if again or not item.review]


def agreement(items: Sequence[Item]) -> dict[str, tuple[int, int]]:
    """For each grader, and for UNSURE: on how many reviewed replies it was right, and of how many."""
    agreed: Counter[str] = Counter()
    decided: Counter[str] = Counter()
    for item in items:
        if item.review:
            by = UNSURE if item.grade.verdict == UNSURE else item.grade.by
            decided[by] += 1
            agreed[by] += item.grade.verdict == item.review["verdict"]
    return {by: (agreed[by], number) for by, number in decided.items()}
