"""One conversation with a model, a function or a service, which keeps no state of its own or keeps it under an id."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

from lanes.runtimes.worker import placeholders, usual
from lanes.runtimes.worker.engine import Failed, Message, Turns
from lanes.runtimes.worker.metering import meter
from lanes.runtimes.worker.returned import field


def one_message(turns: Sequence[str]) -> str:
    """Changing the joining changes replies: raise the version's `PROTOCOL` with it."""
    return turns[0] if len(turns) == 1 else "\n".join(turns[:-1]) + "\n\n" + turns[-1]


class Exchange:
    def __init__(self, turns: Turns, *, turn_by_turn: bool, system: str = "") -> None:
        self.replies: list[object] = []
        self._history: list[Message] = []
        self._unsaid: list[str] = list(turns)
        if isinstance(turns[0], list):
            *self._history, last = turns[0]
            self._unsaid = [last["content"]]
        elif not turn_by_turn:  # one user message, because many chat templates refuse two in a row
            self._unsaid, self.replies = [one_message(turns)], [""] * (len(turns) - 1)
        if system:  # and they refuse a second system message too
            if self._history and self._history[0]["role"] == "system":
                system += "\n\n" + self._history.pop(0)["content"]
            self._history.insert(0, {"role": "system", "content": system})

    @property
    def finished(self) -> bool:
        return not self._unsaid

    @property
    def calls_left(self) -> int:
        return len(self._unsaid)

    def messages(self) -> list[Message]:
        """For the next call."""
        return [*self._history, {"role": "user", "content": self._unsaid[0]}]

    def add(self, reply: object, surface: str) -> None:
        self._history = [*self.messages(), {"role": "assistant", "content": surface}]
        del self._unsaid[0]
        self.replies.append(reply)


def reply_in(value: object, paths: Mapping[str, str]) -> object:
    """Also charges the tokens that the value reports."""
    if not paths:
        meter().charge(value)
        return usual.found_in(value)
    from lanes.runtimes.worker.paths import reply_by_paths  # only then is jmespath needed

    return reply_by_paths(value, paths)


def _new_id() -> str:
    from uuid import uuid4

    return str(uuid4())


def _users_turns(messages: Sequence[Message]) -> list[str]:
    """A system message opens the next of them. The service writes the assistant's side itself."""
    turns, opening = [], ""
    for message in messages:
        if message["role"] == "user":
            turns.append(opening + message["content"])
            opening = ""
        elif message["role"] == "system":
            opening += message["content"] + "\n\n"
    return turns


class Calls(Exchange):
    """With {conversation}, the other side remembers the conversation by its id, so each turn is a call."""

    def __init__(self, turns: Turns, used: Set[str], settings: Mapping[str, Any]) -> None:
        """`used` are the placeholders in the settings."""
        sessions, self._wanted = "conversation" in used, len(turns)
        if sessions and isinstance(turns[0], list) and used.isdisjoint(placeholders.LISTS):
            turns = _users_turns(turns[0])
        super().__init__(turns, turn_by_turn=sessions)
        self._id: object = _new_id() if sessions and "conversation" not in settings["reply"] else None
        self._documents = settings.get("documents", "")

    def values(self) -> dict[str, Any]:
        """For the placeholders of the next call."""
        messages = self.messages()
        return {
            "text": messages[-1]["content"],
            "messages": messages,
            "history": messages[:-1],
            "conversation": self._id,
            "documents": self._documents,
        }

    def hear(self, reply: object) -> None:
        self.add(reply, reply if isinstance(reply, str) else str(field(reply, "surface")))
        if self.finished:
            del self.replies[: -self._wanted]  # those to a case's history
        elif type(issued := field(reply, "conversation")) in (str, int) and issued != "":
            self._id = issued
        elif self._id is None:
            raise Failed("protocol", "`reply`: the path for `conversation` finds no id to send with the next turn")
