"""The verdict on one reply, who gave it, and what a judge is asked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

CORRECT, WRONG, ABSTAINED, UNSURE = "correct", "wrong", "abstained", "unsure"
SUPPORTED, UNSUPPORTED = "supported", "unsupported"
INVENTED, MISCITED = "invented", "miscited"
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


class Fault(Struct, omit_defaults=True, gc=False):
    """A claim that its grounds do not back, as a report holds it."""

    claim: str
    fault: str
    """INVENTED, MISCITED, UNSUPPORTED or UNSURE."""
    words: Sequence[str] = ()
    """Those of it that the grounds lack."""
    passage: str = ""
    """The part of the grounds that is closest to it."""
    conversation: int = 0
    reason: str = ""
    """The judge's."""


class Referral(NamedTuple):
    """A reply, or one claim of it, that is put to a judge."""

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
    """What tells it from the case's other referrals: the name of its conversation, and the number of its claim."""
    rubric: str = ""

    @property
    def purpose(self) -> str:
        return f"{self.of} {'support' if self.passages else 'verdict'}".lstrip()


class Judgement(NamedTuple):
    label: str | None = None
    """A verdict or, for passages, SUPPORTED or UNSUPPORTED. None if it is not one that this judge can be asked."""
    reason: str = ""


Judge = Callable[[Referral], Judgement]
