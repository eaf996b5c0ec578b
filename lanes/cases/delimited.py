"""Reads CSV and TSV. The delimiter is the one under which the header appears."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

from lanes import limits
from lanes.cases import decoding, header
from lanes.cases.faults import TOO_LONG, Record, Unreadable
from lanes.cases.header import NumberedCells, Wanted

_DELIMITERS = "\t,;|"
_BLANK = " \t\n\xa0\x1a\ufeff"
_NUL = "it holds a NUL byte, so the file is damaged or not text; save it as CSV (UTF-8)"
_HALF_QUOTED = 'text follows a closing quote; put the whole cell in quotes, and write each quote in it as ""'


def _rows(text: TextIO, delimiter: str, spaced: bool = False) -> Iterator[NumberedCells]:
    taken: list[str] = []  # the lines of the row that is being read

    def lines() -> Iterator[str]:
        size = 0
        for line in decoding.lines(text):
            size = len(line.encode()) + (size if taken else 0)
            if taken and size > limits.CASE_BYTES:
                raise Unreadable(start, f"a quote opens here and is not closed, or {TOO_LONG.text}")
            if not taken and "\0" in line:
                raise Unreadable(start, _NUL)
            taken.append(line)
            yield line

    text.seek(0)
    reader = csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    while True:
        start = reader.line_num + 1
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) > 1 or "end of data" in str(error):
                raise Unreadable(start, 'a quote (") opens here and is not closed; close it') from None
            if delimiter != "\t":
                raise Unreadable(start, _HALF_QUOTED) from None
            cells = taken[0].removesuffix("\n").split("\t")  # plain TSV has no quoting, so these quotes are text
        if "".join(cells).strip(_BLANK) and not (start == 1 and re.fullmatch(r'"?sep=."?\n?', taken[0])):
            yield start, cells


def _sample(text: TextIO, delimiter: str) -> list[NumberedCells]:
    rows: list[NumberedCells] = []
    with suppress(Unreadable):  # under the right delimiter, the real reading will meet it again
        for row in islice(_rows(text, delimiter, spaced=True), header.SAMPLE):
            rows.append(row)
    return rows


def _best_fit(text: TextIO, wanted: Wanted) -> tuple[str, list[NumberedCells]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CASE_BYTES))
    samples = ((delimiter, _sample(text, delimiter)) for delimiter in _DELIMITERS)
    return max(samples, key=lambda it: header.fit(it[1], wanted))


def columns(text: TextIO, wanted: Wanted) -> tuple[str, Sequence[str]]:
    """The delimiter, and the name of each column. An empty file has none."""
    delimiter, sample = _best_fit(text, wanted)
    return delimiter, header.find(sample, wanted).names if sample else ()


def records(text: TextIO, wanted: Wanted) -> Iterator[Record]:
    delimiter, first_rows = _best_fit(text, wanted)
    # Spaces after the delimiter are layout only in a file whose header has them too.
    best = max(first_rows, key=lambda row: len(wanted.found_in(row[1])), default=(1, []))[0]
    text.seek(0)
    raw = next(islice(decoding.lines(text), best - 1, None), "")
    spaced = delimiter != "\t" and 0 < raw.count(delimiter) == raw.count(f"{delimiter} ")
    rows = _rows(text, delimiter, spaced)
    if sample := list(islice(rows, header.SAMPLE)):
        # Editors trim the tabs at a line's end, so there a short row is no sign of damage.
        yield from header.body(chain(sample, rows), header.find(sample, wanted), wanted, exact=delimiter != "\t")
