"""Keeps the last findings of each runtime and lane in the cache, for the page."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from lanes.asking.inquiry import Usage
from lanes.cache import records, shelf
from lanes.errors import LanesError
from lanes.pipeline import stamps
from lanes.project.selection import Job
from lanes.stress.scores import Finding, Rate, Score, Stressed, Trial


def _name(job: Job) -> str:
    return f"stamps/{job.runtime.name}/{job.lane.id}_stress.record"


def _last_replaced(job: Job, version: Mapping[str, Any]) -> int:
    return shelf.last_replaced(job.lane.layout.cache, version["declared"])


def write(job: Job, found: Stressed, inputs: Mapping[str, str], usages: Sequence[Usage]) -> None:
    versions = {
        name: {"declared": it["declared"], "manifest": it["manifest"], "replaced": _last_replaced(job, it)}
        for name, it in stamps.versions_used(usages).items()
    }
    records.write(job.lane.layout.cache, _name(job), json.dumps([inputs, versions, asdict(found)]).encode())


def remove(job: Job) -> None:
    records.remove(job.lane.layout.cache, _name(job))


def _finding(fields: Mapping[str, Any]) -> Finding:
    scores = {
        measure: Score(Rate(*it["rate"]), Rate(*it["public"]), it["p"], it["fails"])
        for measure, it in fields["scores"].items()
    }
    return Finding(Trial(*fields["trial"]), fields["cases"], scores, fields["errors"], fields["skipped"])


def read(job: Job, freshness: stamps.Freshness) -> Stressed | None:
    """None unless it is of the runtime and the cases as they are now."""
    if not (data := records.read(job.lane.layout.cache, _name(job))):
        return None
    inputs, versions, fields = json.loads(data)
    if any(it.get("replaced") != _last_replaced(job, it) for it in versions.values()):
        return None  # the runtime has been asked again since, and may have changed unseen
    try:
        if freshness.changes_since(job, inputs, versions):
            return None
    except LanesError:  # the runtime could not even start now
        return None
    lists = {name: list(map(_finding, fields[name])) for name in ("depths", "findings")}
    return Stressed(**{**fields, **lists, "public": _finding(fields["public"])})
