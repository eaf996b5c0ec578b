"""What an expected answer holds that is no answer: citation marks, or a refusal. The word lists are model-written."""

import re

from lanes.scoring.grading.question import Question
from lanes.scoring.grading.rules import rule
from lanes.text.citations import without_marks
from lanes.text.markup import plain
from lanes.text.patterns import pattern
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED

_DENIES = pattern(r"(?i)\b(no|not|cannot|unable|insufficient|out of|outside)\b|n['’]t\b")
_OF_KNOWING = pattern(
    r"(?i)\b(know|answer|answerable|information|context|documents?|documentation|passages?|sources?|text|knowledge"
    r"|mentioned|specified|stated|provided|determined?|answered|scope|help with)\b"
)


def without_citations(answer: str) -> str:
    """No right reply is bound to cite the same passage under the same number."""
    return without_marks(answer)


def is_refusal(answer: str, question: str) -> bool:
    """Only if it says that the answer is not known. "Not available" and "No, it is not stated" can be true."""
    said = plain(answer).replace("_", " ")
    if not (_DENIES.search(said) and _OF_KNOWING.search(said)) or re.match(r"(?i)no[,.]", said):
        return False
    return rule(Question(question), Reply(said)).grade.verdict == ABSTAINED
