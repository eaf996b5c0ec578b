"""The verdict on one reply, who gave it, and what a judge is asked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

CORRECT, WRONG, ABSTAINED, UNSURE = "correct", "wrong", "abstained", "unsure"
SUPPORTED, UNSUPPORTED = "supported", "unsupported"
FAILED, UNREADABLE = "error", "unreadable"
"""What stands for a judge's verdict when it gave none."""
REVIEW, ANSWER, RULES, JUDGE = "review", "answer", "rules", "judge"
"""Who decides: the first of these that speaks."""


class Grade(NamedTuple):
    verdict: str
    why: str
    words: Sequence[str] = ()
    by: str = RULES
    wanted: str = ""
    """The verdict that passes."""


class Referral(NamedTuple):
    """A reply that is put to a judge."""

    question: str
    reply: str
    answers: Sequence[str] = ()
    """Empty when the question has none."""
    passages: Sequence[str] = ()
    """If there are any, the judge is asked whether they support the reply, and not whether it is correct."""
    background: str = ""
    """The messages before the question, and the choices after it."""
    needs_reading: bool = False
    """Entailment cannot settle it: a reply entails an answer that it lists among rivals, for instance."""
    tolerance: float | str | None = None
    of: str = ""
    """The name of its conversation, in a case that has several."""

    @property
    def purpose(self) -> str:
        return f"{self.of} {'support' if self.passages else 'verdict'}".lstrip()


Judge = Callable[[Referral], str | None]
"""Gives a verdict or, for passages, SUPPORTED or UNSUPPORTED. None if it is not one that this judge can be asked."""
