"""Finds the header of a sheet, and reads the rows under it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property, lru_cache

from lanes.cases.faults import Fault, Record, Unreadable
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
class Wanted:
    """The columns that a reader knows."""

    columns: Sequence[str]
    required: Sequence[str]
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Another spelling to its column."""
    headerless: bool = False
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
class Header:
    line: int
    """0 when the sheet has none."""
    names: Sequence[str]
    """A wanted column's own name, another's in lower case, and "" where there is none."""
    width: int


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def fit(sample: Sequence[NumberedCells], wanted: Wanted) -> tuple[int, int]:
    """How well this way of splitting the first rows suits the columns. Greater is better."""
    named = max((len(wanted.found_in(cells)) for _, cells in sample), default=0)
    shaped = sum(len(cells) >= len(wanted.required) and is_blank(cells[len(wanted.columns) :]) for _, cells in sample)
    if wanted.headerless:
        return named if named > 1 else 0, shaped
    return named, max((len(cells) for _, cells in sample if len(wanted.found_in(cells)) == named), default=0)


def _missing(line: int, cells: Sequence[str], wanted: Wanted) -> Unreadable:
    missing = [wanted.spelling(name) for name in wanted.required if name not in wanted.found_in(cells)]
    spare = {folded(cell): cell.strip() for cell in cells if cell.strip() and not wanted.column(cell)}
    near = get_close_matches(folded(missing[0]), spare, n=1)
    names = " or ".join(f'"{name}"' for name in missing)
    remedy = f'rename "{spare[near[0]]}"' if near else f"name the columns {', '.join(wanted.required)} in a header row"
    seen = clip(", ".join(cell.strip() for cell in cells if cell.strip()), 80)
    return Unreadable(line, f"there is no column {names} (this row has: {seen}); {wanted.remedy or remedy}")


def find(sample: Sequence[NumberedCells], wanted: Wanted) -> Header:
    """`sample` is the first rows that are not blank, and at least one. Raises Unreadable."""
    whole = [row for row in sample if wanted.found_in(row[1]).issuperset(wanted.required)]
    if not whole:
        line, cells = max(sample, key=lambda row: len(wanted.found_in(row[1])))
        if wanted.headerless and len(wanted.found_in(cells)) < (1 if line == sample[0][0] else 2):
            return Header(0, wanted.columns, max(len(wanted.columns), min(len(cells) for _, cells in sample)))
        if not wanted.is_open:
            raise _missing(line, cells, wanted)
        whole = [max(sample, key=lambda row: (bool(wanted.found_in(row[1])), sum(map(bool, row[1])) > 1))]
    line, cells = whole[0]
    names = list(map(wanted.name, cells))
    for name in filter(None, names):
        if names.count(name) > 1:
            raise Unreadable(line, f'the column "{clip(name, 60)}" is there twice; keep one')
    needed = [index for index, name in enumerate(cells) if wanted.column(name) in wanted.required]
    for above, title in sample:
        filled = {index for index, cell in enumerate(title) if cell.strip()}
        if above < line and len(filled) > 1 and filled.issuperset(needed):
            raise Unreadable(above, f"this row is above the header on line {line}; move it below, or remove it")
    # A program that ends every row but the header with a delimiter is told from a stray one by its regularity.
    under = [row for number, row in sample if number > line]
    widths = {len(row) for row in under}
    regular = len(under) > 1 and len(widths) == 1 and all(is_blank(row[len(cells) :]) for row in under)
    return Header(line, names, max(len(cells), *widths) if regular else len(cells))


def _misfit(cells: Sequence[str], header: Header) -> Fault:
    against = f"the header has {len(header.names)}" if header.line else f"there should be {', '.join(header.names)}"
    remedy = "put text that holds the delimiter in double quotes" if len(cells) > len(header.names) else "add the rest"
    return Fault(f"it has {count(len(cells), 'cell')}, and {against}; {remedy}")


def body(rows: Iterable[NumberedCells], header: Header, wanted: Wanted, *, exact: bool) -> Iterator[Record]:
    """Each row under the header as a dict of its cells, or a Fault. Without `exact`, blank last cells may be absent."""
    names, width = header.names, header.width
    named = [index for index, name in enumerate(names) if name]
    # Before the first name is where a data frame writes its row numbers.
    unnamed = [index for index in range(named[0], width) if index not in named]
    least = named[-1] + 1 if exact and header.line else 1 if header.line else len(wanted.required)
    first = next((index for index in named if wanted.column(names[index])), named[0])
    spellings = {name[:1] for name in (*wanted.columns, *wanted.aliases)}
    initials = {*"".join(spellings).lower(), *"".join(spellings).upper(), *" \ufeff"}
    for line, cells in rows:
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
                raise Unreadable(line, "this is a second header, with other columns; give all rows the same ones")
        elif unnamed and (stray := [index for index in unnamed if cells[index].strip()]):
            yield line, Fault(f"column {stray[0] + 1} has text and no name; name it in the header, or clear it")
        else:
            row = dict(zip(names, cells))  # noqa: B905 (a keyword makes zip twice as slow)
            row.pop("", None)
            yield line, row
