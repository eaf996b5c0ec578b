"""The reply in what a function or a service returned, and whether its provider says that it is whole."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from lanes.runtimes.worker.engine import Failed
from lanes.system.credentials import shortened

ABSENT: Any = object()

REASONS = (
    *("finish_reason", "finishReason", "stop_reason", "stopReason"),
    *("done_reason", "stop_type", "completionReason"),
)
"""What providers call it. vLLM has two, and only the first is a reason."""
_LIMITS = ("stopped_limit", "truncated")
_DONE = ("done", "stop", "finished", "is_finished")
_MARKS = (*REASONS, *_LIMITS, *_DONE, "native_finish_reason", "status")
"""The fields that may say how a reply ended."""

_FINISHED = ("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "word", "finish", "stop_criteria_met")
_CUT_OFF = (
    *("length", "limit", "max_tokens", "max_output_tokens", "token_limit", "error_limit"),
    *("model_length", "model_context_window_exceeded", "repetition"),
)
_UNDER_WAY = (
    *("incomplete", "partial", "in_progress", "queued", "in_queue", "pending", "starting", "processing", "running"),
    *("requires_action", "cancelling", "cancelled", "canceled", "aborted", "interrupted", "expired", "timed_out"),
)

_SHOWN_DEEP, _SHOWN_WIDE, _SHOWN_LONG = 6, 20, 700
_SIMPLE = {str: "text", bool: "true or false", int: "number", float: "number", type(None): "null"}
_OWN_ENDINGS = "; if it is, add a path for `truncated` to `reply`, and that decides"
_ABOUT_A_MESSAGE = ("error", "errors", "status", "tool_calls", "invalid_tool_calls", "role", "type", "__interrupt__")
_BESIDE_A_TEXT = ("details", "generation_info", "metadata", "meta")
"""These may hold a reason for its end. A `status` there may be that of a document."""
_OTHER_SPEAKERS = ("human", "user", "tool", "system")
CALLS_A_TOOL = "the message calls a tool, and is not yet an answer"
RESULTS = ("result", "output", "observation", "tool_output", "toolOutput", "tool_result", "response")
ERRORS = ("error", "errorText")
"""Where a call of a tool has what it gave, and why it failed."""


def field(value: Any, name: str, default: Any = None) -> Any:
    """A key of a mapping, or an attribute of any other object that is no JSON value."""
    if isinstance(value, (dict, Mapping)):  # the first is the quicker test
        return value.get(name, default)
    return default if value is None or isinstance(value, (str, int, float, list)) else getattr(value, name, default)


def as_text(value: object) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, (str, int, float)) else None


def _shape(value: Any, depth: int) -> str:
    if simple := next((word for kind, word in _SIMPLE.items() if isinstance(value, kind)), None):
        return simple
    if not depth:
        return "..."
    fields = value._asdict() if hasattr(value, "_fields") else getattr(value, "__dict__", {})
    if isinstance(value, (list, tuple)) and not fields:
        return f"[{_shape(value[0], depth - 1)}{', ...' if len(value) > 1 else ''}]" if value else "[]"
    fields = value if isinstance(value, Mapping) else {name: it for name, it in fields.items() if name[0] != "_"}
    inner = ", ".join(f"{name}: {_shape(it, depth - 1)}" for name, it in islice(fields.items(), _SHOWN_WIDE))
    if isinstance(value, Mapping):
        return f"{{{inner}}}"
    return f"{type(value).__name__}({inner})" if inner else type(value).__name__


def misshapen(problem: str, value: object) -> Failed:
    """It shows names and types. The values may be long, or private."""
    shape = _shape(value, _SHOWN_DEEP)
    shown = f"{shape[:_SHOWN_LONG]}..." if len(shape) > _SHOWN_LONG else shape
    return Failed("protocol", f"{problem}\nit returned: {shown}")


def _word(value: object) -> str:
    """A provider's library may give an enum."""
    return str(getattr(value, "name", value)).lower()


def _reason(marks: Mapping[str, object]) -> str:
    """Small servers give none. OpenRouter passes on the model's own beside the one that it made of it."""
    native = _word(marks.get("native_finish_reason"))
    return native if native in _CUT_OFF else _word(next(filter(None, map(marks.get, REASONS)), "stop"))


def _reached_a_limit(places: Sequence[Mapping[str, object]], remedy: str) -> bool:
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
    signs = [f'"status" is "{status}"' for it in places if (status := _word(it.get("status"))) in _UNDER_WAY]
    for name in _DONE:
        said = [it[name] for it in places if isinstance(it.get(name), bool)]
        if said and not said[-1]:  # of a stream's chunks, only the last is done
            signs.append(f'"{name}" is false')
    if signs:
        raise Failed("incomplete", f"the reply's {signs[0]}, so it is not whole{remedy}")
    return False


def _first_choices(holders: Sequence[object]) -> Iterator[object]:
    """A library's response has the text of its first choice as an attribute, so a path need not pass through that."""
    passed = set(map(id, holders))
    for choices in (field(holder, name) for holder in holders for name in ("candidates", "choices")):
        if isinstance(choices, Sequence) and passed.isdisjoint(map(id, choices)):
            yield from choices[:1]


def _marks(place: object, read: Container[tuple[int, str]]) -> dict[str, object]:
    marks = {name: field(place, name) for name in _MARKS if name != "status" or (id(place), name) not in read}
    if reason := field(field(place, "incomplete_details"), "reason"):  # OpenAI's Responses API
        marks["finish_reason"] = reason
    return marks


def is_cut_off(holders: Sequence[object], read: Container[tuple[int, str]] = (), remedy: str = _OWN_ENDINGS) -> bool:
    """By what a model's provider said, in or beside any of these objects. Raises Failed."""
    places = [*holders, *_first_choices(holders), *(field(holder, "response_metadata") for holder in holders)]
    marks = [_marks(place, read) for place in places if place is not None]
    beside = (field(holder, name) for holder in holders for name in _BESIDE_A_TEXT)
    marks += [{name: field(place, name) for name in REASONS} for place in beside if place is not None]
    return _reached_a_limit(marks, remedy)


def _has_result(call: object) -> bool:
    places = (call, field(call, "function"))
    return any(field(it, name) is not None for it in places for name in RESULTS) or any(
        field(call, name) for name in ERRORS
    )


def awaits_a_tool(message: object) -> bool:
    """A service that runs the tools itself may list each call with its result."""
    calls = field(message, "tool_calls") or []
    is_settled = isinstance(calls, (list, tuple)) and all(map(_has_result, calls))
    return bool(field(message, "invalid_tool_calls")) or not is_settled


def check_is_answer(holders: Iterable[object], read: Container[tuple[int, str]] = ()) -> None:
    """Raises Failed if an object around the text reports a fault, or is not the assistant's last word.

    `read` has the id of an object and the name of each field that the user's own paths interpret.
    """
    for holder in holders:
        said = {name: field(holder, name) for name in _ABOUT_A_MESSAGE if (id(holder), name) not in read}
        if is_message(holder) and (role := said.get("role") or said.get("type")) in _OTHER_SPEAKERS:
            raise Failed("incomplete", f"the message is the {role}'s, and not the assistant's")
        for name in ("error", "errors", "status"):
            value = said.get(name)
            if _word(value) in ("error", "failed") if name == "status" else value and not callable(value):
                remedy = "if that is no fault, read it in a path of `reply`"
                raise Failed("exception", f'its "{name}" is {shortened(str(value), 300)}\n{remedy}')
        if awaits_a_tool(said):
            remedy = "" if is_message(holder) else "; if the reply is finished, give `reply` a path for `steps`"
            raise Failed("incomplete", CALLS_A_TOOL + remedy)
        if said.get("__interrupt__"):
            raise Failed("incomplete", "the graph was interrupted, and waits to be resumed")


def text_of(content: object) -> str | None:
    """A message's content, which may be a list of parts. Reasoning and tool calls are parts of other types."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    parts = [it if isinstance(it, str) else field(it, "text") for it in content if field(it, "type", "text") == "text"]
    texts = [part for part in parts if isinstance(part, str)]
    return "".join(texts) if texts else None


def is_message(value: object) -> bool:
    return field(value, "content", ABSENT) is not ABSENT and field(value, "surface") is None


def of_message(message: object) -> dict[str, Any]:
    """As LangChain and the providers' own libraries return them."""
    refusal = field(message, "refusal") or field(field(message, "additional_kwargs"), "refusal")
    if isinstance(refusal, str) and refusal.strip():
        return {"surface": refusal, "refused": True}
    text = text_of(field(message, "content"))
    if text is None:
        raise misshapen("the message's content has no text; set `reply` to the path of the text", message)
    return {"surface": text}
