"""One conversation with something that keeps no state of its own, or keeps it under an id."""

from collections.abc import Sequence

from lanes.runtimes.worker.engine import Message, Turns


def one_message(turns: Sequence[str]) -> str:
    """Changing the joining changes replies: raise `lanes.runtimes.declared.PROTOCOL` with it."""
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
