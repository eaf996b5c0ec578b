"""Adds one case to a split, in the form and the encoding that its file has."""

import csv
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

from lanes import canonical
from lanes.cases import loading, sheets, tables
from lanes.cases.files import SHEET_ENDINGS
from lanes.errors import LanesError
from lanes.system import disk
from lanes.types.lane import Case


def _json(value: Any) -> str:
    return canonical.escape_line_breaks(json.dumps(value, ensure_ascii=False).encode()).decode()


def _cell(case: Case, column: str) -> str:
    whole, _, part = column.partition(".")
    value = case[whole].get(part, "") if part and isinstance(case.get(whole), dict) else case.get(column, "")
    return value if isinstance(value, str) else _json(value)


def _sheet_row(text: TextIO, case: Case, schema: Mapping[str, Any]) -> str:
    """Under a header of its own, in an empty file."""
    wanted = sheets.WantedColumns(list(schema["properties"]), schema["required"])
    delimiter, names = sheets.delimiter_and_names(text, wanted)
    header, rows = [] if names else [list(case)], io.StringIO()
    csv.writer(rows, delimiter=delimiter).writerows([*header, [_cell(case, name) for name in names or case]])
    return rows.getvalue().removesuffix("\r\n")


def _appended(path: Path, case: Case, schema: Mapping[str, Any]) -> bytes:
    data = disk.read(path) or b""
    with tables.decoded(io.BytesIO(data)) as text:
        encoding, is_sheet = text.encoding, path.suffix.lower() in SHEET_ENDINGS
        line = _sheet_row(text, case, schema) if is_sheet else _json(case)
    before = data.decode(encoding)
    newline = "\r\n" if "\r\n" in before else "\n"
    if not is_sheet and before.lstrip().startswith("["):
        before = before.rstrip().removesuffix("]").rstrip().removesuffix(",")
        before, line = before if before.endswith("[") else f"{before},", f"{line}{newline}]"
    ending = newline if before and not before.endswith("\n") else ""
    return f"{before}{ending}{line}{newline}".encode(encoding, "replace")


def append(path: Path, case: Case, schema: Mapping[str, Any]) -> None:
    """Writes nothing unless the file then reads as it did, with the case at its end."""
    before, data = list(loading.load(path, schema)) if path.exists() else [], _appended(path, case, schema)
    try:
        *kept, added = loading.parse(io.BytesIO(data), path, schema)
    except LanesError:
        kept, added = before, {}
    lost = [name for name in schema["properties"] if name != "group" and case.get(name) not in (None, added.get(name))]
    if kept != before or lost:
        remedy = f"give it columns for {', '.join(lost)}" if added else "give it a column for each field"
        raise LanesError(f"{disk.shown(path)} cannot hold the case, and is unchanged; {remedy}")
    disk.publish(path.resolve(), [data], durable=True)
