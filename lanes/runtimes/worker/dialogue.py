"""One conversation with a chat model: its system prompt, and the replies that come of its text."""

from collections.abc import Mapping
from typing import Any

from lanes.runtimes.worker.engine import Failed, Turns
from lanes.runtimes.worker.exchange import Exchange
from lanes.text.answer_line import INSTRUCTION, answer_line
from lanes.text.reasoning import MORE_TOKENS, UNFINISHED, without_reasoning


class Dialogue(Exchange):
    """Changing the wording here changes replies: raise the version's `PROTOCOL` with it."""

    def __init__(self, turns: Turns, settings: Mapping[str, Any]) -> None:
        self._typed = settings.get("answer_line")
        system = "\n\n".join(filter(None, [settings["system_prompt"], self._typed and INSTRUCTION]))
        super().__init__(turns, turn_by_turn=settings["turn_by_turn"], system=system)

    def hear(self, text: str, *, truncated: bool = False, refused: bool = False, **grounds: object) -> None:
        surface = without_reasoning(text)
        if surface is None:
            raise Failed("incomplete", UNFINISHED)
        surface = surface.strip()
        if truncated and not surface:
            raise Failed("incomplete", f"the token limit was reached before the answer began; {MORE_TOKENS}")
        reply = {"surface": surface, "truncated": truncated or None, "refused": refused or None, **grounds}
        if line := self._typed and not truncated and answer_line(surface):  # a line that was cut off is no answer
            reply |= {"refused": True} if line.is_unknown else {"answer": line.answer}
        self.add(reply, surface)
