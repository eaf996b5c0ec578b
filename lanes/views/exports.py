"""Conversations as a file to be answered elsewhere. It holds nothing of what is expected."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping

import orjson

from lanes import canonical
from lanes.errors import LanesError
from lanes.runtimes.worker.exchange import one_message
from lanes.system.text import clip, safe
from lanes.types.lane import Conversation
from lanes.views.table_formats import csv_line

Named = Iterable[tuple[str, Conversation]]

_HEADER = ("id", "question", "reply")
_LONGEST_CELL = 32_767


def _objects(conversations: Named) -> Iterator[bytes]:
    for id, it in conversations:
        fields = {"id": id, "question": one_message(it.turns), "turns": it.turns}
        yield canonical.escape_line_breaks(orjson.dumps(fields | ({"messages": it.messages} if it.messages else {})))


def _json_lines(conversations: Named) -> Iterator[bytes]:
    return (line + b"\n" for line in _objects(conversations))


def _json(conversations: Named) -> Iterator[bytes]:
    yield b"["
    yield from (b",\n" * bool(at) + line for at, line in enumerate(_objects(conversations)))
    yield b"]\n"


def _cells(conversations: Named) -> Iterator[tuple[str, str]]:
    return ((id, one_message(it.turns).replace("\r\n", "\n").replace("\t", " ")) for id, it in conversations)


def _csv(conversations: Named) -> Iterator[bytes]:
    yield f"{','.join(_HEADER)}\r\n".encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII
    yield from (f"{csv_line([*cells, ''])}\r\n".encode() for cells in _cells(conversations))


def _workbook(conversations: Named) -> Iterator[bytes]:
    import openpyxl

    book, content = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.append(_HEADER)
    for row, cells in enumerate(_cells(conversations), 2):
        for column, text in enumerate(map(safe, cells), 1):
            if len(text) > _LONGEST_CELL:
                raise LanesError(f'"{clip(cells[0], 60)}" is too long for a cell of a workbook; export to .jsonl')
            sheet.cell(row, column, text).data_type = "s"  # never a formula
    sheet.column_dimensions["C"].number_format = "@"  # or a reply like 3/4 would become a date
    for letter in "BC":
        sheet.column_dimensions[letter].width = 70
    book.save(content)
    yield content.getvalue()


FORMATS: Mapping[str, Callable[[Named], Iterator[bytes]]] = {
    ".jsonl": _json_lines,
    ".json": _json,
    ".csv": _csv,
    ".xlsx": _workbook,
}
