"""Reads a file of replies: rows of a table, or one JSON object from id to reply."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lanes.cases import cells, decoding, tables
from lanes.cases.faults import Unreadable
from lanes.cases.header import Wanted
from lanes.errors import LanesError
from lanes.system.disk import shown
from lanes.system.text import clip

_FIELDS = ("reply", "answer", "sources", "refused", "truncated", "error")
_STRUCTURED = ("sources", "error")
_NO_ERROR = ("", "false", "0", "0.0", "none", "null", "nan")
_RENAME = 'if the file has other names, set them like columns = { question = "prompt", reply = "output" }'


class Row(NamedTuple):
    where: str
    """Like "line 4"."""
    id: str
    question: str
    reply: dict[str, Any] | None
    """The fields of a reply. None for a request that failed: its reply is null, or it has an error."""


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with any key that it repeats."""


def _switch(cell: str) -> bool:
    if (word := cell.strip().lower().removesuffix(".0")) not in cells.SWITCHES:
        raise cells.BadCell(f'is "{clip(cell, 40)}"; write true or false')
    return cells.SWITCHES[word]


def _sources(cell: str) -> list[str] | None:
    sources = cells.items(cell) if re.match(r"""\s*\[\s*["'{\]]""", cell) else [cell]
    return sources if all(isinstance(source, str) for source in sources) else None


def _reply(where: str, found: Mapping[str, str | None]) -> dict[str, Any] | None:
    if (found.get("error") or "").strip().lower() not in _NO_ERROR:
        return None
    reply: dict[str, Any] = {"surface": (found.get("reply") or "").strip()}
    for name, read in {"answer": str.strip, "sources": _sources, "refused": _switch, "truncated": _switch}.items():
        try:
            if (cell := found.get(name)) and cell.strip():
                reply[name] = read(cell)  # type: ignore[operator]
        except cells.BadCell as bad:
            raise LanesError(f'{where}: "{name}" {bad}') from None
    return reply if found.get("reply") is not None or reply.get("refused") else None


def _wanted(renamed: Mapping[str, str]) -> Wanted:
    """A column "answer" is read only on request: in most files it holds what is expected, which would always pass."""
    columns = ["id", "question", *(name for name in _FIELDS if name != "answer" or name in renamed)]
    return Wanted(columns, list(dict.fromkeys(["reply", *renamed])), tables.aliases_for(renamed), remedy=_RENAME)


def _table(path: Path, wanted: Wanted) -> Iterator[Row]:
    names: dict[str, None] = {}
    for line, given in tables.read_cells(path, wanted, _STRUCTURED):
        names |= dict.fromkeys(given)
        found = {name: given[name] for name in wanted.columns if name in given}
        id, question = ((found.get(name) or "").strip() for name in ("id", "question"))
        yield Row(f"line {line}", id, question, _reply(f"{shown(path)}:{line}", found))
    lacking = [f'"{wanted.spelling(name)}"' for name in wanted.required if name not in names]
    if names and (lacking or names.keys().isdisjoint(["id", "question"])):
        problem = f"there is no column {' or '.join(lacking)}" if lacking else 'there is no column "id" or "question"'
        raise LanesError(f"{shown(path)}: {problem} (it has: {clip(', '.join(names), 120)}); {_RENAME}")


def _one_object(path: Path, wanted: Wanted) -> _Pairs | None:
    """None for any other JSON, which is then read row by row."""
    with tables.opened(path) as stream, decoding.decoded(stream) as text:
        if not text.read(4096).lstrip().startswith("{"):
            return None
        text.seek(0)
        try:
            pairs: _Pairs = json.load(text, object_pairs_hook=_Pairs, parse_constant=lambda _: None)
        except json.JSONDecodeError as error:
            if error.msg == "Extra data":
                return None
            raise Unreadable(error.lineno, f"it is not JSON ({error.msg}: column {error.colno}); correct it") from None
        except (RecursionError, ValueError):
            return None
    is_row = {"id", "question"} & {wanted.column(key) for key, _ in pairs}
    return None if is_row else pairs


def _entries(path: Path, pairs: _Pairs, wanted: Wanted) -> Iterator[Row]:
    for key, value in pairs:
        where = f'the key "{clip(key, 60)}"'
        given = {wanted.column(name): it for name, it in value} if isinstance(value, _Pairs) else {"reply": value}
        if "reply" not in given or isinstance(given["reply"], list):
            remedy = 'write {"ID": "REPLY", ...}, or a list of rows with "id" and "reply"'
            raise LanesError(f"{shown(path)}: {where} holds no reply; {remedy}")
        try:
            found = {
                name: tables.cell_text(0, name, it, name in _STRUCTURED)
                for name, it in given.items()
                if name and it is not None
            }
        except Unreadable as error:
            raise LanesError(f"{shown(path)}: {where}: {error.text}") from None
        yield Row(where, key.strip(), found.get("question", ""), _reply(f"{shown(path)}: {where}", found))


def read(path: Path, renamed: Mapping[str, str]) -> Sequence[Row]:
    """`renamed` maps our name for a column to the file's. Raises LanesError."""
    wanted = _wanted(renamed)
    pairs = _one_object(path, wanted) if path.suffix.lower() == ".json" else None
    if pairs is not None:
        return list(_entries(path, pairs, wanted))
    rows = list(_table(path, wanted))
    if all(cells.FLOAT_ID.fullmatch(row.id) for row in rows if row.id):
        return [row._replace(id=row.id.removesuffix(".0")) for row in rows]
    return rows
