"""Scores one case from the replies at hand, as a row of a report."""

import hashlib
from collections.abc import Callable
from typing import Any

import orjson

from lanes.reply import Reply
from lanes.reports.tally import not_measured
from lanes.runtimes.settings import Runtime
from lanes.scoring.lane import COINCIDENCE, REPLAY, Case, Heard, Lane, Score

Row = dict[str, Any]

Lookup = Callable[[bytes, int], bytes | str]
"""From a conversation as JSON and which replay it is, to its replies as JSON or the word for its error."""


def is_replayed(lane: Lane, runtime: Runtime) -> bool:
    return runtime.deterministic and any(REPLAY in needs for needs in lane.needs.values())


def groups_of(lane: Lane, case: Case) -> dict[str, str]:
    return {name: str(case[name]) for name in lane.groupings if case.get(name) not in (None, "")}


def _trace(reply: dict[str, Any]) -> object:
    """What two replays must agree on. Without a trace hash, the whole reply stands in."""
    return (reply["trace_hash"], reply["surface"], reply.get("walk_surface")) if "trace_hash" in reply else reply


class Scorer:
    """Makes rows, and notes what the report must say about all of them."""

    def __init__(self, lane: Lane, runtime: Runtime, replies: Lookup, baseline: Lookup | None) -> None:
        self._lane, self._signals, self._replies, self._baseline = lane, runtime.signals, replies, baseline
        self._replayed = is_replayed(lane, runtime)
        self.unmeasured = not_measured(lane, {*runtime.signals, *([REPLAY] if runtime.deterministic else [])})
        self.replies_digest = hashlib.sha256()
        self.truncated = 0
        self.baseline_errors = 0

    def _fetch(self, lookup: Lookup, turns: bytes, replay: int) -> Any:
        """A list of replies, or an error's word."""
        found = lookup(turns, replay)
        if isinstance(found, str):
            self.replies_digest.update(found.encode())
            return found
        self.replies_digest.update(found)
        return orjson.loads(found)

    def _conversation(self, turns: list[str]) -> Row:
        """Holds all that rescoring needs. A replay is written out only when it differs, and errors as their word."""
        asked = orjson.dumps(turns)
        record = {"turns": turns, "replies": self._fetch(self._replies, asked, 0)}
        if self._replayed and (replay := self._fetch(self._replies, asked, 1)) != record["replies"]:
            record["replay"] = replay
        if self._baseline:
            record["baseline"] = self._fetch(self._baseline, asked, 0)
        for field in ("replies", "replay", "baseline"):
            if type(record.get(field)) is str:
                record.setdefault("baseline_error" if field == "baseline" else "error", record.pop(field))
        record.setdefault("replies", [])
        return record

    def _score(self, case: Case, records: list[Row]) -> Score:
        agrees = None
        if self._replayed:
            differing = (record for record in records if "replay" in record)
            agrees = all(list(map(_trace, it["replies"])) == list(map(_trace, it["replay"])) for it in differing)
        replies = [[Reply(**reply) for reply in record["replies"]] for record in records]
        return self._lane.score(case, Heard(replies, self._signals, agrees))

    def _unanswered(self, case: Case, error: str) -> Score:
        lane = self._lane
        checks = lane.unanswered(case) if lane.unanswered else dict.fromkeys(lane.metrics, False)
        checks = {name: None if name in self.unmeasured else check for name, check in checks.items()}
        return Score(False, checks, f"runtime error: {error}")

    def _coincidence(self, case: Case, records: list[Row]) -> bool | None:
        if not self._baseline or not self._lane.refuses:
            return None
        if any("baseline_error" in record for record in records):
            self.baseline_errors += 1
            return None
        return self._lane.refuses(case, [[Reply(**reply) for reply in record["baseline"]] for record in records])

    def row(self, case: Case) -> Row:
        lane = self._lane
        id, groups = case["id"], groups_of(lane, case)
        records = [self._conversation(turns) for turns in lane.conversations(case)]
        error = None
        for record in records:
            error = error or record.get("error")
            for reply in record["replies"]:
                self.truncated += reply.get("truncated", False)
        if lane.labels:
            for record, label in zip(records, lane.labels(case), strict=True):
                record["name"] = label
        passed, checks, why, words = self._unanswered(case, error) if error else self._score(case, records)
        if lane.refuses:
            checks[COINCIDENCE] = self._coincidence(case, records)
        return {
            "id": id,
            "passed": passed,
            "error": error,
            "groups": groups,
            "conversations": records,
            "expected": lane.expected(case),
            "checks": checks,
            "why": why,
            "words": words,
        }
