"""What the two chat kinds share: their settings, with their defaults."""

from collections.abc import Mapping
from typing import Any

from lanes.runtimes.settings import AS_MESSAGES, SWITCH, TEXT, Shape, whole_number

SYSTEM_PROMPT = (
    "Answer only from what has been said in this conversation. "
    "If the conversation does not give the answer, say that you do not know."
)

CHAT_SHAPES: Mapping[str, Shape] = {
    "model": TEXT,
    "system_prompt": Shape(lambda value: value == "" or TEXT.accepts(value), 'text in quotes, or "" for none'),
    "turn_by_turn": SWITCH,
    "answer_line": SWITCH,
    AS_MESSAGES: SWITCH,
    "max_tokens": whole_number(1, 1_000_000),
}
CHAT_DEFAULTS: Mapping[str, Any] = {
    "system_prompt": SYSTEM_PROMPT,
    "turn_by_turn": False,
    "answer_line": False,
    AS_MESSAGES: False,
}


def implied(table: Mapping[str, Any]) -> dict[str, Any]:
    """The settings whose default depends on others. They count in the version as if the user had written them."""
    found: dict[str, Any] = {}
    if table.get("system_prompt", SYSTEM_PROMPT) == SYSTEM_PROMPT and "answer_line" not in table:
        found["answer_line"] = True  # a prompt of the user's own is what they mean to measure, and is left as it is
    unset = table.get("unset")
    is_chosen = "temperature" in (*table.get("parameters", ()), *(unset or ())) or unset == []
    if table.get("samples", 1) > 1 and not is_chosen:
        found["unset"] = [*(unset or ()), "temperature"]  # at 0, the samples would be paid for and all alike
    return found
