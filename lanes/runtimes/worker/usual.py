"""The reply in what a function or a service returned, where no path says how to find it."""

from lanes.runtimes.worker import agents, returned
from lanes.runtimes.worker.returned import field


def of_reply(reply: object) -> object:
    """One in lanes' own shape. It is copied, since a runtime may hand back the same dictionary, changed."""
    if field(reply, "surface") is None:
        return agents.reply_of(reply) or reply
    if not isinstance(reply, dict):
        return reply
    if "tool_calls" in reply and reply.get("steps") is None:
        reply = {**reply, **agents.steps_beside([reply])}
    if "truncated" in reply or reply.keys().isdisjoint(returned.REASONS):
        return reply.copy()
    return {**reply, "truncated": returned.is_cut_off([reply], remedy="; if it is, set `truncated` to false") or None}


def found_in(value: object) -> object:
    """A text, a reply, a message or an agent's messages. Raises Failed for anything else."""
    if isinstance(value, str):
        return value
    returned.check_is_answer([value])
    if field(value, "surface") is not None:
        return of_reply(value)
    if returned.is_message(value):
        steps = agents.steps_beside([value])
        return {**returned.of_message(value), **steps, "truncated": returned.is_cut_off([value]) or None}
    if reply := agents.reply_of(value):
        return reply
    raise returned.misshapen('no text was found; set `reply` to its path, like reply = "data.answer"', value)
