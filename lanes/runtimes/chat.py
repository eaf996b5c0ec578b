"""What the two chat kinds share: their settings, with their defaults."""

from collections.abc import Mapping
from typing import Any

from lanes.runtimes.settings import AS_MESSAGES, SWITCH, TEXT, Shape, whole_number

SYSTEM_PROMPT = (
    "Answer only from what has been said in this conversation. "
    "If the conversation does not give the answer, say that you do not know."
)

SHAPES: Mapping[str, Shape] = {
    "model": TEXT,
    "system_prompt": Shape(lambda value: value == "" or TEXT.accepts(value), 'text in quotes, or "" for none'),
    "turn_by_turn": SWITCH,
    "answer_line": SWITCH,
    AS_MESSAGES: SWITCH,
    "max_tokens": whole_number(1, 1_000_000),
}
DEFAULTS: Mapping[str, Any] = {
    "system_prompt": SYSTEM_PROMPT,
    "turn_by_turn": False,
    "answer_line": False,
    AS_MESSAGES: False,
}
