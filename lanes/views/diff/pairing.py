"""Pairs the cases of two reports by id, and tests whether their differences are more than noise."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from math import exp, fsum, lgamma, log
from typing import Any

import orjson

from lanes.reports.stored import Row
from lanes.views.reports import ReportView, last_exchanges


def mcnemar(one_way: int, other_way: int) -> float:
    """The exact two-sided p: how often fair coins would split the changed cases at least this unevenly."""
    n = one_way + other_way
    whole = lgamma(n + 1) - n * log(2)
    tail = fsum(exp(whole - lgamma(k + 1) - lgamma(n - k + 1)) for k in range(min(one_way, other_way) + 1))
    return min(1.0, float(f"{2 * tail:.6g}"))


@dataclass
class Pairing:
    cases: Counter[str] = field(default_factory=Counter)
    """Of "paired", "added", "removed", "edited" and "new_errors"; and among the paired, "broke" and "mended"."""
    checks: Counter[tuple[str, bool | None, bool | None]] = field(default_factory=Counter)
    """Paired cases by metric, its check before, and its check after."""
    flips: Mapping[str, list[dict[str, Any]]] = field(default_factory=lambda: {"broke": [], "mended": []})


def _pairs(before: ReportView, after: ReportView) -> Iterator[tuple[Row | None, Row | None]]:
    """Reads both in step, so a case is held only until its partner comes: hardly any, unless the order changed."""
    waiting: tuple[dict[str, bytes], dict[str, bytes]] = {}, {}
    for old, new in zip_longest(before.rows(), after.rows()):
        if old and new and old["id"] == new["id"]:
            yield old, new
            continue
        for side, row in enumerate((old, new)):
            if row and row["id"] in waiting[1 - side]:
                partner = orjson.loads(waiting[1 - side].pop(row["id"]))
                yield (partner, row) if side else (row, partner)
            elif row:
                waiting[side][row["id"]] = bytes(memoryview(orjson.dumps(row)))  # without orjson's spare room
    yield from ((orjson.loads(row), None) for row in waiting[0].values())
    yield from ((None, orjson.loads(row)) for row in waiting[1].values())


def _question(row: Row) -> object:
    return [record["turns"] for record in row["conversations"]], row["expected"], row["groups"]


def _flip(old: Row, new: Row) -> dict[str, Any]:
    exchanges = zip(last_exchanges(old), last_exchanges(new), strict=True)
    return {
        "id": new["id"],
        "expected": new["expected"],
        "why": {"before": old["why"], "after": new["why"]},
        "conversations": [
            {"name": name, "asked": asked, "before": was, "after": now} for (name, asked, was), (_, _, now) in exchanges
        ],
    }


def pair(before: ReportView, after: ReportView, limit: int | None) -> Pairing:
    """Keeps the first `limit` cases that flipped each way."""
    found = Pairing()
    for old, new in _pairs(before, after):
        if old is None or new is None or _question(old) != _question(new):
            found.cases["added" if old is None else "removed" if new is None else "edited"] += 1
            found.cases["new_errors"] += bool(new and new["error"])
            continue
        found.cases["paired"] += 1
        found.cases["new_errors"] += bool(new["error"] and not old["error"])
        found.checks.update((name, check, new["checks"].get(name)) for name, check in old["checks"].items())
        if old["passed"] != new["passed"]:
            way = "broke" if old["passed"] else "mended"
            found.cases[way] += 1
            if limit is None or len(found.flips[way]) < limit:
                found.flips[way].append(_flip(old, new))
    return found
