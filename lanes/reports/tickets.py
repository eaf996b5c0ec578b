"""A ticket is the little that drawing a sample of reviews needs to know of one asking of a case."""

from collections.abc import Collection, Iterable, Sequence

import msgspec
from msgspec import Struct

from lanes.project import review_keys
from lanes.project.reviews import Review, Reviewed
from lanes.reports.rows import Scored
from lanes.reports.sequential import BAD, GOOD, OPEN
from lanes.system.spool import Spool
from lanes.types.lane import INVENTION, SUPPORT, Metric, Score
from lanes.types.verdict import JUDGE, UNSUPPORTED, UNSURE

ABSENT, DONE = " ", "."
"""Beside GOOD, BAD and OPEN: a metric that leaves the case out, and a reply that needs no further review."""
KEY_LENGTH = 16
"""So much of a review's key finds its tickets."""


class Ticket(Struct, array_like=True, gc=False):
    """Both twins of a case share one. Each of its texts has a mark for each metric, or for each reply."""

    before: str
    """For each graded metric, what the graders made of it."""
    now: str
    """The same, with its reviews."""
    judged: str = ""
    """GOOD for each metric that the judge decided. Empty if it decided none."""
    replies: str = ""
    """Empty after a runtime error."""
    keys: tuple[str, ...] = ()
    """Of the case, then of each reply's answer and of its claims."""
    verdicts: str = ""
    """The first letter of the review that each key had when it was scored, or ABSENT."""

    @property
    def is_unsure(self) -> bool:
        return OPEN in self.before

    @property
    def is_flagged(self) -> bool:
        return self.verdicts[:1].strip() != ""

    def is_judged(self, metric: int) -> bool:
        return self.judged[metric : metric + 1] == GOOD


def letter_of(review: Review | None) -> str:
    return review["verdict"][0] if review else ABSENT


def _mark(score: Score, metric: Metric) -> str:
    if (check := score.checks.get(metric.name)) is None:
        return ABSENT
    if not metric.counts_against(check):
        return GOOD
    return BAD if metric.counts_against((score.best_case or score.checks)[metric.name]) else OPEN


def _is_judged(score: Score, metric: str) -> bool:
    if metric == SUPPORT:
        return bool(score.checks.get(SUPPORT)) or any(it.fault == UNSUPPORTED for it in score.claims)
    return metric != INVENTION and score.by == JUDGE


def _state(score: Score, at: int, reply: Reviewed) -> str:
    grade, faults = score.grades[at], [it.fault for it in score.claims if it.conversation == at]
    if UNSURE in (grade.verdict, *faults[:1]):
        return OPEN
    if not faults and (reply.of_answer or (reply.of_claims and grade.verdict == grade.wanted)):
        return DONE
    return BAD if faults or grade.verdict != grade.wanted else GOOD


def of(scored: Scored, metrics: Sequence[Metric]) -> Ticket:
    now, before, it = scored.score, scored.by_the_graders, scored.reviewable
    marks = "".join([_mark(now, metric) for metric in metrics])
    ticket = Ticket(marks if before is now else "".join([_mark(before, metric) for metric in metrics]), marks)
    if it is None:
        return ticket
    judged = "".join([GOOD if scored.has_judge and _is_judged(before, metric.name) else ABSENT for metric in metrics])
    ticket.judged = judged.rstrip()
    ticket.replies = "".join([_state(now, at, reply) for at, reply in enumerate(it.replies)])
    lines = [(review_keys.of_case(it.case), it.flag)]
    for reply in it.replies:
        lines += [(reply.keys.of_answer, reply.of_answer), (reply.keys.of_claims, reply.of_claims)]
    ticket.keys = tuple(key[:KEY_LENGTH] for key, _ in lines)
    ticket.verdicts = "".join([letter_of(review if review and review["key"] == key else None) for key, review in lines])
    return ticket


_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(list[Ticket]).decode


def begun(shown: Collection[str]) -> Spool:
    """A report's tickets. The first line is what its replies showed the runtime to offer. Each row then has one."""
    spool = Spool()
    spool.append(_encode(sorted(shown)) + b"\n")
    return spool


def line(samples: Sequence[Ticket]) -> bytes:
    return _encode(samples) + b"\n"


def read(lines: Iterable[bytes]) -> tuple[list[str], list[Ticket]]:
    """What was shown, and the tickets of all samples of all rows."""
    rest = filter(None, lines)
    return msgspec.json.decode(next(rest), type=list[str]), [ticket for it in rest for ticket in _decode(it)]
