"""One event of a stream, and what its kind says. The lists of kinds are model-written."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.returned import field
from lanes.system.credentials import shortened

DONE = "[DONE]"
KIND_FIELDS = ("type", "event", "kind", "event_type", "eventType")

_ENDS = re.compile(r"end|done|finish|complete|message_(end|stop)|response\.(completed|incomplete)")
_ANNOUNCE_AN_END = re.compile(r"data|text-(start|delta)|message_start|response\..+")
"""Those of LangServe, Vercel, Anthropic and OpenAI, whose streams always say when they are over."""
_ERRORS = re.compile(r"(?!node)(.*[._-])?(error|exception|failed|abort(ed)?|cancell?ed|timeout)")
_REASONING = re.compile(r".*(reason(?!$)|think|thought).*")
_TOOLS = re.compile(r"(.*[^a-z])?(tool|function_call).*")
_REPLACING = re.compile(r"message_replace|values|messages/(partial|complete)")
_SHOWN = 12


class Event(NamedTuple):
    data: Any
    at: float
    """When it arrived, by `perf_counter`."""
    name: str = ""
    """That of a server-sent event, unless it is the default, "message"."""
    is_last: bool = False
    """By the setting `until`."""

    @property
    def kinds(self) -> tuple[str, ...]:
        found = (self.name.partition("|")[0], *(field(self.data, name) for name in KIND_FIELDS))
        return tuple(dict.fromkeys(it.lower() for it in found if it and isinstance(it, str)))

    def _is(self, kind: re.Pattern[str]) -> bool:
        return any(map(kind.fullmatch, self.kinds))

    @property
    def is_an_end(self) -> bool:
        return self.is_last or self.is_done or self._is(_ENDS) or field(self.data, "done") is True

    @property
    def is_done(self) -> bool:
        return isinstance(self.data, str) and self.data == DONE

    @property
    def awaits_an_end(self) -> bool:
        is_from_dify = bool(field(self.data, "task_id") and field(self.data, "event"))
        is_a_completion = field(self.data, "choices", field(self.data, "candidates")) is not None
        return is_from_dify or is_a_completion or field(self.data, "done") is False or self._is(_ANNOUNCE_AN_END)

    @property
    def finish_reason(self) -> object:
        match self.data:
            case {"choices": [{"finish_reason": reason}, *_]} | {"candidates": [{"finishReason": reason}, *_]}:
                return reason
        return None

    @property
    def node(self) -> str:
        """The part of a LangGraph graph that wrote it."""
        match self.data:
            case [_, {"langgraph_node": str(node)}]:
                return node
        return ""

    @property
    def is_an_error(self) -> bool:
        return self._is(_ERRORS) and not self.is_of_a_tool

    @property
    def is_reasoning(self) -> bool:
        return self._is(_REASONING)

    @property
    def is_of_a_tool(self) -> bool:
        return self._is(_TOOLS)

    @property
    def replaces(self) -> bool:
        return self._is(_REPLACING)

    def __str__(self) -> str:
        try:
            data = json.dumps(self.data, ensure_ascii=False, default=repr)
        except (TypeError, ValueError, RecursionError):
            data = type(self.data).__name__
        return shortened(f"event {self.name}: {data}" if self.name else data, 240)


def failure(word: str, problem: str, events: Sequence[Event]) -> Failed:
    """It shows the first event of each sort, and the last event, so that the user can write a path."""
    sorts: dict[object, Event] = {}
    for event in events:
        sorts.setdefault((event.kinds, *(event.data if isinstance(event.data, dict) else [type(event.data)])), event)
    shown = dict.fromkeys(map(str, [*list(sorts.values())[:_SHOWN], *events[-1:]]))
    heading = f"of its {len(events):,} events, one of each sort:" if events else "it had no events"
    return Failed(word, "\n".join([problem, heading, *shown]))


def check_for_errors(events: Sequence[Event]) -> None:
    if event := next((it for it in events if it.is_an_error), None):
        raise Failed("exception", f"the stream carries an error: {event}")
