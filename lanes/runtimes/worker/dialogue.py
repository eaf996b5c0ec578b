"""One conversation with a chat model: the messages for each call, and the replies that come of them."""

from collections.abc import Mapping
from typing import Any

from lanes.grading.answer_line import INSTRUCTION, answer_line
from lanes.grading.reasoning import MORE_TOKENS, UNFINISHED, without_reasoning
from lanes.runtimes.worker.engine import Failed, Turns

Message = dict[str, str]


class Dialogue:
    """Changing the wording or the joining here changes replies: raise `lanes.runtimes.declared.PROTOCOL` with it."""

    def __init__(self, turns: Turns, settings: Mapping[str, Any]) -> None:
        self.replies: list[object] = []
        self._typed = settings.get("answer_line")
        system = "\n\n".join(filter(None, [settings["system_prompt"], self._typed and INSTRUCTION]))
        self._history = [{"role": "system", "content": system}] if system else []
        self._unsaid = list(turns)
        if not settings["turn_by_turn"] and len(turns) > 1:
            # One user message, because many chat templates refuse two in a row.
            self._unsaid = ["\n".join(turns[:-1]) + "\n\n" + turns[-1]]
            self.replies = [""] * (len(turns) - 1)

    @property
    def finished(self) -> bool:
        return not self._unsaid

    def messages(self) -> list[Message]:
        return [*self._history, {"role": "user", "content": self._unsaid[0]}]

    def hear(self, text: str, *, truncated: bool = False, refused: bool = False) -> None:
        surface = without_reasoning(text)
        if surface is None:
            raise Failed("incomplete", UNFINISHED)
        surface = surface.strip()
        if truncated and not surface:
            raise Failed("incomplete", f"the token limit was reached before the answer began; {MORE_TOKENS}")
        self._history = [*self.messages(), {"role": "assistant", "content": surface}]
        del self._unsaid[0]
        reply = {"surface": surface, "truncated": truncated or None, "refused": refused or None}
        if line := self._typed and not truncated and answer_line(surface):  # a line that was cut off is no answer
            reply |= {"refused": True} if line.is_unknown else {"answer": line.answer}
        self.replies.append(reply)
