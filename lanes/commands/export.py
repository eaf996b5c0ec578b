"""`lanes export`: a lane's conversations, to be answered elsewhere and read back by the `recorded` kind."""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lanes.errors import LanesError
from lanes.pipeline import exporting
from lanes.project import config
from lanes.project.contract import SPLITS
from lanes.project.folders import LaneFolder
from lanes.project.selection import select
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import count, wrap
from lanes.terminal import say
from lanes.types.lane import Conversation
from lanes.views.exports import FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lane", metavar="LANE", help="a lane (all its versions) or LANE/VERSION")
    parser.add_argument("file", type=Path, metavar="FILE", help=f"a new file that ends in {', '.join(FORMATS)}")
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
    if path.suffix.lower() not in FORMATS:
        raise LanesError(f"{shown(path)}: end its name with one of {', '.join(FORMATS)}")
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

    disk.publish(path, FORMATS[path.suffix.lower()](named()), durable=True)
    parts = ", ".join(f"{number:,} of {place}" for place, number in written.items())
    say(wrap(f"{shown(path)}: {count(written.total(), 'conversation')} ({parts})", "created   "))
    say(wrap('Next, give each row a "reply", and name that file in a runtime with kind = "recorded".'))
    return 0
