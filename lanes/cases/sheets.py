"""Finds the header of a sheet and reads the rows under it, and splits CSV and TSV into such rows."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import TextIO

from lanes import limits
from lanes.cases.faults import TOO_LONG, Fault, Record, bounded_lines
from lanes.system.text import clip, count

NumberedCells = tuple[int, list[str]]
SAMPLE = 50
"""How many filled rows are searched for the header."""


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold()).strip("*:#")


def _plain(name: str) -> str:
    """The field that an unknown header names: "Case Note" is case_note, and "caseNote" stays."""
    name = "_".join(name.replace("\ufeff", "").split())
    return name if name[:1].islower() else name.lower()


@dataclass(frozen=True)
class WantedColumns:
    """The columns that a reader knows."""

    columns: Sequence[str]
    required: Sequence[str]
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Another spelling to its column."""
    headerless: bool = False
    """A file without a header has the columns in order."""
    remedy: str = ""
    """For a column that is missing, where renaming it is not the way."""
    is_open: bool = False
    """The columns only help to find the header. Each keeps the name that it has there, and none need be there."""

    @cached_property
    def _spellings(self) -> dict[str, str]:
        pairs = [*((name, name) for name in self.columns), *self.aliases.items()]
        return {folded(spelling): name for spelling, name in pairs}

    def column(self, cell: str) -> str | None:
        """Case, spaces, hyphens and underscores do not matter. "a.b" is part of the column "a"."""
        if known := self._spellings.get(folded(cell)):
            return known
        whole, dot, part = cell.partition(".")
        known = self._spellings.get(folded(whole)) if dot and not part.strip().isdigit() else None
        return known and f"{known}.{_plain(part)}"

    def name(self, cell: str) -> str:
        """What the rows call the column that has this header."""
        return cell.replace("\ufeff", "").strip() if self.is_open else self.column(cell) or _plain(cell)

    def spelling(self, name: str) -> str:
        """What the file should call a column."""
        theirs = next((spelling for spelling, ours in self.aliases.items() if ours == name), name)
        return name if self.column(name) == name else theirs

    def found_in(self, cells: Iterable[str]) -> set[str]:
        return {name.partition(".")[0] for cell in cells if (name := self.column(cell))} & set(self.columns)


@dataclass(frozen=True)
class _Header:
    line: int
    """0 when the sheet has none."""
    names: Sequence[str]
    """A wanted column's own name, another's in lower case, and "" where there is none."""
    width: int


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def fit(sample: Sequence[NumberedCells], wanted: WantedColumns) -> tuple[int, int]:
    """How well this way of splitting the first rows suits the columns. Greater is better."""
    named = max((len(wanted.found_in(cells)) for _, cells in sample), default=0)
    shaped = sum(len(cells) >= len(wanted.required) and is_blank(cells[len(wanted.columns) :]) for _, cells in sample)
    if wanted.headerless:
        return named if named > 1 else 0, shaped
    return named, max((len(cells) for _, cells in sample if len(wanted.found_in(cells)) == named), default=0)


def no_column(names: Iterable[str], present: Iterable[str], remedy: str) -> str:
    """What to say of a table that lacks these columns."""
    lacking = " or ".join(f'"{name}"' for name in names)
    return f"there is no column {lacking} (it has: {clip(', '.join(present), 400)}); {remedy}"


def _missing(line: int, cells: Sequence[str], wanted: WantedColumns) -> Fault:
    missing = [wanted.spelling(name) for name in wanted.required if name not in wanted.found_in(cells)]
    spare = {folded(cell): cell.strip() for cell in cells if cell.strip() and not wanted.column(cell)}
    near = get_close_matches(folded(missing[0]), spare, n=1)
    names = " or ".join(f'"{name}"' for name in missing)
    remedy = f'rename "{spare[near[0]]}"' if near else f"name the columns {', '.join(wanted.required)} in a header row"
    seen = clip(", ".join(cell.strip() for cell in cells if cell.strip()), 80)
    return Fault(f"there is no column {names} (this row has: {seen}); {wanted.remedy or remedy}", line)


def _header(sample: Sequence[NumberedCells], wanted: WantedColumns) -> _Header:
    """`sample` is the first rows that are not blank, and at least one. Raises Fault."""
    whole = [row for row in sample if wanted.found_in(row[1]).issuperset(wanted.required)]
    if not whole:
        line, cells = max(sample, key=lambda row: len(wanted.found_in(row[1])))
        if wanted.headerless and len(wanted.found_in(cells)) < (1 if line == sample[0][0] else 2):
            return _Header(0, wanted.columns, max(len(wanted.columns), min(len(cells) for _, cells in sample)))
        if not wanted.is_open:
            raise _missing(line, cells, wanted)
        whole = [max(sample, key=lambda row: (bool(wanted.found_in(row[1])), sum(map(bool, row[1])) > 1))]
    line, cells = whole[0]
    names = list(map(wanted.name, cells))
    for name in filter(None, names):
        if names.count(name) > 1:
            raise Fault(f'the column "{clip(name, 60)}" is there twice; keep one', line)
    needed = [index for index, name in enumerate(cells) if wanted.column(name) in wanted.required]
    for above, title in sample:
        filled = {index for index, cell in enumerate(title) if cell.strip()}
        if above < line and len(filled) > 1 and filled.issuperset(needed):
            raise Fault(f"this row is above the header on line {line}; move it below, or remove it", above)
    # A program that ends every row but the header with a delimiter is told from a stray one by its regularity.
    under = [row for number, row in sample if number > line]
    widths = {len(row) for row in under}
    regular = len(under) > 1 and len(widths) == 1 and all(is_blank(row[len(cells) :]) for row in under)
    return _Header(line, names, max(len(cells), *widths) if regular else len(cells))


def _misfit(cells: Sequence[str], header: _Header) -> Fault:
    against = f"the header has {len(header.names)}" if header.line else f"there should be {', '.join(header.names)}"
    remedy = "put text that holds the delimiter in double quotes" if len(cells) > len(header.names) else "add the rest"
    return Fault(f"it has {count(len(cells), 'cell')}, and {against}; {remedy}")


def under_header(rows: Iterator[NumberedCells], wanted: WantedColumns, *, exact: bool) -> Iterator[Record]:
    """Each row under the header as a dict of its cells, or a Fault. Without `exact`, blank last cells may be absent."""
    if not (sample := list(islice(rows, SAMPLE))):
        return
    header = _header(sample, wanted)
    names, width = header.names, header.width
    named = [index for index, name in enumerate(names) if name]
    # Before the first name is where a data frame writes its row numbers.
    unnamed = [index for index in range(named[0], width) if index not in named]
    least = named[-1] + 1 if exact and header.line else 1 if header.line else len(wanted.required)
    first = next((index for index in named if wanted.column(names[index])), named[0])
    spellings = {name[:1] for name in (*wanted.columns, *wanted.aliases)}
    initials = {*"".join(spellings).lower(), *"".join(spellings).upper(), *" \ufeff"}
    for line, cells in chain(sample, rows):
        if line <= header.line:
            continue
        if len(cells) != width:
            if len(cells) < least or (len(cells) > width and (exact or not is_blank(cells[width:]))):
                yield line, _misfit(cells, header)
                continue
            cells = cells + [""] * (width - len(cells))
        if (
            cells[first][:1] in initials
            and wanted.column(cells[first])
            and len(wanted.found_in(cells)) >= max(len(wanted.required), min(2, len(wanted.found_in(names))))
        ):
            if any(folded(wanted.name(cells[index])) != folded(names[index]) for index in named):
                raise Fault("this is a second header, with other columns; give all rows the same ones", line)
        elif unnamed and (stray := [index for index in unnamed if cells[index].strip()]):
            yield line, Fault(f"column {stray[0] + 1} has text and no name; name it in the header, or clear it")
        else:
            row = dict(zip(names, cells))  # noqa: B905 (a keyword makes zip twice as slow)
            row.pop("", None)
            yield line, row


_DELIMITERS = "\t,;|"
_BLANK = " \t\n\xa0\x1a\ufeff"
_NUL = "it holds a NUL byte, so the file is damaged or not text; save it as CSV (UTF-8)"
_HALF_QUOTED = 'text follows a closing quote; put the whole cell in quotes, and write each quote in it as ""'


def _rows(text: TextIO, delimiter: str, spaced: bool = False) -> Iterator[NumberedCells]:
    taken: list[str] = []  # the lines of the row that is being read

    def lines() -> Iterator[str]:
        size = 0
        for line in bounded_lines(text):
            size = len(line.encode()) + (size if taken else 0)
            if taken and size > limits.CASE_BYTES:
                raise Fault(f"a quote opens here and is not closed, or {TOO_LONG}", start)
            if not taken and "\0" in line:
                raise Fault(_NUL, start)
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
                raise Fault('a quote (") opens here and is not closed; close it', start) from None
            if delimiter != "\t":
                raise Fault(_HALF_QUOTED, start) from None
            cells = taken[0].removesuffix("\n").split("\t")  # plain TSV has no quoting, so these quotes are text
        if "".join(cells).strip(_BLANK) and not (start == 1 and re.fullmatch(r'"?sep=."?\n?', taken[0])):
            yield start, cells


def _sample(text: TextIO, delimiter: str) -> list[NumberedCells]:
    rows: list[NumberedCells] = []
    with suppress(Fault):  # under the right delimiter, the real reading will meet it again
        for row in islice(_rows(text, delimiter, spaced=True), SAMPLE):
            rows.append(row)
    return rows


def _best_fit(text: TextIO, wanted: WantedColumns) -> tuple[str, list[NumberedCells]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CASE_BYTES))
    samples = ((delimiter, _sample(text, delimiter)) for delimiter in _DELIMITERS)
    return max(samples, key=lambda it: fit(it[1], wanted))


def delimiter_and_names(text: TextIO, wanted: WantedColumns) -> tuple[str, Sequence[str]]:
    """An empty file has no names."""
    delimiter, sample = _best_fit(text, wanted)
    return delimiter, _header(sample, wanted).names if sample else ()


def delimited(text: TextIO, wanted: WantedColumns) -> Iterator[Record]:
    """The delimiter is the one under which the header appears."""
    delimiter, first_rows = _best_fit(text, wanted)
    # Spaces after the delimiter are layout only in a file whose header has them too.
    best = max(first_rows, key=lambda row: len(wanted.found_in(row[1])), default=(1, []))[0]
    text.seek(0)
    raw = next(islice(bounded_lines(text), best - 1, None), "")
    spaced = delimiter != "\t" and 0 < raw.count(delimiter) == raw.count(f"{delimiter} ")
    # Editors trim the tabs at a line's end, so there a short row is no sign of damage.
    return under_header(_rows(text, delimiter, spaced), wanted, exact=delimiter != "\t")
