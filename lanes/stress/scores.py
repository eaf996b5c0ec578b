"""What `doit stress` found, and which falls are more than noise."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lanes.reports.statistics import UNIT, Sums, holm, sign_flip_p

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


class Rate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Score:
    """One measure in one trial."""

    rate: Rate
    public: Rate
    """On the public cases that the trial's were made from."""
    p: float | None = None
    """That it would get this much worse by chance. None where no case moved."""
    fails: bool = False


@dataclass
class Finding:
    trial: Trial
    cases: int = 0
    scores: dict[str, Score] = field(default_factory=dict)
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


def _rate(cases: Iterable[Tried], measure: str) -> Rate:
    samples: Counter[object] = Counter()
    counts: Counter[object] = Counter()
    for case in cases:
        samples[case.cluster] += case.samples
        counts[case.cluster] += case.counts[measure]
    sums = Sums()
    for cluster, number in samples.items():
        sums.add(number, UNIT * counts[cluster])
    return Rate(*(round(value, 4) + 0.0 for value in (float(sums.mean), *sums.of_rate())))


def scored(pairs: Sequence[tuple[Tried, Tried]]) -> dict[str, Score]:
    """From each public case and its variant."""
    scores = {}
    for measure in MEASURES:
        worse: Counter[object] = Counter()
        for before, after in pairs:
            rise = after.counts[measure] - before.counts[measure]
            worse[before.cluster] += rise if measure == INVENTED else -rise
        public, rate = (_rate(side, measure) for side in zip(*pairs, strict=True))
        scores[measure] = Score(rate, public, sign_flip_p(worse.values()) if any(worse.values()) else None)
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
