"""Chooses the cases that the page holds, in one pass over each report and within a fixed size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lanes.reports.report import Row, floor_name
from lanes.reports.stored import DamagedReport
from lanes.types.lane import COINCIDENCE, Metric
from lanes.views.metrics import Metrics
from lanes.views.packing import packed
from lanes.views.reports import ReportView

ROOM = 32_000_000
"""Bytes of cases in one page."""

_EXAMPLES = 3
_FLAKY = 40


@dataclass
class Excerpt:
    failing: list[bytes] = field(default_factory=list)
    passing: list[bytes] = field(default_factory=list)
    failures: int = 0
    """In the whole report."""
    size: int = 0
    examples: dict[str, list[Row]] = field(default_factory=dict)
    """For each metric and floor, the first cases that count against it."""
    flaky: list[tuple[str, int]] = field(default_factory=list)
    """The first cases that passed in only some of their samples, and in how many."""


def _excerpt(report: ReportView, metrics: Metrics, room: int) -> Excerpt:
    excerpt, full = Excerpt(), False
    judged = [
        Metric(name, threshold=report.threshold(name), lower_is_better=name in metrics.lower_is_better)
        for name in metrics.names
    ]
    for row in report.rows():
        against = {
            it.name: sample
            for sample in row.each_sample()
            for it in judged
            if it.name != COINCIDENCE and it.counts_against(sample.checks.get(it.name))
        }
        excerpt.failures += not row.passed
        if row.is_flaky and len(excerpt.flaky) < _FLAKY:
            excerpt.flaky.append((row.id, row.passes or 0))
        for name, sample in against.items():
            floors = (floor_name(name, *group) for group in row.groups.items())
            for threshold in (name, *filter(report.head.thresholds.__contains__, floors)):
                if len(examples := excerpt.examples.setdefault(threshold, [])) < _EXAMPLES:
                    examples.append(sample)
        if full and (row.passed or not excerpt.passing):
            continue
        kept = excerpt.passing if row.passed else excerpt.failing
        kept.append(packed(row, list(against)))
        excerpt.size += len(kept[-1])
        while excerpt.size > room:  # a failing case takes the place of passing ones
            excerpt.size -= len((excerpt.passing or excerpt.failing).pop())
            full = True
    return excerpt


def excerpt_all(
    reports: Sequence[ReportView], metrics: Mapping[str, Metrics]
) -> tuple[dict[str, Excerpt], dict[str, str]]:
    """Also what is wrong with each damaged report. Small reports leave their unused share to large ones."""
    excerpts, damaged, room = {}, {}, ROOM
    for done, report in enumerate(sorted(reports, key=lambda report: (report.path.stat().st_size, report.name))):
        try:
            excerpts[report.name] = _excerpt(report, metrics[report.lane], room // (len(reports) - done))
            room -= excerpts[report.name].size
        except DamagedReport as error:
            damaged[report.name] = str(error)
    return excerpts, damaged
