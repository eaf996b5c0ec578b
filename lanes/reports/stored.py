"""Reads the reports on disk, without loading them whole."""

import hashlib
import json
import mmap
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

from lanes import canonical
from lanes.errors import LanesError
from lanes.system.disk import shown
from lanes.versions.digests import Signature, signature

FORMAT = 1
OPEN_CASES = b'{"cases":['
CLOSE_CASES = b"\n],\n"

Head = Mapping[str, Any]
"""Every field of a report but its cases."""
Row = dict[str, Any]
"""One case of a report."""

_FIELDS: Mapping[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("lane", "lane_version", "split", "cases_sha256", "replies_sha256"), str),
    **dict.fromkeys(("format", "n", "errors", "truncated"), int),
    **dict.fromkeys(("metrics", "evidence", "thresholds", "groups", "not_measured"), dict),
    "sealed": bool,
    "passed": (bool, type(None)),
}

_digests: dict[Path, tuple[Signature, str]] = {}


class Unreadable(LanesError):
    """A report that is missing or damaged."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{shown(path)}: {problem}; `doit` builds it")


class NewerFormat(LanesError):
    def __init__(self, path: Path, number: int, known: int) -> None:
        super().__init__(f"{shown(path)}: it has format {number}, and this lanes reads up to {known}; upgrade lanes")


def fields(values: Mapping[str, Any]) -> bytes:
    """The rest of a JSON object, one field on each line."""
    lines = [canonical.dumps({name: values[name]})[1:-1] for name in sorted(values)]
    return canonical.escape_line_breaks(b",\n".join(lines) + b"\n}\n")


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


def head(path: Path) -> Head:
    """Raises Unreadable, or NewerFormat."""
    try:
        tail = _tail(path)
    except (OSError, ValueError):
        raise Unreadable(path, "it is empty or unreadable" if path.exists() else "it is missing") from None
    number = re.search(rb'(?m)^\{?\s*"format":\s*(\d{1,9})\b|"format":\s*(\d{1,9}),\s*"groups"', tail)
    if number and int(number[1] or number[2]) > FORMAT:
        raise NewerFormat(path, int(number[1] or number[2]), FORMAT)
    try:
        found = json.loads(tail)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict) or not all(isinstance(found.get(name, ...), of) for name, of in _FIELDS.items()):
        raise Unreadable(path, "it is damaged")
    return found


def head_if_intact(path: Path) -> Head | None:
    """Raises only NewerFormat."""
    try:
        return head(path)
    except Unreadable:
        return None


def _has_whole_samples(row: Row) -> bool:
    try:
        needed, asked = {"passed", "checks", "error", "why", "words"}, len(row["conversations"])
        whole = [needed <= it.keys() and len(it["conversations"]) == asked for it in row["samples"]]
    except (KeyError, TypeError, AttributeError):
        return False
    return bool(whole) and all(whole) and type(row.get("passes")) is int


def rows(path: Path) -> Iterator[Row]:
    """The cases of a report whose head has been read."""
    with path.open("rb") as file:
        file.readline()
        for number, line in enumerate(file, 2):
            if line == CLOSE_CASES[1:]:
                return
            try:
                row = orjson.loads(line.rstrip(b",\n"))
            except ValueError:
                row = None
            if (
                not isinstance(row, dict)
                or not {"id", "passed", "checks", "conversations"} <= row.keys()
                or ("samples" in row and not _has_whole_samples(row))
            ):
                raise Unreadable(path, f"line {number} is damaged")
            yield row
    raise Unreadable(path, "it is cut short")
