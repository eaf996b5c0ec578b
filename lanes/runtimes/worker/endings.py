"""Whether a model finished its reply, by the reason that its provider gives."""

from lanes.runtimes.worker.engine import Failed

NAMES = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
"""What providers call it. vLLM has two, and only the first is a reason."""

_FINISHED = ("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "repetition")


def is_cut_off(ending: object, remedy: str = "") -> bool:
    """Raises Failed for any other ending than these two sorts: a filter, a tool call, an outage, or one not known."""
    word = str(getattr(ending, "name", ending) or "stop").lower()  # small servers give none
    if word not in (*_FINISHED, *_CUT_OFF):
        raise Failed("incomplete", f'the reply ended with finish_reason "{word[:80]}", so it is not whole{remedy}')
    return word in _CUT_OFF
