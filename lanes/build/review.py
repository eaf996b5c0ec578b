"""`lanes review`: which replies a person should look at, and how often the graders agreed with what they found."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lanes.build.measure import Work, prepared
from lanes.errors import LanesError
from lanes.project.review_keys import Keys
from lanes.project.reviews import OF_CLAIMS, Review, Reviews
from lanes.project.selection import Job, Selection
from lanes.reports import stored
from lanes.reports.report import Row
from lanes.scoring.answers import is_unlabelled
from lanes.system.disk import shown
from lanes.types.lane import INVENTION, Case, Observed
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, SUPPORTED, UNSUPPORTED, UNSURE, WRONG, Fault, Grade


class Claims(NamedTuple):
    """Whether its grounds support a reply, which is reviewed beside whether it is right."""

    key: str
    faults: Sequence[Fault]
    is_open: bool
    """A claim is at fault, or nothing else can be said of the reply."""
    review: Review | None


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
    claims: Claims | None
    """None if it has no grounds."""

    @property
    def asks_for_support(self) -> bool:
        """The person is shown its grounds, so that their verdict is also on those."""
        return bool(self.claims and self.claims.is_open and not self.claims.review)

    @property
    def is_done(self) -> bool:
        is_settled = self.grade.verdict == self.right and self.claims and self.claims.review
        return bool(self.review or is_settled) and not self.asks_for_support

    @property
    def key(self) -> str:
        """For a sheet, whose verdict on support must not outlive the sources that it showed."""
        return self.claims.key if self.claims and self.asks_for_support else self.keys[0]

    def _review(self, key: str, verdict: str, note: str) -> Review:
        review = {"key": key, "split": self.job.split, "case": self.id, "verdict": verdict}
        return review | {name: text for name, text in (("twin", self.twin), ("note", note)) if text}

    def reviewed(self, verdict: str, note: str = "", key: str = "") -> "Item":
        """Where a refusal is expected, "correct" means that the reply is one. `key` is the one that a sheet has."""
        verdict = ABSTAINED if (verdict, self.right) == (CORRECT, ABSTAINED) else verdict
        item = self
        if self.claims and (verdict in OF_CLAIMS or (key or self.key) == self.claims.key):
            support = UNSUPPORTED if verdict in (UNSUPPORTED, WRONG) else SUPPORTED
            item = item._replace(claims=self.claims._replace(review=self._review(self.claims.key, support, note)))
        if verdict in OF_CLAIMS:
            return item
        before = {"by": self.grade.by, "verdict": self.grade.verdict}
        return item._replace(review=self._review(self.keys[0], verdict, note) | {"before": before})

    def changes(self, earlier: "Item") -> Iterator[tuple[Review, Review | None]]:
        """Each review that it has gained, with the one that this replaces."""
        pairs = [(it.review, it.claims and it.claims.review) for it in (self, earlier)]
        return ((new, old) for new, old in zip(*pairs, strict=True) if new and new is not old)


def _of_row(work: Work, reviews: Reviews | None, case: Case, row: Row) -> Iterator[Item]:
    replies = row.replies()
    score = work.lane.score(case, Observed(replies))
    if score.pending:
        score = score.pending.settle(row.judgement)
    found = reviews.of(case, replies) if reviews else [None] * len(replies)
    of_claims = reviews.of_claims(case, replies) if reviews else [None] * len(replies)
    for at, grade in enumerate(score.grades):
        reply, transcript, review = replies[at][-1], row.conversations[at], found[at]
        keys, twin, right = list(Keys(at, reply).all(case)), transcript.name or "", grade.wanted
        match review:  # the judge is not asked about a reply that has a review, so its verdict is kept there
            case {"before": {"by": str(by), "verdict": str(verdict)}} if (by, verdict) != (grade.by, grade.verdict):
                grade = Grade(verdict, "as it stood when it was reviewed", by=by)
        asked = [f"[Its edition says: {transcript.edit}]", *transcript.turns] if transcript.edit else transcript.turns
        faults = row.faults_of(at)
        claims = Claims(Keys(at, reply).of_claims(case), faults, bool(faults) or is_unlabelled(case), of_claims[at])
        grounded = None if row.checks.get(INVENTION) is None else claims
        yield Item(work.job, case["id"], twin, asked, reply, row.expected, right, grade, keys, review, grounded)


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
    ranked: list[list[Item]] = [[], [], []]
    for item in items:
        verdicts = (
            {item.grade.verdict, *(it.fault for it in item.claims.faults)} if item.claims else {item.grade.verdict}
        )
        is_overruled = again and item.claims and item.claims.review
        ranked[0 if UNSURE in verdicts else 1 if verdicts != {item.right} or is_overruled else 2].append(item)
    unsure, failing, passed = ranked
    passed.sort(key=lambda item: hashlib.sha256(f"{seed!a}{item.keys[0]}".encode()).digest())
    return [item for item in (*unsure, *failing, *passed[:sample]) if again or not item.is_done]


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
