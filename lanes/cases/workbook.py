"""Reads an .xlsx sheet as the text that its cells show."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import chain, islice, repeat
from typing import Any, BinaryIO
from xml.etree.ElementTree import iterparse

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS

from lanes.cases import header
from lanes.cases.faults import TOO_LONG, Record, Unclear, Unreadable, is_too_long
from lanes.cases.header import NumberedCells, Wanted

_NUMBER_FORMAT = re.compile(r"(?P<grouped>#,##)?(?P<whole>0{1,30})(?:\.(?P<places>0{1,10}))?(?P<percent>%)?")
_AS_TEXT = "format the cell as Text and type it as it should be read"


class _Book(ExcelReader):
    def __init__(self, stream: BinaryIO, *, data_only: bool) -> None:
        super().__init__(stream, read_only=True, data_only=data_only)
        self.read()

    def _elements(self, part: str, tag: str) -> Iterator[Any]:
        with self.archive.open(part) as source:
            yield from (element for _, element in iterparse(source) if element.tag.endswith(f"}}{tag}"))

    def read_strings(self) -> None:
        """openpyxl undoes half of the escapes, after which the text "_x0041_" cannot be told from an escaped A."""
        part = next((it for it in self.package.Override if it.ContentType == SHARED_STRINGS), None)
        for element in self._elements(part.PartName[1:], "si") if part else ():
            self.shared_strings.append((Text.from_tree(element) or Text()).content)
            element.clear()

    @property
    def is_uncalculated(self) -> bool:
        """Its writer asks for that at the next opening. openpyxl takes every workbook to ask for it."""
        settings = self._elements(self.parser.workbook_part_name, "calcPr")
        return any(it.get("fullCalcOnLoad") in ("1", "true") for it in settings)


def _number(value: float, style: str) -> str:
    exact = Decimal(f"{value:.15g}")  # a spreadsheet keeps 15 digits
    if abs(exact) >= 10**15:
        return Unclear(f"is a number whose last digits a spreadsheet drops; {_AS_TEXT}")
    if style in ("General", "@"):
        return f"{exact:f}"
    if scientific := re.fullmatch(r"0(?:\.(0{1,10}))?E\+00", style):
        with localcontext(rounding=ROUND_HALF_UP):
            figures, _, power = f"{exact:.{len(scientific[1] or '')}E}".partition("E")
        return f"{figures}E{int(power) if exact else 0:+03}"
    shape = _NUMBER_FORMAT.fullmatch(style)
    if not shape:
        return Unclear(f"is the number {exact:f} in the format {style}; {_AS_TEXT}")
    places = len(shape["places"] or "")
    rounded = (exact * (100 if shape["percent"] else 1)).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    digits = len(shape["whole"]) + (places + 1 if places else 0)
    return f"{'-' * (rounded < 0)}{abs(rounded):0{digits}{',' if shape['grouped'] else ''}f}{shape['percent'] or ''}"


def _shown(cell: Any, written: Any, is_uncalculated: bool) -> str:
    value = cell.value
    is_unsaved = (value is None and cell.data_type != "str") or (is_uncalculated and not value)  # XlsxWriter saves 0
    if written.data_type == "f" and is_unsaved:
        return Unclear("is a formula with no saved result; open the file in a spreadsheet, recalculate and save it")
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unclear(f"is the error {value}; correct it")
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (int, float)):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.date) and re.fullmatch(r"yyyy\\?-mm\\?-dd(;@)?", cell.number_format.lower()):
        return value.isoformat()[:10]
    return Unclear(f"is a date or a time ({value}), which each spreadsheet shows in its own way; {_AS_TEXT}")


def _merged_down(sheet: Any) -> dict[tuple[int, int], int]:
    """The top cell of each merge to its last row. A streamed sheet has no public way to list them."""
    merges = {}
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                left, top, _, bottom = (edge or 0 for edge in range_boundaries(element.attrib["ref"]))
                merges[top, left - 1] = bottom
            element.clear()
    return merges


def _rows(values: Any, formulas: Any, is_uncalculated: bool) -> Iterator[NumberedCells]:
    merges = _merged_down(values)
    carried: dict[int, tuple[int, str]] = {}
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs record a size smaller than the sheet
    for line, pair in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
        cells = list(map(_shown, *pair, repeat(is_uncalculated)))
        if is_too_long("".join(cells)):
            raise Unreadable(line, TOO_LONG.text)
        if merges:
            carried |= {at: (merges[line, at], text) for at, text in enumerate(cells) if (line, at) in merges}
        if header.is_blank(cells):
            continue
        for at, (bottom, text) in carried.items():
            if line <= bottom:
                cells += [""] * (at + 1 - len(cells))
                cells[at] = text
        yield line, cells


def _records(stream: BinaryIO, wanted: Wanted) -> Iterator[Record]:
    values, formulas = (_Book(stream, data_only=only) for only in (True, False))
    if not values.wb.worksheets:  # openpyxl finds none in a Strict workbook
        problem = "it has no sheet that lanes can read, as with Strict Open XML"
        raise Unreadable(1, f'{problem}; save it as "Excel Workbook (.xlsx)" or CSV (UTF-8)')
    sheets = {}
    for sheet in values.wb.worksheets:
        rows = _rows(sheet, formulas.wb[sheet.title], values.is_uncalculated)
        if sheet.sheet_state == "visible" and (sample := list(islice(rows, header.SAMPLE))):
            sheets[sheet.title] = sample, rows

    def having(columns: Sequence[str]) -> list[str]:
        samples = ((title, sample) for title, (sample, _) in sheets.items())
        return [title for title, rows in samples if any(wanted.found_in(it).issuperset(columns) for _, it in rows)]

    # A sheet of questions may hold what is expected under a name that only the import knows.
    fitting = having(wanted.required) or (having(wanted.required[:1]) if wanted.is_open else [])
    if len(fitting) > 1 or (not fitting and len(sheets) > 1 and wanted.headerless):
        titles = " and ".join(f'"{title}"' for title in fitting or sheets)
        raise Unreadable(1, f"the sheets {titles} could each be meant; save the one you mean as a file of its own")
    if sheets:
        sample, rows = sheets[fitting[0]] if fitting else max(sheets.values(), key=lambda s: header.fit(s[0], wanted))
        yield from header.body(chain(sample, rows), header.find(sample, wanted), wanted, exact=False)


def records(stream: BinaryIO, wanted: Wanted) -> Iterator[Record]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    try:
        yield from _records(stream, wanted)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError, ValueError):
        raise Unreadable(1, "it is damaged, locked or not a workbook; save it again as .xlsx or CSV (UTF-8)") from None
