"""Reads the records of a case file, in a stream, with the line that each came from."""

from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, TextIO

from lanes.cases import decoding, json_records
from lanes.cases.faults import Fault, Record, Unreadable


def _sheet(text: TextIO, schema: Mapping[str, Any]) -> Iterator[Record]:
    from lanes.cases import cells, delimited
    from lanes.cases.header import Wanted

    wanted = Wanted(list(schema["properties"]), schema["required"])
    ids = (row["id"] for _, row in delimited.records(text, wanted) if isinstance(row, dict))
    floats = all(map(cells.FLOAT_ID.fullmatch, ids))  # beside "1.1", the id "1.0" is meant as written
    for line, row in delimited.records(text, wanted):
        if floats and isinstance(row, dict):
            row["id"] = row["id"].strip().removesuffix(".0")
        yield line, row if isinstance(row, Fault) else cells.case_of(row, schema)


def records(stream: BinaryIO, ending: str, schema: Mapping[str, Any]) -> Iterator[Record]:
    """`ending` is the file's suffix, and `schema` is that of one case."""
    try:
        with decoding.decoded(stream) as text:
            if ending in (".csv", ".tsv"):
                yield from _sheet(text, schema)
            else:
                yield from json_records.records(text, ending)
    except Unreadable as error:
        yield error.line, Fault(error.text)
