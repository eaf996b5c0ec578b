"""`reviews.jsonl`: the verdicts that a person gave on single replies, committed beside a lane's cases."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lanes import canonical
from lanes.errors import LanesError, suggest
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import clip
from lanes.types.lane import Case
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, WRONG

FILE = "reviews.jsonl"
FORMAT = 1
VERDICTS = (CORRECT, WRONG, ABSTAINED)

Review = dict[str, Any]
"""One line: "key" and "verdict", and for people "case", "note" and what had been said "before" it."""


def key_of(case: Case, conversation: int, reply: Reply) -> str:
    """Without the id and the group: sorting and regrouping a sheet must not drop a verdict that failed a case."""
    content = {name: value for name, value in case.items() if name not in ("id", "group")}
    said = [reply.surface, reply.answer or "", bool(reply.refused), bool(reply.truncated)]
    return hashlib.sha256(canonical.dumps([content, conversation, said])).hexdigest()


def is_key(text: object) -> bool:
    return isinstance(text, str) and len(text) == 64 and not text.strip("0123456789abcdef")


def _fault(line: Any, earlier: Mapping[str, Review]) -> str:
    remedy = "restore the line from git, or delete it and review that reply again"
    if not isinstance(line, dict) or not is_key(line.get("key")):
        return f'it is not a review with a whole "key"; {remedy}'
    number = line.get("format", FORMAT)
    if type(number) is int and number > FORMAT:
        return f"it has format {number}, and this lanes reads up to {FORMAT}; upgrade lanes"
    if number != FORMAT:
        return f'"format" must be the number {FORMAT}; {remedy}'
    if (verdict := line.get("verdict")) not in VERDICTS:
        return f'"verdict" is {clip(json.dumps(verdict), 40)}; {suggest(str(verdict), VERDICTS)}'
    if earlier.get(line["key"], line)["verdict"] != verdict:
        return "an earlier line gives the same reply another verdict; keep one"
    return ""


def read(folder: Path) -> dict[str, Review]:
    """By key. Raises LanesError for a damaged line, which may have been the one that failed a case."""
    from lanes.cases import files
    from lanes.cases.faults import Fault

    path, reviews = folder / FILE, dict[str, Review]()
    if not path.exists() and not path.is_symlink():
        return reviews
    try:
        with path.open("rb") as stream:
            for number, line in files.records(stream, ".jsonl", {}, shown(path)):
                if fault := line.text if isinstance(line, Fault) else _fault(line, reviews):
                    raise LanesError(f"{shown(path)}:{number}: {fault}")
                reviews[line["key"]] = line
    except OSError as error:
        raise LanesError(f"{shown(path)}: cannot read it ({error.strerror})") from None
    return reviews


def add(folder: Path, new: Iterable[Review]) -> None:
    """A later verdict on the same reply replaces the earlier. The caller holds the project's lock."""
    reviews = read(folder)
    for review in new:
        reviews[review["key"]] = {**reviews.get(review["key"], {}), "format": FORMAT, **review}
    lines = (canonical.escape_line_breaks(canonical.dumps(review)) + b"\n" for review in reviews.values())
    disk.publish(folder / FILE, lines, durable=True)
