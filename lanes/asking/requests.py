"""From a case's conversations to what a runtime is sent for each, which is also its key in the cache."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import orjson
from blake3 import blake3

from lanes import limits
from lanes.runtimes.kinds import kind_of
from lanes.types.lane import Case, Conversation
from lanes.types.runtime import Request, Runtime

Requester = Callable[[Case, Sequence[Conversation], int], list[Request]]
"""From a case, its conversations and a sample's number."""


class Label(NamedTuple):
    """What a file of replies may call one conversation."""

    place: str
    """Like "faq/v1/public"."""
    id: str
    question: str
    """Without its context, history and choices. Empty where the lane has no such field."""

    @property
    def full_id(self) -> str:
        return f"{self.place}/{self.id}"


def labels(place: str, case: Case, conversations: Sequence[Conversation]) -> list[Label]:
    """Of several conversations, each is named by its content: a number or a twin's name would say what is expected."""
    if len(conversations) > 1:
        digests = (blake3(orjson.dumps(it.turns) + it.edition.encode()).hexdigest(4) for it in conversations)
        return [Label(place, f"{case['id']}~{digest}", "") for digest in digests]
    question = case.get("question")
    return [
        Label(place, case["id"], question if isinstance(question, str) and len(conversations[0].turns) == 1 else "")
    ]


def _as_text(_: Case, conversations: Sequence[Conversation], sample: int) -> list[Request]:
    return [Request(it.turns, sample, "", it.edition) for it in conversations]


def _as_messages(_: Case, conversations: Sequence[Conversation], sample: int) -> list[Request]:
    return [
        Request(it.turns, sample, orjson.dumps([it.messages]).decode() if it.messages else "", it.edition)
        for it in conversations
    ]


def _as_ids(place: str, case: Case, conversations: Sequence[Conversation], sample: int) -> list[Request]:
    pairs = zip(conversations, labels(place, case, conversations), strict=True)
    return [Request(it.turns, sample, orjson.dumps(tuple(label)).decode(), it.edition) for it, label in pairs]


def _requesters(place: str) -> dict[str, Requester]:
    return {"text": _as_text, "messages": _as_messages, "ids": partial(_as_ids, place)}


def requester(runtime: Runtime, place: str) -> Requester:
    return _requesters(place)[kind_of(runtime.kind).hears(runtime)]


def every_request(place: str, case: Case, conversations: Sequence[Conversation]) -> Iterator[Request]:
    """All that a runtime of any kind, with any `samples`, could be asked for this case."""
    for request in {it for requests in _requesters(place).values() for it in requests(case, conversations, 0)}:
        yield from (request._replace(sample=sample) for sample in range(limits.SAMPLES))
