"""Reads a file of replies: rows of a table, or one JSON object from id to reply."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lanes.cases import cells, sheets, tables
from lanes.cases.faults import Document, Fault
from lanes.cases.sheets import WantedColumns
from lanes.errors import LanesError
from lanes.system.disk import shown
from lanes.system.text import clip

_NO_ERROR = ("", "false", "0", "0.0", "none", "null", "nan")
_RENAME = 'if the file has other names, set them like columns = { question = "prompt", reply = "output" }'


class RecordedReply(NamedTuple):
    where: str
    """Like "line 4"."""
    id: str
    question: str
    reply: dict[str, Any] | None
    """The fields of a reply. None for a request that failed: its reply is null, or it has an error."""


def _stripped(value: Any) -> str:
    return cells.text(value).strip()


def _switch(value: Any) -> bool | None:
    return cells.switch(cells.text(value))


def _is_error(value: Any) -> bool:
    return bool(value) if isinstance(value, (list, dict)) else _stripped(value).lower() not in _NO_ERROR


def _sources(value: Any) -> list[str] | None:
    """None if any of them is not a text."""
    if isinstance(value, list):
        sources = [item if isinstance(item, dict) else cells.text(item) for item in value]
    elif isinstance(value, dict):
        return None
    else:
        cell = cells.text(value)
        sources = cells.items(cell) if re.match(r"""\s*\[\s*["'{\]]""", cell) else [cell]
    texts = [source for source in sources if isinstance(source, str)]
    return texts if texts == sources else None


_OPTIONAL: Mapping[str, Callable[[Any], Any]] = {
    "answer": _stripped,
    "sources": _sources,
    "refused": _switch,
    "truncated": _switch,
}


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
    return failed._replace(reply=reply) if row.get("reply") is not None or reply.get("refused") else failed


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
    # A column that bears our name gives way to the one that was asked for.
    aliases = {ours: f"{ours} (replaced)" for ours in renamed} | {name: ours for ours, name in renamed.items()}
    return WantedColumns(columns, list(dict.fromkeys(["reply", *renamed])), aliases, remedy=_RENAME)


def read(path: Path, renamed: Mapping[str, str]) -> Sequence[RecordedReply]:
    """`renamed` maps our name for a column to the file's. Raises LanesError."""
    wanted, found, present = _wanted(renamed), list[RecordedReply](), dict[str, None]()
    for line, row in tables.rows(path, wanted, _ONE_OBJECT if path.suffix.lower() == ".json" else None):
        if isinstance(row, Document) and wanted.found_in(row).isdisjoint(["id", "question"]):
            return list(_by_key(path, row, wanted))
        try:
            row = tables.named(row, wanted) if isinstance(row, Document) else row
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
