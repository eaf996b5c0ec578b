"""The page's table of cost and latency."""

from collections.abc import Mapping
from typing import NamedTuple

from lanes.views.costs import Bill, texts

_TITLES = ("Tokens in", "Tokens out", "Cost", "Saved by the cache", "Median latency", "95th percentile", "First text")
_SUMMED = 4


class Table(NamedTuple):
    rows: dict[str, dict[str, str]]
    """By report, the dearest first, and then by the title of each column of which something is known."""
    total: dict[str, str]
    """Of the columns that add up. Where a part is unknown, it is a lower bound."""


def table(bills: Mapping[str, Bill]) -> Table:
    names = sorted(bills, key=lambda it: (bills[it].cost is None, -(bills[it].cost or 0), not bills[it].is_metered))
    # An unpriced report that took nothing from the cache has saved 0, which says nothing.
    listed = [it._replace(saved=None) if it.cost is None else it for it in map(bills.__getitem__, names)]
    columns = [[bill[at] for bill in listed] for at in range(len(_TITLES))]
    known = [at for at, column in enumerate(columns) if column.count(None) < len(column)]
    sums = Bill._make(sum(filter(None, it)) if at < _SUMMED else None for at, it in enumerate(columns))
    *rows, total = texts([*listed, sums])
    return Table(
        {name: {_TITLES[at]: row[at] for at in known} for name, row in zip(names, rows, strict=True)},
        {_TITLES[at]: f"{'≥ ' if None in columns[at] else ''}{total[at]}" for at in known if at < _SUMMED},
    )
