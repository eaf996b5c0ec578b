"""Turns what a lane refers to a judge into requests, and their replies into its verdict."""

from collections.abc import Callable, Sequence
from typing import Protocol

import orjson

from lanes.grading.reasoning import as_graded
from lanes.project.config import NLI
from lanes.types.reply import Reply
from lanes.types.runtime import Lookup, Request, Runtime
from lanes.types.verdict import FAILED, Referral

Rulings = Callable[[tuple[str, int], Referral], str | None]
"""From a case's id with the number of its sample, and its referral, to the judge's label."""


class Method(Protocol):
    """How one sort of judge is asked."""

    def conversations(self, referral: Referral) -> list[tuple[str, ...]]:
        """None at all for a referral that it cannot settle."""

    def ruling(self, referral: Referral, replies: Sequence[Reply]) -> str: ...


def method_of(kind: str) -> Method:
    from lanes.grading import entailment, prompt

    return entailment if kind == NLI else prompt


def rulings(judge: Runtime, lookup: Lookup) -> Rulings:
    method = method_of(judge.kind)

    def rule(_: object, referral: Referral) -> str | None:
        found = [lookup(Request(turns)) for turns in method.conversations(referral)]
        if any(isinstance(replies, str) for replies in found):
            return FAILED
        return method.ruling(referral, [as_graded(orjson.loads(it)[-1]) for it in found]) if found else None

    return rule
