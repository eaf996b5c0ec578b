"""`doit stress`: asks each runtime the public twins and their variants, and compares the two."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lanes.asking.inquiry import Answers, Inquiry, Usage
from lanes.build.builder import Build
from lanes.build.measure import Grading, Work, prepared
from lanes.build.problems import empty_public, judge_errors, missing_cases, raise_any
from lanes.build.stress import scores
from lanes.build.stress.scores import DEPTH, INVENTED, RIGHT, Finding, Stressed, Trial, Tried
from lanes.build.stress.variants import Variants, trials, understood
from lanes.project.selection import Job
from lanes.reports.report import Row
from lanes.scoring import twins
from lanes.scoring.catalog import TWINNED
from lanes.system import events
from lanes.system.text import count
from lanes.types.lane import Case

_PUBLIC = Trial("public")


class Examiner:
    """Asks cases that are in no file, through the cache and the budget, and grades only what the replies say.

    No signal, replay, baseline or review counts: a new case has no review, and must be graded like an old one.
    """

    def __init__(self, build: Build, work: Work, samples: int, run: str = "") -> None:
        """Without a `run` of its own, it adds to that of the job."""
        self.run = run or work.job.name
        self._build, self._runtime = build, work.job.runtime._replace(samples=samples)
        text_only = self._runtime._replace(signals=frozenset(), deterministic=False)
        self._work = work._replace(job=work.job._replace(runtime=text_only), baseline=None, reviewed={})
        self.usages: list[Usage] = []

    def work_on(self, cases: Iterable[Case]) -> Work:
        return self._work.with_cases(cases)

    @property
    def asked(self) -> int:
        """Conversations with the runtime that the cache did not have."""
        return sum(usage.asked for usage in self.usages if usage.runtime.name == self._runtime.name)

    def rows(self, cases: Iterable[Case], label: str = "", *, patient: bool = False) -> list[list[Row]]:
        """For each case, a row for each sample. With a `label`, what is spent stays out of the lane's averages."""

        def ask(inquiry: Inquiry) -> Answers:
            subject = f"{inquiry.subject}, {label}" if label else inquiry.subject
            own = inquiry if inquiry.role else inquiry._replace(runtime=self._runtime, run=self.run)
            return self._build.ask(own._replace(subject=subject, patient=patient))

        grading = Grading(self.work_on(cases), ask)
        rows = [[it.row for it in samples] for samples in grading.cases()]
        self.usages += grading.usages
        raise_any(judge_errors(self._work.job, sum(any(row.judge_failed for row in samples) for samples in rows)))
        return rows


class StressResult(NamedTuple):
    stressed: list[Stressed]
    skipped: dict[str, list[str]]
    """For each reason, the lanes or runtimes that it applies to."""
    examples: dict[tuple[str, str, Trial], Row]
    """By runtime, lane and trial: a variant that failed where its public case passed."""

    @property
    def exit_code(self) -> int:
        if not self.stressed or any(it.problems for it in self.stressed):
            return 2
        return int(any(it.fails for it in self.stressed))


class _Questions(NamedTuple):
    """What one lane asks of every runtime."""

    public: list[Case]
    unread: int
    """How many cases were left out, since their labels do not plainly follow from their premises."""
    made: list[Variants]

    @property
    def cases(self) -> list[Case]:
        return [*self.public, *(case for it in self.made for case in it.cases)]

    def size(self, samples: int) -> str:
        lengths = [len(it.turns) for case in self.cases for it in twins.conversations(case)] * samples
        return f"{count(len(lengths), 'conversation')}, with {count(sum(lengths), 'turn')}"


def _questions(work: Work, limit: int | None, seed: str) -> _Questions:
    chosen = work.mixed()[:limit]
    cases = understood(chosen)
    return _Questions([it for it, _ in cases], len(chosen) - len(cases), list(trials(work.job.lane.id, cases, seed)))


def _tried(case: Case, rows: Sequence[Row]) -> Tried:
    failed = (row.replies() for row in rows if not row.passed and not row.error)
    invented = sum(bool(twins.fabrication(twins.grade(case, replies, twins.BROKEN))) for replies in failed)
    counts = {RIGHT: sum(row.passed for row in rows), INVENTED: invented}
    return Tried(len(rows), counts, rows[0].cluster or (None, case["id"]))


class _Run:
    """One runtime on one lane."""

    def __init__(self, build: Build, work: Work, examiner: Examiner, questions: _Questions, seed: str) -> None:
        self.job, self.inputs = work.job, build.freshness.inputs(work.job)
        self.examiner = examiner
        self.examples: dict[Trial, Row] = {}
        self._public: dict[str, Tried] = {}
        self._cut_off = self._most_to_lose = 0
        public = self._finding(Variants(_PUBLIC, questions.public, ""))
        depths = [self._of_depth(questions.public, n) for n in sorted({case["depth"] for case in questions.public})]
        findings = list(map(self._finding, questions.made))
        self.found = Stressed(work.job.runtime.name, work.job.lane.id, seed, len(work.cases), public, depths, findings)
        self.found.notes += self._notes(questions.unread)
        for it in (it for it in (public, *findings) if it.errors and it.decides):
            errors, again = count(it.errors, "case"), f"seed={seed} reask=none asks those again"
            self.found.problems.append(f"{it.trial.name}: {errors} had a runtime error; {again}")

    def _finding(self, made: Variants) -> Finding:
        if made.skipped:
            return Finding(made.trial, skipped=made.skipped)
        # A long conversation may be more than the runtime can hold, which is a point of the curve and no fault.
        found = self.examiner.rows(made.cases, made.trial.name if self._public else "", patient=bool(made.trial.curve))
        pairs = []
        for case, rows in zip(made.cases, found, strict=True):
            after = _tried(case, rows)
            pairs.append((before := self._public.setdefault(case["id"], after), after))
            if after.counts[RIGHT] < before.counts[RIGHT] or after.counts[INVENTED] > before.counts[INVENTED]:
                self.examples.setdefault(made.trial, next(row for row in rows if not row.passed))
        if made.trial != _PUBLIC and not made.trial.curve:
            right = {before.cluster for before, _ in pairs if before.counts[RIGHT]}
            self._most_to_lose = max(self._most_to_lose, len(right))
        said = (it.replies for rows in found for row in rows for it in row.conversations if it.replies)
        self._cut_off += sum(bool(replies[-1].get("truncated")) for replies in said)
        return Finding(made.trial, len(pairs), scores.scored(pairs), sum(any(row.error for row in it) for it in found))

    def _of_depth(self, cases: Sequence[Case], depth: int) -> Finding:
        pairs = [(self._public[case["id"]],) * 2 for case in cases if case["depth"] == depth]
        return Finding(Trial(f"public, depth {depth}", DEPTH, depth), len(pairs), scores.scored(pairs))

    def _notes(self, unread: int) -> Iterator[str]:
        if unread:
            yield f"{count(unread, 'case')} left out, since the label does not plainly follow from the premises"
        if self._cut_off:
            yield f"{count(self._cut_off, 'reply', 'replies')} cut off by a limit on tokens"

    def check_power(self, level: float) -> None:
        """There is no pass unless the loss of every case that it gets right would have failed it."""
        clusters = {it.cluster for it in self._public.values()}
        if self.found.fails or self.found.problems or 0.5**self._most_to_lose <= level:
            return
        if not any(finding.decides for finding in self.found.findings):
            cause = "every variant was skipped"
        elif 0.5 ** len(clusters) > level:
            few = count(len(clusters), "independent case")
            cause = f"no fall can stand out from noise in {few}; raise limit=, or add cases"
        else:
            cause = "it gets too few of these cases right for a fall to stand out from noise; see `doit gate` first"
        self.found.problems.append(f"cannot tell, since {cause}")


def _unfit(job: Job) -> tuple[str, str] | None:
    if job.lane.contract.like not in TWINNED:
        return "only a lane that teaches its own premises can be varied", job.lane.id
    if job.runtime.kind == "recorded":
        return "a file of replies cannot be asked anything new", job.runtime.name
    return None


def _lanes(build: Build, seed: str, skipped: dict[str, list[str]]) -> Iterator[tuple[Work, _Questions]]:
    lanes: dict[str, _Questions] = {}
    for job in (job for job in build.selection.jobs if job.split == "public"):
        if unfit := _unfit(job):
            skipped.setdefault(unfit[0], []).append(unfit[1])
            continue
        with prepared(build.project, job) as work:
            raise_any(empty_public(job, len(work.cases)))
            if job.lane.id not in lanes:
                lanes[job.lane.id] = _questions(work, build.selection.limit, seed)
        if lanes[job.lane.id].public:
            yield work, lanes[job.lane.id]
        else:
            reason = "its labels do not follow from premises that link its `entities`, so nothing can be varied"
            skipped.setdefault(reason, []).append(job.lane.id)


def _runs(build: Build, seed: str, skipped: dict[str, list[str]]) -> Iterator[_Run]:
    lanes = [
        (work, Examiner(build, work, work.job.runtime.samples, f"{work.job.name}, stressed"), questions)
        for work, questions in _lanes(build, seed, skipped)
    ]
    for work, examiner, _ in lanes:
        build.begin_run(work.job, examiner.run)
        scores.remove(work.job)  # if this run stops, an earlier one must not pass for it
    for work, examiner, questions in lanes:
        job = work.job
        same = [(other, asked) for it, other, asked in lanes if it.job.runtime.name == job.runtime.name]
        build.rest(keep=job.runtimes)
        build.forewarn(job.runtime, (other.work_on(asked.cases) for other, asked in same))
        events.note(f".  {job.name}: up to {questions.size(job.runtime.samples)}")
        yield _Run(build, work, examiner, questions, seed)


def stress(build: Build, seed: str) -> StressResult:
    raise_any(missing_cases(build.selection))
    skipped: dict[str, list[str]] = {}
    runs = list(_runs(build, seed, skipped))
    level = scores.decide([run.found for run in runs])
    for run in runs:
        run.check_power(level)
        scores.write(run.job, run.found, run.inputs, run.examiner.usages)
    examples = {(run.found.runtime, run.found.lane, trial): row for run in runs for trial, row in run.examples.items()}
    return StressResult([run.found for run in runs], skipped, examples)
