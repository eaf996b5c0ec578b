"""Scores one case from the replies at hand, as a row of a report."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import orjson

from lanes.reports.stored import Row
from lanes.reports.tally import not_measured
from lanes.types.lane import COINCIDENCE, REPLAY, Case, Heard, Lane, Score
from lanes.types.reply import Reply
from lanes.types.runtime import Runtime

Lookup = Callable[[bytes, int], bytes | str]
"""From a conversation as JSON and which replay it is, to its replies as JSON or the word for its error."""


def is_replayed(lane: Lane, runtime: Runtime) -> bool:
    return runtime.deterministic and any(REPLAY in needs for needs in lane.needs.values())


def groups_of(lane: Lane, case: Case) -> dict[str, str]:
    return {name: str(case[name]) for name in lane.groupings if case.get(name) not in (None, "")}


def _reply(fields: dict[str, Any]) -> Reply:
    """`Reply(**fields)` at a fifth of the cost. The class's defaults stand in for the fields that are absent."""
    reply = object.__new__(Reply)
    reply.__dict__.update(fields)
    return reply


def _trace(reply: dict[str, Any]) -> object:
    """What two replays must agree on. Without a trace hash, the whole reply stands in."""
    return (reply["trace_hash"], reply["surface"], reply.get("walk_surface")) if "trace_hash" in reply else reply


class RowBuilder:
    """Makes rows, and notes what the report must say about all of them."""

    def __init__(self, lane: Lane, runtime: Runtime, replies: Lookup, baseline: Lookup | None) -> None:
        self._lane, self._signals, self._baseline = lane, runtime.signals, baseline
        self._replayed = is_replayed(lane, runtime)
        self._sources = [("replies", "error", replies, 0)]
        self._sources += [("replay", "error", replies, 1)] if self._replayed else []
        self._sources += [("baseline", "baseline_error", baseline, 0)] if baseline else []
        self.unmeasured = not_measured(lane, {*runtime.signals, *([REPLAY] if runtime.deterministic else [])})
        self.replies_digest = hashlib.sha256()
        self.truncated = 0
        self.baseline_errors = 0

    def _records(self, conversations: list[list[str]]) -> list[Row]:
        """All that rescoring needs. A replay is written out only when it differs, and an error as its word."""
        records = []
        for turns in conversations:
            asked = orjson.dumps(turns)
            record: Row = {"turns": turns, "replies": []}
            first = None
            for field, error_field, lookup, replay in self._sources:
                found = lookup(asked, replay)
                if isinstance(found, str):
                    record.setdefault(error_field, found)
                    found = found.encode()
                elif not replay or found != first:
                    record[field] = orjson.loads(found)
                    if field == "replies":
                        first = found
                        if b'"truncated":true' in found:
                            self.truncated += sum(reply.get("truncated", False) for reply in record[field])
                self.replies_digest.update(found)
            records.append(record)
        return records

    def _heard(self, records: list[Row]) -> Heard | str:
        """Or the word for the first error."""
        replies = []
        agrees: bool | None = self._replayed or None
        for record in records:
            if "error" in record:
                return str(record["error"])
            if "replay" in record and list(map(_trace, record["replies"])) != list(map(_trace, record["replay"])):
                agrees = False
            replies.append(list(map(_reply, record["replies"])))
        return Heard(replies, self._signals, agrees)

    def _unanswered(self, case: Case, error: str) -> Score:
        lane = self._lane
        checks = lane.unanswered(case) if lane.unanswered else dict.fromkeys(lane.metrics, False)
        checks = {name: None if name in self.unmeasured else check for name, check in checks.items()}
        return Score(False, checks, f"runtime error: {error}")

    def _coincidence(self, case: Case, records: list[Row]) -> bool | None:
        if any("baseline_error" in record for record in records):
            self.baseline_errors += 1
            return None
        replies = [list(map(_reply, record["baseline"])) for record in records]
        return self._lane.refuses(case, replies) if self._lane.refuses else None

    def rows(self, cases: Sequence[Case]) -> list[Row]:
        """Goes through the cases one stage at a time, which runs faster than one case at a time."""
        lane = self._lane
        names = [(case["id"], groups_of(lane, case)) for case in cases]
        asked = [self._records(lane.conversations(case)) for case in cases]
        heard = list(map(self._heard, asked))
        scores = [
            self._unanswered(case, it) if isinstance(it, str) else lane.score(case, it)
            for case, it in zip(cases, heard, strict=True)
        ]
        rows = []
        for case, (id, groups), records, it, score in zip(cases, names, asked, heard, scores, strict=True):
            passed, checks, why, words = score
            if lane.labels:
                for record, label in zip(records, lane.labels(case), strict=True):
                    record["name"] = label
            if lane.refuses:
                checks[COINCIDENCE] = self._coincidence(case, records) if self._baseline else None
            rows.append(
                {
                    "checks": checks,
                    "conversations": records,
                    "error": it if isinstance(it, str) else None,
                    "expected": lane.expected(case),
                    "groups": groups,
                    "id": id,
                    "passed": passed,
                    "why": why,
                    "words": words,
                }
            )
        return rows

    def row(self, case: Case) -> Row:
        return self.rows([case])[0]
