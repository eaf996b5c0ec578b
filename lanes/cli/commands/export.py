"""`lanes export`: a lane's conversations, to be answered elsewhere and read back by the `recorded` kind.

The file holds nothing of what is expected.
"""

import argparse
import io
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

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

_LONGEST_CELL = 32_767


class _Row(NamedTuple):
    id: str
    conversation: Conversation
    documents: str
    """The folder of its edition, if it has one."""

    def cells(self) -> dict[str, str]:
        question = one_message(self.conversation.turns).replace("\r\n", "\n").replace("\t", " ")
        return {"id": self.id, "question": question, "reply": "", "documents": self.documents}


class _Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[_Row]

    def cells(self) -> Iterator[list[str]]:
        return (list(map(row.cells().__getitem__, self.header)) for row in self.rows)


def _objects(table: _Table) -> Iterator[bytes]:
    for id, it, documents in table.rows:
        fields = {"id": id, "question": one_message(it.turns), "turns": it.turns}
        more = {name: value for name, value in (("messages", it.messages), ("documents", documents)) if value}
        yield canonical.escape_line_breaks(orjson.dumps(fields | more))


def _json_lines(table: _Table) -> Iterator[bytes]:
    return (line + b"\n" for line in _objects(table))


def _json(table: _Table) -> Iterator[bytes]:
    yield b"["
    yield from (b",\n" + line if at else line for at, line in enumerate(_objects(table)))
    yield b"]\n"


def _csv(table: _Table) -> Iterator[bytes]:
    yield f"{','.join(table.header)}\r\n".encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII
    yield from (f"{csv_line(cells)}\r\n".encode() for cells in table.cells())


def _workbook(table: _Table) -> Iterator[bytes]:
    import openpyxl

    book, content = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.append(list(table.header))
    for row, cells in enumerate(table.cells(), 2):
        for column, text in enumerate(map(safe, cells), 1):
            if len(text) > _LONGEST_CELL:
                raise LanesError(f'"{clip(cells[0], 60)}" is too long for a cell of a workbook; export to .jsonl')
            if text:
                sheet.cell(row, column, text).data_type = "s"  # never a formula
    sheet.column_dimensions["C"].number_format = "@"  # or a reply like 3/4 would become a date
    for letter in "BC":
        sheet.column_dimensions[letter].width = 70
    book.save(content)
    yield content.getvalue()


_FORMATS: Mapping[str, Callable[[_Table], Iterator[bytes]]] = {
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
    chosen = [(lane, split) for lane, split in present if split in lane.unsealed]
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
    editions = {it.digest: it for lane, _ in splits for it in exporting.editions_of(lane).values()}
    beside = path.with_name(f"{path.stem}-documents")
    if editions and os.path.lexists(beside):
        raise LanesError(f"{shown(beside)} is already there; move it away, or choose another name for the file")
    written: Counter[str] = Counter()

    def rows() -> Iterator[_Row]:
        for label, it in (it for lane, split in splits for it in exporting.of_split(lane, split)):
            written[label.place] += 1
            folder = it.edition and f"{beside.name}/{it.edition[:8]}"
            yield _Row(label.full_id if label.id in repeated else label.id, it, folder)
        if not written:
            raise LanesError(f'"{arguments.lane}" has no cases; add some')

    header = ("id", "question", "reply", *(["documents"] if editions else ()))
    try:
        for digest, edition in editions.items():
            edition.write(beside / digest[:8])
        disk.publish(path, _FORMATS[path.suffix.lower()](_Table(header, rows())), durable=True)
    except BaseException:
        if editions:
            shutil.rmtree(beside, ignore_errors=True)
        raise
    if editions:
        say(
            wrap(
                f'{shown(beside)}: the editions, whose facts are false. Ask each row of its "documents".', "created   "
            )
        )
    parts = ", ".join(f"{number:,} of {place}" for place, number in written.items())
    say(wrap(f"{shown(path)}: {count(written.total(), 'conversation')} ({parts})", "created   "))
    say(wrap('Next, give each row a "reply", and name that file in a runtime with kind = "recorded".'))
    return 0
