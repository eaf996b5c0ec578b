"""One reply from the events of a stream or the parts that a generator yields, by the paths of `reply`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from lanes.runtimes.worker import returned
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.events import KIND_FIELDS, Event, check_for_errors, failure
from lanes.runtimes.worker.messages import SYSTEM, TOOL, USER, speaker_named
from lanes.runtimes.worker.metering import meter, tokens_in
from lanes.runtimes.worker.paths import Search, surface_of
from lanes.runtimes.worker.returned import field
from lanes.types.reply import FIELDS

_LONG_ENOUGH = 8
"""A shorter text may repeat by chance."""


def search(path: str, event: Event) -> Search:
    return Search(path, event.data, {"event": event.name or "message", "data": event.data})


def _is_something(found: object) -> bool:
    """A filter like `type == 'a' && text` gives false where it does not hold."""
    return found is not None and found is not False


def as_test(setting: str | bool) -> Callable[[Event], bool] | None:
    """`until` or `replace`."""
    if isinstance(setting, bool):
        return lambda event: setting
    if not setting:
        return None
    return lambda event: _is_something(found := search(setting, event).found) and found not in ("", [], {})


class _Reading:
    """One event, as the path of the text finds it."""

    def __init__(self, event: Event, paths: Mapping[str, str]) -> None:
        self.event, self.searches = event, {name: search(path, event) for name, path in paths.items()}
        surface = self.searches["surface"]
        self.holders = [event.data, *surface.passed, surface.found, field(event.data, "response")]
        self.read = {it for one in self.searches.values() for it in one.read}
        speakers = {speaker_named(field(holder, name)) for holder in self.holders for name in ("role", "type")}
        self.calls_a_tool = any(field(it, name) for it in self.holders for name in ("tool_calls", "tool_call_chunks"))
        self.is_of_a_tool = event.is_of_a_tool or TOOL in speakers
        self.is_aside = (
            self.is_of_a_tool
            or event.is_reasoning
            or not speakers.isdisjoint((USER, SYSTEM))
            or any(field(holder, "thought") is True for holder in self.holders)  # Gemini's reasoning
        )
        content = field(surface.found, "content") if returned.is_message(surface.found) else surface.found
        found = None if isinstance(content, bool) else surface_of(content)
        self.asks = {name for _, name in surface.read}
        self.chooses_a_kind = not self.asks.isdisjoint(KIND_FIELDS)
        is_a_mark = isinstance(event.data, str) and event.is_an_end and not self.chooses_a_kind
        self.text: str | None = None if found is None or is_a_mark or event.is_done else found["surface"]

    def found(self, name: str) -> Any:
        return self.searches[name].found


def _own_paths(events: Sequence[Event]) -> dict[str, str]:
    """For texts, messages and the parts of a reply, which need no `reply`."""
    for event in events:
        is_a_part = any(field(event.data, name) is not None for name in (*FIELDS, "usage", "content", "error"))
        if not (is_a_part or isinstance(event.data, str | None) or event.name or event.is_an_end or event.is_an_error):
            remedy = 'give texts, messages or parts of a reply like {"sources": [...]}, or set `reply` to their paths'
            raise failure("protocol", f"an event is of no shape that lanes knows; {remedy}", events)
    named = (name for name in FIELDS if any(field(event.data, name) is not None for event in events))
    calls = {"steps": "@"} if any(field(event.data, "tool_calls") for event in events) else {}
    return {**calls, **{name: name for name in named}, "surface": "not_null(surface, @)"}


def _since_replaced(found: Sequence[_Reading], replaces: Callable[[Event], bool]) -> Sequence[_Reading]:
    return found[max((at for at, it in enumerate(found) if replaces(it.event)), default=0) :]


def _check_are_pieces(pieces: Sequence[_Reading], events: Sequence[Event]) -> None:
    """Joining anything else would put words into the reply that no user saw."""
    texts = [it.text or "" for it in pieces]
    unchosen = [it.event for it in pieces if not (it.chooses_a_kind or it.event.replaces)]
    if len(texts) > 1 and (texts[-1] != texts[-2] or pieces[-1].event.is_an_end):
        is_long = len(texts[-1]) >= _LONG_ENOUGH
        grows = all(later.startswith(it) for it, later in pairwise(texts))
        repeats = texts[-1].strip() == "".join(texts[:-1]).strip()
        if (grows or repeats) and (is_long or pieces[-1].event.is_an_end):
            remedy = "set `replace` to a test for the events that hold the whole text, or to true for all"
            raise failure("protocol", f"its last text repeats those before it; {remedy}", events)
    if len({it.kinds for it in unchosen}) > 1:
        remedy = "pick the reply's, like \"type == 'token' && text\" or \"event == 'token' && data\""
        raise failure("protocol", f"`reply` finds text in events of several kinds; {remedy}", events)
    if len(nodes := sorted({it.event.node for it in pieces})) > 1 and not any(
        "langgraph_node" in it.asks for it in pieces
    ):
        remedy = f"pick the reply's, like \"data[1].langgraph_node == '{pieces[-1].event.node}' && data[0]\""
        raise failure("protocol", f"`reply` finds text from the nodes {', '.join(nodes)}; {remedy}", events)


def _texts(readings: Sequence[_Reading]) -> Iterator[str]:
    """What an agent says after a tool has run is a new paragraph, which no service marks in its text."""
    last, has_paused = " ", False
    for it in readings:
        has_paused |= it.is_of_a_tool
        if it.text and not it.is_aside:
            yield "\n\n" * (has_paused and not last[-1].isspace() and not it.text[0].isspace()) + it.text
            last, has_paused = it.text, False
        has_paused |= it.calls_a_tool


def _list(name: str, found: Sequence[_Reading]) -> list[Any]:
    """Some services send the whole list so far with every event."""
    items: list[Any] = []
    for value in (it.found(name) for it in found):
        more = value if isinstance(value, list) else [value]
        items += more[len(items) :] if more[: len(items)] == items else more
    return items


def _charge(readings: Sequence[_Reading], paths: Mapping[str, str]) -> None:
    """The last count of each message stands, and an agent may have written several."""
    counted: dict[str, object] = {}
    opening: dict[str, Any] = {}
    for it in readings:
        usage, before = field(it.event.data, "usage"), field(field(it.event.data, "message"), "usage")
        opening = before if isinstance(before, dict) else opening  # Anthropic counts the input first
        holders = [
            *it.holders,
            field(it.event.data, "metadata"),
            isinstance(usage, dict) and {"usage": opening | usage},
        ]
        for holder in [{"usage": it.found("usage")}] if "usage" in paths else holders:
            if tokens_in([holder]):
                counted[str(field(holder, "id")) if returned.is_message(holder) else ""] = holder
                break
    for holder in counted.values():
        meter().charge(holder)


def _is_cut_off(ending: Sequence[_Reading]) -> bool:
    """Only the last event's `status` is that of the whole reply."""
    read = {it for reading in ending for it in reading.read}
    read |= {(id(holder), "status") for reading in ending[:-1] for holder in reading.holders}
    return returned.is_cut_off([holder for reading in ending for holder in reading.holders], read)


def _stops_at_a_tool(ending: Sequence[_Reading]) -> bool:
    """A list of steps after the text is an account of what was done."""
    later = [it for it in ending[1:] if not ("steps" in it.searches and isinstance(it.found("steps"), list))]
    return any(it.calls_a_tool or it.is_of_a_tool for it in [*ending[:1], *later])


def _field(name: str, path: str, readings: Sequence[_Reading], replaces: Callable[[Event], bool]) -> Any:
    found = _since_replaced(
        [it for it in readings if _is_something(it.found(name)) and it.found(name) != "" and not it.event.is_done],
        replaces,
    )
    is_chosen = "&&" in path or "||" in path
    if not (found or is_chosen) and all(it.searches[name].is_missing or not it.holders[0] for it in readings):
        problem = f'`reply`: "{path}" finds nothing in any event; correct it, or add || `null` if it may lack'
        raise failure("protocol", problem, [it.event for it in readings])
    if FIELDS.get(name) is list and (found or "&&" in path):
        return _list(name, found)
    if name == "walk_surface" and found:
        return "".join(str(it.found(name)) for it in found)
    return found[-1].found(name) if found else None


def reply_of(
    events: Sequence[Event],
    paths: Mapping[str, str],
    replace: str | bool = "",
    check_is_whole: Callable[[int], None] = lambda last_text: None,
) -> dict[str, Any]:
    """Also charges its tokens, and notes when its text began. Raises Failed."""
    paths = paths or _own_paths(events)
    if any("values" in it.kinds and field(it.data, "messages") for it in events):  # LangGraph's state
        paths = {"steps": "messages", **paths}
    readings = [_Reading(event, paths) for event in events]
    _charge(readings, paths)
    check_for_errors(events)
    for it in readings:
        if not (it.is_aside or it.calls_a_tool):
            returned.check_is_answer(it.holders, it.read)

    replaces = as_test(replace) or (lambda event: event.replaces)
    found = _since_replaced([it for it in readings if it.text is not None], replaces)
    pieces = [it for it in found if it.text and not it.is_aside]
    last_text = readings.index(pieces[-1]) if pieces else readings.index(found[0]) if found else 0
    check_is_whole(last_text)
    if _stops_at_a_tool(readings[last_text:]) and found:
        raise Failed("incomplete", returned.CALLS_A_TOOL)
    _check_are_pieces(pieces, events)

    reply = {name: _field(name, path, readings, replaces) for name, path in paths.items() if name != "surface"}
    if "truncated" not in paths:
        reply["truncated"] = _is_cut_off([it for it in readings[last_text:] if not it.is_aside]) or None
    if not pieces and all(it.is_aside for it in found) and reply.get("refused") is not True:
        problem = "`reply` finds no text in any event; set it to the path of the text in one event"
        raise failure("protocol", problem, events)
    if first := next((it for it in readings if it.text and not it.is_aside), None):
        meter().note_first_text(first.event.at)
    return {**reply, "surface": "".join(_texts(readings[readings.index(found[0]) :] if found else ()))}
