"""Who speaks in a list of messages, as providers and LangChain write them."""

from collections.abc import Sequence
from typing import Any

from lanes.runtimes.worker.returned import ABSENT, field

USER, ASSISTANT, TOOL, SYSTEM = "user", "assistant", "tool", "system"
_SPEAKERS = {
    **dict.fromkeys(("user", "human"), USER),
    **dict.fromkeys(("assistant", "ai", "model"), ASSISTANT),
    **dict.fromkeys(("tool", "function"), TOOL),
    **dict.fromkeys(("system", "developer"), SYSTEM),
}


def speaker_named(word: object) -> str:
    """A library may give an enum, and LangChain the name of a class."""
    word = getattr(word, "value", word)
    return _SPEAKERS.get(word.lower().removesuffix("chunk").removesuffix("message"), "") if type(word) is str else ""


def unwrapped(item: Any) -> Any:
    """Out of what LangChain puts around an object that it saves, and LangGraph around a message that it streams."""
    if isinstance(item, (list, tuple)) and len(item) == 2:
        if isinstance(item[0], str) and speaker_named(item[0]):
            return {"role": item[0], "content": item[1]}
        return first if speaker(first := unwrapped(item[0])) and not speaker(item[1]) else item
    if not isinstance(item, dict):
        return item
    match item:
        case {"lc": _, "id": [*_, name], "kwargs": dict(inner)} | {"type": name, "data": {"content": _} as inner}:
            return inner if "type" in inner else {**inner, "type": name}
    return item


def parts_of(message: object) -> Sequence[object]:
    parts = field(message, "parts") or field(message, "content")
    return parts if isinstance(parts, (list, tuple)) else ()


def speaker(item: object) -> str:
    """Empty for what is no message. Anthropic has a tool's result in a message of the user's."""
    who = speaker_named(field(item, "role"))
    if not who and field(item, "content", ABSENT) is not ABSENT:
        who = speaker_named(field(item, "type"))
    is_result = (field(it, "type") == "tool_result" or field(it, "toolResult") for it in parts_of(item))
    is_geminis = (field(it, "functionResponse") or field(it, "function_response") for it in parts_of(item))
    return TOOL if who == USER and (any(is_result) or any(is_geminis)) else who


def is_chunk(message: object) -> bool:
    return str(field(message, "type")).endswith("Chunk")


def after_the_question(items: Sequence[Any]) -> Sequence[Any]:
    """What came before the user's last message belongs to earlier replies."""
    return items[next((at for at in range(len(items), 0, -1) if speaker(items[at - 1]) == USER), 0) :]
