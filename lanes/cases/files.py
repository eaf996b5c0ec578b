"""Reads the records of a case file, in a stream, with the line that each came from."""

from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from lanes.cases.faults import Fault, Record

SHEET_ENDINGS = (".csv", ".tsv")


def records(stream: BinaryIO, ending: str, schema: Mapping[str, Any]) -> Iterator[Record]:
    """`ending` is the file's suffix, and `schema` is that of one case. A file that is no sheet is read as JSON."""
    from lanes.cases import sheets, tables

    wanted = sheets.WantedColumns(list(schema["properties"]), schema["required"])
    try:
        if ending not in SHEET_ENDINGS:
            yield from tables.records(stream, ".json" if ending == ".json" else ".jsonl", wanted)
            return
        from lanes.cases import cells

        ids = (row["id"] for _, row in tables.records(stream, ending, wanted) if isinstance(row, dict))
        has_float_ids = all(map(cells.FLOAT_ID.fullmatch, ids))  # beside "1.1", the id "1.0" is meant as written
        for line, row in tables.records(stream, ending, wanted):
            if has_float_ids and isinstance(row, dict):
                row["id"] = row["id"].strip().removesuffix(".0")
            yield line, row if isinstance(row, Fault) else cells.case_of(row, schema)
    except Fault as fault:
        yield fault.line, fault
