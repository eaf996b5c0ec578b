"""The `recorded` kind at work: finds each conversation's reply in a file."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from lanes.asking.telling import Label
from lanes.cases import replies
from lanes.cases.replies import RecordedReply
from lanes.errors import LanesError
from lanes.runtimes import protocol
from lanes.runtimes.child import Result
from lanes.runtimes.meter import Meter
from lanes.runtimes.protocol import Failure
from lanes.runtimes.recorded import file_of
from lanes.runtimes.worker.exchange import one_message
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.masking import Secrets
from lanes.system.text import clip, count, safe
from lanes.types.runtime import Request, Runtime
from lanes.versions.observer import Observer

_AT_ONCE = 1000


def folded(question: str) -> str:
    """Without what a trip through a spreadsheet or a log may change."""
    text = safe(unicodedata.normalize("NFC", question)).replace("\\t", " ").replace("\\r", " ")
    return " ".join(text.casefold().split()).lstrip("' ")


def _differing(rows: Sequence[RecordedReply]) -> str:
    """Two rows that disagree, if any do."""
    other = next((row for row in rows if row.reply != rows[0].reply), None)
    return f"{rows[0].where} and {other.where}" if other else ""


class Recording:
    def __init__(self, runtime: Runtime, root: str | Path) -> None:
        """Raises LanesError."""
        path = file_of(runtime, root)
        self.name, self.rows = shown(path), replies.read(path, runtime.own["columns"])
        self._by_id: defaultdict[str, list[RecordedReply]] = defaultdict(list)
        self._by_question: defaultdict[str, list[RecordedReply]] = defaultdict(list)
        for row in (row for row in self.rows if row.reply is not None):
            self._by_id[row.id.removeprefix("'")].append(row)
            self._by_question[folded(row.question or row.id)].append(row)  # the key of an object may be either
        for id, rows in self._by_id.items():
            if id and (places := _differing(rows)):
                raise LanesError(f'{self.name}: the id "{clip(id, 60)}" has different replies ({places}); keep one')

    def find(self, label: Label, turns: Sequence[str]) -> Sequence[RecordedReply] | str:
        """The rows that hold its reply, or why there are none. An id counts only if the row's question agrees."""
        asked = [folded(text) for text in (one_message(turns), label.question) if text]
        named = label.id and (self._by_id.get(label.full_id) or self._by_id.get(label.id.removeprefix("'")))
        if rows := [row for row in named or () if not row.question or folded(row.question) in asked]:
            return rows
        rows = next(filter(None, map(self._by_question.get, asked)), [])
        if places := _differing(rows):
            return f"{self.name} has different replies to this question ({places}); keep one, or give it the case's id"
        if rows:
            return rows
        if named:
            remedy = "if the case has changed, export it again; if not, remove that column"
            return f'{self.name} has "{clip(label.id, 60)}" with another question ({named[0].where}); {remedy}'
        remedy = "add one without an `error`, or list in `lanes` only the lanes that it answers"
        return f'{self.name} has no reply for "{clip(label.id, 60)}", by its id or its question; {remedy}'


class Playback:
    """A transport that reads the file when the first reply is missing from the cache."""

    def __init__(self, runtime: Runtime, observer: Observer) -> None:
        self._runtime, self._root, self._refuses = runtime, observer.root, runtime.own["empty_is_refusal"]
        self._secrets = Secrets.in_project(Path(observer.root), observer.outputs.cases)
        self.meter = Meter(runtime)

    @cached_property
    def _recording(self) -> Recording:
        recording = Recording(self._runtime, self._root)
        if not self._refuses and (empty := sum(row.reply == {"surface": ""} for row in recording.rows)):
            remedy = "if that is how it refuses, set empty_is_refusal = true"
            events.warn(f"{recording.name}: {count(empty, 'reply is', 'replies are')} empty; {remedy}")
        return recording

    def _as_given(self, reply: Any) -> Any:
        is_empty = not (reply["surface"] or reply.get("answer") or reply.get("truncated"))
        return {**reply, "refused": True} if self._refuses and is_empty else reply

    def _outcome(self, request: Request) -> bytes | Failure:
        label = Label(*orjson.loads(request.told)) if request.told else Label("", "", "")  # a judge is told no id
        found, turns = self._recording.find(label, request.turns), len(request.turns)
        if isinstance(found, str):
            return Failure("exception", found)
        given = [*[""] * (turns - 1), self._as_given(found[0].reply)]
        return protocol.outcome({"turns": given}, turns, self._secrets.mask_reply)

    def send(self, requests: Iterator[Request], seed: int, *, patient: bool = False) -> Iterator[list[Result]]:
        while some := list(islice(requests, _AT_ONCE)):
            yield [(request, self._outcome(request)) for request in some]

    def close(self) -> None:
        self.__dict__.pop("_recording", None)
