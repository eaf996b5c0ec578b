"""What `doit` and `doit gate` print: a table for each lane, the first failing cases, and the verdict."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from lanes.asking.accounts import Accounts
from lanes.pipeline.build import Built
from lanes.pipeline.gate import Verdict
from lanes.project.selection import Job, Selection, is_gated
from lanes.reports import pins, stored
from lanes.reports.report import Evidence, Report, Requirement, rate
from lanes.system.disk import shown
from lanes.system.text import Line, clip, count, wrap
from lanes.views import conversation
from lanes.views.breakdown import failed_metrics, shortfall

_VIOLATIONS_SHOWN = 6
_GROUPS_SHOWN = 6
_COUNTS = {
    "errors": "runtime errors",
    "truncated": "replies cut off",
    "unsure": "unsure",
    "judged": "put to the judge",
    "judge_errors": "judge errors",
    "judge_unreadable": "unreadable grades",
    "reviews": "reviews used",
}


def _rate(evidence: Evidence | None) -> str:
    return "-" if evidence is None or evidence.value is None else rate(evidence.value)


def _cell(head: Report, metric: str, *, interval: bool) -> str:
    evidence = head.evidence_for(metric)
    if interval and not evidence.of and metric in head.not_measured:
        return "not measured"
    if not (interval and evidence.interval):
        return _rate(evidence)
    low, high = evidence.interval
    return f"{_rate(evidence)} {rate(low)}{' to ' if low < 0 else '-'}{rate(high)}"


def _threshold(requirement: Requirement | None) -> str:
    if requirement is None:
        return ""
    bound = f">={requirement.min:g}" if requirement.max is None else f"<={requirement.max:g}"
    return f"{bound:6} " + {True: "ok", False: "FAIL", None: ""}[requirement.met]


def table(heads: Mapping[str, Report], main: str, metrics: Sequence[str]) -> Iterator[Line]:
    rows = [
        [
            "",
            *(f"{split}, 95% CI" if split == main else split for split in heads),
            "threshold" * bool(heads[main].thresholds),
        ],
        ["cases", *(f"{head.n:,}" for head in heads.values()), ""],
    ]
    clusters = [max((it.clusters or 0 for it in head.evidence.values()), default=0) for head in heads.values()]
    if any(0 < number < head.n for number, head in zip(clusters, heads.values(), strict=True)):
        rows.append(["clusters", *(f"{number:,}" for number in clusters), ""])
    if heads[main].samples > 1:
        rows.append(["samples of each", *(str(head.samples) for head in heads.values()), ""])
        rows.append(["right every time", *(_rate(head.always_right) for head in heads.values()), ""])
    for field, label in _COUNTS.items():
        if any(getattr(head, field) for head in heads.values()):
            rows.append([label, *(f"{getattr(head, field) or 0:,}" for head in heads.values()), ""])
    for metric in metrics:
        cells = [_cell(head, metric, interval=split == main) for split, head in heads.items()]
        rows.append([clip(metric, 60), *cells, _threshold(heads[main].thresholds.get(metric))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    gap = "  " if sum(widths) + 2 * len(widths) <= 80 else " "
    for row in rows:
        line = gap + gap.join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        yield Line(line.rstrip(), "red" if row[-1].endswith("FAIL") else "dim" if row is rows[0] else "")
    yield from _failing_groups(heads[main], metrics, gap)


def _failing_groups(head: Report, metrics: Sequence[str], gap: str) -> Iterator[Line]:
    """Of the first metric that failed, the worst first."""
    for metric in failed_metrics([head], metrics)[:1]:
        for grouping, groups in head.groups.items():
            shortfalls = {name: it for name in groups if (it := shortfall(head, metric, grouping, name))}
            worst = sorted(shortfalls, key=shortfalls.__getitem__, reverse=True)[:_GROUPS_SHOWN]
            rates = [f"{clip(name, 40)}\N{NO-BREAK SPACE}{_rate(groups[name].evidence[metric])}" for name in worst]
            more = [f"and {len(shortfalls) - len(worst):,} more"] * (len(shortfalls) > len(worst))
            text = f"{metric} by {grouping}, where it fails: {', '.join([*rates, *more])}"
            if rates:
                yield Line(wrap(text, gap, gap + "  ").replace("\N{NO-BREAK SPACE}", " "), "dim")


def _in_one_line(jobs: Sequence[Job], built: Mapping[str, Built]) -> Line | None:
    """For a gated lane that has nothing to show but a pass."""
    heads = {job.split: stored.read_if_intact(job.path) for job in jobs if job.name in built}
    public = heads.get("public")
    if len(heads) < len(jobs) or not (public and public.passed and is_gated(jobs[0].runtime, jobs[0].lane)):
        return None
    if any(
        not it or it.passed is False or it.samples > 1 or any(getattr(it, name) for name in _COUNTS)
        for it in heads.values()
    ):
        return None
    stamp = next(built[job.name].stamp for job in jobs if job.split == "public")
    met = [name for name in stamp.metrics if name in public.thresholds and public.thresholds[name].met]
    if not met or any(built[job.name].stamp.failures for job in jobs):
        return None
    figure = f"{met[0]} {_rate(public.evidence[met[0]])}"
    return Line(wrap(f"{jobs[0].runtime.name} on {jobs[0].lane.id}: {figure}", "ok  ", "    "))


def _lane(jobs: Sequence[Job], built: Mapping[str, Built]) -> Iterator[Line]:
    runtime, lane = jobs[0].runtime, jobs[0].lane
    heads = {job.split: head for job in jobs if (head := stored.read_if_intact(job.path))}
    yield Line(f"\n{runtime.name} on {lane.id}{'' if is_gated(runtime, lane) else ' (not gated)'}", "bold")
    stamps = {job.split: built[job.name].stamp for job in jobs if job.name in built}
    main = "public" if "public" in heads else next(iter(heads), "")
    if main:
        yield from table(heads, main, stamps[main].metrics if main in stamps else sorted(heads[main].metrics))
    for job in jobs:
        if job.locked:
            outcome = "not rerun" if job.split in heads else "not scored"
            yield Line(f"  {job.split} is sealed: {outcome} without its key.")
        elif job.split != "public" and heads[job.split].passed is False:
            yield Line(f"  {job.split} does not pass, which never blocks.", "yellow")
    if main in stamps and (flaky := stamps[main].flaky):
        listed = [f"{clip(id, 40)} ({passes}/{runtime.samples})" for id, passes in flaky]
        text = f"{count((heads[main].flaky or 0), 'flaky case')} in {main}, passed only sometimes: {', '.join(listed)}"
        yield Line(wrap(text + ", ..." * ((heads[main].flaky or 0) > len(flaky)), "  ", "    "), "yellow")
    split = next((split for split in (main, *stamps) if split in stamps and stamps[split].failures), None)
    if split:
        yield Line(f"  The first failing cases in {split}:")
        for row in stamps[split].failures:
            yield from conversation.lines(row)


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
    by_name = {it.job.name: it for it in built}
    yield from _lanes(jobs, by_name)
    asked: Counter[str] = Counter()
    reused: Counter[str] = Counter()
    for it in built:
        for name, used in it.stamp.runtimes.items():
            asked[name] += accounts.asked[it.job.name, name]
            reused[name] += max(0, used.conversations - accounts.asked[it.job.name, name])
    judges = sorted(
        {job.lane.contract.judge for job in jobs}.intersection(asked) - {job.runtime.name for job in jobs}, key=str
    )
    total, cached = (sum(number for name, number in it.items() if name not in judges) for it in (asked, reused))
    yield Line(f"Asked {count(total, 'conversation')}; {cached:,} came from the cache.")
    for name in map(str, judges):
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
