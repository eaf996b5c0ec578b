"""One conversation with a chat model: the messages for each call, and the replies that come of them."""

import re
from collections.abc import Mapping
from typing import Any

from lanes.runtimes.worker.engine import Failed, Turns

Message = dict[str, str]

OPENS_REASONING = "<think>"
_CLOSES_REASONING = "</think>"
_REASONING = re.compile(f"{OPENS_REASONING}.*?{_CLOSES_REASONING}", re.DOTALL)
MORE_TOKENS = "raise `max_tokens`, or turn the model's reasoning off"


def without_reasoning(text: str) -> str:
    """What the model said once it had finished thinking."""
    if text.rfind(OPENS_REASONING) > text.rfind(_CLOSES_REASONING):
        raise Failed("incomplete", f"the reply ends inside a {OPENS_REASONING} block; {MORE_TOKENS}")
    # Some chat templates open the block in the prompt, so that the reply only closes it.
    return _REASONING.sub("", text).rpartition(_CLOSES_REASONING)[2].strip()


class Dialogue:
    """Changing the wording or the joining here changes replies: raise `lanes.runtimes.declared.PROTOCOL` with it."""

    def __init__(self, turns: Turns, settings: Mapping[str, Any]) -> None:
        self.replies: list[object] = []
        self._history = [{"role": "system", "content": settings["system_prompt"]}] if settings["system_prompt"] else []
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
        if truncated and not surface:
            raise Failed("incomplete", f"the token limit was reached before the answer began; {MORE_TOKENS}")
        self._history = [*self.messages(), {"role": "assistant", "content": surface}]
        del self._unsaid[0]
        self.replies.append({"surface": surface, "truncated": truncated or None, "refused": refused or None})
