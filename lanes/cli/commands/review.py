"""`lanes review`: a person's verdicts on single replies, in the terminal or through a sheet."""

import argparse
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from lanes.build.review import Item, agreement, items_of, queue
from lanes.cases import tables
from lanes.cases.sheets import WantedColumns
from lanes.cli.terminal import say, show, warn
from lanes.errors import LanesError, suggest
from lanes.project import config, reviews
from lanes.project.contract import SPLITS
from lanes.project.resolve import lane_of
from lanes.project.selection import Job, Selection, select
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import Line, clip, count, quoted
from lanes.types.verdict import ABSTAINED, ANSWER, CORRECT, JUDGE, RULES, SUPPORTED, UNSUPPORTED, UNSURE, WRONG
from lanes.views.conversation import NO_CALLS, calls, fault_lines, sources
from lanes.views.table_formats import csv_line

_COLUMNS = ("report", "id", "twin", "question", "expected", "reply", "verdict", "note", "graded", "why", "key")
_OF_GROUNDS = ("claims", "sources")
_LONGEST_CELL = 30_000  # Excel holds 32,767 characters in one
_GRADERS = {RULES: "The rules", ANSWER: "Typed answers", JUDGE: "The judge"}
_WORDS = (CORRECT, WRONG, ABSTAINED, UNSUPPORTED, "skip", "quit")
_KEYS = {word[:length]: word for word in _WORDS for length in (1, len(word))} | {SUPPORTED: SUPPORTED}
_OF_SUPPORT = (
    f'Where "claims" is filled, {CORRECT} and {ABSTAINED} also say that the grounds back the reply. '
    f"For a right answer beside an invention, write {UNSUPPORTED}. That and {SUPPORTED} speak of the grounds alone."
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lane", metavar="LANE", help='a lane like "answers/v2", or a twin lane; also LANE/VERSION')
    add("--runtime", metavar="R", help="whose replies (default: those that `doit` runs)")
    add("--split", choices=SPLITS, help="only this split (default: public, then dev)")
    add("--sample", type=int, default=20, metavar="N", help="how many replies that passed (default: 20)")
    add("--seed", default="0", help="any text; another gives another sample (default: 0)")
    add("--again", action="store_true", help="also the replies that have a review")
    sheet = parser.add_mutually_exclusive_group()
    sheet.add_argument("--export", type=Path, metavar="FILE.csv", help="write a sheet with a `verdict` column to fill")
    sheet.add_argument("--from", type=Path, metavar="FILE.csv", dest="sheet", help="take the verdicts from that sheet")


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


def _sources(item: Item) -> str:
    return "\n".join(" ".join(filter(None, it)) for it in sources(item.reply))


def _steps(item: Item) -> str:
    listed = "\n".join(f"{number}. {call}" for number, call in enumerate(calls(item.reply), 1))
    return "" if item.reply.steps is None else listed or NO_CALLS


def _claims(item: Item) -> list[Line]:
    if not (item.claims and item.asks_for_support):
        return []
    lines = [line for fault in item.claims.faults for line in fault_lines(fault, _LONGEST_CELL)]
    return lines or [Line("No claim was found at fault.")]


def _lines(item: Item, number: int, total: int) -> Iterator[Line]:
    """Whole, since the words that decide may be anywhere."""
    twin = f", {item.twin} twin" if item.twin else ""
    yield Line(f"\n{number:,} of {total:,}: {item.job.name}, {clip(item.id, 60)}{twin}", "bold")
    for label, text in (("Asked", "\n".join(item.asked)), ("Expected", item.expected), ("Replied", _said(item))):
        yield from (Line(f"{label}:", "dim"), Line(quoted(text) or "  (nothing)"))
    for label, text in (("Steps", _steps(item)), ("Sources", _sources(item) if item.asks_for_support else "")):
        yield from (Line(f"{label}:", "dim"), Line(quoted(text))) if text else ()
    yield Line(f"Graded {_graded(item)}: {clip(item.grade.why)}.", "dim")
    yield from _claims(item)


def _cell(text: str) -> str:
    half = _LONGEST_CELL // 2
    text = text.replace("\r\n", "\n")
    return text if len(text) <= _LONGEST_CELL else f"{text[:half]}\n[the report has the middle]\n{text[-half:]}"


def _sheet(items: Sequence[Item]) -> Iterator[bytes]:
    has_grounds = any(item.claims for item in items)
    has_steps = any(item.reply.steps is not None for item in items)
    header = ",".join([*_COLUMNS, *(_OF_GROUNDS if has_grounds else ()), *["steps"] * has_steps])
    yield f"{header}\r\n".encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII
    for item in items:
        review = {} if item.asks_for_support else item.review or (item.claims and item.claims.review) or {}
        if item.claims and review is item.claims.review and item.grade.verdict != item.right:
            review = {}  # its answer is still to be reviewed
        asked = [item.job.name, item.id, item.twin, "\n".join(item.asked), item.expected, _said(item)]
        graded = [review.get("verdict", ""), str(review.get("note", "")), _graded(item), item.grade.why, item.key]
        grounds = ["\n".join(line.text for line in _claims(item)), _sources(item)] if has_grounds else []
        grounds += [_steps(item)] * has_steps
        yield f"{csv_line(list(map(_cell, [*asked, *graded, *grounds])))}\r\n".encode()


def read_verdicts(path: Path) -> dict[str, tuple[str, str]]:
    """By key, each verdict and its note. A row whose verdict is blank, or "unsure", is left for later."""
    found: dict[str, tuple[str, str]] = {}
    for line, row in tables.texts(
        path, WantedColumns([*_COLUMNS, *_OF_GROUNDS], ["key", "verdict"]), allow_blanks=True
    ):
        where, verdict = f"{shown(path)}:{line}", row["verdict"].lower().strip(" .!\"'*")
        if verdict in ("", UNSURE):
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


def _agreement_lines(agreement: Mapping[str, tuple[int, int]]) -> Iterator[Line]:
    if UNSURE in agreement:
        yield Line(f"Reviews settle {count(agreement[UNSURE][1], 'unsure reply', 'unsure replies')}.")
    for by, name in _GRADERS.items():
        agreed, of = agreement.get(by, (0, 0))
        if of:
            yield Line(f"{name} agreed with {agreed:,} of {count(of, 'review')} ({agreed / of:.0%}).")
        elif by == RULES:
            yield Line("No reply that the rules decided has a review yet, so their agreement is not known.")


def _jobs(selection: Selection, lane: str) -> list[Job]:
    reviewable = [folder for folder in selection.lanes if lane_of(folder).takes_reviews]
    if not reviewable:
        raise LanesError(f'"{lane}" takes no reviews; only a twin lane does, and one with like = "answers/v2"')
    jobs = [job for job in selection.jobs if job.lane in reviewable]
    if not jobs:
        raise LanesError(f'no chosen runtime runs a {" or ".join(selection.splits)} split of "{lane}"; choose another')
    if all(job.private for job in jobs):
        raise LanesError("a sealed holdout is never shown; review it before you seal it")
    if not (built := [job for job in jobs if job.path.exists() and not job.private]):
        raise LanesError(f"there is no report to review; run `doit lane={lane}` first")
    return sorted(built, key=lambda job: job.split != "public")


def _save(changed: Sequence[tuple[Item, Item]]) -> None:
    """Each as it is now, and as it was."""
    for folder, together in groupby(sorted(changed, key=lambda it: it[0].job.lane.id), lambda it: it[0].job.lane):
        with disk.locked(folder.layout.root):
            reviews.add(folder.path, [change for item, earlier in together for change in item.changes(earlier)])


def _answer(item: Item) -> str:
    backed = " and backed by its grounds" if item.asks_for_support else ""
    offered = f"[a]bstained, as it should{backed}" if item.right == ABSTAINED else f"[c]orrect{backed}, [a]bstained"
    offered += ", [u]nsupported" if item.claims else ""
    while True:
        say(f"{offered}, [w]rong, [s]kip or [q]uit?", "yellow")
        answer = _KEYS.get((sys.stdin.readline() or "quit").strip().lower())
        if answer and (item.claims or answer not in reviews.OF_CLAIMS):
            return answer


def _walk(waiting: Sequence[Item]) -> Iterator[tuple[str, Item]]:
    for number, item in enumerate(waiting, 1):
        show(_lines(item, number, len(waiting)))
        if (answer := _answer(item)) == "quit":
            break
        if answer != "skip":
            _save([(done := item.reviewed(answer), item)])  # at once, so that Ctrl-C loses nothing
            yield item.key, done
    say()


def _export(path: Path, waiting: Sequence[Item], lane: str) -> None:
    if path.suffix.lower() != ".csv":
        raise LanesError(f"--export {path}: the sheet is CSV; end its name with .csv")
    if os.path.lexists(path):
        raise LanesError(f"{shown(path)} is already there, and may hold verdicts; move it away, or choose another name")
    disk.publish(path, _sheet(waiting))
    say(f"Wrote {count(len(waiting), 'reply', 'replies')} to {shown(path)}.")
    say(f"Fill in `verdict` with {', '.join(_WORDS[:3])}, then run `lanes review {lane} --from {shown(path)}`.")
    if any(item.claims for item in waiting):
        say(_OF_SUPPORT)


def _take(path: Path, items: dict[str, Item]) -> dict[str, Item]:
    verdicts = read_verdicts(path)
    known = {key: it for it in items.values() for key in (*it.keys, it.claims.key if it.claims else it.key)} | items
    taken = [
        (known[key].reviewed(verdict, note, key), known[key])
        for key, (verdict, note) in verdicts.items()
        if key in known and (known[key].claims or verdict not in reviews.OF_CLAIMS)
    ]
    if not verdicts:
        raise LanesError(f"{shown(path)}: no row has a verdict; fill in that column with {', '.join(reviews.VERDICTS)}")
    if len(taken) < len(verdicts):
        remedy = "the reply, its sources or the case has changed, or it needs the --runtime and --split of the export"
        warn(f"{shown(path)}: left out {count(len(verdicts) - len(taken), 'verdict')}: {remedy}")
    for new, old in (change for item, earlier in taken for change in item.changes(earlier)):
        if old and old["verdict"] != new["verdict"]:
            warn(f'"{new["case"]}" was reviewed as {old["verdict"]}, and is now {new["verdict"]}')
    _save(taken)
    return {earlier.key: item for item, earlier in taken}


def run(arguments: argparse.Namespace) -> int:
    if arguments.sample < 0:
        raise LanesError(f"--sample is {arguments.sample}; give 0 or more")
    variables = {"lane": arguments.lane, "split": arguments.split or "public,dev", "runtime": arguments.runtime}
    selection = select(config.load(config.find_root()), {name: it for name, it in variables.items() if it is not None})
    with disk.locked(selection.project.root):
        items = items_of(selection, _jobs(selection, arguments.lane))
    waiting = queue(list(items.values()), arguments.sample, arguments.seed, again=arguments.again)
    if arguments.export:
        _export(arguments.export, waiting, arguments.lane)
    else:
        done = _take(arguments.sheet, items) if arguments.sheet else dict(_walk(waiting))
        items |= done
        files = sorted({shown(item.job.lane.path / reviews.FILE) for item in done.values()})
        saved = f"Saved {count(len(done), 'review')} in {' and '.join(files)}. Commit that, and run `doit reask=none`."
        say(saved if done else "No review was saved." if waiting or arguments.sheet else "Nothing is left to review.")
    show(_agreement_lines(agreement(list(items.values()))))
    faulted = [it.claims.review for it in items.values() if it.claims and it.claims.faults and it.claims.review]
    if faulted:
        overruled = sum(review["verdict"] == SUPPORTED for review in faulted)
        say(f"Reviews overrule {overruled:,} of {count(len(faulted), 'reply', 'replies')} with a claim at fault.")
    return 0
