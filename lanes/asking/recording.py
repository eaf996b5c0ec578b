"""The `recorded` kind at work: reads a table of replies, or one JSON object from id to reply, and finds each one."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import jmespath
import orjson
from blake3 import blake3
from jmespath.exceptions import JMESPathError

from lanes.asking.requests import Label
from lanes.cases import cells, sheets, tables
from lanes.cases.faults import Document, Fault
from lanes.cases.sheets import WantedColumns
from lanes.errors import LanesError
from lanes.runtimes import protocol
from lanes.runtimes.child import Result
from lanes.runtimes.meter import Meter
from lanes.runtimes.protocol import Failure
from lanes.runtimes.recorded import file_of
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.exchange import one_message
from lanes.runtimes.worker.sources import Folders, with_stored_sources
from lanes.runtimes.worker.steps import stored_steps
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.masking import Secrets
from lanes.system.text import clip, count, safe
from lanes.types.runtime import Request, Runtime

_AT_ONCE = 1000
_NO_ERROR = ("", "false", "0", "0.0", "none", "null", "nan")
_SOURCES = ("sources", "retrieved_contexts", "retrieval_context", "source_documents", "contexts")
"""What logs call them. A row's first counts."""
_SOURCE_IDS = "retrieved_context_ids"
"""Ragas keeps them apart from the texts."""
_STEPS = ("steps", "tool_calls", "tools_called", "intermediate_steps")
_CALLS = ("tool_calls", "tools_called")
"""These hold nothing but calls, so a name alone is one."""
_BEGINS_A_STRUCTURE = r"""\s*(\[[\s(\[]*(["'{]|\w+\(\w+=)|\{\s*["']|\w+\(\w+=)"""
"""Unlike "[1] The fee is ...". Python prints a library's object like "Document(metadata=...)"."""
_RENAME = 'if the file has other names, set them like columns = { question = "prompt", reply = "output" }'


class RecordedReply(NamedTuple):
    where: str
    """Like "line 4"."""
    id: str
    question: str
    reply: dict[str, Any] | None
    """The fields of a reply. None for a request that failed: its reply is null, or it has an error."""
    problem: str = ""
    """Why its sources, citations or steps cannot be read."""
    word: str = "protocol"
    """The kind of error that the problem is."""


def _stripped(value: Any) -> str:
    return cells.text(value).strip()


def _switch(value: Any) -> bool | None:
    return cells.switch(cells.text(value))


def _is_error(value: Any) -> bool:
    return bool(value) if isinstance(value, (list, dict)) else _stripped(value).lower() not in _NO_ERROR


def _structure(value: Any, what: str = "sources or citations") -> Any:
    """A cell may hold a list or an object, as JSON or as a data frame writes it. Raises Fault and Failed."""
    if isinstance(value, (list, dict, int, float)):
        return value
    cell = cells.text(value)
    if cell.lstrip().startswith(("[", "{")):
        for parse in (json.loads, cells.from_data_frame):
            with suppress(ValueError, RecursionError):
                return parse(cell)
    if re.match(_BEGINS_A_STRUCTURE, cell):
        raise Failed("protocol", f"its {what} begin like a list or an object, and are not JSON; write them as JSON")
    return cell


def _citations(value: Any) -> Any:
    found = _structure(value)
    return cells.split(found, "|" if "|" in found else "\n") if isinstance(found, str) else found


def _steps(value: Any, column: str) -> list[Any] | None:
    """A count or a plain text may be anything, and is left out."""
    found = _structure(value, "steps")
    return stored_steps(found, are_calls=column in _CALLS) if isinstance(found, (list, dict)) else None


def _is_given(value: Any) -> bool:
    return value is not None and value == value and bool(str(value).strip())  # a data frame has NaN for a gap


def _with_ids(texts: Any, ids: Any) -> Any:
    if not (isinstance(texts, list) and isinstance(ids, list) and len(texts) == len(ids)):
        return texts
    return [{"id": id, "text": it} if isinstance(it, str) else it for id, it in zip(ids, texts, strict=True)]


_OPTIONAL: Mapping[str, Callable[[Any], Any]] = {"answer": _stripped, "refused": _switch, "truncated": _switch}


def _recorded(where: str, row: Mapping[str, Any], wanted: WantedColumns) -> RecordedReply:
    """Raises Fault."""

    def read(name: str, reader: Callable[[Any], Any] = _stripped) -> Any:
        try:
            return reader(row.get(name))
        except Fault as fault:
            raise fault.in_column(name) from None

    failed = RecordedReply(where, read("id"), read("question"), None)
    if read("error", _is_error):
        return failed
    reply = {"surface": read("reply")}
    for name, reader in _OPTIONAL.items():
        if name in wanted.columns and row.get(name) not in (None, [], {}) and str(row[name]).strip():
            reply[name] = read(name, reader)
    if row.get("reply") is None and not reply.get("refused"):
        return failed
    try:
        if column := next((it for it in _SOURCES if it in wanted.columns and _is_given(row.get(it))), None):
            reply["sources"] = _with_ids(read(column, _structure), read(_SOURCE_IDS, _structure))
        if _is_given(row.get("citations")):
            reply["citations"] = read("citations", _citations)
        for column in (it for it in _STEPS if it in wanted.columns and _is_given(row.get(it))):
            if (steps := read(column, partial(_steps, column=column))) is not None and not reply.get("steps"):
                reply["steps"] = steps
        # The file reads the same in every checkout, so its paths stay as they are.
        return failed._replace(reply=with_stored_sources(reply, Folders()))
    except Failed as failure:
        return failed._replace(reply=reply, problem=str(failure), word=failure.word)


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An id may come again with the same reply, or after a request that failed."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.get(key) is None:
            found[key] = value
        elif value not in (None, found[key]):
            raise ValueError(f'the id "{clip(key, 60)}" has different replies; keep one')
    return found


_ONE_OBJECT = json.JSONDecoder(object_pairs_hook=_without_conflicts, parse_constant=lambda _: None)


def _by_key(path: Path, document: Document, wanted: WantedColumns) -> Iterator[RecordedReply]:
    for key, value in document.items():
        where = f'the key "{clip(key, 60)}"'
        try:
            row = tables.named(value, wanted) if isinstance(value, dict) else {"reply": value}
            if "reply" not in row or isinstance(row["reply"], (list, dict)):
                remedy = 'write {"ID": "REPLY", ...}, or a list of rows with "id" and "reply"'
                raise LanesError(f"{shown(path)}: {where} holds no reply; {remedy}")
            yield _recorded(where, row, wanted)._replace(id=key.strip())
        except Fault as fault:
            raise LanesError(f"{shown(path)}: {where}: {fault.text}") from None


def _wanted(renamed: Mapping[str, str]) -> WantedColumns:
    """A column "answer" is read only on request: in most files it holds what is expected, which would always pass."""
    columns = ["id", "question", "reply", "error", *(name for name in _OPTIONAL if name != "answer" or name in renamed)]
    columns += ["citations", _SOURCE_IDS, *(["sources"] if "sources" in renamed else _SOURCES)]
    columns += ["steps"] if "steps" in renamed else _STEPS
    # A column that bears our name gives way to the one that was asked for.
    aliases = {ours: f"{ours} (replaced)" for ours in renamed} | {name: ours for ours, name in renamed.items()}
    return WantedColumns(columns, list(dict.fromkeys(["reply", *renamed])), aliases, remedy=_RENAME)


class _NamedRow(NamedTuple):
    """As a path sees it: under the file's own names."""

    row: Mapping[str, Any]
    wanted: WantedColumns

    def get(self, name: str) -> Any:
        return self.row.get(self.wanted.column(name) or name)


def _nested(row: Mapping[str, Any], wanted: WantedColumns, renamed: Mapping[str, str]) -> dict[str, Any]:
    """What `columns` names by a path, like "outputs.answer"."""
    found = {}
    for ours in renamed.keys() - row.keys():
        with suppress(JMESPathError):  # it is the name of a column that this row lacks
            if (value := jmespath.search(renamed[ours], _NamedRow(row, wanted))) is not None:
                found[ours] = value
    return found


def read_replies(path: Path, renamed: Mapping[str, str]) -> Sequence[RecordedReply]:
    """`renamed` maps our name for a column to the file's. Raises LanesError."""
    wanted, found, present = _wanted(renamed), list[RecordedReply](), dict[str, None]()
    for line, row in tables.rows(path, wanted, _ONE_OBJECT if path.suffix.lower() == ".json" else None):
        if isinstance(row, Document) and {"id", "question"}.isdisjoint(
            [*wanted.found_in(row), *_nested(row, wanted, renamed)]
        ):
            return list(_by_key(path, row, wanted))
        try:
            row = tables.named(row, wanted) if isinstance(row, Document) else row
            row |= _nested(row, wanted, renamed)
            found.append(_recorded(f"line {line}", row, wanted))
        except Fault as fault:
            raise LanesError(f"{shown(path)}:{line}: {fault.text}") from None
        present |= dict.fromkeys(row)
    lacking = [wanted.spelling(name) for name in wanted.required if name not in present]
    if present and (lacking or present.keys().isdisjoint(["id", "question"])):
        raise LanesError(f"{shown(path)}: {sheets.no_column(lacking or ['id', 'question'], present, _RENAME)}")
    if all(cells.FLOAT_ID.fullmatch(row.id) for row in found if row.id):
        return [row._replace(id=row.id.removesuffix(".0")) for row in found]
    return found


def folded(question: str) -> str:
    """Without what a trip through a spreadsheet or a log may change."""
    text = safe(unicodedata.normalize("NFC", question)).replace("\\t", " ").replace("\\r", " ")
    return " ".join(text.casefold().split()).lstrip("' ")


def log_id(question: str, time: int) -> str:
    """For a row of a log that has no id of its own: its folded question, and which time that is answered."""
    return f"log-{blake3(question.encode()).hexdigest(6)}-{time}"


def _differing(rows: Sequence[RecordedReply]) -> str:
    """Two rows that disagree, if any do."""
    other = next((row for row in rows if row.reply != rows[0].reply), None)
    return f"{rows[0].where} and {other.where}" if other else ""


class Recording:
    def __init__(self, runtime: Runtime, root: str | Path) -> None:
        """Raises LanesError."""
        path = file_of(runtime, root)
        self.name, self.rows = shown(path), read_replies(path, runtime.own["columns"])
        self._by_id: defaultdict[str, list[RecordedReply]] = defaultdict(list)
        self._by_question: defaultdict[str, list[RecordedReply]] = defaultdict(list)
        for row in (row for row in self.rows if row.reply is not None):
            self._by_id[row.id.removeprefix("'")].append(row)
            self._by_question[folded(row.question or row.id)].append(row)  # the key of an object may be either
        for id, rows in self._by_id.items():
            # Beside questions, it may be a session's id, and is at fault only once a case asks for it.
            if id and not all(row.question for row in rows) and (conflict := self._conflict(id, rows)):
                raise LanesError(conflict)

    def _conflict(self, id: str, rows: Sequence[RecordedReply]) -> str:
        places = _differing(rows)
        return places and f'{self.name}: the id "{clip(id, 60)}" has different replies ({places}); keep one'

    def _logged(self, label: Label) -> Sequence[RecordedReply]:
        """The row that a `log_id` names."""
        if not (found := re.fullmatch(r"log-\w+-([1-9][0-9]{0,9})", label.id)):
            return []
        question, time = folded(label.question), int(found[1])
        return self._by_question.get(question, [])[time - 1 : time] if label.id == log_id(question, time) else []

    def find(self, label: Label, turns: Sequence[str], edition: str = "") -> Sequence[RecordedReply] | str:
        """The rows that hold its reply, or why there are none. An id counts only if the row's question agrees."""
        asked = [folded(text) for text in (one_message(turns), label.question) if text]
        named = label.id and (self._by_id.get(label.full_id) or self._by_id.get(label.id.removeprefix("'")))
        if rows := [row for row in named or () if not row.question or folded(row.question) in asked]:
            return self._conflict(label.id, rows) or rows
        if logged := self._logged(label):
            return logged
        if edition and not named:  # a question does not say which edition a reply is from
            remedy = "its ids change with the documents and the edits, so run `lanes export` again"
            return f'{self.name} has no reply with the id "{clip(label.id, 60)}"; {remedy}'
        rows = [] if edition else next(filter(None, map(self._by_question.get, asked)), [])
        if places := _differing(rows):
            return f"{self.name} has different replies to this question ({places}); keep one, or give it the case's id"
        if rows:
            return rows
        if named:
            remedy = "if the case has changed, export it again; if not, remove that column"
            return f'{self.name} has "{clip(label.id, 60)}" with another question ({named[0].where}); {remedy}'
        remedy = "add one without an `error`, or list in `lanes` only the lanes that it answers"
        return f'{self.name} has no reply for "{clip(label.id, 60)}", by its id or its question; {remedy}'


def _is_empty(reply: Mapping[str, Any]) -> bool:
    return not (reply["surface"] or reply.get("answer") or reply.get("truncated"))


class Playback:
    """A transport that reads the file when the first reply is missing from the cache."""

    def __init__(self, runtime: Runtime, observer: Observer) -> None:
        self._runtime, self._root, self._refuses = runtime, observer.root, runtime.own["empty_is_refusal"]
        self._secrets = Secrets.in_project(Path(observer.root), observer.outputs.cases)
        self.meter = Meter(runtime)

    @cached_property
    def _recording(self) -> Recording:
        recording = Recording(self._runtime, self._root)
        replies = (row.reply for row in recording.rows if row.reply and not row.reply.get("refused"))
        if not self._refuses and (empty := sum(map(_is_empty, replies))):
            remedy = "if that is how it refuses, set empty_is_refusal = true"
            events.warn(f"{recording.name}: {count(empty, 'reply is', 'replies are')} empty; {remedy}")
        return recording

    def _as_given(self, reply: Any) -> Any:
        return {**reply, "refused": True} if self._refuses and _is_empty(reply) else reply

    def _outcome(self, request: Request) -> bytes | Failure:
        label = Label(*orjson.loads(request.payload)) if request.payload else Label("", "", "")  # a judge is told no id
        found, turns = self._recording.find(label, request.turns, request.edition), len(request.turns)
        if isinstance(found, str):
            return Failure("exception", found)
        if problem := found[0].problem:
            return Failure(found[0].word, self._secrets.mask(f"{self._recording.name}, {found[0].where}: {problem}"))
        given = [*[""] * (turns - 1), self._as_given(found[0].reply)]
        return protocol.outcome({"turns": given}, turns, self._secrets.mask_reply)

    def send(self, requests: Iterator[Request], seed: int, *, patient: bool = False) -> Iterator[list[Result]]:
        while some := list(islice(requests, _AT_ONCE)):
            yield [(request, self._outcome(request)) for request in some]

    def close(self) -> None:
        self.__dict__.pop("_recording", None)
