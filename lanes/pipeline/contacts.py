"""Whether the last build really asked a report's runtimes. That matters for one that is unseen.

It is kept apart from the stamps, so that a build which stops early can withdraw it for every report at once.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from lanes.cache import records
from lanes.pipeline.stamps import Stamp
from lanes.project.config import Project
from lanes.project.selection import Job
from lanes.system.text import count
from lanes.types.lane import COINCIDENCE
from lanes.versions import unseen

NOT_CONTACTED = "passed on cached replies; the runtime was not contacted"
_RECORD = "contacts.record"


def _read(cache: Path) -> dict[str, dict[str, int]]:
    """By job and then runtime, how many replies came from earlier commands. All did, for a job that is not here."""
    return dict(json.loads(records.read(cache, _RECORD) or b"{}"))


def _write(cache: Path, jobs: Mapping[str, Mapping[str, int]]) -> None:
    records.write(cache, _RECORD, json.dumps(jobs).encode())


def withdraw(cache: Path, jobs: Iterable[Job]) -> None:
    before, names = _read(cache), {job.name for job in jobs}
    if not names.isdisjoint(before):
        _write(cache, {name: it for name, it in before.items() if name not in names})


def record(cache: Path, job: Job, reused: Mapping[str, int]) -> None:
    _write(cache, {**_read(cache), job.name: reused})


def reused(cache: Path, job: Job) -> Mapping[str, int]:
    return _read(cache).get(job.name, {})


def not_contacted(project: Project, job: Job, stamp: Stamp, reused: Mapping[str, int]) -> list[str]:
    """A phrase for each unseen runtime whose cached replies the report's thresholds rest on."""
    contract, found = job.lane.contract, []
    names = (job.runtime.name, contract.judge, job.runtime.baseline if COINCIDENCE in contract.thresholds else None)
    for name, used in stamp.runtimes.items():
        causes = unseen.undeclared(project.runtime(name), used["unseen"]) if name in names else []
        total = used["conversations"]
        if causes and (cached := reused.get(name, total)):
            which = count(total, "reply", "replies") if cached == total else f"{cached:,} of {total:,} replies"
            found.append(f"{name} was not contacted for {which}, and it {' and '.join(causes)}")
    return found
