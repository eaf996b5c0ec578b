"""What `doit` and `doit gate` print: a table for each lane, the worst cases, and the verdict."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice

from lanes.asking.accounts import Accounts
from lanes.build.builder import Built
from lanes.build.gate import Verdict
from lanes.project.selection import Job, Selection, is_gated
from lanes.reports import pins, stored
from lanes.reports.report import Report, Requirement, Row
from lanes.system.disk import shown
from lanes.system.text import Line, clip, count, wrap
from lanes.views import conversation
from lanes.views.figures import columns, examples, failed_metrics, figure, grader_texts, shortfall, with_range

_VIOLATIONS_SHOWN = 6
_GROUPS_SHOWN = 6
_ROWS_SOUGHT = 10_000
"""For an example of a threshold, so that a large lane with nothing to do stays quick."""
_COUNTS = {
    "errors": "runtime errors",
    "truncated": "replies cut off",
    "unsure": "unsure",
    "unsure_claims": "with unsure claims",
    "judged": "put to the judge",
    "judge_errors": "judge errors",
    "judge_unreadable": "unreadable grades",
    "reviews": "reviews used",
}


def _cell(report: Report, metric: str, *, is_main: bool) -> str:
    evidence = report.evidence_for(metric)
    if not is_main:
        return figure(evidence)
    return "not measured" if metric in report.not_measured else with_range(evidence)


def _threshold(requirement: Requirement | None) -> str:
    if requirement is None:
        return ""
    bound = f">={requirement.min:g}" if requirement.max is None else f"<={requirement.max:g}"
    return f"{bound:6} " + {True: "ok", False: "FAIL", None: ""}[requirement.met]


def table(reports: Sequence[Report], main: Report, metrics: Sequence[str]) -> Iterator[Line]:
    """A column for each split. Only the `main` one has its intervals and thresholds."""
    titles = [f"{it.split}, 95% CI" if it is main else it.split for it in reports]
    rows = [["", *titles, "threshold" if main.thresholds else ""], ["cases", *(f"{it.n:,}" for it in reports), ""]]
    clusters = [max((it.clusters or 0 for it in report.evidence.values()), default=0) for report in reports]
    if any(0 < number < report.n for number, report in zip(clusters, reports, strict=True)):
        rows.append(["clusters", *(f"{number:,}" for number in clusters), ""])
    if main.samples > 1:
        rows.append(["samples of each", *(str(it.samples) for it in reports), ""])
        rows.append(["right every time", *(figure(it.always_right) for it in reports), ""])
    for field, label in _COUNTS.items():
        if any(numbers := [getattr(it, field) or 0 for it in reports]):
            rows.append([label, *(f"{number:,}" for number in numbers), ""])
    for metric in metrics:
        cells = [_cell(it, metric, is_main=it is main) for it in reports]
        requirement, estimate = main.thresholds.get(metric), (main.corrected or {}).get(metric)
        rows.append([clip(metric, 60), *cells, _threshold(requirement)])
        if estimate and estimate.low < estimate.high:
            cells = [with_range(estimate.as_evidence(1)) if it is main else "" for it in reports]
            rows.append(["  going by reviews", *cells, ""])
            if requirement and requirement.is_estimated:
                rows[-2][-1], rows[-1][-1] = "", rows[-2][-1]
    widths, gap = columns(rows)
    for row in rows:
        line = gap + gap.join(map(str.ljust, row, widths))
        yield Line(line.rstrip(), "red" if row[-1].endswith("FAIL") else "dim" if row is rows[0] else "")
    yield from (Line(wrap(text, gap)) for text in grader_texts(main.graders))
    for metric in failed_metrics([main], metrics)[:1]:
        yield from _failing_groups(main, metric, gap)


def _failing_groups(report: Report, metric: str, gap: str) -> Iterator[Line]:
    """The worst first."""
    for grouping, groups in report.groups.items():
        shortfalls = {name: it for name in groups if (it := shortfall(report, metric, grouping, name))}
        worst = sorted(shortfalls, key=shortfalls.__getitem__, reverse=True)[:_GROUPS_SHOWN]
        listed = [f"{clip(name, 40)}\N{NO-BREAK SPACE}{figure(groups[name].evidence[metric])}" for name in worst]
        if len(shortfalls) > len(worst):
            listed.append(f"and {len(shortfalls) - len(worst):,} more")
        if listed:
            text = f"{metric} by {grouping}, where it fails: {', '.join(listed)}"
            yield Line(wrap(text, gap, gap + "  ").replace("\N{NO-BREAK SPACE}", " "), "dim")


def _is_uneventful(report: Report) -> bool:
    return report.passed is not False and report.samples == 1 and not any(getattr(report, it) for it in _COUNTS)


def _in_one_line(jobs: Sequence[Job], built: Mapping[str, Built]) -> Line | None:
    """For a gated lane that has nothing to show but a pass."""
    reports = {job.split: stored.read_if_intact(job.path) for job in jobs if job.name in built}
    public = reports.get("public")
    if len(reports) < len(jobs) or not (public and public.passed and is_gated(jobs[0].runtime, jobs[0].lane)):
        return None
    if not all(report and _is_uneventful(report) for report in reports.values()):
        return None
    stamps = {job.split: built[job.name].stamp for job in jobs}
    met = [name for name in stamps["public"].metrics if name in public.thresholds and public.thresholds[name].met]
    if not met or any(stamp.failures for stamp in stamps.values()):
        return None
    text = f"{jobs[0].runtime.name} on {jobs[0].lane.id}: {met[0]} {figure(public.evidence[met[0]])}"
    return Line(wrap(text, "ok  ", "    "))


def _failures(job: Job, report: Report, worst: Sequence[Row]) -> Iterator[Line]:
    """The worst cases, of which the last give way to those of a threshold that would have no example."""

    def samples(_threshold: str) -> Iterator[Row]:
        with suppress(stored.DamagedReport):
            for row in chain(worst, islice(stored.rows(job.path), _ROWS_SOUGHT)):
                yield from (row, *(row.each_sample() if row.samples else ()))

    violated = (name for name in report.violated if report.evidence_for(name).of)
    needed = [row for _, row in examples(report, violated, samples)]
    spare = [row for row in worst if row not in needed][: max(0, len(worst) - len(needed))]
    shown = [row for row in worst if row in needed or row in spare] + [row for row in needed if row not in worst]
    yield Line(f"  {'The worst' if shown == list(worst) else 'Some'} failing cases in {job.split}:")
    for row in shown:
        yield from conversation.lines(row)


def _lacks_a_next_step(report: Report) -> bool:
    """Where a threshold hangs on its unsure cases, the gate gives one."""
    is_in_hand = report.is_settled or any(it.unsure for it in report.thresholds.values())
    return bool(report.unsure or report.unsure_claims) and not is_in_hand


def _lane(jobs: Sequence[Job], built: Mapping[str, Built]) -> Iterator[Line]:
    runtime, lane = jobs[0].runtime, jobs[0].lane
    reports = {job.split: report for job in jobs if (report := stored.read_if_intact(job.path))}
    yield Line(f"\n{runtime.name} on {lane.id}{'' if is_gated(runtime, lane) else ' (not gated)'}", "bold")
    stamps = {job.split: built[job.name].stamp for job in jobs if job.name in built}
    main = "public" if "public" in reports else next(iter(reports), "")
    if main:
        metrics = stamps[main].metrics if main in stamps else sorted(reports[main].metrics)
        elsewhere = sorted({name for it in reports.values() for name in it.metrics}.difference(metrics))
        yield from table(list(reports.values()), reports[main], [*metrics, *elsewhere])
    for job in jobs:
        if job.locked:
            outcome = "not rerun" if job.split in reports else "not scored"
            yield Line(f"  {job.split} is sealed: {outcome} without its key.")
        elif job.split != "public" and reports[job.split].passed is False:
            yield Line(f"  {job.split} does not pass, which never blocks.", "yellow")
    if main in stamps and stamps[main].flaky:
        flaky = reports[main].flaky or 0
        listed = [f"{clip(id, 40)} ({passes}/{runtime.samples})" for id, passes in stamps[main].flaky]
        more = f", and {flaky - len(listed):,} more" if flaky > len(listed) else ""
        text = f"{count(flaky, 'flaky case')} in {main}, passed only sometimes: {', '.join(listed)}{more}"
        yield Line(wrap(text, "  ", "    "), "yellow")
    if main and is_gated(runtime, lane) and _lacks_a_next_step(reports[main]):
        yield Line(wrap(f"To settle the unsure cases, run `lanes review {lane.id} --web`.", "  "), "dim")
    split = next((split for split in (main, *stamps) if split in stamps and stamps[split].failures), None)
    if split:
        yield from _failures(next(it for it in jobs if it.split == split), reports[split], stamps[split].failures)


def _lanes(jobs: Sequence[Job], built: Mapping[str, Built]) -> Iterator[Line]:
    """Of several lanes, those that pass come first and take a line each. A failure then stands next to the verdict."""
    lanes = [list(together) for _, together in groupby(jobs, key=lambda job: (job.runtime.name, job.lane.id))]
    brief = [_in_one_line(lane, built) if lanes[1:] else None for lane in lanes]
    if any(brief):
        yield from (Line(), *filter(None, brief), Line("    `lanes table` shows every metric.", "dim"))
    for lane in (lane for lane, line in zip(lanes, brief, strict=True) if not line):
        yield from _lane(lane, built)
    yield Line()


def lines(selection: Selection, jobs: Sequence[Job], built: Sequence[Built], accounts: Accounts) -> Iterator[Line]:
    yield from _lanes(jobs, {it.job.name: it for it in built})
    asked: Counter[str] = Counter()
    reused: Counter[str] = Counter()
    for it in built:
        for name, used in it.stamp.runtimes.items():
            asked[name] += accounts.asked[it.job.name, name]
            reused[name] += max(0, used.conversations - accounts.asked[it.job.name, name])
    judges = {job.lane.contract.judge for job in jobs} - {job.runtime.name for job in jobs}
    total, cached = (sum(number for name, number in it.items() if name not in judges) for it in (asked, reused))
    yield Line(f"Asked {count(total, 'conversation')}; {cached:,} came from the cache.")
    for name in sorted(name for name in asked if name in judges):
        yield Line(f"Made {count(asked[name], 'call')} to the judge {name}; {reused[name]:,} came from the cache.")
    pinned = pins.read(selection.project.results)
    held = (it for it in built if it.job.runtime.deterministic and it.job.report in pinned)
    moved = [it.job for it in held if pinned[it.job.report].sha256 != it.stamp.sha256]
    for job in moved:
        yield Line(f"{shown(job.path)} differs from its pin.", "yellow")
    if moved and not any(stored.read(job.path).errors for job in moved):  # those cannot be pinned
        yield Line("`doit pin` accepts the change.", "yellow")
    for job in jobs:
        if job.external:
            yield Line(f"Wrote {shown(job.path)}, outside the pins.")


def verdict_lines(verdict: Verdict) -> Iterator[Line]:
    yield from (Line(text, "yellow", folds=True) for text in verdict.advice)
    for subject, left_out in groupby(verdict.unenforced, key=lambda it: it.subject):
        yield Line(f"Not enforced: {subject}: {'; '.join(it.text for it in left_out)}.", "yellow", folds=True)
    yield from (Line(f"Within noise: {subject}: {text}.", "yellow", folds=True) for subject, text in verdict.noise)
    for name, together in groupby(verdict.violations, key=lambda check: check.job.name):
        texts = [check.text for check in together]
        if unshown := texts[_VIOLATIONS_SHOWN:]:
            texts[_VIOLATIONS_SHOWN:] = [f"and {count(len(unshown), 'more threshold')}"]
        for text in texts:
            yield Line(wrap(f"{name}: {text}", "FAIL ", "  "), "red")
    for problem in verdict.problems:
        yield Line(f"{problem.subject}: {problem.text}", "error")
    yield Line(verdict.last_line, "red" if verdict.exit_code else "green", folds=True)
