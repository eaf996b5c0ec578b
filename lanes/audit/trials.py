"""Puts the reference runtime and each cheat through one lane, in this process, to the verdict of the gate."""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, NamedTuple

from lanes.audit.cheats import ANCHOR_CHEAT, CHEATS, Cheat, play
from lanes.english import parse_question
from lanes.pipeline.gate import evidence_for
from lanes.reference import Reference
from lanes.reports.rows import groups_of
from lanes.reports.tally import Tally, not_measured
from lanes.types.lane import REPLAY, Case, Heard, Lane
from lanes.types.reply import Reply
from lanes.types.runtime import SIGNALS

_SIGNALS = frozenset(SIGNALS)


class Trial(NamedTuple):
    passed: bool
    stopped_by: str
    """The first threshold that was violated, and the rate."""


def reference_trial(lane: Lane, cases: Iterable[Case]) -> Trial:
    def replies(conversations: list[list[str]]) -> list[list[Reply]]:
        return [list(map(Reference(), turns)) for turns in conversations]

    def hear(conversations: list[list[str]]) -> Heard:
        first = replies(conversations)
        return Heard(first, _SIGNALS, first == replies(conversations) if replayed else None)

    replayed = any(REPLAY in needs for needs in lane.needs.values())
    return _trial(lane, cases, hear, {})


def cheat_trial(lane: Lane, cases: Iterable[Case], cheat: Cheat) -> Trial:
    """No threshold that rests on a signal may stop a cheat: it could forge any value, or leave the signal out."""
    earlier = count()

    def hear(conversations: list[list[str]]) -> Heard:
        return Heard([play(cheat, turns, next(earlier)) for turns in conversations], _SIGNALS, True)

    return _trial(lane, cases, hear, not_measured(lane, ()))


def cheats_for(lane: Lane, cases: Iterable[Case]) -> dict[str, Cheat]:
    """A lane that asks for no analogy makes no claim about them, so that flaw is no cheat there."""
    probes = (parse_question(turns[-1]) for case in cases for turns in lane.conversations(case))
    has_analogies = any(asked and asked.relation is None for asked in probes)
    return {name: cheat for name, cheat in CHEATS.items() if has_analogies or name != ANCHOR_CHEAT}


def _trial(
    lane: Lane, cases: Iterable[Case], hear: Callable[[list[list[str]]], Heard], waived: Mapping[str, str]
) -> Trial:
    tally = Tally(lane, waived)
    for case in cases:
        tally.add(groups_of(lane, case), lane.score(case, hear(lane.conversations(case))).checks)
    summary = tally.summary()
    violated = (name for name, threshold in summary["thresholds"].items() if threshold["met"] is False)
    return Trial(summary["passed"], next((_rate(summary, name) for name in violated), ""))


def _rate(summary: dict[str, Any], threshold: str) -> str:
    _, evidence = evidence_for(summary, threshold)
    return f"{threshold} {evidence['count']}/{evidence['of']}"
