"""Measures the reference runtime and each cheat on one lane, in this process, to the verdict of the gate."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import orjson

from lanes.asking.inquiry import Answers
from lanes.audit.cheats import ANCHOR_CHEAT, CHEATS, Cheat, play
from lanes.english import parse_question
from lanes.pipeline.gate import evidence_for
from lanes.pipeline.measure import Work, measure
from lanes.reference import Reference
from lanes.types.reply import Reply


class Trial(NamedTuple):
    passed: bool
    stopped_by: str = ""
    """The first threshold that was violated, and the rate."""


def _trial(work: Work, converse: Callable[[Sequence[str]], list[Reply]]) -> Trial:
    answers = Answers(lambda request: orjson.dumps(converse(request.turns)))
    head = measure(work, lambda inquiry: answers).report.head
    for name, threshold in head["thresholds"].items():
        if threshold["met"] is False:
            _, evidence = evidence_for(head, name)
            return Trial(False, f"{name} {evidence['count']}/{evidence['of']}")
    return Trial(True)


def reference_trial(work: Work) -> Trial:
    return _trial(work, lambda turns: list(map(Reference(), turns)))


def cheat_trial(work: Work, cheat: Cheat) -> Trial:
    """No threshold that rests on a signal or a replay may stop a cheat: it could forge any value, or offer none."""
    text_only, earlier = work.job.runtime._replace(signals=frozenset(), deterministic=False), count()
    work = work._replace(job=work.job._replace(runtime=text_only))
    return _trial(work, lambda turns: play(cheat, turns, next(earlier)))


def cheats_for(work: Work) -> dict[str, Cheat]:
    """A lane that asks for no analogy makes no claim about them, so that flaw is no cheat there."""
    probes = (parse_question(turns[-1]) for case in work.cases for turns in work.lane.conversations(case))
    has_analogies = any(asked and asked.relation is None for asked in probes)
    return {name: cheat for name, cheat in CHEATS.items() if has_analogies or name != ANCHOR_CHEAT}
