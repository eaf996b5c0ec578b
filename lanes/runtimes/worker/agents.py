"""An agent's reply and steps, found without a path in its messages, its state, or beside its text."""

from collections.abc import Iterator, Sequence
from typing import Any

from lanes.runtimes.worker import returned
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.messages import ASSISTANT, TOOL, after_the_question, is_chunk, speaker, unwrapped
from lanes.runtimes.worker.metering import meter, tokens_in
from lanes.runtimes.worker.returned import field
from lanes.runtimes.worker.steps import stored_steps

_ITEMS = ("_call", "_call_output", "reasoning")
"""How the types end that OpenAI's Responses API lists among its messages."""
_OWN_STEPS = "if the reply is finished, give `reply` a path for `steps`"


def _messages(holder: object) -> list[Any]:
    """Those that it is, or has as `messages`. None at all if anything else is among them."""
    given = holder if isinstance(holder, (list, tuple)) else field(holder, "messages")
    items = list(map(unwrapped, given)) if isinstance(given, (list, tuple)) else []
    return items if all(speaker(it) or str(field(it, "type")).endswith(_ITEMS) for it in items) else []


def _own_messages(holders: Sequence[object]) -> Sequence[Any]:
    return after_the_question(next(filter(None, map(_messages, holders)), []))


def earlier_messages(holders: Sequence[object]) -> set[int]:
    """The id of each but the last."""
    return set(map(id, next(filter(None, map(_messages, holders)), [])[:-1]))


def charge(holders: Sequence[object]) -> None:
    """The tokens that a reply reports as a whole, or else those of each of its messages."""
    said = [it for it in _own_messages(holders) if speaker(it) == ASSISTANT]
    own = set(map(id, said))
    around = [holder for holder in holders if id(holder) not in own]
    for group in [around] if tokens_in(around) else [[message] for message in said]:
        meter().charge(*group)


def steps_of_message(message: object) -> list[Any] | None:
    """Of an assistant's last message. Raises Failed unless each of its calls comes with its result.

    None if it has no calls, since one message does not show that none were made before it.
    """
    said = {name: field(message, name) for name in ("content", "tool_calls", "invalid_tool_calls", "function_call")}
    if returned.awaits_a_tool(said):
        raise Failed("incomplete", returned.CALLS_A_TOOL)
    return stored_steps([{**said, "role": ASSISTANT}]) or None


def _steps_in(holders: Sequence[object]) -> Iterator[list[Any] | None]:
    if messages := _own_messages(holders):
        if speaker(messages[-1]) == TOOL or str(field(messages[-1], "type")).endswith("_call_output"):
            raise Failed("incomplete", f"the last message is a tool's, and not the assistant's; {_OWN_STEPS}")
        yield stored_steps(messages)
    for holder in holders:
        if speaker(holder) == ASSISTANT:
            yield (stored_steps([holder]) or None) if not messages else None
            continue
        for name in ("intermediate_steps", "intermediateSteps", "tool_calls"):
            if isinstance(calls := field(holder, name), (list, tuple)):
                steps = stored_steps(calls, are_calls=name == "tool_calls")
                yield (steps or None) if returned.is_message(holder) else steps


def steps_beside(holders: Sequence[object]) -> dict[str, Any]:
    """The field `steps`, if any of the objects around a text shows them. Raises Failed."""
    found = [steps for steps in _steps_in(holders) if steps is not None]
    return {"steps": max(found, key=len)} if found else {}


def reply_of(value: object) -> dict[str, Any] | None:
    """None unless it is a list of messages, or has one. It is taken to be charged already. Raises Failed."""
    messages = _messages(value)
    if not messages or sum(map(is_chunk, messages[-2:])) == 2:  # the last of a stream's chunks is not its text
        return None
    if not tokens_in([value]):
        charge([value])
    last = messages[-1]
    returned.check_is_answer([value, last])
    steps = steps_beside([value])
    if speaker(last) != ASSISTANT:
        raise Failed("incomplete", "the last message is not the assistant's")
    return {**returned.of_message(last), **steps, "truncated": returned.is_cut_off([value, last]) or None}
