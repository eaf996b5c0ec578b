"""What `doit stress` found, and which falls are more than noise. The cache keeps the last findings for the page."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from lanes.asking.inquiry import Usage
from lanes.build.stamps import RuntimeVersion, versions_used
from lanes.build.status import Freshness
from lanes.cache import packs, records
from lanes.errors import LanesError
from lanes.project.selection import Job
from lanes.reports.report import Evidence
from lanes.reports.statistics import UNIT, Sums, holm, sign_flip_p
from lanes.reports.tally import bounds

ALPHA = 0.01
"""The chance that a command fails although no runtime does worse, however many comparisons it makes."""

RIGHT, INVENTED = MEASURES = "both twins right", "fabricated"
CONTEXT, DEPTH = "context", "depth"


class Trial(NamedTuple):
    name: str
    curve: str = ""
    """The curve that it is a point of. Only a trial that is on none can fail the command."""
    at: int = 0


class Tried(NamedTuple):
    """One case's samples."""

    samples: int
    counts: Mapping[str, int]
    """For each measure, in how many of them it holds."""
    cluster: object


@dataclass
class Comparison:
    """One measure in one trial."""

    rate: Evidence
    public: Evidence
    """On the public cases that the trial's were made from."""
    p: float | None = None
    """That it would get this much worse by chance. None where no case moved."""
    fails: bool = False


@dataclass
class Finding:
    trial: Trial
    cases: int = 0
    scores: dict[str, Comparison] = field(default_factory=dict)
    errors: int = 0
    skipped: str = ""

    @property
    def decides(self) -> bool:
        return bool(self.scores) and not self.trial.curve

    @property
    def p(self) -> float:
        return min(1.0 if score.p is None else score.p for score in self.scores.values())

    @property
    def fails(self) -> bool:
        return any(score.fails for score in self.scores.values())


@dataclass
class Stressed:
    """One runtime on one lane."""

    runtime: str
    lane: str
    seed: str
    of: int
    """How many public cases the lane has."""
    public: Finding
    depths: list[Finding]
    """The public cases of each depth, where the curve begins."""
    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    """What a reader should know beside the figures."""
    problems: list[str] = field(default_factory=list)
    """What keeps it from being a pass."""

    @property
    def fails(self) -> bool:
        return any(finding.fails for finding in self.findings)


def _rate(cases: Iterable[Tried], measure: str) -> Evidence:
    samples: Counter[object] = Counter()
    counts: Counter[object] = Counter()
    for case in cases:
        samples[case.cluster] += case.samples
        counts[case.cluster] += case.counts[measure]
    sums = Sums()
    for cluster, number in samples.items():
        sums.add(number, UNIT * counts[cluster])
    return Evidence(sums.n, *bounds(sums.of_rate()), count=counts.total())


def scored(pairs: Sequence[tuple[Tried, Tried]]) -> dict[str, Comparison]:
    """From each public case and its variant."""
    scores = {}
    for measure in MEASURES:
        worse: Counter[object] = Counter()
        for before, after in pairs:
            rise = after.counts[measure] - before.counts[measure]
            worse[before.cluster] += rise if measure == INVENTED else -rise
        public, rate = (_rate(side, measure) for side in zip(*pairs, strict=True))
        scores[measure] = Comparison(rate, public, sign_flip_p(worse.values()) if any(worse.values()) else None)
    return scores


def decide(stressed: Sequence[Stressed]) -> float:
    """Corrects every p that can fail the command, and gives the level that the smallest must reach.

    A measure in which no case moved cannot raise a false alarm, so it takes no share of ALPHA.
    """
    deciding = (finding for it in stressed for finding in it.findings if finding.decides)
    moved = [(score, score.p) for finding in deciding for score in finding.scores.values() if score.p is not None]
    for (score, _), p in zip(moved, holm([p for _, p in moved]), strict=True):
        score.p, score.fails = p, p <= ALPHA
    return ALPHA / max(1, len(moved))


class _Record(msgspec.Struct):
    inputs: dict[str, str]
    runtimes: dict[str, RuntimeVersion]
    last_replaced: dict[str, int]
    found: Stressed


def _record_name(job: Job) -> str:
    return f"stamps/{job.runtime.name}/{job.lane.id}_stress.record"


def _last_replaced(job: Job, versions: Mapping[str, RuntimeVersion]) -> dict[str, int]:
    return {name: packs.last_replaced(job.lane.layout.cache, it.declared) for name, it in versions.items()}


def write(job: Job, found: Stressed, inputs: dict[str, str], usages: Sequence[Usage]) -> None:
    versions = versions_used(usages)
    record = _Record(inputs, versions, _last_replaced(job, versions), found)
    records.write(job.lane.layout.cache, _record_name(job), msgspec.json.encode(record))


def remove(job: Job) -> None:
    records.remove(job.lane.layout.cache, _record_name(job))


def read(job: Job, freshness: Freshness) -> Stressed | None:
    """None unless it is of the runtime and the cases as they are now."""
    try:
        record = msgspec.json.decode(records.read(job.lane.layout.cache, _record_name(job)) or b"", type=_Record)
    except msgspec.DecodeError:
        return None
    if record.last_replaced != _last_replaced(job, record.runtimes):
        return None  # the runtime has been asked again since, and may have changed unseen
    try:
        return None if any(freshness.changes(job, record.inputs, record.runtimes)) else record.found
    except LanesError:  # the runtime could not even start now
        return None
