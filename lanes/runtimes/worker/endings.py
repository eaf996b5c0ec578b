"""Whether a model finished its reply, by what its provider says."""

from collections.abc import Mapping, Sequence

from lanes.runtimes.worker.engine import Failed

REASONS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "stop_type", "completionReason")
"""What providers call it. vLLM has two, and only the first is a reason."""
_LIMITS = ("stopped_limit", "truncated")
_DONE = ("done", "stop", "finished", "is_finished")
MARKS = (*REASONS, *_LIMITS, *_DONE, "native_finish_reason", "status")
"""The fields that may tell."""

_FINISHED = ("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "word", "finish", "stop_criteria_met")
_CUT_OFF = (
    *("length", "limit", "max_tokens", "max_output_tokens", "token_limit", "error_limit"),
    *("model_length", "model_context_window_exceeded", "repetition"),
)
_UNDER_WAY = (
    *("incomplete", "partial", "in_progress", "queued", "in_queue", "pending", "starting", "processing", "running"),
    *("requires_action", "cancelling", "cancelled", "canceled", "aborted", "interrupted", "expired", "timed_out"),
)


def word(value: object) -> str:
    """A provider's library may give an enum."""
    return str(getattr(value, "name", value)).lower()


def _reason(marks: Mapping[str, object]) -> str:
    """Small servers give none. OpenRouter passes on the model's own beside the one that it made of it."""
    native = word(marks.get("native_finish_reason"))
    return native if native in _CUT_OFF else word(next(filter(None, map(marks.get, REASONS)), "stop"))


def is_cut_off(places: Sequence[Mapping[str, object]], remedy: str = "") -> bool:
    """Whether a limit ended it, by the marks of each object around the text.

    Raises Failed if anything else did, or nothing has yet: a filter, a tool call, an outage, or a reason not known.
    """
    reasons = list(map(_reason, places))
    for reason in reasons:
        if reason not in (*_FINISHED, *_CUT_OFF):
            raise Failed(
                "incomplete", f'the reply ended with finish_reason "{reason[:80]}", so it is not whole{remedy}'
            )
    if any(reason in _CUT_OFF for reason in reasons) or any(it.get(name) is True for it in places for name in _LIMITS):
        return True
    signs = [f'"status" is "{status}"' for it in places if (status := word(it.get("status"))) in _UNDER_WAY]
    for name in _DONE:
        said = [it[name] for it in places if isinstance(it.get(name), bool)]
        if said and not said[-1]:  # of a stream's chunks, only the last is done
            signs.append(f'"{name}" is false')
    if signs:
        raise Failed("incomplete", f"the reply's {signs[0]}, so it is not whole{remedy}")
    return False
