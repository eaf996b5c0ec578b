"""`lanes import`: makes a lane from a sheet of questions and answers. It overwrites nothing."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from lanes.authoring import questions
from lanes.cases.loading import Cases
from lanes.errors import LanesError, suggest
from lanes.project import config, contract, folders, new_lane, toml
from lanes.project.contract import SPLITS, threshold_line
from lanes.project.layout import Layout
from lanes.project.resolve import lane_of
from lanes.scoring import catalog
from lanes.scoring.answers import UNANSWERABLE
from lanes.scoring.answers_v2 import is_answerable
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import count
from lanes.terminal import say, warn

_NEWEST = "answers/v2"
_WARNINGS_SHOWN = 20
_HOLES = {
    "refusal_recall": f"no row is {UNANSWERABLE}, so this lane cannot see a runtime make up an answer that it lacks",
    "answer_recall": f"every row is {UNANSWERABLE}, so a runtime that always refuses passes this lane",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the lane's name")
    parser.add_argument(
        "file", metavar="FILE", help=f"CSV, TSV, xlsx or JSON Lines, with the columns {', '.join(questions.COLUMNS)}"
    )
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="question=COLUMN",
        help="the sheet's own name for a column; may be repeated",
    )
    parser.add_argument("--split", choices=SPLITS, default="public", help="where the rows go (default: public)")
    parser.add_argument("--version", default="v1", metavar="V", help="the lane's version (default: v1)")


def _renamed(pairs: Sequence[str]) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for pair in pairs:
        ours, _, theirs = (part.strip() for part in pair.partition("="))
        if not theirs:
            raise LanesError(f"--map {pair}: give our name, then the sheet's, like --map question=Prompt")
        if ours not in questions.COLUMNS:
            raise LanesError(f'--map {pair}: there is no column "{ours}"; {suggest(ours, questions.COLUMNS)}')
        if ours in renamed or theirs in renamed.values():
            raise LanesError(f"--map {pair}: that column is mapped twice; keep one")
        renamed[ours] = theirs
    return renamed


def _joined(layout: Layout, id: str, split: str) -> str | None:
    """What the lane is like, if it is there already. Raises LanesError if it has no room for the rows."""
    folder, remedy = layout.cases / id, "choose another name, or a new --version"
    if not folder.is_dir() or not any(folder.iterdir()):
        return None
    lane = folders.load(layout, id)
    if lane.contract.like not in ("answers", _NEWEST):
        raise LanesError(f"{shown(folder)}: it is a lane of another kind; {remedy}")
    if split in lane.splits:
        raise LanesError(f"{shown(lane.splits[split])} is already there; move it away to import again, or {remedy}")
    return lane.contract.like


def _advise(cases: Cases, lane: folders.LaneFolder, was_there: bool) -> None:
    """On what the gate will and will not show, given these public cases."""
    without, gated = questions.unmeasurable(cases), lane_of(lane).thresholds
    if without and without in gated:
        warn(f"{_HOLES[without]}; add such rows, or the gate fails until {lane.contract.where} has {without} = false")
    elif without:
        warn(f"{_HOLES[without]}; {without} is not gated until you add rows of the other kind and its threshold")
    if lane.contract.like == _NEWEST and not lane.contract.judge and (long := questions.too_long(cases)):
        remedy = f'add judge = "nli" to {lane.contract.where}, or expect many unsure verdicts'
        warn(f"{count(long, 'question has', 'questions have')} an answer too long to match by its words; {remedy}")
    for metric in _HOLES if was_there else ():
        if metric not in gated and metric != without:
            warn(f"{lane.contract.where}: {metric} can be measured now; write {threshold_line('answers', metric)}")


def run(arguments: argparse.Namespace) -> int:
    layout, sheet, split = config.load(config.find_root()).layout, Path(arguments.file), arguments.split
    toml.check_name("lanes import", "lane", arguments.name)
    toml.check_name("lanes import", "version", arguments.version)
    new_lane.refuse_built_in(arguments.name)
    id = f"{arguments.name}/{arguments.version}"
    with disk.locked(layout.root):
        like = _joined(layout, id, split)
        was_there, model = like is not None, catalog.model(like or _NEWEST)
        cases = questions.read(sheet, _renamed(arguments.map), model)
        problems = list(questions.warnings(cases, model))
        for line, text in problems[:_WARNINGS_SHOWN]:
            warn(f"{shown(sheet)}:{line}: {text}")
        if len(problems) > _WARNINGS_SHOWN:
            warn(f"and {len(problems) - _WARNINGS_SHOWN:,} more; `doit lint` lists them")
        contract_file, target = (layout.cases / id / name for name in (folders.CONTRACT, f"{split}.jsonl"))
        if not was_there:
            without = questions.unmeasurable(cases) if split == "public" else None
            disk.publish(contract_file, [contract.render(_NEWEST, questions.MEANINGS, without)], durable=True)
        disk.publish(target, cases.json_lines(), durable=True)
    refusals = len(cases) - sum(map(is_answerable, cases))
    say(f"created   {shown(target)}: {count(len(cases), 'question')}, {refusals:,} of them {UNANSWERABLE}")
    say(f"{'kept' if was_there else 'created':9} {shown(contract_file)}: its thresholds are yours to edit")
    lane = folders.load(layout, id)
    if split == "public":
        _advise(cases, lane, was_there)
    there = "" if layout.root == Path.cwd() else f" in {layout.root}"
    say(
        f"Next, run `doit lane={arguments.name}`{there}." if "public" in lane.splits else "Next, import a public split."
    )
    return 0
