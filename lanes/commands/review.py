"""`lanes review`: a person's verdicts on single replies, in the terminal or through a sheet."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from lanes.errors import LanesError
from lanes.pipeline.review import Item, agreement, items_of, queue
from lanes.project import config, reviews
from lanes.project.contract import SPLITS
from lanes.project.resolve import lane_of
from lanes.project.selection import Job, Selection, select
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import count
from lanes.terminal import say, show, warn
from lanes.types.verdict import ABSTAINED
from lanes.views import reviewing

_KEYS = {word[:length]: word for word in (*reviews.VERDICTS, "skip", "quit") for length in (1, len(word))}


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


def _jobs(selection: Selection, lane: str) -> list[Job]:
    reviewable = [folder for folder in selection.lanes if lane_of(folder).grades]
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


def _save(items: Sequence[Item]) -> None:
    for folder, together in groupby(sorted(items, key=lambda it: it.job.lane.id), lambda it: it.job.lane):
        with disk.locked(folder.layout.root):
            reviews.add(folder.path, [(item.review, item.replaces) for item in together if item.review])


def _answer(item: Item) -> str:
    offered = "[a]bstained, as it should" if item.right == ABSTAINED else "[c]orrect, [a]bstained"
    while True:
        say(f"{offered}, [w]rong, [s]kip or [q]uit?", "yellow")
        if answer := _KEYS.get((sys.stdin.readline() or "quit").strip().lower()):
            return answer


def _walk(waiting: Sequence[Item]) -> Iterator[Item]:
    for number, item in enumerate(waiting, 1):
        show(reviewing.lines(item, number, len(waiting)))
        if (answer := _answer(item)) == "quit":
            break
        if answer != "skip":
            _save([item := item.reviewed(answer)])  # at once, so that Ctrl-C loses nothing
            yield item
    say()


def _export(path: Path, waiting: Sequence[Item], lane: str) -> None:
    if path.suffix.lower() != ".csv":
        raise LanesError(f"--export {path}: the sheet is CSV; end its name with .csv")
    if os.path.lexists(path):
        raise LanesError(f"{shown(path)} is already there, and may hold verdicts; move it away, or choose another name")
    disk.publish(path, reviewing.sheet(waiting))
    say(f"Wrote {count(len(waiting), 'reply', 'replies')} to {shown(path)}.")
    say(f"Fill in `verdict` with {', '.join(reviews.VERDICTS)}, then run `lanes review {lane} --from {shown(path)}`.")


def _take(path: Path, items: dict[str, Item]) -> list[Item]:
    verdicts = reviewing.verdicts(path)
    known = {key: item for item in items.values() for key in item.keys} | items
    taken = [known[key].reviewed(*verdict) for key, verdict in verdicts.items() if key in known]
    if not verdicts:
        raise LanesError(f"{shown(path)}: no row has a verdict; fill in that column with {', '.join(reviews.VERDICTS)}")
    if len(taken) < len(verdicts):
        remedy = "the reply or the case has changed, or it needs the --runtime and --split of the export"
        warn(f"{shown(path)}: left out {count(len(verdicts) - len(taken), 'verdict')}: {remedy}")
    for item in taken:
        if (old := item.replaces) and item.review and old["verdict"] != item.review["verdict"]:
            warn(f'"{item.id}" was reviewed as {old["verdict"]}, and is now {item.review["verdict"]}')
    _save(taken)
    return taken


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
        done = _take(arguments.sheet, items) if arguments.sheet else list(_walk(waiting))
        items |= {item.key: item for item in done}
        files = sorted({shown(item.job.lane.path / reviews.FILE) for item in done})
        saved = f"Saved {count(len(done), 'review')} in {' and '.join(files)}. Commit that, and run `doit reask=none`."
        say(saved if done else "No review was saved." if waiting or arguments.sheet else "Nothing is left to review.")
    show(reviewing.of_agreement(agreement(list(items.values()))))
    return 0
