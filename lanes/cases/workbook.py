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

from lanes.cases import sheets
from lanes.cases.faults import TOO_LONG, Fault, Record, Unclear, is_too_long
from lanes.cases.sheets import NumberedCells, WantedColumns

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

    def merges(self, title: str) -> dict[tuple[int, int], int]:
        """The top cell of each merge to its last row. A streamed sheet does not list them, so its XML is searched."""
        part = next(link.target for sheet, link in self.parser.find_sheets() if sheet.name == title)
        merges = {}
        with self.archive.open(part) as source:
            for _, element in iterparse(source):
                if element.tag.endswith("}mergeCell"):
                    left, top, _, bottom = (edge or 0 for edge in range_boundaries(element.attrib["ref"]))
                    merges[top, left - 1] = bottom
                element.clear()
        return merges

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
    sign, comma = "-" if rounded < 0 else "", "," if shape["grouped"] else ""
    return f"{sign}{abs(rounded):0{digits}{comma}f}{shape['percent'] or ''}"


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


def _rows(values: _Book, formulas: _Book, title: str) -> Iterator[NumberedCells]:
    merges, is_uncalculated = values.merges(title), values.is_uncalculated
    carried: dict[int, tuple[int, str]] = {}
    both: list[Any] = [values.wb[title], formulas.wb[title]]
    for sheet in both:
        sheet.reset_dimensions()  # some programs record a size smaller than the sheet
    for line, pair in enumerate(zip(*(sheet.iter_rows() for sheet in both), strict=True), 1):
        cells = list(map(_shown, *pair, repeat(is_uncalculated)))
        if is_too_long("".join(cells)):
            raise Fault(TOO_LONG, line)
        if merges:
            carried |= {at: (merges[line, at], text) for at, text in enumerate(cells) if (line, at) in merges}
        if sheets.is_blank(cells):
            continue
        for at, (bottom, text) in carried.items():
            if line <= bottom:
                cells += [""] * (at + 1 - len(cells))
                cells[at] = text
        yield line, cells


def _records(stream: BinaryIO, wanted: WantedColumns) -> Iterator[Record]:
    values, formulas = (_Book(stream, data_only=only) for only in (True, False))
    if not values.wb.worksheets:  # openpyxl finds none in a Strict workbook
        problem = "it has no sheet that lanes can read, as with Strict Open XML"
        raise Fault(f'{problem}; save it as "Excel Workbook (.xlsx)" or CSV (UTF-8)', 1)
    rows = {it.title: _rows(values, formulas, it.title) for it in values.wb.worksheets if it.sheet_state == "visible"}
    samples = {title: sample for title in rows if (sample := list(islice(rows[title], sheets.SAMPLE)))}

    def having(columns: Sequence[str]) -> list[str]:
        return [title for title in samples if any(wanted.found_in(it).issuperset(columns) for _, it in samples[title])]

    # A sheet of questions may hold what is expected under a name that only the import knows.
    fitting = having(wanted.required) or (having(wanted.required[:1]) if wanted.is_open else [])
    if len(fitting) > 1 or (not fitting and len(samples) > 1 and wanted.headerless):
        titles = " and ".join(f'"{title}"' for title in fitting or samples)
        raise Fault(f"the sheets {titles} could each be meant; save the one you mean as a file of its own", 1)
    if samples:
        title = max(fitting or samples, key=lambda title: sheets.fit(samples[title], wanted))
        yield from sheets.under_header(chain(samples[title], rows[title]), wanted, exact=False)


def records(stream: BinaryIO, wanted: WantedColumns) -> Iterator[Record]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    try:
        yield from _records(stream, wanted)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError, ValueError):
        raise Fault("it is damaged, locked or not a workbook; save it again as .xlsx or CSV (UTF-8)", 1) from None
