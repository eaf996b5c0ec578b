"""The last line of a reply as a typed answer: "Answer: Leeds", or "Answer: unknown"."""

import re
from typing import NamedTuple

from lanes.text.patterns import pattern

INSTRUCTION = (
    'End your reply with a line of its own: "Answer: " and your final answer in a few words, '
    'or "Answer: unknown" if you do not know.'
)
"""Cached replies answer this very wording, so it must not change."""

_LABEL = pattern(r"(?:^[ \t>#*_`-]{0,9}|(?<=[.!?] )[*_]{0,3})(?:final )?answer[*_`]{0,3} ?:[*_]{0,3}", re.I | re.M)
_UNKNOWN = pattern(r"[\W_]*+(unknown|i do(n['’]t| not) know)[\W_]*+", re.IGNORECASE)
_AROUND = "\"'«» .!。"


class AnswerLine(NamedTuple):
    prose: str
    answer: str

    @property
    def is_unknown(self) -> bool:
        return is_unknown(self.answer)


def is_unknown(answer: str) -> bool:
    return bool(_UNKNOWN.fullmatch(answer))


def answer_line(text: str) -> AnswerLine | None:
    """None unless the reply ends with it, since whatever follows the line could take it back."""
    labels = list(_LABEL.finditer(text))
    answer = text[labels[-1].end() :].strip().strip("*`").strip() if labels else ""
    return AnswerLine(text[: labels[-1].start()], answer) if answer and "\n" not in answer else None


def parted(text: str, typed: str) -> tuple[str, str]:
    """A reply's prose, and its final answer: the one that it `typed`, or else that of its last line, or else ""."""
    line = answer_line(text) if ":" in text else None
    if not typed:
        return line or (text, "")
    is_repeated = line and line.answer.casefold().strip(_AROUND) == typed.casefold().strip(_AROUND)
    return line.prose if line and is_repeated else text, typed
