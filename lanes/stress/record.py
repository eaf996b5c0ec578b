"""Keeps the last findings of each runtime and lane in the cache, for the page."""

from collections.abc import Mapping, Sequence

import msgspec

from lanes.asking.inquiry import Usage
from lanes.cache import records, shelf
from lanes.errors import LanesError
from lanes.pipeline.stamps import RuntimeVersion, versions_used
from lanes.pipeline.status import Freshness
from lanes.project.selection import Job
from lanes.stress.scores import Stressed


class _Record(msgspec.Struct):
    inputs: dict[str, str]
    runtimes: dict[str, RuntimeVersion]
    last_replaced: dict[str, int]
    found: Stressed


def _name(job: Job) -> str:
    return f"stamps/{job.runtime.name}/{job.lane.id}_stress.record"


def _last_replaced(job: Job, versions: Mapping[str, RuntimeVersion]) -> dict[str, int]:
    return {name: shelf.last_replaced(job.lane.layout.cache, it.declared) for name, it in versions.items()}


def write(job: Job, found: Stressed, inputs: dict[str, str], usages: Sequence[Usage]) -> None:
    versions = versions_used(usages)
    record = _Record(inputs, versions, _last_replaced(job, versions), found)
    records.write(job.lane.layout.cache, _name(job), msgspec.json.encode(record))


def remove(job: Job) -> None:
    records.remove(job.lane.layout.cache, _name(job))


def read(job: Job, freshness: Freshness) -> Stressed | None:
    """None unless it is of the runtime and the cases as they are now."""
    try:
        record = msgspec.json.decode(records.read(job.lane.layout.cache, _name(job)) or b"", type=_Record)
    except msgspec.DecodeError:
        return None
    if record.last_replaced != _last_replaced(job, record.runtimes):
        return None  # the runtime has been asked again since, and may have changed unseen
    try:
        return None if any(freshness.changes(job, record.inputs, record.runtimes)) else record.found
    except LanesError:  # the runtime could not even start now
        return None
