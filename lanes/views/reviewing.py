"""Replies as a reviewer sees them, in a terminal or a sheet, and the verdicts that come back from a sheet."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lanes.cases import tables
from lanes.cases.sheets import WantedColumns
from lanes.errors import LanesError, suggest
from lanes.pipeline.review import Item
from lanes.project.reviews import VERDICTS, is_key
from lanes.system.disk import shown
from lanes.system.text import Line, clip, count, quoted
from lanes.types.verdict import ANSWER, JUDGE, RULES, UNSURE
from lanes.views.table_formats import csv_line

_COLUMNS = ("report", "id", "twin", "question", "expected", "reply", "verdict", "note", "graded", "why", "key")
_LONGEST_CELL = 30_000  # Excel holds 32,767 characters in one
_GRADERS = {RULES: "The rules", ANSWER: "Typed answers", JUDGE: "The judge"}


def _said(item: Item) -> str:
    reply = item.reply
    marks = {
        f"[typed answer: {reply.answer}]": reply.answer,
        "[typed refusal]": reply.refused,
        "[cut off]": reply.truncated,
    }
    return "\n".join([reply.surface, *(mark for mark, applies in marks.items() if applies)])


def _graded(item: Item) -> str:
    return item.grade.verdict if item.grade.verdict == UNSURE else f"{item.grade.verdict}, by {item.grade.by}"


def lines(item: Item, number: int, total: int) -> Iterator[Line]:
    """Whole, since the words that decide may be anywhere."""
    twin = f", {item.twin} twin" if item.twin else ""
    yield Line(f"\n{number:,} of {total:,}: {item.job.name}, {clip(item.id, 60)}{twin}", "bold")
    for label, text in (("Asked", "\n".join(item.asked)), ("Expected", item.expected), ("Replied", _said(item))):
        yield from (Line(f"{label}:", "dim"), Line(quoted(text) or "  (nothing)"))
    yield Line(f"Graded {_graded(item)}: {clip(item.grade.why)}.", "dim")


def _cell(text: str) -> str:
    half = _LONGEST_CELL // 2
    text = text.replace("\r\n", "\n")
    return text if len(text) <= _LONGEST_CELL else f"{text[:half]}\n[the report has the middle]\n{text[-half:]}"


def sheet(items: Sequence[Item]) -> Iterator[bytes]:
    yield f"{','.join(_COLUMNS)}\r\n".encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII
    for item in items:
        review = item.review or {}
        asked = [item.job.name, item.id, item.twin, "\n".join(item.asked), item.expected, _said(item)]
        graded = [review.get("verdict", ""), str(review.get("note", "")), _graded(item), item.grade.why, item.key]
        yield f"{csv_line(list(map(_cell, [*asked, *graded])))}\r\n".encode()


def verdicts(path: Path) -> dict[str, tuple[str, str]]:
    """By key, each verdict and its note. A row whose verdict is blank, or "unsure", is left for later."""
    found: dict[str, tuple[str, str]] = {}
    for line, row in tables.texts(path, WantedColumns(_COLUMNS, ["key", "verdict"]), allow_blanks=True):
        where, verdict = f"{shown(path)}:{line}", row["verdict"].lower().strip(" .!\"'*")
        if verdict in ("", UNSURE):
            continue
        if verdict not in VERDICTS:
            remedy = suggest(verdict, VERDICTS) if "correct" not in verdict else f"use one of: {', '.join(VERDICTS)}"
            raise LanesError(f'{where}: "verdict" is "{clip(row["verdict"], 40)}"; {remedy}')
        if not is_key(row["key"]):
            raise LanesError(f'{where}: "key" has been changed; copy it from a new `lanes review --export`')
        if found.setdefault(row["key"], (verdict, row["note"]))[0] != verdict:
            raise LanesError(f"{where}: an earlier row gives the same reply another verdict; keep one")
    return found


def of_agreement(agreement: Mapping[str, tuple[int, int]]) -> Iterator[Line]:
    if UNSURE in agreement:
        yield Line(f"Reviews settle {count(agreement[UNSURE][1], 'unsure reply', 'unsure replies')}.")
    for by, name in _GRADERS.items():
        agreed, of = agreement.get(by, (0, 0))
        if of:
            yield Line(f"{name} agreed with {agreed:,} of {count(of, 'review')} ({agreed / of:.0%}).")
        elif by == RULES:
            yield Line("No reply that the rules decided has a review yet, so their agreement is not known.")
