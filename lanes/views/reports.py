"""Finds the reports in a results folder, whoever built them and whether or not they are still configured."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lanes.grading.reasoning import as_graded
from lanes.pipeline.gate import cut_off
from lanes.project.contract import SPLITS
from lanes.project.selection import HOLDOUT_KEY
from lanes.reports import ownership, stored
from lanes.reports.statistics import Interval
from lanes.reports.stored import Head, Row
from lanes.reports.tally import floor_name, total_of
from lanes.types.lane import Threshold, at_least, at_most

State = Literal["", "not checked", "not rerun", "out of date"]
"""Empty when nothing stands against the report."""


@dataclass(frozen=True)
class Estimate:
    """A metric's rate or mean before rounding, and its 95% interval."""

    value: float
    count: int | None
    """None for a mean."""
    of: int
    interval: Interval | None
    """None for the mean of a single number."""
    tone: str


@dataclass(frozen=True)
class Place:
    runtime: str
    lane: str
    """With its version."""
    split: str
    path: Path

    @property
    def name(self) -> str:
        return f"{self.runtime}/{self.lane}/{self.split}"

    def read(self) -> "ReportView":
        head = stored.head(self.path)
        state: State = "not rerun" if head["sealed"] and not os.environ.get(HOLDOUT_KEY) else ""
        return ReportView(self.runtime, self.lane, self.split, self.path, head, state, withheld=head["sealed"])


@dataclass(frozen=True)
class ReportView(Place):
    """One report, and how far it can be trusted today."""

    head: Head
    state: State = ""
    reason: str = ""
    withheld: bool = False
    """Its split is sealed, so no case may be shown, even from a report older than the seal."""

    @property
    def marks(self) -> list[str]:
        """What a reader should know beside its figures."""
        return list(filter(None, [self.state, cut_off(self.head)]))

    @property
    def note(self) -> str:
        return f"{self.state}: {self.reason}" if self.reason else self.state

    def estimate(self, metric: str, grouping: str = "", group: str = "") -> Estimate | None:
        """Over the whole split, or in one group. None where no case has a part in the metric."""
        part = self.head["groups"].get(grouping, {}).get(group) if grouping else self.head
        evidence = part["evidence"].get(metric) if part else None
        if not evidence or not evidence["of"]:
            return None
        threshold = self.head["thresholds"].get(floor_name(metric, grouping, group) if grouping else metric, {})
        tone = {True: "none" if self.state else "pass", False: "fail", None: "none"}[threshold.get("met")]
        tone = "stale" if self.state == "out of date" else tone
        interval = None if evidence["low"] is None else (evidence["low"], evidence["high"])
        return Estimate(total_of(evidence) / evidence["of"], evidence.get("count"), evidence["of"], interval, tone)

    def threshold(self, metric: str) -> Threshold | None:
        limit = self.head["thresholds"].get(metric)
        return limit and (at_least(str(limit["min"])) if "min" in limit else at_most(str(limit["max"])))

    def rows(self) -> Iterator[Row]:
        """Raises Unreadable, also when rows are missing."""
        if self.withheld:
            return
        seen = 0
        for row in stored.rows(self.path):
            seen += 1
            if not {"error", "groups", "expected", "why", "words"} <= row.keys():
                raise stored.Unreadable(self.path, f"line {seen + 1} is damaged")
            yield row
        if seen != self.head["n"]:
            raise stored.Unreadable(self.path, f"it holds {seen:,} of its {self.head['n']:,} cases")


def places(results: Path) -> list[Place]:
    """By runtime, lane and split."""
    found = [
        Place(path.parent.parent.name, f"{path.parent.name}/{path.name.removesuffix(f'_{split}.json')}", split, path)
        for split in SPLITS
        for path in results.glob(f"*/*/*_{split}.json")
    ]
    found = [
        place for place in found if place.path not in ownership.foreign_reports(results, place.runtime, place.lane)
    ]
    return sorted(found, key=lambda place: (place.runtime, place.lane, SPLITS.index(place.split)))


def last_exchanges(row: Row) -> Iterator[tuple[str, str, str]]:
    """Each conversation's name, its last turn, and the reply to that."""
    for record in row["conversations"]:
        replies = record["replies"]
        reply = as_graded(replies[-1]).surface if replies else f"(runtime error: {record.get('error')})"
        yield record.get("name", ""), record["turns"][-1], reply
