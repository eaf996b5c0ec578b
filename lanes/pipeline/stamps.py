"""Decides whether a report is fresh from content alone, and says why not.

A stamp records all that one report was made from, and the report's digest. doit's own database is not used: it trusts
mtimes, is saved only at exit, and is not locked.
"""

import json
import os
from array import array
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lanes.cache import records, shelf
from lanes.project.config import Project
from lanes.project.folders import CONTRACT
from lanes.project.selection import Job
from lanes.reports import stored
from lanes.runtimes.declared import declared, differing
from lanes.system.text import count
from lanes.versions import digests
from lanes.versions.digests import FileDigests
from lanes.versions.observer import PACKAGE, Observer, summarise


class Stamp(NamedTuple):
    inputs: Mapping[str, str]
    runtimes: Mapping[str, Mapping[str, Any]]
    """For the runtime and its baseline: "declared", "manifest", "conversations" and "unseen"."""
    sha256: str
    incomplete: str
    """Why the report must be made again even if nothing changes."""
    metrics: list[str]
    failures: list[dict[str, Any]]


def _name(job: Job) -> str:
    return f"stamps/{job.report.removesuffix('.json')}.record"


def write(job: Job, stamp: Stamp, fingerprints: "array[int]") -> None:
    records.write(job.lane.root, _name(job), json.dumps(stamp._asdict()).encode() + b"\n" + fingerprints.tobytes())


def read(job: Job) -> tuple[Stamp, bytes] | None:
    """The stamp, and the fingerprints of its cases."""
    fields, _, fingerprints = (records.read(job.lane.root, _name(job)) or b"").partition(b"\n")
    try:
        return Stamp(**json.loads(fields)), fingerprints
    except (ValueError, TypeError):
        return None


def remove(job: Job) -> None:
    records.remove(job.lane.root, _name(job))


CASES_CHANGED = "the case file changed"
UNCACHED = "has no replies in the cache"


def cases_changed(before: bytes, now: "array[int]") -> str:
    old = array("I", before)
    start = next((at for at, pair in enumerate(zip(old, now, strict=False)) if pair[0] != pair[1]), 0)
    stop = next(
        (at for at, pair in enumerate(zip(old[:start:-1], now[:start:-1], strict=False)) if pair[0] != pair[1]), 0
    )
    gone, new = set(old[start : len(old) - stop]), set(now[start : len(now) - stop])
    changed = max(len(gone - new), len(new - gone))
    return f"{count(changed, 'case')} changed" if changed else "the case file changed, but no case did"


@cache
def _code(files: FileDigests) -> str:
    """Once for a command, which goes on with the code that it has loaded."""
    found = []
    for folder, folders, names in os.walk(PACKAGE):
        folders[:] = [name for name in folders if name != "__pycache__"]
        found += [(name, files.of(f"{folder}/{name}")) for name in names]
    return digests.of_value(sorted(found))


class Freshness:
    """Looks at each runtime once. Make a new one to look again."""

    def __init__(self, project: Project, observer: Observer, exempt: Collection[str] = ()) -> None:
        """`exempt` names the inputs that the runtimes themselves have written during this command."""
        self._project, self._observer, self._exempt = project, observer, exempt
        self._declared: dict[str, dict[str, str]] = {}
        self._verdicts: dict[tuple[str, str, str], str] = {}

    def inputs(self, job: Job) -> dict[str, str]:
        """By what to say when each differs."""
        runtime = job.runtime
        scoring = [sorted(runtime.signals), runtime.deterministic, runtime.baseline]
        return {
            CASES_CHANGED: job.source.suffix + self._observer.files.of(str(job.source)),
            f"{CONTRACT} changed": self._observer.files.of(str(job.lane.path / CONTRACT)),
            "`signals`, `deterministic` or `baseline` changed": digests.of_value(scoring),
            "lanes itself changed": _code(self._observer.files),
        }

    def _runtime_changed(self, name: str, shelf_name: str, manifest: str) -> str:
        root = Path(self._observer.root)
        if name not in self._declared:
            self._declared[name] = declared(self._project.runtimes[name], self._observer)
        if shelf.version_hash(self._declared[name]) != shelf_name:
            before = shelf.recall(root, shelf_name, f"{shelf_name}.declared")
            return f"changed: {summarise(differing(before, self._declared[name]))}" if before else "changed"
        traced = shelf.recall(root, shelf_name, f"{manifest}.manifest")
        if traced is None:
            return UNCACHED
        changed = [name for name in self._observer.changed(traced) if name not in self._exempt]
        return f"changed: {summarise(changed)}" if changed else ""

    def changes(self, job: Job, stamp: Stamp) -> list[str]:
        """What is different now from when the report was made."""
        reasons = differing(stamp.inputs, self.inputs(job))
        for name, used in stamp.runtimes.items():
            if name in (job.runtime.name, job.runtime.baseline) and used["manifest"]:
                version = (name, used["declared"], used["manifest"])
                if version not in self._verdicts:
                    self._verdicts[version] = self._runtime_changed(*version)
                if self._verdicts[version]:
                    reasons.append(f"{'runtime' if name == job.runtime.name else 'baseline'} {self._verdicts[version]}")
        if stored.sha256(job.path) != stamp.sha256:
            reasons.append("the report was edited" if job.path.exists() else "the report is missing")
        return reasons

    def reasons(self, job: Job, stamp: Stamp | None) -> list[str]:
        """Why the job must run. Empty when its report is fresh."""
        if job.private:
            return ["a holdout's replies are never cached"]
        if stamp is None:
            return ["not in the cache"]
        return self.changes(job, stamp) or list(filter(None, [stamp.incomplete]))
