"""Renders a report in its canonical form.

Keys are sorted, so "cases" comes first, one on each line, and can be written before the totals are known. Each other
field follows on a line of its own.
"""

import hashlib
from functools import partial
from typing import NamedTuple

import orjson

from lanes import canonical
from lanes.asking.inquiry import Usage
from lanes.cases.loading import Cases
from lanes.project.selection import Job
from lanes.reports.rows import RowBuilder
from lanes.reports.stored import CLOSE_CASES, FORMAT, OPEN_CASES, Head, Row, fields
from lanes.reports.tally import Tally
from lanes.system.spool import Spool
from lanes.types.lane import COINCIDENCE, Lane

_FAILURES_KEPT = 3


class Rendered(NamedTuple):
    content: Spool
    head: Head
    metrics: list[str]
    """In the lane's order."""
    failures: list[Row]
    """The first failing rows."""
    baseline_errors: int

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.content.chunks():
            digest.update(chunk)
        return digest.hexdigest()


def render(job: Job, lane: Lane, cases: Cases, builder: RowBuilder) -> Rendered:
    content, tally = Spool(), Tally(lane, builder.unmeasured)
    failures: list[Row] = []
    content.append(OPEN_CASES)
    separator = b"\n"
    # orjson is faster, but its versions spell floats in different ways.
    dumps = canonical.dumps if lane.has_numbers else partial(orjson.dumps, option=orjson.OPT_SORT_KEYS)
    for row, hoped in map(builder.row, cases):
        tally.add(row["groups"], row["checks"], error=row["error"] is not None, cluster=row.get("cluster"))
        if hoped:
            tally.hope(row["checks"], hoped)
        if not row["passed"] and len(failures) < _FAILURES_KEPT:
            failures.append(row)
        content.append(separator + canonical.escape_line_breaks(dumps(row)))
        separator = b",\n"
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
        **tally.summary(void=[COINCIDENCE] if builder.baseline_errors else []),
    }
    content.append(CLOSE_CASES + fields(head))
    return Rendered(content, head, tally.metrics, failures, builder.baseline_errors)


class Measured(NamedTuple):
    report: Rendered
    usages: list[Usage]
