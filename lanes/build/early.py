"""`stop=early`: asks the gated cases a few at a time, until a threshold can no longer be met.

It counts and does not estimate: a threshold is lost only if it fails even when all that is not known goes well.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from lanes.build import clean, gate
from lanes.build.builder import Build
from lanes.build.measure import Grading, Work, prepared
from lanes.build.problems import Problem, empty_public, judge_errors, raise_any
from lanes.project.selection import Job
from lanes.reports.report import Row, floor_name, rate
from lanes.reports.statistics import UNIT, units
from lanes.reports.tally import WHOLE, Group
from lanes.system.text import count
from lanes.types.lane import Case, Checks, Threshold

_EXAMPLES = 3
_GROWTH = 8
"""A batch is an eighth of what has been asked. So few are asked in vain, and a long run is seldom held up."""


class Lost(NamedTuple):
    job: Job
    text: str
    examples: Sequence[Row]


class Stop(NamedTuple):
    lost: Sequence[Lost]
    problems: Sequence[Problem]
    scored: int
    cases: int


class Prospects:
    """The best that each threshold of one job can still come to."""

    def __init__(self, work: Work) -> None:
        self.job, self._lane, self._samples = work.job, work.lane, work.job.runtime.samples
        self._limits = {(WHOLE, name): limit for name, limit in work.lane.thresholds.items()}
        self._left: Counter[tuple[Group, str]] = Counter()
        self._of: Counter[tuple[Group, str]] = Counter()
        self._total: Counter[tuple[Group, str]] = Counter()
        self._examples: defaultdict[tuple[Group, str], list[Row]] = defaultdict(list)
        self._shares = set(work.lane.built_in_metrics)
        """The metrics that stay within 0 and 1. A scorer's number could yet be anything, unless it also gives True."""
        for case in work.cases:
            for group in work.lane.groups(case).items():
                self._limits |= {(group, name): floor for name, floor in work.lane.floors.items()}
            self._left.update(self._parts(case) * self._samples)

    def _parts(self, case: Case) -> list[tuple[Group, str]]:
        """The thresholds that this case may count in."""
        applies = self._lane.unanswered(case)
        whole = [(WHOLE, name) for name in self._lane.thresholds]
        floors = [(group, name) for group in self._lane.groups(case).items() for name in self._lane.floors]
        return [part for part in (*whole, *floors) if applies.get(part[1], False) is not None]

    def add(self, case: Case, row: Row, best_case: Checks | None) -> None:
        """One sample. An unsure one is taken to go well, as the gate takes it before it exits 1."""
        for part in self._parts(case):
            if (check := (best_case or row.checks).get(part[1])) is None:
                continue  # it stays among those that are left, since a replay or a baseline may yet measure it
            self._left[part] -= 1
            self._of[part] += 1
            self._total[part] += units(check)
            if isinstance(check, bool):
                self._shares.add(part[1])
            examples, metric = self._examples[part], self._lane.metric(part[1])._replace(threshold=self._limits[part])
            is_new = len(examples) < _EXAMPLES and all(it.id != row.id for it in examples)
            if is_new and metric.counts_against(check):
                examples.append(row)

    def _best(self, part: tuple[Group, str], limit: Threshold) -> tuple[Fraction, int]:
        left = self._left[part]
        return Fraction(self._total[part], UNIT) + (left if limit.bound == "min" else 0), self._of[part] + left

    def lost(self) -> Iterator[Lost]:
        for (group, metric), limit in self._limits.items():
            best, of = self._best((group, metric), limit)
            if self._of[group, metric] and metric in self._shares and 0 <= limit.value <= 1 and not limit.met(best, of):
                name = metric if group == WHOLE else floor_name(metric, *group)
                at_best = f"{rate(float(best / of), 4)} ({float(best):g} of {of:,})"
                text = f"{name} must be {limit}, and at best it would be {at_best}"
                yield Lost(self.job, text, self._examples[group, metric])


class _Asking:
    def __init__(self, work: Work) -> None:
        # A replay needs processes of its own, and a baseline seldom has a threshold. Both wait for the build.
        runtime = work.job.runtime
        self._work = work._replace(job=work.job._replace(runtime=runtime._replace(deterministic=False)), baseline=None)
        self.prospects, self.cases, self.scored = Prospects(work), work.mixed(), 0
        in_flight = runtime.workers * runtime.concurrency * runtime.own.get("batch_size", 1)
        self._least = max(1, in_flight // len(work.lane.conversations(self.cases[0])))

    @property
    def is_done(self) -> bool:
        return self.scored == len(self.cases)

    def advance(self, build: Build, *, to_the_end: bool) -> list[Problem]:
        to_the_end |= bool(self._work.editions and self._work.job.runtime.load)  # each batch would cost three loads
        job, size = self.prospects.job, len(self.cases) if to_the_end else max(self._least, self.scored // _GROWTH)
        cases = self.cases[self.scored : self.scored + size]
        build.forewarn(job.runtime)
        work = self._work.with_cases(cases)
        grading = Grading(work, lambda it: build.ask(it if it.role else it._replace(runtime=job.runtime)))
        errors = failed_judgings = 0
        for case, samples in zip(cases, grading.cases(), strict=True):
            errors += any(it.row.error for it in samples)
            failed_judgings += any(it.row.judge_failed for it in samples)
            for it in samples:
                self.prospects.add(case, it.row, it.score.best_case)
        self.scored += len(cases)
        failed = Problem(job.name, f"{count(errors, 'case')} had a runtime error; reask=none carries on from there")
        return ([failed] if errors else []) + judge_errors(job, failed_judgings)


def _rounds(build: Build, askings: Sequence[_Asking]) -> Iterator[tuple[_Asking, bool]]:
    """What is cached whole comes first. Then each runtime's lanes take turns, so that an easy one holds up no other."""
    yield from ((it, True) for it in askings if build.is_fresh(it.prospects.job))
    for _, together in groupby(askings, key=lambda it: it.prospects.job.runtime.name):
        lanes = list(together)
        build.rest(keep=[name for it in lanes for name in it.prospects.job.runtimes])
        while unfinished := [it for it in lanes if not it.is_done]:
            yield from ((it, False) for it in unfinished)


def stop(build: Build) -> Stop | None:
    """None when the gate may still pass, or nothing is left to save. The build then finds the replies at hand."""
    selection = build.selection
    raise_any(gate.foreseen(selection)[0])
    stale = [job for job in selection.jobs if job.split == "public" and not build.is_fresh(job)]
    with ExitStack() as stack:
        works = [stack.enter_context(prepared(build.project, job)) for job in selection.gated if stale]
        raise_any([problem for work in works for problem in empty_public(work.job, len(work.cases))])
        askings = list(map(_Asking, works))
        for asking, is_cached in _rounds(build, askings):
            problems, lost = asking.advance(build, to_the_end=is_cached), list(asking.prospects.lost())
            if problems or (lost and not all(it.is_done for it in askings)):
                for job in stale:  # so that nobody takes an older report for this run's
                    clean.clean(job, dry_run=False)
                scored, cases = sum(it.scored for it in askings), sum(len(it.cases) for it in askings)
                return Stop(() if problems else lost, problems, scored, cases)
    return None
