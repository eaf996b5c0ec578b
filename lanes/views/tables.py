"""The tables of `lanes table`, before they are given a format. Their rows are made as they are read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lanes.views.costs import Bill
from lanes.views.reports import Estimate, ReportView, last_exchanges

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rates: Sequence[str]
    """Further columns, each a metric with its interval."""
    rows: Iterable[tuple[Sequence[Cell], Sequence[Estimate | None]]]
    bills: Sequence[Bill] = ()
    """For each row, where the table shows cost."""


def _parts(report: ReportView, by: str | None) -> Iterator[tuple[str, list[Cell]]]:
    """Each group's name and its cells. Without `by`, the whole split is one part."""
    head = report.head
    if by is None:
        yield "", [head.n, head.errors]
        return
    errors = Counter(row.groups.get(by) for row in report.rows() if row.error) if head.errors else Counter()
    unknown = report.withheld and head.errors
    for name, group in head.groups.get(by, {}).items():
        yield name, [name, group.n, None if unknown else errors[name]]


def of_rates(reports: Sequence[ReportView], metrics: Sequence[str], by: str | None, *, lane: bool) -> Table:
    """With `lane`, the reports may be of several lanes, and the columns do not depend on their notes."""
    noted = lane or any(report.marks for report in reports)
    rows = (
        (
            [report.runtime, *[report.lane] * lane, report.split, *cells, *[", ".join(report.marks)] * noted],
            [report.estimate(metric, by or "", group) for metric in metrics],
        )
        for report in reports
        for group, cells in _parts(report, by)
    )
    columns = ["runtime", *["lane"] * lane, "split", *([by] if by else []), "n", "errors", *["note"] * noted]
    return Table(columns, metrics, rows)


def _case_rows(
    report: ReportView, groupings: Sequence[str], metrics: Sequence[str], sampled: bool
) -> Iterator[list[Cell]]:
    note = ", ".join(report.marks)
    for number, row in (pair for case in report.rows() for pair in enumerate(case.each_sample(), 1)):
        exchanges = [(f"[{name}] " if name else "", asked, replied) for name, asked, replied in last_exchanges(row)]
        yield [
            *(report.runtime, report.lane, report.split, row.id, int(row.passed), row.error, row.why),
            "\n".join(label + asked for label, asked, _ in exchanges),
            "\n".join(label + replied for label, _, replied in exchanges),
            *(row.expected, note),
            *(row.groups.get(name) for name in groupings),
            *(int(check) if type(check := row.checks.get(name)) is bool else check for name in metrics),
            *[number] * sampled,
        ]


def of_cases(reports: Sequence[ReportView], metrics: Sequence[str]) -> Table:
    groupings = sorted({name for report in reports for name in report.head.groups})
    columns = ["runtime", "lane", "split", "id", "passed", "error", "why", "asked", "replied", "expected", "note"]
    sampled = any(report.head.samples > 1 for report in reports)
    rows = ((cells, ()) for report in reports for cells in _case_rows(report, groupings, metrics, sampled))
    return Table([*columns, *groupings, *metrics, *["sample"] * sampled], (), rows)
