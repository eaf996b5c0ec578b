"""Judges the public reports on disk. `doit gate` and the views of `doit report` share this one verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import ceil
from typing import NamedTuple

from lanes.build import omissions, stamps
from lanes.build.builder import Built
from lanes.build.omissions import Omission
from lanes.build.problems import Problem, empty_public, judge_errors, missing_cases
from lanes.errors import LanesError, suggest
from lanes.project.resolve import like_lane
from lanes.project.selection import Job, Selection
from lanes.reports import stored
from lanes.reports.report import Estimate, Report, Requirement, Sampled, rate
from lanes.reports.statistics import times_as_many
from lanes.runtimes.kinds import kind_of
from lanes.scoring import catalog
from lanes.system.text import count
from lanes.types.lane import GROUNDS, INVENTION, RECALL, REPLAY, SOURCES, STEPS, SUPPORT, TOOLS
from lanes.types.runtime import Runtime

_SKIPPED_SHOWN = 6
_NOISE_SHOWN = 4
_MANY_UNSURE = 50
_COUNTED = {
    "truncated": ("reply was cut off", "replies were cut off"),
    "unsure": ("unsure case counted against", "unsure cases counted against"),
    "unsure_claims": ("case has an unsure claim", "cases have an unsure claim"),
    "reviews": ("review used", "reviews used"),
    "lapsed_reviews": ("review no longer applies", "reviews no longer apply"),
    "flagged": ("case is flagged, which `doit lint` names", "cases are flagged, which `doit lint` names"),
}
_LACKING: Mapping[str | None, str] = {
    GROUNDS: "no case has `context`, and no reply has `steps` or the text of its `sources`",
    SOURCES: "no reply has `sources` in which to look for the `expected_sources`",
    STEPS: "no reply has `steps` in which to look for the `expected_tools`",
}
_ASKING = {RECALL: "expected_sources", TOOLS: "expected_tools"}
"""The field of a case without which each is not in a report."""


class Check(NamedTuple):
    """One threshold of one gated report."""

    job: Job
    name: str
    met: bool | None
    """None when it was not measured, and so is not enforced."""
    text: str
    unsure: bool = False
    """It would be met if every unsure case went well."""


class Verdict(NamedTuple):
    checks: Sequence[Check]
    problems: Sequence[Problem]
    gated: Sequence[str]
    skipped: Sequence[str]
    text_only: bool
    counts: Mapping[str, int] = {}
    """What else the verdict rests on, by the reports' names for it."""
    advice: Sequence[str] = ()
    omissions: Sequence[Omission] = ()
    noise: Sequence[tuple[str, str]] = ()
    """For a report, what to say of a threshold that other cases, or another run, could put on the other side."""
    samples: Sequence[tuple[str, Sampled]] = ()
    """The reports whose verdict rests on a sample of reviews."""

    @property
    def enforced(self) -> int:
        return sum(check.met is not None for check in self.checks)

    @property
    def violations(self) -> list[Check]:
        return [check for check in self.checks if check.met is False]

    @property
    def exit_code(self) -> int:
        return 2 if self.problems or not self.enforced else 1 if self.violations else 0

    @property
    def outcome(self) -> str:
        if self.exit_code == 2:
            return "could not measure" if self.problems else "enforced nothing"
        if self.violations:
            return "failed"
        return "passed on text only" if self.text_only else "passed"

    @property
    def unenforced(self) -> list[Omission]:
        """With the thresholds that were not measured. Beside a failure, what is deliberate would only be in the way."""
        unmeasured = [
            Omission(check.job.name, check.text, deliberate=True) for check in self.checks if check.met is None
        ]
        return [it for it in (*self.omissions, *unmeasured) if not (it.deliberate and self.exit_code and self.enforced)]

    def totals(self, quote: Callable[[str], str] = str) -> str:
        """`quote` keeps the names of runtimes, lanes and files as text."""
        violated = f", {len(self.violations)} violated" if self.violations else ""
        left_out = list(dict.fromkeys(it.skipped for it in self.unenforced if it.skipped))[:_SKIPPED_SHOWN]
        if unshown := len({it.skipped for it in self.omissions if it.skipped}) - len(left_out):
            left_out.append(f"{unshown:,} more" if left_out else f"{unshown:,} that `doit lint` names")
        gated, skipped = (", ".join(map(quote, names)) or "none" for names in (self.gated, [*self.skipped, *left_out]))
        counts = (f" {count(number, *_COUNTED[name])}." for name, number in self.counts.items() if number)
        samples = (f" {quote(name)} is {sample}." for name, sample in self.samples)
        return (
            f"Gated: {gated}. Skipped: {skipped}. "
            f"{count(self.enforced, 'threshold')} enforced{violated}, {len(self.checks) - self.enforced} not measured."
        ) + "".join([*counts, *samples])

    @property
    def last_line(self) -> str:
        return f"Gate {self.outcome}. {self.totals()}"


def _signal_hint(job: Job, metric: str) -> str:
    like = job.lane.contract.like
    needs = catalog.model(like).metric(metric).needs if like in catalog.MODELS else ()
    signals = sorted(job.runtime.signals.intersection(needs))
    return f' (if the runtime does not give "{signals[0]}", leave that out of its `signals`)' if signals else ""


def unmeasured_text(runtime: Runtime, threshold: str, lacks: str | None) -> str:
    cause = _LACKING.get(lacks, f'"{lacks}" is not in `signals`')
    if lacks == REPLAY:
        cause = "`deterministic` is false" if kind_of(runtime.kind).replays else "a file of replies cannot be replayed"
    return f"{threshold} is not measured: {cause}"


def by_reviews(name: str, requirement: Requirement, corrected: Estimate | None) -> str:
    """Of a threshold that a sample has settled, or refuted."""
    text = f"{name} is about {corrected}, and must be" if corrected else f"{name} must be"
    if requirement.refuted:
        return f"{text} {requirement.threshold}; the count meets that only because the graders are often wrong"
    return f"{text} {requirement.threshold}; that is {requirement.sample}"


def _checks(job: Job, report: Report) -> Iterator[Check]:
    for name, requirement in report.thresholds.items():
        metric, grouping, group = report.subject(name)
        evidence = report.evidence_for(metric, grouping, group)
        if requirement.met is None:
            text = unmeasured_text(job.runtime, name, report.not_measured.get(metric))
        elif not evidence.of:
            text = f"{name} has no case to measure, and must be {requirement.threshold}"
        elif requirement.is_estimated:
            text = by_reviews(name, requirement, (report.corrected or {}).get(name))
        else:
            part = "the mean" if evidence.count is None else f"{evidence.count:,}"
            value = rate(evidence.value or 0, 4)
            text = f"{name} is {value} ({part} of {evidence.of:,}), and must be {requirement.threshold}"
            text += "" if requirement.met else _signal_hint(job, metric)
        if requirement.unsure:
            text += ", as it would be if the unsure cases went well"
        yield Check(job, name, requirement.met, text, requirement.unsure)
    contract = job.lane.contract
    if contract.like in catalog.JUDGED and INVENTION not in (*report.metrics, *contract.ungated):
        yield Check(job, INVENTION, None, unmeasured_text(job.runtime, INVENTION, GROUNDS))


def _close_calls(report: Report) -> Iterator[str]:
    """Floors come last."""
    for name, requirement in sorted(report.thresholds.items(), key=lambda pair: pair[0] not in report.metrics):
        evidence, limit = report.evidence_for(*report.subject(name)), float(requirement.threshold.value)
        if requirement.met is None or requirement.is_estimated:
            continue
        if not evidence.interval or not evidence.interval[0] < limit < evidence.interval[1]:
            continue
        (low, high), value, cases = evidence.interval, evidence.total / evidence.of, evidence.of / report.samples
        remedy = "at just that score, no number of cases would settle it"
        if abs(value - limit) > 1e-9:
            factor = times_as_many(value, high if limit > value else low, limit, is_rate=evidence.sum is None)
            needed = ceil(cases * factor) + 1
            step = 10 ** max(0, len(str(needed)) - 2)
            remedy = f"about {ceil(needed / step) * step:,} cases would settle it, and it has {round(cases):,}"
        yield f"the threshold {limit:g} lies inside the interval of {name}, {rate(low)} to {rate(high)}; {remedy}"


def _within_noise(report: Report) -> list[str]:
    """The thresholds that other cases of the same kind, or another run, could put on the other side."""
    found = list(_close_calls(report))
    if unshown := found[_NOISE_SHOWN:]:
        found[_NOISE_SHOWN:] = [f"the same holds for {count(len(unshown), 'more threshold')}"]
    return found


def _way_out(job: Job, report: Report) -> Problem:
    contract, unreadable = job.lane.contract, report.judge_unreadable
    judge = "name a judge that reads better" if contract.judge else 'add judge = "nli"'
    if contract.documents and not contract.judge:
        judge = "name a chat model as its `judge`"
    unread = f" (the judge gave no readable grade for {unreadable:,})" if unreadable else ""
    unsure = [f"{count(report.unsure, 'case is', 'cases are')} unsure"] if report.unsure else []
    unsure += [count(report.unsure_claims, *_COUNTED["unsure_claims"])] if report.unsure_claims else []
    needs_few = contract.risk and max(report.unsure or 0, report.unsure_claims) > _MANY_UNSURE
    review = f"`lanes review {job.lane.id} --web`{', where a sample of them can settle it' if needs_few else ''}"
    remedy = f"run {review}, or {judge} in {contract.where}"
    return Problem(job.name, f"{', and '.join(unsure)}{unread}; {remedy}")


def after_mending(job: Job, mended: int) -> Problem:
    found = (
        f"reviews found {count(mended, 'reply', 'replies')} that the graders had let through, and only those changed"
    )
    return Problem(job.name, f"{found}; to show that the rest are right, run `lanes review {job.lane.id} --web` again")


def _unmeasurable(job: Job, report: Report) -> Iterator[Problem]:
    """The thresholds that a contract insists on. A default one is only named as not enforced.

    Cases that expect tools insist too, since they may expect nothing else.
    """
    contract = job.lane.contract
    if contract.like not in catalog.JUDGED or not report.n or report.errors:
        return
    for name in dict.fromkeys([*contract.thresholds, *sorted(report.thresholds.keys() & {SUPPORT, TOOLS})]):
        if name in report.not_measured or (name in (INVENTION, *_ASKING) and name not in report.metrics):
            lacks = report.not_measured.get(name, GROUNDS)
            is_unasked = name in _ASKING and name not in report.metrics
            cause = f"no public case has `{_ASKING[name]}`" if is_unasked else _LACKING[lacks]
            give = "have the runtime return `steps`, [] where it called no tool" if lacks == STEPS else "give it those"
            remedy = f"{give}, or write {name} = false in {contract.where}"
            yield Problem(job.name, f"{name} cannot be measured: {cause}; {remedy}")


def _left_to_scorer(job: Job) -> list[str]:
    """The names under [thresholds] that only the user's scorer can give."""
    contract = job.lane.contract
    if not contract.scorer:
        return []
    if (lane := like_lane(job.lane)) is None:
        return list(contract.thresholds)
    return [name for name in (*contract.thresholds, *contract.ungated) if name not in lane.built_in_metrics]


def _diagnosis(job: Job, report: Report) -> list[str]:
    like, added = job.lane.contract.like, _left_to_scorer(job)
    violated = [it for it in report.violated if not report.thresholds[it].unsure and it not in added]
    is_estimated = any(it.is_estimated for it in report.thresholds.values())  # the counts would then mislead
    if like not in catalog.MODELS or not violated or report.errors or is_estimated:
        return []
    return [f"{job.name}: {text}." for text in catalog.model(like).diagnose(report.metrics, violated)]


def _measured(report: Report) -> list[str]:
    return [metric for metric, evidence in report.evidence.items() if evidence.of]


def _misfits(job: Job, report: Report) -> Iterator[Problem]:
    """Only a user's scorer knows its keys, so a mistyped threshold shows only now."""
    contract, scored, added = job.lane.contract, _measured(report), _left_to_scorer(job)
    scorer, where = contract.scorer, contract.where
    for name in added if report.n else ():
        gated = report.thresholds.get(name)
        is_stray = name in contract.ungated and name not in report.evidence and not report.errors
        if is_stray or (gated and name not in scored):
            text = f'{scorer}.score gave no True, False or number for "{name}" on the public split'
            text += f", and {contract.like} has no such metric" if contract.like else ""
            known = [it for it in report.evidence if it in scored or (contract.like and it not in added)]
            yield Problem(where, f"{text}; {suggest(name, known)}")
        elif gated and report.evidence[name].sum is None and not (report.errors or 0 <= gated.threshold.value <= 1):
            yield Problem(where, f'"{name}" is a rate, since {scorer}.score gave no number; make its limit 0 to 1')


def cut_off(report: Report) -> str:
    return count(report.truncated, *_COUNTED["truncated"]) if report.truncated else ""


def _has_clusters(job: Job) -> bool:
    """Samples and copies make clusters too, so only the rows show whether the contract's field is filled."""
    with suppress(LanesError):
        return not job.lane.contract.cluster or any(row.cluster is not None for row in stored.rows(job.path))
    return True


def problems_of(job: Job, report: Report, *, is_reasked: bool = False) -> Iterator[Problem]:
    """Why a gated report shows nothing, however its unsure cases go."""
    yield from (*empty_public(job, report.n), *_misfits(job, report), *judge_errors(job, report.judge_errors))
    yield from _unmeasurable(job, report)
    if report.errors:
        again = "reask=none" if is_reasked or stamps.is_unseen(job) else "the next run"
        yield Problem(job.name, f"{count(report.errors, 'case')} had a runtime error; {again} asks only those again")


def foreseen(selection: Selection) -> tuple[list[Problem], list[Omission]]:
    """What is wrong before anything is asked."""
    problems, left_out = missing_cases(selection), list[Omission]()
    for runtime in (runtime for runtime in selection.runtimes if runtime.kind == "recorded"):
        from lanes.build.recordings import survey

        shared, unused = survey(selection.project, runtime)
        problems, left_out = problems + shared, left_out + unused
    return problems, left_out


def enforce(selection: Selection, built: Sequence[Built] = ()) -> Verdict:
    """`built` is what this command has built. For any other report, the cache says how it was made."""
    (problems, unused), text_only = foreseen(selection), False
    checks: list[Check] = []
    counts, undecided = dict.fromkeys(_COUNTED, 0), []
    jobs, left_out = selection.gated, omissions.of_project(selection) + unused
    advice: list[str] = []
    noise: list[tuple[str, str]] = []
    samples: list[tuple[str, Sampled]] = []
    for job in jobs:
        try:
            report = stored.read(job.path)
        except LanesError as error:
            problems.append(Problem(job.name, str(error)))
            continue
        problems += problems_of(job, report, is_reasked=bool(selection.reask))
        is_sampled = report.sample and not any(requirement.unsure for requirement in report.thresholds.values())
        samples += [(job.name, report.sample)] if report.sample and is_sampled else []
        for name in counts:
            counts[name] += 0 if is_sampled and name.startswith("unsure") else getattr(report, name) or 0
        has_failed = any(it.sample and not it.met for it in report.thresholds.values())
        if any(requirement.unsure for requirement in report.thresholds.values()) and not has_failed:
            undecided.append(_way_out(job, report))
        undecided += [after_mending(job, report.mended)] if report.mended else []
        if report.n:
            checks += _checks(job, report)
            stamp = next((it.stamp for it in built if it.job.name == job.name), None) or stamps.read(job)
            if report.truncated and not report.passed:
                advice.append(f"{job.name}: a reply that was cut off does not pass; raise the limit on tokens.")
            advice += _diagnosis(job, report)
            if report.passed or not job.runtime.deterministic:
                noise += [(job.name, text) for text in _within_noise(report)]
            measurable = _measured(report)
            left_out += omissions.of_thresholds(
                job.lane, has_any=bool(report.thresholds or job.lane.contract.thresholds), measurable=measurable
            )
            left_out += omissions.of_fields(job.lane, job.split, stamp.unread if stamp else ())
            left_out += omissions.of_cluster(job.lane, is_filled=_has_clusters(job))
            text_only |= report.is_text_only
    gated = list(dict.fromkeys(job.runtime.name for job in jobs))
    candidates = [
        *(runtime.name for runtime in selection.runtimes),
        *selection.project.configured,
        *selection.project.chosen,
    ]
    skipped = [name for name in dict.fromkeys(candidates) if name not in gated]
    if any(check.met is False and not check.unsure for check in checks):  # the gate fails however they are settled
        advice += [f"{subject}: {text}." for subject, text in undecided]
    else:
        problems += undecided
    left_out = list(dict.fromkeys(left_out))
    return Verdict(checks, problems, gated, skipped, text_only, counts, advice, left_out, noise, samples)
