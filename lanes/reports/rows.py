"""Scores one case from the replies at hand, as a row of a report."""

import hashlib
from collections import Counter
from collections.abc import Collection
from copy import deepcopy
from typing import Any, NamedTuple

import orjson

from lanes.asking.telling import Teller
from lanes.grading.reasoning import as_graded
from lanes.project.reviews import Reviews
from lanes.reports.judging import Rulings
from lanes.reports.stored import Row
from lanes.reports.tally import not_measured
from lanes.runtimes.kinds import kind_of
from lanes.types.lane import COINCIDENCE, REPLAY, Case, Checks, Heard, Lane, Replies, Score
from lanes.types.runtime import Lookup, Request, Runtime
from lanes.types.verdict import FAILED, UNREADABLE, Referral

Transcript = dict[str, Any]
"""One conversation of a row."""
Scored = tuple[Row, Checks | None]
"""One sample of a case and, if it is unsure, its checks had it gone well."""

_JUDGE_FAULTS = {FAILED: "judge_errors", UNREADABLE: "judge_unreadable"}


class Source(NamedTuple):
    """Where one runtime's replies are found."""

    lookup: Lookup
    tell: Teller | None


def offered(runtime: Runtime) -> set[str]:
    return {*runtime.signals, *([REPLAY] if runtime.deterministic and kind_of(runtime.kind).replays else [])}


def is_replayed(lane: Lane, runtime: Runtime) -> bool:
    return REPLAY in offered(runtime) and any(REPLAY in needs for needs in lane.needs.values())


def groups_of(lane: Lane, case: Case) -> dict[str, str]:
    return {name: str(case[name]) for name in lane.groupings if case.get(name) not in (None, "")}


def _trace(reply: dict[str, Any]) -> object:
    """What two replays must agree on. Without a trace hash, the whole reply stands in."""
    return (reply["trace_hash"], reply["surface"], reply.get("walk_surface")) if "trace_hash" in reply else reply


def replies_of(transcripts: list[Transcript], field: str = "replies") -> Replies:
    return [list(map(as_graded, transcript[field])) for transcript in transcripts]


def _without(replies: bytes, fields: Collection[str]) -> bytes:
    kept = [{name: value for name, value in reply.items() if name not in fields} for reply in orjson.loads(replies)]
    return orjson.dumps(kept, option=orjson.OPT_SORT_KEYS)


class RowBuilder:
    """Makes rows, and notes what the report must say about all of them."""

    def __init__(
        self,
        lane: Lane,
        runtime: Runtime,
        replies: Source,
        baseline: Source | None = None,
        *,
        reviewed: Reviews | None = None,
        rulings: Rulings | None = None,
    ) -> None:
        self._reviewed, self._rulings, self._unread = reviewed, rulings, {"answer", "sources"} - lane.reads
        self._lane, self._signals, self._baseline = lane, runtime.signals, baseline
        self._replayed = is_replayed(lane, runtime)
        self._sources = [[("replies", "error", *replies, sample)] for sample in range(runtime.samples)]
        self._sources[0] += [("replay", "error", *replies, 1)] if self._replayed else []
        self._sources[0] += [("baseline", "baseline_error", *baseline, 0)] if baseline else []
        self._marks: set[str] = set()
        """The counts that the case in hand adds one to, however many of its samples give cause."""
        self.unmeasured = not_measured(lane, offered(runtime))
        self.replies_digest = hashlib.sha256()
        self.truncated = 0
        self.baseline_errors = 0
        self.counts: Counter[str] = Counter({"unsure": 0} if lane.may_be_unsure else ())
        """The report's fields that appear only where they apply."""

    def _transcript(self, case: Case, turns: list[str], number: int) -> Transcript:
        """All that rescoring needs. A replay is written out only when it differs, and an error as its word."""
        transcript: Transcript = {"turns": turns, "replies": []}
        for field, error_field, lookup, tell, sample in self._sources[number]:
            found = lookup(Request(tuple(turns), sample, tell(case, turns) if tell else ""))
            if isinstance(found, str):
                transcript.setdefault(error_field, found)
                found = found.encode()
            else:
                if self._unread and (b'"answer":' in found or b'"sources":' in found):
                    found = _without(found, self._unread)
                transcript[field] = orjson.loads(found)
            self.replies_digest.update(found)
        if transcript.get("replay") == transcript["replies"]:
            del transcript["replay"]
        for reply in transcript["replies"]:
            self.truncated += bool(reply.get("truncated"))
        return transcript

    def _replay_agrees(self, transcripts: list[Transcript]) -> bool:
        differing = (transcript for transcript in transcripts if "replay" in transcript)
        return all(list(map(_trace, it["replies"])) == list(map(_trace, it["replay"])) for it in differing)

    def _unanswered(self, case: Case, error: str) -> Score:
        lane = self._lane
        checks = lane.unanswered(case) if lane.unanswered else dict.fromkeys(lane.metrics, False)
        checks = {name: None if name in self.unmeasured else check for name, check in checks.items()}
        return Score(False, checks, f"runtime error: {error}")

    def _coincidence(self, case: Case, transcripts: list[Transcript]) -> bool | None:
        if any("baseline_error" in transcript for transcript in transcripts):
            self.baseline_errors += 1
            return None
        return self._lane.refuses(case, replies_of(transcripts, "baseline")) if self._lane.refuses else None

    def _score(self, case: Case, transcripts: list[Transcript], sample: int) -> Score:
        replies, agrees = replies_of(transcripts), self._replay_agrees(transcripts) if self._replayed else None
        if not (self._reviewed or self._rulings):
            return self._lane.score(case, Heard(replies, self._signals, agrees))
        found = self._reviewed.of(case, replies) if self._reviewed else []
        verdicts = [review["verdict"] if review else None for review in found]
        labels: dict[str, str] = {}

        def judge(referral: Referral) -> str | None:
            if label := self._rulings and self._rulings((case["id"], sample), referral):
                labels[referral.purpose] = label
            return label

        score = self._lane.score(case, Heard(replies, self._signals, agrees, verdicts, self._rulings and judge))
        self.counts.update(["reviews"] * sum(map(bool, verdicts)))
        self._marks.update(
            ["judged"] * bool(labels), (_JUDGE_FAULTS[it] for it in labels.values() if it in _JUDGE_FAULTS)
        )
        return score._replace(more={**score.more, "judge": labels}) if labels else score

    def lapsed_reviews(self) -> int:
        return self._reviewed.count_lapsed() if self._reviewed else 0

    def samples(self, case: Case) -> list[Scored]:
        if len(self._sources) == 1:
            found = [self._row(case, 0)]
        else:  # a user's scorer may change the case
            found = [self._row(deepcopy(case), sample) for sample in range(len(self._sources))]
        if self._marks:
            self.counts.update(self._marks)
            self._marks.clear()
        return found

    def _row(self, case: Case, sample: int) -> Scored:
        lane = self._lane
        id, groups = case["id"], groups_of(lane, case)  # before a user's scorer can change the case
        cluster = lane.cluster and case.get(lane.cluster)
        transcripts = [self._transcript(case, turns, sample) for turns in lane.conversations(case)]
        errors = [transcript["error"] for transcript in transcripts if "error" in transcript]
        score = self._unanswered(case, errors[0]) if errors else self._score(case, transcripts, sample)
        if lane.labels:
            for transcript, label in zip(transcripts, lane.labels(case), strict=True):
                transcript["name"] = label
        if lane.refuses:
            score.checks[COINCIDENCE] = self._coincidence(case, transcripts) if self._baseline and not sample else None
        row = {
            "checks": score.checks,
            "conversations": transcripts,
            "error": errors[0] if errors else None,
            "expected": lane.expected(case),
            "groups": groups,
            "id": id,
            "passed": score.passed,
            "why": score.why,
            "words": score.words,
        }
        if cluster not in (None, ""):
            row["cluster"] = str(cluster)
        if score.more:
            row.update(score.more)
            self._marks.update(["unsure"] * bool(score.hoped))
        return row, score.hoped
