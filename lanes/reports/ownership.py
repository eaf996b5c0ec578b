"""Keeps lanes from overwriting or removing what it did not write, in a results folder that it may share."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from lanes.errors import LanesError
from lanes.project.contract import SPLITS
from lanes.project.layout import Layout
from lanes.project.selection import report_name
from lanes.reports import pins
from lanes.runtimes.versions.outputs import PROVENANCE, VIEWS, begins_as_ours
from lanes.system import events
from lanes.system.disk import read, shown

_SET_ASIDE = "set-aside"


def is_foreign(results: Path, name: str) -> bool:
    return os.path.lexists(results / name) and not begins_as_ours(str(results), name)


def in_the_way(path: Path) -> str:
    return (
        f"{shown(path)}: lanes did not write this, and will not overwrite it; "
        'move it, or set results_dir = "lanes-results" in [tool.lanes]'
    )


def our_views(results: Path) -> list[Path]:
    return [results / name for name in VIEWS if begins_as_ours(str(results), name)]


def _strangers(results: Path, runtime: str, lane_id: str) -> dict[Path, bool]:
    """The files that are named like a lane's reports and are none, each with whether a report has been there."""
    reports = [report_name(runtime, lane_id, split) for split in (*SPLITS, "external")]
    summary = report_name(runtime, lane_id, "summary")
    doubtful = [name for name in (*reports, summary) if is_foreign(results, name) and read(results / name) != b""]
    if not doubtful:
        return {}
    provenance, pinned = read(results / runtime / PROVENANCE) or b"", pins.read(results)
    written = {
        name for name in reports if json.dumps(name).encode() in provenance or begins_as_ours(str(results), name)
    }
    written |= {*pinned, summary} if written else set(pinned)
    return {results / name: name in written for name in doubtful}


def foreign_reports(results: Path, runtime: str, lane_id: str) -> list[Path]:
    """The user's files that are named like reports. One that the provenance or the pins name may be only damaged."""
    return [path for path, was_report in _strangers(results, runtime, lane_id).items() if not was_report]


def _set_aside(path: Path, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        kept = Path(shutil.move(path, tempfile.mkdtemp(prefix="", dir=folder)))
    except OSError:
        raise LanesError(in_the_way(path)) from None
    events.warn(f"{shown(path)} is damaged or is a file of yours, so it was moved to {shown(kept)}")


def make_room(layout: Layout, runtime: str, lane_id: str) -> list[Path]:
    """Call before writing or removing a lane's reports. Gives the user's files that forbid it, and are left alone."""
    strangers = _strangers(layout.results, runtime, lane_id)
    foreign = [path for path, was_report in strangers.items() if not was_report]
    for path in () if foreign else strangers:
        _set_aside(path, layout.cache / _SET_ASIDE)
    return foreign


def claim(layout: Layout, runtime: str, lane_id: str) -> None:
    for path in make_room(layout, runtime, lane_id):
        raise LanesError(in_the_way(path))
