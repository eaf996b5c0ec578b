"""A report as a file, which is never loaded whole.

Keys are sorted, so "cases" comes first, one on each line, and can be written before the totals are known. Each other
field follows on a line of its own.
"""

import hashlib
import mmap
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from lanes import canonical
from lanes.errors import LanesError
from lanes.reports.report import FORMAT, Report, Row
from lanes.runtimes.versions.digests import Signature, signature
from lanes.system.disk import shown

OPEN_CASES = b'{"cases":['
CLOSE_CASES = b"\n],\n"

decode_row = msgspec.json.Decoder(Row).decode
_encode = msgspec.json.Encoder(order="sorted").encode
_digests: dict[Path, tuple[Signature, str]] = {}


class Unreadable(LanesError):
    def __init__(self, path: Path, cause: str, remedy: str) -> None:
        self.path, self.cause, self.problem = path, cause, f"{cause}; {remedy}"
        super().__init__(f"{shown(path)}: {self.problem}")


class DamagedReport(Unreadable):
    """Or one that is missing."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause, "`doit` builds it")


class NewerFormat(Unreadable):
    def __init__(self, path: Path, number: int, known: int) -> None:
        super().__init__(path, f"it has format {number}, and this lanes reads up to {known}", "upgrade lanes")


def encode_row(row: Row, *, has_numbers: bool) -> bytes:
    """Only the standard library promises how a float is spelled. A tool's arguments may hold one too."""
    line = _encode(row)
    if has_numbers or b'"steps":' in line:
        line = canonical.dumps(msgspec.to_builtins(row))
    return canonical.escape_line_breaks(line)


def fields(values: Mapping[str, Any]) -> bytes:
    """The rest of a JSON object, one field on each line."""
    lines = [canonical.dumps({name: values[name]})[1:-1] for name in sorted(values)]
    return canonical.escape_line_breaks(b",\n".join(lines) + b"\n}\n")


def ending(report: Report) -> bytes:
    """What follows the last row."""
    return CLOSE_CASES + fields(msgspec.to_builtins(report))


def sha256(path: Path) -> str | None:
    """None when there is no readable file. Within one command, an unchanged file is hashed once."""
    try:
        with path.open("rb") as file:
            seen = signature(os.fstat(file.fileno()))
            if path not in _digests or _digests[path][0] != seen:
                _digests[path] = seen, hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
    return _digests[path][1]


def remember_sha256(path: Path, digest: str) -> None:
    """For a file that this command has just written."""
    _digests[path] = signature(path.stat()), digest


def _tail(path: Path) -> bytes:
    """The fields after the cases or, for a file of another layout, its two ends."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.rfind(CLOSE_CASES, max(0, len(content) - (1 << 26)))
        return b"{" + content[start + len(CLOSE_CASES) :] if start >= 0 else content[:4096] + content[-65536:]


def read(path: Path) -> Report:
    """Raises DamagedReport, or NewerFormat."""
    try:
        tail = _tail(path)
    except (OSError, ValueError):
        raise DamagedReport(path, "it is empty or unreadable" if path.exists() else "it is missing") from None
    return _decoded(path, tail)


def scan(path: Path, content: Iterator[bytes], case: str | None = None) -> tuple[Report, Row | None]:
    """A report from its lines, which need be in no file, and the row of one case. `path` is only for errors."""
    wanted = b"" if case is None else b'"id":' + canonical.escape_line_breaks(_encode(case))
    found, last_line = None, CLOSE_CASES[1:]
    for number, line in enumerate(content, 1):
        if line == last_line:
            return _decoded(path, b"{" + b"".join(content)), found
        if wanted and wanted in line and (row := _row(path, number, line.rstrip(b",\n"))).id == case:
            found = row
    raise DamagedReport(path, "it is damaged")


def _decoded(path: Path, tail: bytes) -> Report:
    number = re.search(rb'(?m)^\{?\s*"format":\s*(\d{1,9})\b|"format":\s*(\d{1,9}),\s*"groups"', tail)
    if number and int(number[1] or number[2]) > FORMAT:
        raise NewerFormat(path, int(number[1] or number[2]), FORMAT)
    try:
        report = msgspec.json.decode(tail, type=Report)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise DamagedReport(path, "it is damaged") from None
    if any((it.min is None) == (it.max is None) for it in report.thresholds.values()):
        raise DamagedReport(path, "it is damaged")
    return report


def read_if_intact(path: Path) -> Report | None:
    """Raises only NewerFormat."""
    try:
        return read(path)
    except DamagedReport:
        return None


def _is_whole(row: Row) -> bool:
    """What its type cannot say. Raises ValueError for a sample that lacks a conversation."""
    transcripts = [transcript for sample in row.each_sample() for transcript in sample.conversations]
    replies = (reply for it in transcripts for reply in (*it.replies, *(it.baseline or ())))
    has_turns = all(it.turns and len(it.replies) in (0, len(it.turns)) for it in transcripts)
    return bool(transcripts) and has_turns and all(isinstance(reply.get("surface"), str) for reply in replies)


def lines(path: Path) -> Iterator[bytes]:
    """The rows of a report that has been read, as JSON."""
    with path.open("rb") as file:
        file.readline()
        for line in file:
            if line == CLOSE_CASES[1:]:
                return
            yield line.rstrip(b",\n")
    raise DamagedReport(path, "it is cut short")


def _row(path: Path, number: int, line: bytes) -> Row:
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        if _is_whole(row := decode_row(line)):
            return row
    raise DamagedReport(path, f"line {number} is damaged")


def rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(lines(path), 2):
        yield _row(path, number, line)
