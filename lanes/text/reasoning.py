"""Takes a model's reasoning out of its reply. What it only thought is never graded."""

import re
from typing import Any

from lanes.types.reply import Reply, from_stored

MORE_TOKENS = "raise `max_tokens`, or turn the model's reasoning off"
UNFINISHED = f"the reply ends inside its reasoning; {MORE_TOKENS}"

CHANNEL = "<|channel|>"
TAG = (
    r"(?i:[<◁](/?)(?:seed:)?(?:think|thinking|thought|reasoning|scratchpad)[>▷])"
    r"|\[(/?)THINK\]|<\|(?:begin|(end))_of_thought\|>"
)
"""One of its groups matches in a tag that closes a block."""
HARMONY = r"<\|(?:channel|message|start|end|return|call)\|>"

_QUOTES = "`'\"“‘"


def may_hold_reasoning(text: str) -> bool:
    """A quick test that spares nearly every reply the search."""
    return "<" in text or "THINK]" in text or "◁" in text or "assistantfinal" in text


def _is_mentioned(tag: re.Match[str], *, inside: bool) -> bool:
    """A tag in quotes, or one that stands as a word in a sentence, is talked about and not used."""
    before, after = tag.string[max(0, tag.start() - 2) : tag.start()], tag.string[tag.end() : tag.end() + 2]
    if before and after and before[-1] in _QUOTES and after[0] in "`'\"”’":
        return True
    return not inside and bool(re.fullmatch(r"[\w,:] ", before) and re.match(r"[ .,;:)]|\n?$", after))


def _final_channel(text: str) -> str | None:
    """gpt-oss's harmony format, with its marks or as a server leaves it that strips them."""
    if text.startswith("analysis") and "assistantfinal" in text:
        return text.rpartition("assistantfinal")[2]
    if not re.search(r"<\|channel\|>\w+[^<]{0,200}<\|(message|constrain)\|>", text):
        return text
    _, final, said = text.rpartition(f"{CHANNEL}final<|message|>")
    return re.split(HARMONY, said)[0] if final else None


def without_reasoning(text: str) -> str | None:
    """What the model said once it had finished thinking. None if it never finished."""
    said = _final_channel(text) if may_hold_reasoning(text) else text
    if said is None:
        return None
    kept: list[str] = []
    start, inside = 0, False
    for tag in re.finditer(TAG, said):
        if _is_mentioned(tag, inside=inside):
            continue
        if any(tag.groups()):
            # Some chat templates open the block in the prompt, so that the reply only closes it.
            kept, start, inside = kept if inside else [], tag.end(), False
        elif not inside:
            kept.append(said[start : tag.start()])
            inside = True
    if inside:
        return None
    return "".join([*kept, said[start:]]).strip() if start or said is not text else text


def as_graded(fields: dict[str, Any]) -> Reply:
    """A stored reply without its reasoning. One that is all reasoning says nothing."""
    if may_hold_reasoning(fields["surface"]) or len(fields) > 1:
        for name in ("surface", "walk_surface", "answer"):
            if may_hold_reasoning(fields.get(name) or ""):
                fields = {**fields, name: without_reasoning(fields[name]) or ""}
    return from_stored(fields)
