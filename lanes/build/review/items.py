"""One reply as a reviewer meets it, and the lines of reviews.jsonl that a verdict on it changes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from lanes.project import review_keys
from lanes.project.reviews import FLAGGED, FORMAT, OF_ANSWER, OF_CLAIMS, Change, Review, Reviewed
from lanes.project.selection import Job
from lanes.reports.rows import Scored
from lanes.scoring.answers import is_unlabelled
from lanes.types.lane import INVENTION, Case, Conversation, Lane
from lanes.types.reply import Reply
from lanes.types.verdict import (
    ABSTAINED,
    CORRECT,
    INVENTED,
    JUDGE,
    MISCITED,
    RULES,
    SUPPORTED,
    UNSUPPORTED,
    UNSURE,
    WRONG,
    Fault,
    Grade,
)


class Claims(NamedTuple):
    """Whether its grounds support a reply, which is reviewed beside whether it is right."""

    faults: Sequence[Fault]
    grade: Grade
    """Before any review: SUPPORTED, UNSUPPORTED or UNSURE."""


class Item(NamedTuple):
    job: Job
    case: Case
    conversation: Conversation
    reply: Reply
    expected: str
    sought: Sequence[str]
    grade: Grade
    """Before any review."""
    claims: Claims | None
    """None if it has no grounds."""
    reviewed: Reviewed
    flag: Review | None

    @property
    def has_an_answer(self) -> bool:
        """Its case says what a right reply is."""
        return not is_unlabelled(self.case)

    @property
    def is_about_claims(self) -> bool:
        """One is at fault, or nothing else can be said of the reply. A verdict on it is then also on its claims."""
        return bool(self.claims and (self.claims.grade.verdict != SUPPORTED or not self.has_an_answer))

    @property
    def sheet_key(self) -> str:
        """A sheet's verdict on claims must not outlive the sources that it showed."""
        keys = self.reviewed.keys
        return keys.of_claims if self.is_about_claims and not self.reviewed.of_claims else keys.of_answer

    @property
    def reviews(self) -> list[Review]:
        return [it for it in (self.reviewed.of_answer, self.reviewed.of_claims, self.flag) if it]

    @property
    def note(self) -> str:
        return next((str(it["note"]) for it in self.reviews if it.get("note")), "")

    @property
    def disagrees(self) -> bool:
        """A review overrules what a grader had decided."""
        pairs = ((self.reviewed.of_answer, self.grade), (self.reviewed.of_claims, self.claims and self.claims.grade))
        return any(review and grade and grade.verdict not in (UNSURE, review["verdict"]) for review, grade in pairs)

    def is_answered_by(self, verdicts: Collection[str]) -> bool:
        """A flag leaves the reply to be judged, and so does a verdict on its claims, unless any answer will do."""
        return any(it in OF_ANSWER or (it in OF_CLAIMS and not self.has_an_answer) for it in verdicts)

    def with_reviews(self, by_key: Mapping[str, Review]) -> "Item":
        """As the file has them now."""
        keys, older, _ = self.reviewed
        of_answer = by_key.get(keys.of_answer) or (by_key.get(older["key"]) if older else None)
        reviewed = Reviewed(keys, of_answer, by_key.get(keys.of_claims))
        return self._replace(reviewed=reviewed, flag=by_key.get(review_keys.of_case(self.case)))

    def _change(self, old: Review | None, key: str, verdict: str, note: str | None, grade: Grade | None) -> Change:
        new = {**(old or {}), "format": FORMAT, "key": key, "split": self.job.split, "case": self.case["id"]}
        new |= {"verdict": verdict} | ({} if note is None else {"note": note})
        if grade:
            judge = self.job.lane.contract.judge
            new |= {"twin": self.conversation.name, "runtime": self.job.runtime.name}
            new.setdefault("before", {"by": grade.by, "verdict": grade.verdict} | ({"judge": judge} if judge else {}))
        return Change(old, {name: it for name, it in new.items() if it or name not in ("twin", "note")})

    def noted(self, note: str) -> Iterator[Change]:
        """A flag keeps its own, which is for the case's author, once the reply has a verdict."""
        for old in [it for it in self.reviews if it is not self.flag] or self.reviews:
            yield Change(old, {name: it for name, it in (old | {"note": note}).items() if it or name != "note"})

    def changes(self, verdicts: Collection[str], note: str | None = None, sheet_key: str = "") -> Iterator[Change]:
        """For at most one verdict on its answer, one on its claims, and a flag. Without a `note`, the old one stays."""
        keys, of_answer, of_claims = self.reviewed
        answer = next((it for it in verdicts if it in OF_ANSWER), None)
        support = next((it for it in verdicts if it in OF_CLAIMS), None)
        if answer:  # where a refusal is expected, "correct" means that the reply is one
            verdict = ABSTAINED if (answer, self.grade.wanted) == (CORRECT, ABSTAINED) else answer
            yield self._change(of_answer, keys.of_answer, verdict, note, self.grade)
            if sheet_key == keys.of_claims if sheet_key else self.is_about_claims or of_claims:
                support = support or (UNSUPPORTED if answer == WRONG else SUPPORTED)
        if support and self.claims:
            yield self._change(of_claims, keys.of_claims, support, note, self.claims.grade)
        if FLAGGED in verdicts:
            yield self._change(self.flag, review_keys.of_case(self.case), FLAGGED, note, None)


def _claims(faults: Sequence[Fault], *, is_judged: bool) -> Claims:
    kinds = {it.fault for it in faults}
    by_rules = bool(kinds & {INVENTED, MISCITED})
    verdict = UNSUPPORTED if kinds - {UNSURE} else UNSURE if kinds else SUPPORTED
    return Claims(faults, Grade(verdict, "", by=JUDGE if is_judged and not by_rules else RULES))


def of(job: Job, lane: Lane, scored: Scored) -> list[Item]:
    """One for each conversation, and none after a runtime error."""
    if (it := scored.reviewable) is None:
        return []
    score, items = scored.by_the_graders, []
    is_judged = scored.has_judge and job.lane.contract.support
    for at, (said, reviewed) in enumerate(zip(scored.row.replies(), it.replies, strict=True)):
        faults = [fault for fault in score.claims if fault.conversation == at]
        claims = None if score.checks.get(INVENTION) is None else _claims(faults, is_judged=is_judged)
        asked = it.case, it.conversations[at], said[-1], scored.row.expected, lane.sought(it.case)
        items.append(Item(job, *asked, score.grades[at], claims, reviewed, it.flag))
    return items
