"""Reads CSV and TSV. The delimiter is the one under which the header appears."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

from lanes import limits
from lanes.cases import decoding, header
from lanes.cases.faults import TOO_LONG, Record, Unreadable
from lanes.cases.header import NumberedCells, Wanted

_DELIMITERS = "\t,;|"


def _quoted_row(first: str, rest: Iterator[str], line: int, delimiter: str, spaced: bool) -> tuple[list[str], int]:
    """The cells of a row with quotes, and how many more lines it took."""
    taken = [first]

    def more() -> Iterator[str]:
        size = len(first.encode())
        yield first
        for text in rest:
            size += len(text.encode())
            if size > limits.CASE_BYTES:
                raise Unreadable(line, f"a quote opens here and is not closed, or {TOO_LONG.text}")
            taken.append(text)
            yield text

    try:
        return next(csv.reader(more(), delimiter=delimiter, strict=True, skipinitialspace=spaced)), len(taken) - 1
    except csv.Error as error:
        if len(taken) > 1 or "end of data" in str(error):
            raise Unreadable(line, 'a quote (") opens here and is not closed; close it') from None
        if delimiter == "\t":  # plain TSV has no quoting, so these quotes are part of the text
            return first.removesuffix("\n").split("\t"), 0
        raise Unreadable(
            line, 'text follows a closing quote; put the whole cell in quotes, and write each quote in it as ""'
        ) from None


def _rows(text: TextIO, delimiter: str, spaced: bool = False) -> Iterator[NumberedCells]:
    text.seek(0)
    lines, number = decoding.lines(text), 0
    for line in lines:
        number += 1
        start = number
        if "\0" in line:
            raise Unreadable(number, "it holds a NUL byte, so the file is damaged or not text; save it as CSV (UTF-8)")
        if '"' in line:
            cells, more = _quoted_row(line, lines, number, delimiter, spaced)
            number += more
        else:
            cells = line.removesuffix("\n").split(delimiter)
            if spaced:
                cells = [cell.lstrip(" ") for cell in cells]
        if "".join(cells).strip(" \t\n\xa0\x1a\ufeff") and not (start == 1 and re.fullmatch(r'"?sep=."?\n?', line)):
            yield start, cells


def _sample(text: TextIO, delimiter: str) -> list[NumberedCells]:
    rows: list[NumberedCells] = []
    with suppress(Unreadable):  # under the right delimiter, the real reading will meet it again
        for row in islice(_rows(text, delimiter, spaced=True), header.SAMPLE):
            rows.append(row)
    return rows


def records(text: TextIO, wanted: Wanted) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CASE_BYTES))
    samples = {delimiter: _sample(text, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(samples, key=lambda delimiter: header.fit(samples[delimiter], wanted))
    # Spaces after the delimiter are layout only in a file whose header has them too.
    best = max(samples[delimiter], key=lambda row: len(wanted.found_in(row[1])), default=(1, []))[0]
    text.seek(0)
    raw = next(islice(decoding.lines(text), best - 1, None), "")
    spaced = delimiter != "\t" and 0 < raw.count(delimiter) == raw.count(f"{delimiter} ")
    rows = _rows(text, delimiter, spaced)
    if sample := list(islice(rows, header.SAMPLE)):
        # Editors trim the tabs at a line's end, so there a short row is no sign of damage.
        yield from header.body(chain(sample, rows), header.find(sample, wanted), wanted, exact=delimiter != "\t")
