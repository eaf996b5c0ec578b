"""What the two chat kinds share: their settings, and how a conversation becomes messages."""

from collections.abc import Mapping
from typing import Any

from lanes.runtimes.settings import SWITCH, TEXT, Runtime, Shape

SYSTEM_PROMPT = (
    "Answer only from what has been said in this conversation. "
    "If the conversation does not give the answer, say that you do not know."
)

SHAPES: Mapping[str, Shape] = {
    "model": TEXT,
    "system_prompt": Shape(lambda value: value == "" or TEXT.accepts(value), 'text in quotes, or "" for none'),
    "turn_by_turn": SWITCH,
}
DEFAULTS: Mapping[str, Any] = {"system_prompt": SYSTEM_PROMPT, "turn_by_turn": False}


def unconstrained(runtime: Runtime) -> Mapping[str, Any]:
    return {**runtime.own, "system_prompt": ""}
