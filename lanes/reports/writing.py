"""Renders a report in its canonical form.

Keys are sorted, so "cases" comes first, one on each line, and can be written before the totals are known. Each other
field follows on a line of its own.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import orjson

from lanes import canonical
from lanes.asking.inquiry import Usage
from lanes.cases.loading import Cases
from lanes.project.selection import Job
from lanes.reports.clusters import Clusters
from lanes.reports.rows import RowBuilder
from lanes.reports.samples import is_flaky, merged
from lanes.reports.statistics import UNIT, Sums
from lanes.reports.stored import CLOSE_CASES, FORMAT, OPEN_CASES, Head, Row, fields
from lanes.reports.tally import Tally, bounds
from lanes.system.spool import Spool, lines_of
from lanes.types.lane import COINCIDENCE, Lane

_FAILURES_KEPT = 3
_FLAKY_KEPT = 10


class Rendered(NamedTuple):
    content: Spool
    head: Head
    metrics: list[str]
    """In the lane's order."""
    failures: list[Row]
    """The first failing rows."""
    baseline_errors: int
    flaky: Sequence[tuple[str, int]] = ()
    """The first cases that passed in only some of their samples, and in how many."""

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.content.chunks():
            digest.update(chunk)
        return digest.hexdigest()


def rows_in(content: Spool) -> Iterator[Row]:
    """The cases of a report that has been rendered, or of as much of it as has been."""
    cases = (line for line in lines_of(content.chunks()) if line.startswith(b"{") and line != OPEN_CASES)
    return (orjson.loads(line.removesuffix(b",")) for line in cases)


def _tallied(tally: Tally, row: Row, cluster: object) -> None:
    for sample in row.get("samples") or (row,):
        tally.add(row["groups"], sample["checks"], sample["error"] is not None, cluster)


def _of_samples(rows: Iterable[Row], clusters: Clusters, samples: int) -> dict[str, Any]:
    """The share of cases that are right every time, and how many are right only sometimes."""
    outcomes: dict[object, list[bool]] = {}
    flaky, sums = 0, Sums()
    for row in rows:
        outcomes.setdefault(clusters.of(row), []).append(row["passed"])
        flaky += is_flaky(row)
    for passed in outcomes.values():
        sums.add(len(passed), UNIT * sum(passed))
    always = {"count": sums.total // UNIT, "of": sums.n, **bounds(sums.of_rate() if sums.n else None)}
    return {"samples": samples, "always_right": always, "flaky": flaky}


def render(job: Job, lane: Lane, cases: Cases, builder: RowBuilder) -> Rendered:
    content, clusters, samples = Spool(), Clusters(), job.runtime.samples
    tally, errors = Tally(lane, builder.unmeasured, samples, has_copies=False), 0
    swings: Counter[str] = Counter()
    failures: list[Row] = []
    flaky: list[tuple[str, int]] = []
    content.append(OPEN_CASES)
    separator = b"\n"
    # orjson is faster, but its versions spell floats in different ways.
    dumps = canonical.dumps if lane.has_numbers else partial(orjson.dumps, option=orjson.OPT_SORT_KEYS)
    for scored in map(builder.samples, cases):
        for row, hoped in scored:
            if hoped:
                swings.update({name: bool(hoped[name]) - bool(row["checks"][name]) for name in hoped})
        if samples > 1:
            row = merged([row for row, _ in scored])
            if is_flaky(row) and len(flaky) < _FLAKY_KEPT:
                flaky.append((row["id"], row["passes"]))
        clusters.note(row)
        _tallied(tally, row, clusters.of(row) if samples > 1 or lane.cluster else None)
        errors += row["error"] is not None
        if not row["passed"] and len(failures) < _FAILURES_KEPT:
            failures.append(row)
        content.append(separator + canonical.escape_line_breaks(dumps(row)))
        separator = b",\n"
    rows = partial(rows_in, content)
    if clusters.join_copies(rows):  # few lanes have any, so the others are spared a second pass
        tally = Tally(lane, builder.unmeasured, samples, has_copies=True)
        for row in rows():
            _tallied(tally, row, clusters.of(row))
    head = {
        "format": FORMAT,
        "lane": job.lane.name,
        "lane_version": job.lane.version,
        "split": job.split,
        "sealed": False,
        "cases_sha256": cases.sha256(),
        "replies_sha256": builder.replies_digest.hexdigest(),
        "truncated": builder.truncated,
        **builder.counts,
        **({"lapsed_reviews": lapsed} if not errors and (lapsed := builder.lapsed_reviews()) else {}),
        **(_of_samples(rows(), clusters, samples) if samples > 1 else {}),
        **tally.summary(errors, swings, void=[COINCIDENCE] if builder.baseline_errors else []),
    }
    content.append(CLOSE_CASES + fields(head))
    return Rendered(content, head, tally.metrics, failures, builder.baseline_errors, flaky)


class Measured(NamedTuple):
    report: Rendered
    usages: list[Usage]
