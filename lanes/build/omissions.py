"""What was written down and is not enforced. The gate and `doit lint` name the same things."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lanes.cases import fields
from lanes.errors import LanesError
from lanes.project import folders, reviews
from lanes.project.contract import SPLITS, threshold_line
from lanes.project.folders import CONTRACT, SEALED_ENDING, LaneFolder
from lanes.project.layout import DEFAULTS, Layout
from lanes.project.selection import Selection, is_gated
from lanes.reports import pins
from lanes.runtimes.versions.outputs import begins_as_ours
from lanes.scoring import catalog
from lanes.system.disk import shown
from lanes.system.text import clip

_CASE_ENDINGS = frozenset(
    {
        ".jsonl",
        ".ndjson",
        ".json",
        ".csv",
        ".tsv",
        ".xlsx",
        ".xls",
        ".ods",
        ".yaml",
        ".yml",
        ".parquet",
        ".toml",
        SEALED_ENDING,
    }
)


class Omission(NamedTuple):
    subject: str
    text: str
    skipped: str = ""
    """A few words for the gate's last line."""
    deliberate: bool = False
    """The settings or the command ask for it, or it is likely to be harmless."""


def of_fields(lane: LaneFolder, split: str, unread: Collection[str]) -> Iterator[Omission]:
    """A scorer of the user's reads whatever it likes."""
    purposes = {} if lane.contract.scorer else {field: fields.purpose(field) for field in sorted(unread)}
    purposes.pop(lane.contract.cluster or "", None)
    if unknown := [field for field, purpose in purposes.items() if purpose == "unknown"]:
        yield Omission(shown(lane.splits[split]), f"kept, and not read: {clip(', '.join(unknown))}", deliberate=True)
    for field in (field for field, purpose in purposes.items() if purpose == "instruction"):
        remedy = "use a field that the lane reads or, if it is only a note, begin its name with _"
        text = f'the field "{field}" is not read; {remedy}'
        yield Omission(shown(lane.splits[split]), text, f"the field {field} in {lane.id}")


def of_cluster(lane: LaneFolder, *, is_filled: bool) -> Iterator[Omission]:
    if (field := lane.contract.cluster) and not is_filled:
        text = f'`cluster` is "{field}", which no public case has, so the intervals take the cases for independent'
        yield Omission(lane.contract.where, text, f"the cluster of {lane.id}")


def of_thresholds(lane: LaneFolder, *, has_any: bool, measurable: Collection[str]) -> Iterator[Omission]:
    contract = lane.contract
    if not has_any:
        text = "it has no thresholds, so no result can fail the gate; add some under [thresholds]"
        yield Omission(contract.where, text, lane.id)
    for metric in filter(measurable.__contains__, contract.ungated):
        has_default = contract.like in catalog.MODELS and metric in catalog.model(str(contract.like)).thresholds
        line = threshold_line(str(contract.like), metric) if has_default else "a min or a max for it"
        text = f"{metric} = false, though the public cases measure it; to gate it, write {line}"
        yield Omission(contract.where, text, f"{metric} in {lane.id}")


def _of_selection(selection: Selection, others: Sequence[str]) -> Iterator[Omission]:
    for runtime in selection.runtimes:
        for lane in selection.lanes if runtime.gate else ():  # the gate's last line names a runtime that is not gated
            if not (runtime.runs(lane.id) and is_gated(runtime, lane)):
                pair, setting = f"{runtime.name} on {lane.id}", "gate" if runtime.runs(lane.id) else "lanes"
                yield Omission(pair, f"its `{setting}` leaves that lane out", pair, deliberate=True)
    if others:
        variables = " and ".join(f"{name}=" for name in ("lane", "version") if name in selection.narrowed)
        yield Omission(", ".join(others), f"left out by {variables}", deliberate=True)


def _files(top: Path) -> Iterator[Path]:
    """Those that look like cases or a contract. Links are followed as deep as a lane's own folder."""
    for folder, inner, names in os.walk(top, followlinks=True):
        is_deep = len(Path(folder).relative_to(top).parts) >= 2
        hidden = (
            name for name in inner if name.startswith((".", "__")) or (is_deep and os.path.islink(f"{folder}/{name}"))
        )
        inner[:] = sorted(set(inner).difference(hidden))
        for name in sorted(names):
            first, *endings = name.lower().split(".")
            is_like = first in (*SPLITS, "contract") or (endings and f".{endings[-1]}" in _CASE_ENDINGS)
            if is_like and not name.startswith((".", "~$")) and not name.endswith("~"):
                yield Path(folder, name)


def _read_by(lane: LaneFolder) -> list[Path]:
    reviewed = [lane.path / reviews.FILE] if lane.contract.like in catalog.REVIEWED else []
    return [*lane.splits.values(), lane.path / CONTRACT, *reviewed]


def _of_files(selection: Selection, others: Sequence[str]) -> Iterator[Omission]:
    layout = selection.project.layout
    usual = layout.root / DEFAULTS["cases_dir"]
    found = [path for path in _files(layout.cases) if "/".join(path.relative_to(layout.cases).parts[:2]) not in others]
    if not usual.is_relative_to(layout.cases) and not layout.cases.is_relative_to(usual):
        found += sorted(path for name in (CONTRACT, "public.jsonl") for path in usual.glob(f"*/*/{name}"))
    read = {path for lane in selection.lanes for path in _read_by(lane)}
    if not read.issuperset(found):
        for id in others:
            with suppress(LanesError):  # a lane that is not selected may be broken
                read.update(_read_by(folders.load(layout, id)))
        read = {path.resolve() for path in read}
        plain = {path for lane in selection.lanes for path in lane.left_plain}
        for path in (path for path in found if path.resolve() not in read):
            text = f"this file is not read; the gate reads {shown(layout.cases)}/LANE/VERSION/public.jsonl or .csv"
            if path in plain:
                text = "this plain holdout lies beside the sealed one; move it out of the project"
            yield Omission(clip(shown(path)), text, clip(shown(path)))


def _of_pins(layout: Layout) -> Iterator[Omission]:
    usual = layout.root / DEFAULTS["results_dir"] / pins.FILE
    if not (layout.results / pins.FILE).exists() and begins_as_ours(str(usual.parent), pins.FILE):
        yield Omission(
            shown(usual), f"these pins are not read; move the results to {shown(layout.results)}/", shown(usual)
        )


def of_project(selection: Selection) -> list[Omission]:
    layout = selection.project.layout
    others = [id for id in folders.lane_ids(layout) if not selection.covers(id)]
    return [*_of_selection(selection, others), *_of_files(selection, others), *_of_pins(layout)]
