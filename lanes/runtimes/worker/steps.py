"""A reply's `steps`, from the messages, events and objects that agents give to the form that is stored.

The stored form is read as itself, since a reply passes through here in a worker, in the build, and from a report.
A call's id only finds its result. It is random, so it is not stored.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.messages import (
    ASSISTANT,
    TOOL,
    after_the_question,
    is_chunk,
    parts_of,
    speaker,
    unwrapped,
)
from lanes.runtimes.worker.returned import ABSENT, CALLS_A_TOOL, ERRORS, RESULTS, field, misshapen, text_of

_TOOLS = ("tool", "toolName", "tool_name")
_ARGUMENTS = (
    *("arguments", "args", "input", "tool_input", "toolInput", "tool_args"),
    *("parameters", "params", "input_parameters", "inputParameters"),
)
_CALL_IDS = ("tool_call_id", "toolCallId", "tool_use_id", "call_id")
_CALLS = r"\w*tool_use|(server|custom)_tool_call|function_call|tool-call|tool-input-(start|available|error)"
_ANSWERS = r"\w*tool_result|\w+_call_output|tool-(result|error)|tool-output-(available|error|denied)"
_BETWEEN_CALLS = (
    r"(text|reasoning|thinking|start|finish|source|data|file|ping|message)(-.*)?|agent_message|message_\w+"
    r"|step-start|tool-input-delta|tool-approval-request|mcp_list_tools"
)
"""The types of the events and items that a list of steps may hold beside its calls."""
_OF_A_TOOL = r"(?i)tool|function|(?<![a-z])call"
_OF_A_CALL = rf"{_OF_A_TOOL}|action|observation"
_REMEDY = 'give a list of messages, or of objects like {"name": ..., "arguments": ..., "result": ...}'


class _Unknown(Exception):
    """Its message says what is wrong with an item."""


class _Call:
    def __init__(self, name: str, arguments: object, id: object = None, *, is_awaited: bool = False) -> None:
        self.name, self.arguments, self.id = name, arguments, id
        self.result: object = ABSENT
        self.is_awaited = is_awaited
        """Its result should follow, and the assistant has not gone on without it."""
        self.is_written = False
        """A model wrote its arguments as a text, which should be JSON."""
        self.index: object = None


def _first(item: object, names: Iterable[str]) -> Any:
    return next((value for name in names if (value := field(item, name)) is not None), None)


def _has(item: object, names: Iterable[str]) -> bool:
    return any(field(item, name, ABSENT) is not ABSENT for name in names)


def _kind(item: object) -> str:
    return kind if isinstance(kind := _first(item, ("type", "event")), str) else ""


def _keys(item: object) -> str:
    """Those that hold something."""
    fields = item if isinstance(item, Mapping) else getattr(item, "__dict__", {})
    return " ".join(str(key) for key, value in fields.items() if value is not None)


def _parsed(value: object) -> object:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _result(item: object, names: Sequence[str] = RESULTS) -> object:
    """That of a call which failed is {"error": ...}."""
    if not _has(item, (*names, *ERRORS)):
        return ABSENT
    result, error = _first(item, names), _first(item, ERRORS)
    if (
        "content" in names
        and isinstance(result, list)
        and result
        and all(field(part, "type") == "text" for part in result)
    ):
        result = text_of(result) if len(result) == 1 else [field(part, "text") for part in result]
    if error is True or field(item, "is_error") is True or field(item, "status") == "error":
        return {"error": error if result is None else result}
    return ({"error": error} if result is None else {"error": error, "result": result}) if error else result


def _plain(value: object) -> object:
    """What JSON lacks becomes text. That of a tool's message would hold the id of its call."""
    return _result(value, ("content",)) if speaker(value) == TOOL else str(value)


class _Reader:
    def __init__(self) -> None:
        self.calls: list[_Call] = []
        self._thoughts: dict[str, list[_Call]] = {}

    def _go_on(self) -> None:
        for call in self.calls:
            call.is_awaited = False

    def _open(self, id: object) -> _Call | None:
        """Some servers number the calls of each message afresh, so an id may come again."""
        return next((call for call in self.calls if call.id == id and call.result is ABSENT), None)

    def _add(self, item: object, *, is_awaited: bool = False, name: object = None) -> _Call:
        function = field(item, "function")
        inner = item if function is None or isinstance(function, str) else function
        name = _first(inner, (*_TOOLS, "name", "function")) if name is None else name
        if not isinstance(name, str):
            raise _Unknown("has a call without the name of its tool")
        call = _Call(name, _first(inner, _ARGUMENTS), _first(item, (*_CALL_IDS, "id")), is_awaited=is_awaited)
        call.is_written, call.index = is_awaited or inner is not item, field(item, "index")
        call.result = _result(item) if _has(item, (*RESULTS, *ERRORS)) else _result(inner)
        if is_awaited and call.result is None:
            call.result = ABSENT
        self.calls.append(call)
        return call

    def _piece(self, piece: object, *, is_awaited: bool = False) -> None:
        """Of a call whose arguments are streamed. Only the first has the name."""
        inner, index, id = field(piece, "function") or piece, field(piece, "index"), field(piece, "id")
        begun = (it for it in reversed(self.calls) if it.index == index and it.result is ABSENT)
        call = next(begun, None)
        if call is None or (id != call.id if id else field(inner, "name")):
            self._add(piece, is_awaited=is_awaited)
        else:
            call.arguments = f"{call.arguments or ''}{_first(inner, _ARGUMENTS) or ''}"

    def _answer(self, item: object) -> None:
        id, name = _first(item, _CALL_IDS), _first(item, (*_TOOLS, "name"))
        if id is None:
            call = next((it for it in self.calls if it.result is ABSENT and name in (None, it.name)), None)
        else:  # a result that is streamed replaces the one before
            call = self._open(id) or next((it for it in reversed(self.calls) if it.id == id), None)
        if call is None:
            if not isinstance(name, str):
                raise _Unknown("is the result of a call that is not there")
            self.calls.append(call := _Call(name, _first(item, _ARGUMENTS), id))
        result = _result(item, (*RESULTS, "content"))
        call.result = {"error": "denied"} if _kind(item).endswith("denied") else None if result is ABSENT else result

    def _event(self, item: object) -> bool:
        """Reads a part of a message, or an event, whose type says that it is of a tool."""
        kind = _kind(item)
        if re.fullmatch(_ANSWERS, kind):
            self._answer(item)
        elif re.fullmatch(_CALLS, kind):
            id = _first(item, (*_CALL_IDS, "id"))
            known, call = id is not None and self._open(id), self._add(item, is_awaited=True)
            if known:  # it was announced, or LangChain has it both as a part and in `tool_calls`
                self.calls.pop()
                known.arguments, known.result = known.arguments or call.arguments, call.result
        elif re.fullmatch(r"(?!tool_|invalid_)\w+_call", kind):  # a tool that OpenAI runs itself
            call = self._add(item, name=field(item, "name") or kind.removesuffix("_call"))
            call.arguments, call.is_written = _first(item, (*_ARGUMENTS, "action", "queries")), True
        elif re.fullmatch("tool-.+|dynamic-tool", kind) and _has(item, ["state"]):  # a part of a Vercel message
            self._add(item, is_awaited=True, name=field(item, "toolName") or kind.removeprefix("tool-"))
        else:
            return False
        return True

    def _said(self, message: object) -> None:
        if pieces := field(message, "tool_call_chunks"):  # its `tool_calls` are only a guess from this one piece
            for piece in pieces:
                self._piece(piece, is_awaited=True)
            return
        calls = _first(message, ("tool_calls", "toolCalls", "toolInvocations")) or []
        invalid = field(message, "invalid_tool_calls") or []
        if not (calls or invalid or is_chunk(message)):
            extra = field(message, "additional_kwargs")
            single = field(message, "function_call") or field(extra, "function_call")
            calls = field(extra, "tool_calls") or ([single] if single else [])
        if not (isinstance(calls, (list, tuple)) and isinstance(invalid, (list, tuple))):
            raise _Unknown("has tool calls that are not a list")
        if not is_chunk(message) and text_of(field(message, "content")):
            self._go_on()
        for call in calls:
            self._add(call, is_awaited=True)
        for call in invalid:  # its `error` is the parser's, and no result
            self._add({"args": field(call, "args"), "id": field(call, "id")}, name=field(call, "name") or "")
            self.calls[-1].is_awaited = True
        for part in () if is_chunk(message) else parts_of(message):
            kind = _kind(part)
            if kind in ("tool_call", "invalid_tool_call") and (calls or invalid):
                continue
            if not self._event(part) and re.search(_OF_A_TOOL, kind or _keys(part)):
                raise _Unknown("has a part about a tool, in a form that lanes does not read")

    def _thought(self, item: object) -> None:
        """Dify's, which comes again as it fills. It joins several tools with ";", and files their values by name."""
        id = str(field(item, "id"))
        if id not in self._thoughts:
            self._go_on()
        self.calls = [call for call in self.calls if call not in self._thoughts.get(id, ())]
        self._thoughts[id] = []
        for name in filter(None, str(field(item, "tool") or "").split(";")):
            given, seen = field(item, "tool_input"), field(item, "observation")
            call = _Call(name, field(_parsed(given), name, _parsed(given)), is_awaited=True)
            call.result = field(_parsed(seen), name, seen) if seen else ABSENT
            self._thoughts[id].append(call)
        self.calls += self._thoughts[id]

    def read(self, item: Any, *, is_call: bool) -> bool:
        """False for an item of no known shape. Raises _Unknown."""
        if isinstance(item, (list, tuple)) and len(item) == 2 and _has(action := unwrapped(item[0]), _TOOLS):
            self._add(action).result = item[1]  # one of LangChain's `intermediate_steps`
        elif _kind(item) == "agent_thought" or all(_has(item, [name]) for name in ("id", "thought", "tool_input")):
            self._thought(item)
        elif (who := speaker(item)) == ASSISTANT:
            self._said(item)
        elif who == TOOL:
            answers = [part for part in parts_of(item) if re.fullmatch(_ANSWERS, _kind(part))]
            for answer in answers or [item]:
                self._answer(answer)
        elif who or self._event(item):
            pass
        elif field(item, "function") is not None and field(item, "index") is not None:
            self._piece(item)
        elif is_call and isinstance(item, str):
            self._add(None, name=item)
        elif _has(item, (*_TOOLS, "function")) or (
            _has(item, ["name"]) and (is_call or _has(item, (*_ARGUMENTS, *RESULTS, *ERRORS)))
        ):
            self._add(item)
        else:
            return bool(re.fullmatch(_BETWEEN_CALLS, _kind(item)))
        return True


def _stored(call: _Call) -> Any:
    step = {
        "name": call.name,
        "arguments": _parsed(call.arguments) if call.is_written else call.arguments,
        "result": None if call.result is ABSENT else call.result,
    }
    try:
        return json.loads(json.dumps(step, default=_plain), parse_constant=str)
    except (TypeError, ValueError, RecursionError):
        raise misshapen(f'what the tool "{call.name[:80]}" took or gave cannot be written as JSON', step) from None


def stored_steps(value: object, *, are_calls: bool = False) -> list[Any] | None:
    """None for what is plainly no tool calls, like a count or lines of reasoning: a runtime may use the name so.

    With `are_calls`, a name alone is a call. Raises Failed, also where the steps stop at a call.
    """
    given = list(value) if isinstance(value, (list, tuple)) and not hasattr(value, "_fields") else [value]
    items, reader, unknown = after_the_question(list(map(unwrapped, given))), _Reader(), []

    def wrong(number: int, problem: object) -> Failed:
        return misshapen(f'item {number} of "steps" {problem}; {_REMEDY}', given[number - 1])

    for number, item in enumerate(items, len(given) - len(items) + 1):
        try:
            if not reader.read(item, is_call=are_calls):
                unknown.append(number)
        except _Unknown as problem:
            raise wrong(number, problem) from None
    if unknown:
        hints = (f"{_kind(it)} {_keys(it)}" for item in given for it in (item if type(item) is list else [item]))
        if are_calls or len(unknown) < len(given) or any(re.search(_OF_A_CALL, hint) for hint in hints):
            raise wrong(unknown[0], "is not a tool call, a tool's result or a message")
        return None
    if any(call.is_awaited and call.result is ABSENT for call in reader.calls):
        raise Failed("incomplete", CALLS_A_TOOL)
    return list(map(_stored, reader.calls))


def with_stored_steps(reply: dict[str, Any]) -> dict[str, Any]:
    """The reply, with its `steps` as they are stored. Raises Failed."""
    return reply if reply.get("steps") is None else {**reply, "steps": stored_steps(reply["steps"])}
