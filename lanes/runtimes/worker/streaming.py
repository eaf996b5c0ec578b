"""The events in a response that is server-sent events or JSON lines, and whether all of them arrived."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from time import perf_counter
from typing import NamedTuple

import httpx
from httpx_sse import EventSource

from lanes.runtimes.worker import faults
from lanes.runtimes.worker.events import Event, failure

Test = Callable[[Event], bool]

_EVENTS = "text/event-stream"
_LINES = ("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json")
_LINGER_SECONDS = 0.25
"""After the last event, for a server that is still storing the turn, or that never hangs up."""
_SIGNS_OF_LIFE = ("ping", "keepalive", "keep-alive", "heartbeat")


class Stream(NamedTuple):
    events: Sequence[Event]
    is_framed: bool
    """HTTP itself said where it ended. Otherwise its end looks like a lost connection."""
    has_until: bool

    def _is_ended_by(self, ending: Sequence[Event]) -> bool:
        if self.has_until:
            return any(it.is_last for it in ending)
        if any("text-delta" in it.kinds for it in ending):  # Vercel sends [DONE] however it ended
            ending = [it for it in ending if not it.is_done]
        return any(it.is_an_end or (self.is_framed and it.finish_reason) for it in ending)

    def check_is_whole(self, last_text: int) -> None:
        """`last_text` is the place of the last event with text."""
        events = self.events
        if self._is_ended_by(events[last_text:]):
            return
        if self.has_until:
            problem = "the stream stopped short: `until` is true of no event at or after its last text"
        elif not events or any(it.awaits_an_end or it.is_an_end for it in events):
            problem = "the stream stopped before its last event; if it is whole, set `until` to a test for that event"
        elif not self.is_framed:
            problem = "the stream stopped, and nothing says that it is whole; set `until` to a test for its last event"
        else:
            return
        raise failure("incomplete", problem, events)


def _sort(response: httpx.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


def is_a_stream(response: httpx.Response) -> bool:
    return response.is_success and (_sort(response) == _EVENTS or _sort(response).endswith(_LINES))


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[tuple[str, str]]:
    """httpx would also split at U+2028, which JSON may hold."""
    unfinished = bytearray()
    async for chunk in chunks:
        unfinished += chunk
        if b"\n" in chunk:
            *lines, unfinished = unfinished.split(b"\n")
            for line in filter(bytearray.strip, lines):
                yield "", line.decode("utf-8-sig", "replace").strip()


async def _server_sent(chunks: AsyncIterator[bytes]) -> AsyncIterator[tuple[str, str]]:
    """The charset drops a byte order mark, which would cost the first event."""
    response = httpx.Response(200, headers={"content-type": f"{_EVENTS}; charset=utf-8-sig"}, content=chunks)
    async for event in EventSource(response).aiter_sse():
        yield "" if event.event == "message" else event.event, event.data


def _decoded(text: str) -> object:
    """A number or a word stays text, as it is in a stream of bare tokens."""
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[", '"')) else text
    except (ValueError, RecursionError):
        return text


def _settled(stream: Stream, texts: Sequence[str], *, is_json: bool) -> Stream:
    """Among bare tokens, `[1]` and `"so"` are text too. Among JSON, anything else may be the wreck of an event."""
    events = stream.events
    bare = [it for it, text in zip(events, texts, strict=True) if it.data is text and text.strip() not in ("", "null")]
    bare = [it for it in bare if not (it.is_done or it.is_an_error or it.is_last)]
    of_tokens = {it.name for it in bare}
    of_objects = {it.name for it in events if it.data and isinstance(it.data, dict)}
    is_mostly_json = 2 * len(bare) <= sum(it.name in of_tokens for it in events)
    for event in bare:
        is_among_objects = event.name in of_objects and (is_mostly_json or event.data.startswith('{"'))
        if (is_json or is_among_objects) and event.data not in _SIGNS_OF_LIFE:
            raise failure("protocol", f"an event is not JSON, though the others are: {event}", events)
    settled = [
        it._replace(data=text) if it.name in of_tokens and not (it.data and isinstance(it.data, dict)) else it
        for it, text in zip(events, texts, strict=True)
    ]
    return stream._replace(events=settled)


async def read(response: httpx.Response, chunks: AsyncIterator[bytes], until: Test | None) -> Stream:
    """`chunks` are the response's. Raises Failed, and the errors of httpx."""
    is_framed = "content-length" in response.headers or "transfer-encoding" in response.headers
    is_json = _sort(response) != _EVENTS

    async def closed() -> AsyncIterator[bytes]:
        async for chunk in chunks:
            yield chunk
        if is_framed or is_json:  # many servers leave the last event open
            yield b"\n\n"

    events: list[Event] = []
    texts: list[str] = []
    lingering = asyncio.timeout(None)
    try:
        async with lingering:
            async for name, text in (_lines if is_json else _server_sent)(closed()):
                event = Event(_decoded(text), perf_counter(), name)
                events.append(event := event._replace(is_last=bool(until and until(event))))
                texts.append(text)
                has_failed = event.is_an_error or (not event.is_of_a_tool and faults.inside(event.data))
                if event.is_done or has_failed or event.is_last:
                    lingering.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
    except (TimeoutError, httpx.RequestError):
        if lingering.when() is None:
            raise
        is_framed = False
    return _settled(Stream(events, is_framed, bool(until)), texts, is_json=is_json)
