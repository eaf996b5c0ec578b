"""One conversation with a function or a service, whose input is a template and whose reply may have any shape."""

from collections.abc import Mapping
from typing import Any

from lanes.runtimes.worker import placeholders, returned
from lanes.runtimes.worker.engine import Turns
from lanes.runtimes.worker.exchange import Exchange
from lanes.runtimes.worker.metering import tab


def paths_of(reply: str | Mapping[str, str]) -> Mapping[str, str]:
    """The setting `reply`, as a path for each field."""
    if isinstance(reply, str):
        return {"surface": reply} if reply else {}
    return reply


def reply_in(value: object, paths: Mapping[str, str]) -> object:
    """Also charges the tokens that the value tells of."""
    if not paths:
        tab().charge(value)
        return returned.usual(value)
    from lanes.runtimes.worker import paths as following

    return following.reply_in(value, paths)


def _new_id() -> str:
    from uuid import uuid4

    return str(uuid4())


class Calls(Exchange):
    """With `sessions`, the other side remembers the conversation by its id, so each turn is a call."""

    def __init__(self, turns: Turns, *, sessions: bool) -> None:
        super().__init__(turns, turn_by_turn=sessions)
        self._id = _new_id() if sessions else ""

    def values(self) -> dict[str, Any]:
        """For the placeholders of the next call."""
        return placeholders.of_a_call(self.messages(), self._id)

    def hear(self, reply: object) -> None:
        self.add(reply, reply if isinstance(reply, str) else str(returned.field(reply, "surface")))
