"""A table as lines of CSV, Markdown or LaTeX."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from lanes.views import escaping
from lanes.views.costs import Bill
from lanes.views.metrics import with_interval
from lanes.views.reports import Estimate
from lanes.views.tables import Cell, Table

_RATE_COLUMNS = ("", "_low", "_high", "_n")


def _numbers(it: Estimate | None) -> Sequence[Cell]:
    return [float(f"{it.value:.6g}"), *(it.interval or (None, None)), it.of] if it else [None] * len(_RATE_COLUMNS)


def _cost_columns(table: Table) -> Sequence[str]:
    return Bill._fields if table.bills else ()


def csv_line(cells: Sequence[Cell]) -> str:
    """Text is always quoted, so that a spreadsheet that also splits at semicolons cannot find a formula inside it."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="")
    writer.writerow(escaping.spreadsheet(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def as_csv(table: Table, _title: str) -> Iterator[str]:
    metrics = (metric + ending for metric in table.rates for ending in _RATE_COLUMNS)
    yield csv_line([*table.columns, *metrics, *_cost_columns(table)])
    for (cells, rates), bill in zip_longest(table.rows, table.bills):
        costs = [it if type(it) is not float else float(f"{it:.6g}") for it in bill or ()]
        yield csv_line([*cells, *(number for estimate in rates for number in _numbers(estimate)), *costs])


def _texts(table: Table, escape: Callable[[str], str], figure: Callable[[str], str]) -> Iterator[list[str]]:
    yield [escape(name) for name in (*table.columns, *table.rates, *_cost_columns(table))]
    for (cells, rates), bill in zip_longest(table.rows, table.bills):
        texts = [escape("" if cell is None else str(cell)) for cell in cells]
        yield [*texts, *(figure(with_interval(estimate)) for estimate in rates), *(bill.texts if bill else ())]


def as_markdown(table: Table, title: str) -> Iterator[str]:
    yield from (f"### {escaping.markdown(title)}", "")
    for number, texts in enumerate(_texts(table, escaping.markdown_cell, str)):
        yield f"| {' | '.join(texts)} |"
        if not number:
            yield "|" + " --- |" * len(texts)


def as_latex(table: Table, title: str) -> Iterator[str]:
    """Needs no package."""
    kinds = "".join("r" if name in ("n", "errors") else "l" for name in table.columns) + "r" * len(
        [*table.rates, *_cost_columns(table)]
    )
    yield from (f"% {escaping.latex(title)}", f"\\begin{{tabular}}{{{kinds}}}", r"\hline")
    rows = _texts(table, escaping.latex, lambda figure: figure.replace("<", "$<$").replace(">", "$>$"))
    for number, texts in enumerate(rows):
        yield " & ".join(texts) + r" \\" + ("" if number else r" \hline")
    yield from (r"\hline", r"\end{tabular}")


FORMATS = {"md": as_markdown, "csv": as_csv, "latex": as_latex}
