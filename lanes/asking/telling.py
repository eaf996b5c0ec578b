"""What a runtime is told of a conversation, where it takes more than the turns' text."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import orjson
from blake3 import blake3

from lanes import limits
from lanes.runtimes.kinds import kind_of
from lanes.runtimes.settings import Hearing
from lanes.types.lane import Case, Lane
from lanes.types.runtime import Request, Runtime

Teller = Callable[[Case, Sequence[str]], str]
"""From a case and one of its conversations to `Request.told`."""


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


def label_of(place: str, lane: Lane, case: Case, turns: Sequence[str]) -> Label:
    """Of several conversations, each is named by its text: a number or a twin's name would say what is expected."""
    if len(lane.conversations(case)) > 1:
        return Label(place, f"{case['id']}~{blake3(orjson.dumps(turns)).hexdigest(4)}", "")
    question = case.get("question")
    return Label(place, case["id"], question if isinstance(question, str) and len(turns) == 1 else "")


def _teller(hearing: Hearing, place: str, lane: Lane) -> Teller | None:
    if hearing == "ids":
        return lambda case, turns: orjson.dumps(tuple(label_of(place, lane, case, turns))).decode()
    if hearing == "messages":
        return lambda case, _: orjson.dumps([messages]).decode() if (messages := lane.messages(case)) else ""
    return None


def teller(runtime: Runtime, place: str, lane: Lane) -> Teller | None:
    """None for a runtime that takes only text."""
    return _teller(kind_of(runtime.kind).hears(runtime), place, lane)


def every_request(place: str, lane: Lane, case: Case) -> Iterator[Request]:
    """All that a runtime of any kind, with any `samples`, could be asked for this case."""
    tellers = [_teller(hearing, place, lane) for hearing in ("text", "messages", "ids")]
    for turns in lane.conversations(case):
        for told in {tell(case, turns) if tell else "" for tell in tellers}:
            yield from (Request(tuple(turns), sample, told) for sample in range(limits.SAMPLES))
