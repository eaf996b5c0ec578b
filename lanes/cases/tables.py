"""The one reader of users' tables, for cases, imports, reviews, recorded replies and facts.

`records` turns any format into a stream of values, each with its line. Above it, `rows` gives them by column
and stops at the first fault, and `texts` also makes a text of each cell.
"""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from lanes.cases import json_records, sheets
from lanes.cases.faults import Document, Fault, Record, bounded_lines
from lanes.cases.sheets import WantedColumns
from lanes.errors import LanesError
from lanes.system.disk import shown
from lanes.system.events import warn
from lanes.system.text import clip

_JSON, _YAML, _WORKBOOKS = (".json", ".jsonl", ".ndjson"), (".yaml", ".yml"), (".xlsx", ".xlsm")
ANY_COLUMNS = WantedColumns((), ())

_NOT_TEXT = {
    b"PK\x03\x04": "it is a workbook or a zip file, not text; save it as CSV (UTF-8)",
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Office file, not text; save it as CSV (UTF-8)",
    b"\x1f\x8b": "it is compressed; unpack it",
    b"version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    b"age-encryption.org/": "it is sealed; give it a name that ends in .age",
}
_NOT_UTF_8 = (
    "it is not UTF-8, so it is damaged or in an older encoding such as Windows-1252, Windows-1251 or Shift-JIS; "
    'save it as UTF-8 ("CSV UTF-8" in Excel) or, for `lanes import`, name its encoding like --encoding cp1252'
)


@contextmanager
def decoded(stream: BinaryIO, encoding: str = "") -> Iterator[TextIO]:
    """The text of a seekable stream from its start, with every line ending as "\\n". Raises Fault.

    Unless the user names an `encoding`, it is Unicode. No older one is guessed, since their bytes fit each other.
    """
    stream.seek(0)
    start = stream.read(64)
    for magic, problem in _NOT_TEXT.items():
        if start.startswith(magic):
            raise Fault(problem, 1)
    text = io.TextIOWrapper(stream, encoding or json.detect_encoding(start))
    try:
        text.seek(0)
        yield text
    except UnicodeDecodeError:
        text.seek(0)
        text.reconfigure(errors="replace")
        line = next((number for number, line in enumerate(bounded_lines(text), 1) if "\ufffd" in line), 1)
        misfit = f"it is damaged, or not {text.encoding}; retype any odd character and save it as UTF-8"
        raise Fault(_NOT_UTF_8 if text.encoding == "utf-8" else misfit, line) from None
    finally:
        if not stream.closed:
            text.detach()  # or it would close the stream, which may be read again


def is_sheet(ending: str) -> bool:
    """Whether such a file has a header, and only text in its cells."""
    return ending not in (*_JSON, *_YAML, ".parquet")


def records(
    stream: BinaryIO, ending: str, wanted: WantedColumns, *, encoding: str = "", whole: json.JSONDecoder | None = None
) -> Iterator[Record]:
    """A sheet gives a dict for each row under its header, and the other formats give their values. Raises Fault.

    With `whole`, a .json file that is one object is read by that decoder as a Document, however long it is.
    """
    if ending == ".parquet":
        try:
            from lanes.cases import parquet
        except ImportError:
            remedy = "install lanes with its `parquet` extra, as in pip install '.[parquet]'"
            raise Fault(f"reading Parquet needs pyarrow; {remedy}") from None
        yield from enumerate(parquet.rows(stream), 1)
    elif ending in _WORKBOOKS:
        from lanes.cases import workbook

        yield from workbook.records(stream, wanted)
    else:
        with decoded(stream, encoding) as text:
            if ending in _YAML:
                from lanes.cases import yaml_file

                yield from yaml_file.records(text)
            elif ending in _JSON:
                yield from json_records.records(text, ending, whole)
            else:
                yield from sheets.delimited(text, wanted)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Turns a Fault that is raised meanwhile into a LanesError that names the file."""
    try:
        with path.open("rb") as stream:
            if not stream.seekable():
                raise Fault("it is a pipe; save its rows to a file")
            yield stream
    except Fault as fault:
        where = f"{shown(path)}:{fault.line}" if fault.line else shown(path)
        raise LanesError(f"{where}: {fault.text}") from None
    except OSError as error:
        raise LanesError(f"{shown(path)}: cannot read it ({error.strerror})") from None


def named(value: Any, wanted: WantedColumns) -> dict[str, Any]:
    """An object with its keys matched to the columns, as a sheet's header is. Raises Fault."""
    if wanted.headerless and type(value) is list and len(value) == len(wanted.columns):
        return dict(zip(wanted.columns, value, strict=True))
    if not isinstance(value, dict):
        raise Fault(f"it is not an object; write {{ }} with {', '.join(wanted.required) or 'names and values'}")
    row = {}
    for key, cell in value.items():
        name = wanted.column(key) or key
        if name in row:
            raise Fault(f'"{clip(name, 60)}" is given twice; keep one')
        row[name] = cell
    return row


def rows(
    path: Path, wanted: WantedColumns = ANY_COLUMNS, whole: json.JSONDecoder | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's line, and its values by column. Raises LanesError at the first that cannot be read.

    With `whole`, a Document keeps its keys as they are.
    """
    ending = path.suffix.lower()
    has_header = is_sheet(ending)
    with opened(path) as stream:
        for line, row in records(stream, ending, wanted, whole=whole):
            if isinstance(row, Fault):
                raise Fault(row.text, line)
            try:
                yield line, row if has_header or (whole and isinstance(row, Document)) else named(row, wanted)
            except Fault as fault:
                raise Fault(fault.text, line) from None


def texts(path: Path, wanted: WantedColumns, *, allow_blanks: bool = False) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its text in every wanted column: stripped, and "" where there is none. Raises LanesError."""
    from lanes.cases import cells

    seen, filled = set(wanted.columns), () if allow_blanks else wanted.required
    for line, row in rows(path, wanted):
        if not seen.issuperset(row):
            unused = ", ".join(f'"{name}"' for name in row if name not in seen)
            warn(f"{shown(path)}: not used: {clip(unused)}; the columns read are {', '.join(wanted.columns)}")
            seen.update(row)
        found = {}
        try:
            for name in wanted.columns:
                found[name] = cells.text(row.get(name)).strip()
            for name in filled:
                if not found[name]:
                    raise Fault(f"is {'blank' if name in row else 'missing'}; fill it in")
        except Fault as fault:
            raise LanesError(f'{shown(path)}:{line}: "{name}" {fault.text}') from None
        yield line, found
