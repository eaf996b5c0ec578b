"""A stamp records, in the cache, all that one report was made from, and the report's digest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO

import msgspec
from msgspec import Struct

from lanes.asking.inquiry import Usage
from lanes.build.measure import Measured
from lanes.cache import dates, packs, records
from lanes.cases.loading import Cases
from lanes.project.selection import Job
from lanes.reports.report import Row
from lanes.runtimes.kinds import is_reasked, unseen_causes
from lanes.runtimes.versions import digests
from lanes.system.spool import Spool

TICKETS, CASE_LINES = "_tickets", "_case_lines"


class RuntimeVersion(Struct):
    """Of one runtime that gave replies."""

    declared: str
    manifest: str
    """Empty if the cache does not hold its replies."""
    conversations: int
    oldest: int
    """When the earliest of them was answered."""
    unseen: list[str]
    """Why this version may miss a change."""


class Stamp(Struct):
    inputs: dict[str, str]
    runtimes: dict[str, RuntimeVersion]
    """The runtime, its baseline and the judge, by name."""
    sha256: str
    incomplete: str
    """Why the report must be made again even if nothing changes."""
    metrics: list[str]
    """In the order shown."""
    failures: Sequence[Row]
    made: int
    unread: Sequence[str]
    """The fields of its cases that the lane does not read."""
    flaky: Sequence[tuple[str, int]]


def record_name(job: Job, ending: str = "") -> str:
    return f"stamps/{job.report.removesuffix('.json')}{ending}.record"


def versions_used(usages: Iterable[Usage]) -> dict[str, RuntimeVersion]:
    versions: dict[str, RuntimeVersion] = {}
    for usage in usages:
        oldest, conversations = dates.now() if usage.oldest is None else usage.oldest, usage.asked + usage.cached
        if earlier := versions.get(usage.runtime.name):
            oldest, conversations = min(oldest, earlier.oldest), conversations + earlier.conversations
        unseen = unseen_causes(usage.runtime, usage.traced, undated=oldest == dates.UNDATED)
        declared = packs.version_hash(usage.declared)
        versions[usage.runtime.name] = RuntimeVersion(declared, usage.manifest, conversations, oldest, unseen)
    return versions


def of(job: Job, measured: Measured, inputs: dict[str, str], sha256: str, unread: Sequence[str]) -> Stamp:
    rendered, versions, incomplete = measured.rendered, versions_used(measured.usages), ""
    if rendered.report.errors or rendered.report.judge_errors or rendered.baseline_errors:
        incomplete = "the last run had errors"
    elif not all(version.manifest for version in versions.values()):
        incomplete = "its replies could not be cached"
    elif job.lane.contract.scorer:
        incomplete = "a scorer of your own is always run"
    shown = rendered.metrics, rendered.failures
    return Stamp(inputs, versions, sha256, incomplete, *shown, dates.now(), unread, rendered.flaky)


def write(job: Job, stamp: Stamp) -> None:
    records.write(job.lane.layout.cache, record_name(job), msgspec.json.encode(stamp))


def read(job: Job) -> Stamp | None:
    line = (records.read(job.lane.layout.cache, record_name(job)) or b"").partition(b"\n")[0]
    try:
        return msgspec.json.decode(line, type=Stamp)
    except msgspec.DecodeError:
        return None


def _basis(sha256: str, inputs: Mapping[str, str]) -> bytes:
    """Without the reviews, of which each ticket keeps its own record."""
    return digests.of_value([sha256, {**inputs, "reviews": ""}]).encode() + b"\n"


def read_lines(job: Job, ending: str, sha256: str, inputs: Mapping[str, str]) -> Iterator[bytes] | None:
    """If they are of that report, as those inputs would make it."""
    lines = BytesIO(records.read(job.lane.layout.cache, record_name(job, ending)) or b"")
    return lines if lines.readline() == _basis(sha256, inputs) else None


def keep_for_review(job: Job, sha256: str, inputs: Mapping[str, str], tickets: Spool, cases: Cases) -> None:
    """So that `lanes review` need neither score the replies nor check the cases before it shows the first."""
    for ending, chunks in ((TICKETS, tickets.chunks), (CASE_LINES, cases.spool.blocks)):
        records.write(job.lane.layout.cache, record_name(job, ending), _basis(sha256, inputs), chunks)


def remove(job: Job) -> None:
    for ending in ("", "_cases", TICKETS, CASE_LINES):
        records.remove(job.lane.layout.cache, record_name(job, ending))


def unseen_causes_of(job: Job) -> list[str]:
    """Of its runtime, as far as its kind and its last report show."""
    stamp = read(job)
    version = stamp and stamp.runtimes.get(job.runtime.name)
    return version.unseen if version else unseen_causes(job.runtime, (), undated=False)


def is_unseen(job: Job) -> bool:
    """Whether every build asks its runtime again."""
    return is_reasked(job.runtime, unseen_causes_of(job), None)
