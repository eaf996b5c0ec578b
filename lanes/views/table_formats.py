"""The tables of `lanes table`, as lines of CSV, Markdown or LaTeX. Their rows are made as they are read."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lanes.reports.report import Evidence
from lanes.views import costs, escaping
from lanes.views.conversation import last_exchanges, tag
from lanes.views.costs import Bill
from lanes.views.figures import with_brackets
from lanes.views.reports import ReportView

Cell = str | int | float | None

_RATE_COLUMNS = ("", "_low", "_high", "_n")


class Grid(NamedTuple):
    """A table before it is given a format."""

    columns: Sequence[str]
    metrics: Sequence[str]
    """Further columns, each a figure with its interval."""
    rows: Iterable[tuple[Sequence[Cell], Sequence[Evidence]]]
    bills: Sequence[Bill] = ()
    """For each row, where the table shows cost."""

    @property
    def cost_columns(self) -> Sequence[str]:
        return Bill._fields if self.bills else ()


def _only_if(is_shown: object, text: str) -> list[str]:
    return [text] if is_shown else []


def _parts(view: ReportView, by: str) -> Iterator[tuple[str, int, int | None]]:
    """Each group's name, cases and errors. Without `by`, the whole split is one part."""
    report = view.report
    if not by:
        yield "", report.n, report.errors
        return
    errors = Counter(row.groups.get(by) for row in view.rows() if row.error) if report.errors else Counter()
    for name, group in report.groups.get(by, {}).items():
        yield name, group.n, None if view.withheld and report.errors else errors[name]


def of_rates(views: Sequence[ReportView], metrics: Sequence[str], by: str, *, lane: bool) -> Grid:
    """With `lane`, the reports may be of several lanes, and the columns do not depend on their notes."""
    noted = lane or any(view.marks for view in views)

    def rows() -> Iterator[tuple[Sequence[Cell], Sequence[Evidence]]]:
        for view in views:
            whose, note = [view.runtime, *_only_if(lane, view.lane), view.split], _only_if(noted, ", ".join(view.marks))
            for group, n, errors in _parts(view, by):
                figures = [view.report.evidence_for(metric, by, group) for metric in metrics]
                yield [*whose, *_only_if(by, group), n, errors, *note], figures

    columns = ["runtime", *_only_if(lane, "lane"), "split", *_only_if(by, by), "n", "errors", *_only_if(noted, "note")]
    return Grid(columns, metrics, rows())


def _cases(view: ReportView, groupings: Sequence[str], metrics: Sequence[str], sampled: bool) -> Iterator[list[Cell]]:
    note = ", ".join(view.marks)
    for number, row in (pair for case in view.rows() for pair in enumerate(case.each_sample(), 1)):
        exchanges = list(last_exchanges(row))
        yield [
            *(view.runtime, view.lane, view.split, row.id, int(row.passed), row.error, row.why),
            "\n".join(tag(name) + asked for name, asked, _ in exchanges),
            "\n".join(tag(name) + replied for name, _, replied in exchanges),
            *(row.expected, note),
            *(row.groups.get(name) for name in groupings),
            *(int(check) if type(check := row.checks.get(name)) is bool else check for name in metrics),
            *([number] if sampled else []),
        ]


def of_cases(views: Sequence[ReportView], metrics: Sequence[str]) -> Grid:
    groupings = sorted({name for view in views for name in view.report.groups})
    columns = ["runtime", "lane", "split", "id", "passed", "error", "why", "asked", "replied", "expected", "note"]
    sampled = any(view.report.samples > 1 for view in views)
    rows = ((cells, ()) for view in views for cells in _cases(view, groupings, metrics, sampled))
    return Grid([*columns, *groupings, *metrics, *_only_if(sampled, "sample")], (), rows)


def _numbers(it: Evidence) -> Sequence[Cell]:
    return [float(f"{it.value:.6g}"), it.low, it.high, it.of] if it.of else [None] * len(_RATE_COLUMNS)


def csv_line(cells: Sequence[Cell]) -> str:
    """Text is always quoted, so that a spreadsheet that also splits at semicolons cannot find a formula inside it."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="")
    writer.writerow(escaping.spreadsheet(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def as_csv(table: Grid, _title: str) -> Iterator[str]:
    metrics = (metric + ending for metric in table.metrics for ending in _RATE_COLUMNS)
    yield csv_line([*table.columns, *metrics, *table.cost_columns])
    for (cells, rates), bill in zip_longest(table.rows, table.bills):
        amounts = [it if type(it) is not float else float(f"{it:.6g}") for it in bill or ()]
        yield csv_line([*cells, *(number for evidence in rates for number in _numbers(evidence)), *amounts])


def _texts(table: Grid, escape: Callable[[str], str], figure: Callable[[str], str]) -> Iterator[list[str]]:
    yield [escape(name) for name in (*table.columns, *table.metrics, *table.cost_columns)]
    for (cells, rates), bill in zip_longest(table.rows, costs.texts(table.bills)):
        texts = [escape("" if cell is None else str(cell)) for cell in cells]
        yield [*texts, *(figure(with_brackets(evidence)) for evidence in rates), *map(figure, bill or ())]


def as_markdown(table: Grid, title: str) -> Iterator[str]:
    yield from (f"### {escaping.markdown(title)}", "")
    for number, texts in enumerate(_texts(table, escaping.markdown_cell, str)):
        yield f"| {' | '.join(texts)} |"
        if not number:
            yield "|" + " --- |" * len(texts)


def as_latex(table: Grid, title: str) -> Iterator[str]:
    """Needs no package."""
    kinds = "".join("r" if name in ("n", "errors") else "l" for name in table.columns)
    kinds += "r" * (len(table.metrics) + len(table.cost_columns))
    yield from (f"% {escaping.latex(title)}", f"\\begin{{tabular}}{{{kinds}}}", r"\hline")
    rows = _texts(table, escaping.latex, lambda figure: figure.replace("<", "$<$").replace(">", "$>$"))
    for number, texts in enumerate(rows):
        yield " & ".join(texts) + r" \\" + ("" if number else r" \hline")
    yield from (r"\hline", r"\end{tabular}")


FORMATS = {"md": as_markdown, "csv": as_csv, "latex": as_latex}
