"""A lane's summary: a pure function of its split reports on disk."""

from pathlib import Path
from typing import Any

from lanes.project.contract import SPLITS
from lanes.project.selection import report_name
from lanes.reports import ownership, stored
from lanes.reports.report import FORMAT
from lanes.system import disk


def _entry(path: Path) -> dict[str, Any] | None:
    digest = stored.sha256(path)
    if digest is None:
        return None
    report = stored.read_if_intact(path)
    return {"sha256": digest, **{name: getattr(report, name, None) for name in ("n", "errors", "metrics", "passed")}}


def render(results: Path, runtime: str, lane_id: str) -> bytes | None:
    """None when the lane has no report."""
    splits = {split: _entry(results / report_name(runtime, lane_id, split)) for split in SPLITS}
    lane, version = lane_id.split("/")
    values = {"format": FORMAT, "lane": lane, "lane_version": version, "splits": splits}
    return b"{" + stored.fields(values) if any(splits.values()) else None


def refresh(results: Path, runtime: str, lane_id: str) -> None:
    if ownership.foreign_reports(results, runtime, lane_id):
        return
    path, content = results / report_name(runtime, lane_id, "summary"), render(results, runtime, lane_id)
    if content is None:
        disk.remove(path)
    else:
        disk.publish_if_changed(path, content)
