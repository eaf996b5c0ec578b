"""Answers from a report's rows, so that it can be scored again and nobody is asked."""

from collections import defaultdict, deque
from collections.abc import Iterable

from msgspec.structs import replace

from lanes.asking.inquiry import Answers, Inquiry
from lanes.asking.store import Store
from lanes.reports.judging import Rulings
from lanes.reports.report import Row
from lanes.runtimes import protocol
from lanes.types.runtime import Request
from lanes.types.verdict import FAILED, Judgement, Referral


def replies(rows: Iterable[Row], inquiry: Inquiry, *, is_function: bool) -> Answers:
    store = Store()
    alike: defaultdict[tuple[str, ...], deque[Request]] = defaultdict(deque)  # a report holds only the turns

    def noted(request: Request) -> Request:
        if (request.payload or request.edition) and not request.sample:
            alike[request.turns].append(request)
        return request

    store.backlog(map(noted, inquiry.requests))
    for row in rows:
        for transcripts in zip(*(sample.conversations for sample in row.each_sample()), strict=True):
            turns = transcripts[0].turns
            request = alike[turns].popleft() if alike.get(turns) else Request(turns)
            for sample, it in enumerate(transcripts):
                said, error = (it.baseline, it.baseline_error) if inquiry.role else (it.replies, it.error)
                outcome = protocol.outcome({"turns": said, "error": error, "kind": error}, len(turns))
                store.add([(request._replace(sample=sample), outcome)])
    store.give_up("incomplete")
    return Answers(store.get, is_function=is_function)


def rulings(rows: Iterable[Row]) -> Rulings:
    judged = {
        (row.id, at): replace(it, conversations=[])
        for row in rows
        for at, it in enumerate(row.each_sample())
        if it.judge
    }

    def recorded(sample: tuple[str, int], referral: Referral) -> Judgement:
        found = judged[sample].judgement(referral) if sample in judged else Judgement()
        return found if found.label else Judgement(FAILED)

    return recorded
