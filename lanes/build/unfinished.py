"""What builds set out to do and did not, so that no view takes an earlier pass for theirs."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lanes.cache import records
from lanes.errors import LanesError
from lanes.project import config
from lanes.project.selection import Job
from lanes.reports import ownership
from lanes.system import disk

_JOBS, _GATE = "unfinished.record", "gate.record"


def jobs(cache: Path) -> set[str]:
    """The names of those whose report a build meant to make again, and has not."""
    return set(json.loads(records.read(cache, _JOBS) or b"[]"))


def note(cache: Path, *, begun: Iterable[Job] = (), done: Iterable[Job] = ()) -> None:
    """The caller holds the project's lock."""
    before = jobs(cache)
    now = before.difference(job.name for job in done).union(job.name for job in begun)
    if now != before:
        records.write(cache, _JOBS, json.dumps(sorted(now)).encode())


def withdraw_views(results: Path) -> None:
    for path in ownership.our_views(results):
        disk.remove(path)


def note_failed_gate(root: Path) -> None:
    """It may have failed on its very settings, so this needs no more of them than where the folders are."""
    with suppress(LanesError):
        layout = config.layout_at(root.resolve())
        if layout.results.is_dir():
            records.write(layout.cache, _GATE, b"failed")
            withdraw_views(layout.results)


def has_failed_gate(cache: Path) -> bool:
    return bool(records.read(cache, _GATE))


def forget_failed_gate(cache: Path) -> None:
    records.remove(cache, _GATE)
