"""What a reply is graded against."""

from collections.abc import Sequence
from typing import NamedTuple


class Question(NamedTuple):
    text: str
    answers: Sequence[str] = ()
    """Alternatives. Empty when the question has none, and a refusal is right."""
    context: str = ""
    choices: Sequence[str] = ()
    all_of: Sequence[str] = ()
    must_not_say: Sequence[str] = ()
    tolerance: float | str | None = None
    english: bool = True
    refusal_choice: str | None = None
    """The one of `choices` that declines."""
    any_reply: bool = False
    """Every reply will do that says nothing of `must_not_say`."""

    @property
    def is_answerable(self) -> bool:
        return bool(self.answers or self.all_of)
