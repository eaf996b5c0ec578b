"""Renders a report in its canonical form.

Keys are sorted, so "cases" comes first, one on each line, and can be written before the totals are known. Each other
field follows on a line of its own.
"""

import hashlib
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

import orjson

from lanes import canonical
from lanes.cases.loading import Cases
from lanes.project.selection import Job
from lanes.reports.rows import RowBuilder
from lanes.reports.stored import CLOSE_CASES, FORMAT, OPEN_CASES, Head, Row, fields
from lanes.reports.tally import Tally
from lanes.system.spool import Spool
from lanes.types.lane import COINCIDENCE, Lane

_FAILURES_KEPT = 3
_ROWS_AT_ONCE = 32


class Rendered(NamedTuple):
    content: Spool
    sha256: str
    head: Head
    metrics: list[str]
    """In the lane's order."""
    failures: list[Row]
    """The first failing rows."""
    baseline_errors: int


def render(job: Job, lane: Lane, cases: Cases, scorer: RowBuilder) -> Rendered:
    content, digest = Spool(), hashlib.sha256()
    tally = Tally(lane, scorer.unmeasured)
    failures: list[Row] = []

    def write(data: bytes) -> None:
        data = canonical.escape_line_breaks(data)
        content.append(data)
        digest.update(data)

    write(OPEN_CASES)
    remaining, separator = iter(cases), b"\n"
    while rows := scorer.rows(list(islice(remaining, _ROWS_AT_ONCE))):
        for row in rows:
            tally.add(row["groups"], row["checks"], error=row["error"] is not None)
        if not job.private:
            if len(failures) < _FAILURES_KEPT:
                failures += [row for row in rows if not row["passed"]][: _FAILURES_KEPT - len(failures)]
            write(separator + b",\n".join([orjson.dumps(row, option=orjson.OPT_SORT_KEYS) for row in rows]))
            separator = b",\n"
    head: Mapping[str, Any] = {
        "format": FORMAT,
        "lane": job.lane.name,
        "lane_version": job.lane.version,
        "split": job.split,
        "sealed": job.private,
        "cases_sha256": cases.sha256(),
        "replies_sha256": scorer.replies_digest.hexdigest(),
        "truncated": scorer.truncated,
        **tally.summary(void=[COINCIDENCE] if scorer.baseline_errors else []),
    }
    write(CLOSE_CASES + fields(head))
    return Rendered(content, digest.hexdigest(), head, tally.metrics, failures, scorer.baseline_errors)
