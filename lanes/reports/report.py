"""A report and its rows, as every reader sees them. The fields are those of the file, which omits their defaults."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from lanes.reports.outcomes import badness
from lanes.text.reasoning import as_graded
from lanes.types.lane import Checks, Threshold
from lanes.types.reply import Reply
from lanes.types.runtime import SIGNALS
from lanes.types.verdict import FAILED, UNSURE, Fault, Judgement, Referral

FORMAT = 1

StoredReply = dict[str, Any]
"""The fields of a `Reply` as the runtime gave them, with any reasoning."""


def rate(value: float, places: int = 3) -> str:
    """Only 0 and 1 themselves may look like 0 and 1."""
    least = 10**-places
    if 0 < value < least / 2:
        return f"<{least:.{places}f}"
    return f">{1 - least:.{places}f}" if 1 - least / 2 <= value < 1 else f"{value:.{places}f}"


class _Stored(Struct, omit_defaults=True, gc=False):
    """None of them is ever part of a cycle, so the collector can pass over a million."""


class Transcript(_Stored):
    """One conversation, with all that rescoring needs."""

    replies: list[StoredReply]
    """One for each turn, or none after an error."""
    turns: tuple[str, ...] = ()
    name: str | None = None
    replay: list[StoredReply] | None = None
    """Only where it differed."""
    baseline: list[StoredReply] | None = None
    error: str | None = None
    baseline_error: str | None = None
    edit: str | None = None
    """What its edition of the documents says of the fact."""

    def graded(self) -> list[Reply]:
        return list(map(as_graded, self.replies))

    @property
    def last_reply(self) -> Reply | None:
        return as_graded(self.replies[-1]) if self.replies else None


class Sample(_Stored, kw_only=True):
    """One asking of a case."""

    passed: bool
    checks: Checks
    why: str
    words: Sequence[str]
    error: str | None
    conversations: list[Transcript]
    verdict: str | None = None
    by: str | None = None
    judge: dict[str, str] | None = None
    """The judge's label for each purpose that it was asked for."""
    reasons: dict[str, str] | None = None
    """Its reason for each, where it gave one and did not find a claim supported."""
    claims: Sequence[Fault] | None = None
    """The first that are at fault."""

    @property
    def judge_failed(self) -> bool:
        return self.judge is not None and FAILED in self.judge.values()

    def faults_of(self, conversation: int) -> list[Fault]:
        return [fault for fault in self.claims or () if fault.conversation == conversation]

    def judgement(self, referral: Referral) -> Judgement:
        """As it was recorded."""
        return Judgement((self.judge or {}).get(referral.purpose), (self.reasons or {}).get(referral.purpose, ""))

    def replies(self) -> list[list[Reply]]:
        return [transcript.graded() for transcript in self.conversations]


class Row(Sample, kw_only=True):
    """One case. Asked several times, it reads as its worst sample, which is the reply that matters."""

    id: str
    groups: dict[str, str]
    expected: str
    origin: str | None = None
    cluster: str | None = None
    samples: list[Sample] | None = None
    """Without their turns."""
    passes: int | None = None

    @staticmethod
    def of_samples(rows: Sequence["Row"]) -> "Row":
        samples = [Sample(**{name: getattr(row, name) for name in Sample.__struct_fields__}) for row in rows]
        for sample in samples:
            sample.conversations = [replace(transcript, turns=()) for transcript in sample.conversations]
        return replace(min(rows, key=badness), samples=samples, passes=sum(row.passed for row in rows))

    def each_sample(self) -> Iterator["Row"]:
        """Each as a whole row. A case that was asked once is its only sample."""
        if self.samples is None:
            yield self
        for sample in self.samples or ():
            row, pairs = replace(self, samples=None, passes=None, **asdict(sample)), self.conversations
            row.conversations = [
                replace(said, turns=asked.turns) for said, asked in zip(row.conversations, pairs, strict=True)
            ]
            yield row

    @property
    def is_flaky(self) -> bool:
        return self.samples is not None and 0 < (self.passes or 0) < len(self.samples)

    @property
    def has_unsure_claim(self) -> bool:
        """In some sample, with no claim that is plainly at fault."""
        return any(it.claims and it.claims[0].fault == UNSURE for it in self.samples or [self])

    def mean_checks(self) -> dict[str, float]:
        """The case's part in each metric that applies to it, over its samples."""
        values: dict[str, list[float]] = {}
        for sample in self.samples or [self]:
            for name, check in sample.checks.items():
                if check is not None:
                    values.setdefault(name, []).append(check)
        return {name: sum(checks) / len(checks) for name, checks in values.items()}


class Evidence(_Stored):
    """What a rate or a mean rests on, and its 95% interval."""

    of: int
    low: float | None
    high: float | None
    count: int | None = None
    """For a rate."""
    sum: float | None = None
    """For a mean."""
    clusters: int | None = None

    @property
    def total(self) -> float:
        return (self.count or 0) if self.sum is None else self.sum

    @property
    def value(self) -> float | None:
        """Before rounding. None where no case has a part in it."""
        return self.total / self.of if self.of else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)


class Sampled(_Stored):
    """The first of the unsure replies, in their random order, where they settle a threshold for all."""

    first: int
    of: int
    bad: int
    """Of the first, with those that were skipped."""
    risk: float

    def __str__(self) -> str:
        return f"settled by {self.first:,} of {self.of:,} unsure replies, at a risk of {self.risk * 100:g}%"


class Estimate(_Stored):
    """What reviewing every reply would give, going by a random sample, and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{rate(self.value)} ({rate(self.low)} to {rate(self.high)})"

    def as_evidence(self, of: int) -> Evidence:
        return Evidence(of, self.low, self.high, sum=self.value * of)


class Checked(_Stored):
    """How often one grader is wrong."""

    decided: int
    sampled: int
    wrong: int
    """Of those sampled, in which passes and failures need not have their usual shares."""
    error_rate: Estimate


class Requirement(_Stored):
    """A threshold, and whether the report meets it."""

    met: bool | None
    """None when it was not measured."""
    min: float | None = None
    max: float | None = None
    unsure: bool = False
    """It is not met, and would be if every unsure case went well."""
    sample: Sampled | None = None
    refuted: bool = False
    """The graders' verdicts meet it, and their errors are so many that the corrected metric does not."""

    @property
    def is_estimated(self) -> bool:
        """Reviews have decided it, where the counts could not or would mislead."""
        return self.refuted or self.sample is not None

    @staticmethod
    def of(threshold: Threshold, met: bool | None) -> "Requirement":
        limit = float(threshold.value)
        return Requirement(met, min=limit) if threshold.bound == "min" else Requirement(met, max=limit)

    @property
    def threshold(self) -> Threshold:
        if self.min is None:
            return Threshold("max", Fraction(str(self.max)))
        return Threshold("min", Fraction(str(self.min)))


class Figures(_Stored, kw_only=True):
    """Of a whole split, or of one group."""

    n: int
    metrics: dict[str, float | None]
    """To four places."""
    evidence: dict[str, Evidence]


class Report(Figures, kw_only=True):
    """Every field of a report but its rows, which may be millions, and are read in a stream."""

    format: int
    lane: str
    lane_version: str
    split: str
    sealed: bool
    cases_sha256: str
    replies_sha256: str
    passed: bool | None
    """None without cases."""
    thresholds: dict[str, Requirement]
    """By metric, or by `floor_name`."""
    groups: dict[str, dict[str, Figures]]
    not_measured: dict[str, str]
    """For a metric, the first thing that the runtime lacks."""
    errors: int
    truncated: int
    unsure: int | None = None
    """None in a lane that is never unsure."""
    unsure_claims: int = 0
    """The cases whose support is unsure."""
    reviews: int = 0
    lapsed_reviews: int = 0
    flagged: int = 0
    """The cases that a reviewer has flagged for their author."""
    mended: int = 0
    """The replies that were changed once reviews had found a grader wrong on them, which voids that check."""
    corrected: dict[str, Estimate] | None = None
    graders: dict[str, Checked] | None = None
    judged: int = 0
    judge_errors: int = 0
    judge_unreadable: int = 0
    samples: int = 1
    always_right: Evidence | None = None
    flaky: int | None = None

    @property
    def is_text_only(self) -> bool:
        return any(lacks in SIGNALS for lacks in self.not_measured.values())

    @property
    def violated(self) -> list[str]:
        return [name for name, requirement in self.thresholds.items() if requirement.met is False]

    @property
    def sample(self) -> Sampled | None:
        return largest_sample(self.thresholds)

    @property
    def is_open(self) -> bool:
        """Only unsure replies keep it from passing, so it has not failed yet."""
        return bool(self.violated) and all(self.thresholds[name].unsure for name in self.violated)

    @property
    def is_settled(self) -> bool:
        """A sample of reviews has spoken for all its unsure replies."""
        return self.sample is not None and not any(it.unsure for it in self.thresholds.values())

    def is_estimate(self, metric: str) -> bool:
        return metric in (self.corrected or ()) and metric in self.thresholds and self.thresholds[metric].is_estimated

    def decisive(self, metric: str) -> Evidence:
        """What its threshold goes by: the counts, or else the estimate."""
        evidence = self.evidence_for(metric)
        return (self.corrected or {})[metric].as_evidence(evidence.of) if self.is_estimate(metric) else evidence

    def subject(self, threshold: str) -> tuple[str, str, str]:
        """The metric that a threshold is about and, for a floor, its grouping and its group."""
        floor = threshold not in self.evidence and re.fullmatch(r"(\w+)\[(\w+)=(.*)\]", threshold, re.DOTALL)
        return (floor[1], floor[2], floor[3]) if floor else (threshold, "", "")

    def evidence_for(self, metric: str, grouping: str = "", group: str = "") -> Evidence:
        """Over the whole split, or in one group. It is of no case where the report has no such metric or group."""
        figures = self.groups.get(grouping, {}).get(group) if grouping else self
        return (figures and figures.evidence.get(metric)) or Evidence(0, None, None)


def largest_sample(requirements: Mapping[str, Requirement]) -> Sampled | None:
    return max(filter(None, (it.sample for it in requirements.values())), key=lambda it: it.first, default=None)


def floor_name(metric: str, grouping: str, group: str) -> str:
    return f"{metric}[{grouping}={group}]"
