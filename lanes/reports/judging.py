"""Turns what a lane refers to a judge into requests, and their replies into its verdict."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Protocol

import orjson

from lanes.project.config import NLI
from lanes.text.reasoning import as_graded
from lanes.types.reply import Reply
from lanes.types.runtime import Lookup, Request, Runtime
from lanes.types.verdict import FAILED, Judgement, Referral

METHODS = {NLI: "entailment"}
"""For a kind of runtime, the module in `grading` that asks it as a judge. Any other kind gets the prompt."""

Rulings = Callable[[tuple[str, int], Referral], Judgement]
"""From a case's id with the number of its sample, and its referral, to the judge's label and reason."""


class Method(Protocol):
    """How one sort of judge is asked."""

    def conversations(self, referral: Referral) -> list[tuple[str, ...]]:
        """None at all for a referral that it cannot settle."""

    def ruling(self, referral: Referral, replies: Sequence[Reply]) -> Judgement: ...


def _method(kind: str) -> Method:
    method: Method = import_module(f"lanes.scoring.grading.{METHODS.get(kind, 'prompt')}")
    return method


def requests(kind: str, referrals: Iterable[Referral]) -> Iterator[Request]:
    method = _method(kind)
    return (Request(turns) for referral in referrals for turns in method.conversations(referral))


def rulings(judge: Runtime, lookup: Lookup) -> Rulings:
    method = _method(judge.kind)

    def rule(_: object, referral: Referral) -> Judgement:
        found = [lookup(Request(turns)) for turns in method.conversations(referral)]
        if any(isinstance(replies, str) for replies in found):
            return Judgement(FAILED)
        return method.ruling(referral, [as_graded(orjson.loads(it)[-1]) for it in found]) if found else Judgement()

    return rule
