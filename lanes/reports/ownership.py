"""Keeps lanes from overwriting or removing what it did not write, in a results folder that it may share."""

import json
import os
from pathlib import Path

from lanes.errors import LanesError
from lanes.project.contract import SPLITS
from lanes.project.selection import report_name
from lanes.reports import pins
from lanes.system.disk import read, shown
from lanes.versions.outputs import PROVENANCE, VIEWS, begins_as_ours


def is_foreign(results: Path, name: str) -> bool:
    return os.path.lexists(results / name) and not begins_as_ours(str(results), name)


def in_the_way(path: Path) -> str:
    return (
        f"{shown(path)}: lanes did not write this, and will not overwrite it; "
        'move it, or set results_dir = "lanes-results" in [tool.lanes]'
    )


def our_views(results: Path) -> list[Path]:
    return [results / name for name in VIEWS if begins_as_ours(str(results), name)]


def foreign_reports(results: Path, runtime: str, lane_id: str) -> list[Path]:
    """The user's files that are named like reports. One that the provenance or the pins name is only damaged."""
    reports = [report_name(runtime, lane_id, split) for split in (*SPLITS, "external")]
    summary = report_name(runtime, lane_id, "summary")
    doubtful = [name for name in (*reports, summary) if is_foreign(results, name) and read(results / name) != b""]
    if not doubtful:
        return []
    provenance, pinned = read(results / runtime / PROVENANCE) or b"", pins.read(results)
    written = {
        name for name in reports if json.dumps(name).encode() in provenance or begins_as_ours(str(results), name)
    }
    written |= {*pinned, *[summary] * bool(written)}
    return [results / name for name in doubtful if name not in written]


def claim(results: Path, runtime: str, lane_id: str) -> None:
    """Call before writing or removing a lane's reports."""
    for path in foreign_reports(results, runtime, lane_id):
        raise LanesError(in_the_way(path))
