"""The sheet that `lanes review --export` writes, and `--from` reads back."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lanes.build.review.items import Item
from lanes.cases import tables
from lanes.cases.sheets import WantedColumns
from lanes.errors import LanesError, suggest
from lanes.project import reviews
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.text import clip
from lanes.types.verdict import UNSURE
from lanes.views.review import texts
from lanes.views.table_formats import csv_line

_COLUMNS = ("report", "id", "twin", "question", "expected", "reply", "verdict", "note", "key")
_OF_GROUNDS = ("claims", "sources")


def _cell(text: str) -> str:
    half = texts.LONGEST // 2
    text = text.replace("\r\n", "\n")
    return text if len(text) <= texts.LONGEST else f"{text[:half]}\n[the report has the middle]\n{text[-half:]}"


def _verdict(item: Item) -> str:
    """Blank while it needs one."""
    keys, of_answer, of_claims = item.reviewed
    review = of_answer or (of_claims if item.grade.verdict == item.grade.wanted else None)
    return review["verdict"] if review and item.sheet_key == keys.of_answer else ""


def render(items: Sequence[Item]) -> Iterator[bytes]:
    has_grounds = any(item.claims for item in items)
    has_steps = any(item.reply.steps is not None for item in items)
    header = ",".join([*_COLUMNS, *(_OF_GROUNDS if has_grounds else ()), *["steps"] * has_steps])
    yield f"{header}\r\n".encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII
    for item in items:
        cells = [item.job.name, item.case["id"], item.conversation.name, texts.asked(item), item.expected]
        cells += [texts.replied(item), _verdict(item), item.note, item.sheet_key]
        cells += [texts.claims(item), texts.listed_sources(item)] if has_grounds else []
        cells += [texts.steps(item)] * has_steps
        yield f"{csv_line(list(map(_cell, cells)))}\r\n".encode()


def read_verdicts(path: Path) -> dict[str, tuple[str, str]]:
    """By key, each verdict and its note. A row whose verdict is blank, or "unsure", is left for later."""
    found: dict[str, tuple[str, str]] = {}
    columns = WantedColumns([*_COLUMNS, *_OF_GROUNDS, "steps"], ["key", "verdict"])
    for line, row in tables.texts(path, columns, allow_blanks=True):
        where, verdict = f"{shown(path)}:{line}", row["verdict"].lower().strip(" .!\"'*")
        if verdict in ("", UNSURE):
            if row["note"]:
                events.warn(
                    f'{where}: a note is saved only with a verdict; for a fault of the case, write "{reviews.FLAGGED}"'
                )
            continue
        if verdict not in reviews.VERDICTS:
            remedy = (
                suggest(verdict, reviews.VERDICTS)
                if "correct" not in verdict
                else f"use one of: {', '.join(reviews.VERDICTS)}"
            )
            raise LanesError(f'{where}: "verdict" is "{clip(row["verdict"], 40)}"; {remedy}')
        if not reviews.is_key(row["key"]):
            raise LanesError(f'{where}: "key" has been changed; copy it from a new `lanes review --export`')
        if found.setdefault(row["key"], (verdict, row["note"]))[0] != verdict:
            raise LanesError(f"{where}: an earlier row gives the same reply another verdict; keep one")
    return found
