"""Reads named columns from a table as someone saved it: CSV, TSV, xlsx, JSON Lines or a JSON array."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from lanes.cases import decoding, delimited, json_records
from lanes.cases.faults import HALF_CHARACTER, Fault, Record, Unclear, Unreadable
from lanes.cases.header import Wanted
from lanes.errors import LanesError
from lanes.system.disk import shown
from lanes.system.events import warn
from lanes.system.text import clip


def cell_text(line: int, name: str, value: Any, may_be_list: bool) -> str:
    if may_be_list and isinstance(value, (list, dict)):
        listed = value if isinstance(value, list) else [value]
        items = [item if isinstance(item, dict) else cell_text(line, name, item, False) for item in listed]
        return json.dumps(items, ensure_ascii=False) if value else ""
    if isinstance(value, (list, dict)):
        raise Unreadable(line, f'"{name}" holds more than one value; make it text in quotes')
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value).removesuffix(".0")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise Unreadable(line, HALF_CHARACTER.text) from None
    return value


def _json_rows(records: Iterator[Record], wanted: Wanted, lists: Collection[str]) -> Iterator[Record]:
    for line, value in records:
        if wanted.headerless and type(value) is list and len(value) == len(wanted.columns):
            value = dict(zip(wanted.columns, value, strict=True))
        if isinstance(value, Fault):
            raise Unreadable(line, value.text)
        if not isinstance(value, dict):
            raise Unreadable(line, f"it is not an object; write {{ }} with {', '.join(wanted.required)}")
        row: dict[str, str | None] = {}
        for key, cell in value.items():
            name = key if key in wanted.columns and not wanted.aliases else wanted.column(key) or key
            if name in row:
                raise Unreadable(line, f'"{clip(name, 60)}" is given twice; keep one')
            is_read = name in wanted.columns and cell is not None
            row[name] = cell_text(line, name, cell, name in lists) if is_read else None
        yield line, row


def _workbook_rows(stream: BinaryIO, wanted: Wanted) -> Iterator[Record]:
    from lanes.cases import workbook

    for line, row in workbook.records(stream, wanted):
        for name in wanted.columns if isinstance(row, dict) else ():
            if isinstance(row.get(name), Unclear):
                raise Unreadable(line, f'"{name}" {row[name]}')
        yield line, row


def _records(stream: BinaryIO, path: Path, wanted: Wanted, lists: Collection[str]) -> Iterator[Record]:
    ending = path.suffix.lower()
    if ending in (".xlsx", ".xlsm"):
        yield from _workbook_rows(stream, wanted)
        return
    with decoding.decoded(stream) as text:
        if ending in (".jsonl", ".ndjson", ".json"):
            yield from _json_rows(json_records.records(text, ending), wanted, lists)
        else:
            yield from delimited.records(text, wanted)


def aliases_for(renamed: Mapping[str, str]) -> dict[str, str]:
    """From our names for a file's columns. A column that bears our name gives way to the one that was asked for."""
    return {ours: f"{ours} (replaced)" for ours in renamed} | {name: ours for ours, name in renamed.items()}


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Turns what cannot be read in it into a LanesError that names the file."""
    try:
        with path.open("rb") as stream:
            if not stream.seekable():
                raise LanesError(f"{shown(path)}: it is a pipe; save its rows to a file")
            yield stream
    except Unreadable as error:
        raise LanesError(f"{shown(path)}:{error.line}: {error.text}") from None
    except OSError as error:
        raise LanesError(f"{shown(path)}: cannot read it ({error.strerror})") from None


def read_cells(path: Path, wanted: Wanted, lists: Collection[str] = ()) -> Iterator[tuple[int, dict[str, str | None]]]:
    """Each row's line, and the cells that it has, as they stand. Raises LanesError.

    JSON's null is None. Its lists and objects are allowed only in the columns `lists`, and come as JSON text.
    """
    with opened(path) as stream:
        for line, cells in _records(stream, path, wanted, lists):
            if isinstance(cells, Fault):
                raise Unreadable(line, cells.text)
            yield line, cells


def read_rows(
    path: Path,
    columns: Sequence[str],
    *,
    required: Sequence[str],
    aliases: Mapping[str, str] = {},
    headerless: bool = False,
    may_be_blank: Collection[str] = (),
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cell in every one of `columns`: stripped, and "" where there is none.

    `aliases` maps another spelling of a header to its column. With `headerless`, a file without a header has
    `columns` in order.
    Raises LanesError at the first row that cannot be read or whose `required` cell is blank, unless it `may_be_blank`.
    """
    wanted, seen = Wanted(columns, required, aliases, headerless), set(columns)
    for line, cells in read_cells(path, wanted):
        if not seen.issuperset(cells):
            unused = ", ".join(f'"{name}"' for name in cells if name not in seen)
            warn(f"{shown(path)}: not used: {clip(unused)}; the columns read are {', '.join(columns)}")
            seen.update(cells)
        row = {name: (cells.get(name) or "").strip() for name in columns}
        for name in required:
            if not row[name] and name not in may_be_blank:
                problem = f'"{name}" is {"blank" if name in cells else "missing"}'
                raise LanesError(f"{shown(path)}:{line}: {problem}; fill it in")
        yield line, row
