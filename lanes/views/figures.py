"""What the terminal, the page and the tables all say of a report's figures."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from lanes.reports import outcomes
from lanes.reports.report import Checked, Estimate, Evidence, Report, Row, floor_name, rate
from lanes.system.text import count
from lanes.types.lane import COINCIDENCE, Metric
from lanes.types.verdict import JUDGE

_EXAMPLES = 3


def figure(evidence: Evidence | None) -> str:
    return "-" if evidence is None or evidence.value is None else rate(evidence.value)


def with_range(evidence: Evidence) -> str:
    """For a terminal: 0.800 0.710-0.870."""
    if evidence.interval is None:
        return figure(evidence)
    low, high = map(rate, evidence.interval)
    dash = " to " if low.startswith("-") or not high[0].isdigit() else "-"
    return f"{figure(evidence)} {low}{dash}{high}"


def with_brackets(evidence: Evidence) -> str:
    """For a document: 0.800 [0.710, 0.870]."""
    if evidence.interval is None:
        return figure(evidence) if evidence.of else "not measured"
    low, high = map(rate, evidence.interval)
    return f"{figure(evidence)} [{low}, {high}]"


def decisive_with_brackets(report: Report, metric: str) -> str:
    """Marked if it is an estimate from reviews."""
    return ("≈ " if report.is_estimate(metric) else "") + with_brackets(report.decisive(metric))


def grader_texts(graders: Mapping[str, Checked] | None) -> Iterator[str]:
    for name, it in (graders or {}).items():
        who, share = "The judge was" if name == JUDGE else "The rules were", it.error_rate
        if it.sampled == it.decided:
            yield f"{who} wrong on {it.wrong:,} of {count(it.decided, 'verdict')} ({share.value:.1%})."
            continue
        yield (
            f"{who} wrong on {it.wrong:,} of {count(it.sampled, 'verdict')} drawn at random, which makes about "
            f"{share.value:.1%} of all {it.decided:,} (95% interval {share.low:.1%} to {share.high:.1%})."
        )


def corrected_texts(corrected: Mapping[str, Estimate] | None) -> Iterator[str]:
    if estimates := [f"{name} is about {it}" for name, it in (corrected or {}).items() if it.low < it.high]:
        yield f"Going by reviews, {', '.join(estimates)}."


def columns(rows: Sequence[Sequence[str]]) -> tuple[list[int], str]:
    """The width of each, and the gap that a terminal has room for between them."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return widths, "  " if sum(widths) + 2 * len(widths) <= 80 else " "


def failed_metrics(reports: Iterable[Report], order: Iterable[str]) -> list[str]:
    """Those that miss a threshold, over a whole split or in some group."""
    failed = {report.subject(name)[0] for report in reports for name in report.violated}
    return [name for name in order if name in failed]


def _example(metric: Metric, samples: Iterable[Row]) -> tuple[Row | None, bool]:
    """The first that counts against it plainly, or else the first that does at all; and whether it is plain."""
    first = None
    for sample in samples:
        if metric.counts_against(sample.checks.get(metric.name)):
            if outcomes.against(sample, metric.name) in outcomes.PLAIN:
                return sample, True
            first = first or sample
    return first, False


def examples(
    report: Report, thresholds: Iterable[str], rows_for: Callable[[str], Iterable[Row]]
) -> list[tuple[str, Row]]:
    """A few samples, such that one counts against each of the first thresholds. One may serve for several."""
    chosen: list[tuple[str, Row]] = []
    for name in thresholds:
        limit, subject = report.thresholds[name].threshold, report.subject(name)[0]
        metric = Metric(subject, threshold=limit, lower_is_better=limit.bound == "max")
        shown, is_shown_plainly = _example(metric, (row for _, row in chosen))
        if is_shown_plainly or subject == COINCIDENCE or len(chosen) == _EXAMPLES:
            continue
        found, is_plain = _example(metric, rows_for(name))
        if found and (is_plain or not shown):
            chosen.append((name, found))
    return chosen


def shortfall(report: Report, metric: str, grouping: str, group: str) -> float:
    """How far the group lies on the wrong side of its floor or, without one, of a threshold that the split missed."""
    whole = report.thresholds.get(metric)
    missed = whole if whole and whole.met is False and not whole.is_estimated else None
    requirement = report.thresholds.get(floor_name(metric, grouping, group), missed)
    value = report.evidence_for(metric, grouping, group).value
    if value is None or requirement is None:
        return 0
    bound, limit = requirement.threshold
    return max(0, float(limit) - value if bound == "min" else value - float(limit))
