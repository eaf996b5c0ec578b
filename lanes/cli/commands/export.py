"""`lanes export`: a lane's conversations, to be answered elsewhere and read back by the `recorded` kind.

The file holds nothing of what is expected.
"""

import argparse
import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import orjson

from lanes import canonical
from lanes.build import exporting
from lanes.cli.terminal import say
from lanes.errors import LanesError
from lanes.project import config
from lanes.project.contract import SPLITS
from lanes.project.folders import LaneFolder
from lanes.project.selection import select
from lanes.runtimes.worker.exchange import one_message
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import clip, count, safe, wrap
from lanes.types.lane import Conversation
from lanes.views.table_formats import csv_line

_Named = Iterable[tuple[str, Conversation]]

_HEADER = ("id", "question", "reply")
_LONGEST_CELL = 32_767


def _objects(conversations: _Named) -> Iterator[bytes]:
    for id, it in conversations:
        fields = {"id": id, "question": one_message(it.turns), "turns": it.turns}
        yield canonical.escape_line_breaks(orjson.dumps(fields | ({"messages": it.messages} if it.messages else {})))


def _json_lines(conversations: _Named) -> Iterator[bytes]:
    return (line + b"\n" for line in _objects(conversations))


def _json(conversations: _Named) -> Iterator[bytes]:
    yield b"["
    yield from (b",\n" + line if at else line for at, line in enumerate(_objects(conversations)))
    yield b"]\n"


def _cells(conversations: _Named) -> Iterator[tuple[str, str]]:
    return ((id, one_message(it.turns).replace("\r\n", "\n").replace("\t", " ")) for id, it in conversations)


def _csv(conversations: _Named) -> Iterator[bytes]:
    yield f"{','.join(_HEADER)}\r\n".encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII
    yield from (f"{csv_line([*cells, ''])}\r\n".encode() for cells in _cells(conversations))


def _workbook(conversations: _Named) -> Iterator[bytes]:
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


_FORMATS: Mapping[str, Callable[[_Named], Iterator[bytes]]] = {
    ".jsonl": _json_lines,
    ".json": _json,
    ".csv": _csv,
    ".xlsx": _workbook,
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lane", metavar="LANE", help="a lane (all its versions) or LANE/VERSION")
    parser.add_argument("file", type=Path, metavar="FILE", help=f"a new file that ends in {', '.join(_FORMATS)}")
    parser.add_argument("--split", choices=SPLITS, help="only this split (default: all that are not sealed)")


def _splits(lanes: list[LaneFolder], name: str, only: str | None) -> list[tuple[LaneFolder, str]]:
    present = [(lane, split) for lane in lanes for split in lane.splits if only in (None, split)]
    chosen = [(lane, split) for lane, split in present if split in exporting.unsealed(lane)]
    if not present:
        raise LanesError(f'"{name}" has no {only or "public"} split; add its cases, or choose another')
    if not chosen:
        raise LanesError(f'the holdout of "{name}" is sealed, and is never exported; choose another --split')
    for lane, split in (it for it in present if it not in chosen):
        say(f"left out  {lane.id}/{split}: it is sealed")
    return chosen


def run(arguments: argparse.Namespace) -> int:
    path, project = arguments.file, config.load(config.find_root())
    if path.suffix.lower() not in _FORMATS:
        raise LanesError(f"{shown(path)}: end its name with one of {', '.join(_FORMATS)}")
    if os.path.lexists(path):
        raise LanesError(f"{shown(path)} is already there, and may hold replies; move it away, or choose another name")
    splits = _splits(list(select(project, {"lane": arguments.lane}).lanes), arguments.lane, arguments.split)
    repeated = exporting.repeated_ids(project.layout)
    written: Counter[str] = Counter()

    def named() -> Iterator[tuple[str, Conversation]]:
        for it in (it for lane, split in splits for it in exporting.of_split(lane, split)):
            written[it.label.place] += 1
            yield it.label.full_id if it.label.id in repeated else it.label.id, it.conversation
        if not written:
            raise LanesError(f'"{arguments.lane}" has no cases; add some')

    disk.publish(path, _FORMATS[path.suffix.lower()](named()), durable=True)
    parts = ", ".join(f"{number:,} of {place}" for place, number in written.items())
    say(wrap(f"{shown(path)}: {count(written.total(), 'conversation')} ({parts})", "created   "))
    say(wrap('Next, give each row a "reply", and name that file in a runtime with kind = "recorded".'))
    return 0
