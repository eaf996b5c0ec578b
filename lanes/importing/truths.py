"""What an expected answer holds that is no answer: citation marks, or a refusal. The word lists are model-written."""

import re

from lanes.grading.question import Question
from lanes.grading.rules import rule
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED

_NAMED = r"(?i:(?:doc(?:ument)?|source|ref|passage|chunk|citation)[ _:]{0,2}\d{1,4})"
_FILE = r"[^\[\]\n]{1,100}\.(?:pdf|md|txt|html?|docx?)(?:#[\w=]{1,20})?"
_ONE = rf"\[(?:\^?\d{{1,3}}|{_NAMED}|{_FILE})\](?!\()"
_SEVERAL = r"\[\d{1,3}(?:[,–-] ?\d{1,3}){1,20}\](?!\()"
_CITATION = re.compile(
    rf"(?:(?<=[.!?。]) ?(?:{_ONE}|{_SEVERAL})|(?<=[\w%)])(?<!\bis)(?<!\bare) {_ONE}|(?<=\S) ?【[^【】]{{1,40}}】$)"
    rf"(?:,? ?{_ONE})*+"
)
"""Brackets are the answer's own in "items[0]", "x = [4]" and "the interval [0, 1]"."""
_DENIES = re.compile(r"(?i)\b(no|not|cannot|unable|insufficient|out of|outside)\b|n['’]t\b")
_OF_KNOWING = re.compile(
    r"(?i)\b(know|answer|answerable|information|context|documents?|documentation|passages?|sources?|text|knowledge"
    r"|mentioned|specified|stated|provided|determined?|answered|scope|help with)\b"
)


def without_citations(answer: str) -> str:
    """No right reply is bound to cite the same passage under the same number."""
    return _CITATION.sub("", answer) if "[" in answer or "【" in answer else answer


def is_refusal(answer: str, question: str) -> bool:
    """Only if it says that the answer is not known. "Not available" and "No, it is not stated" can be true."""
    said = answer.replace("_", " ")
    if not (_DENIES.search(said) and _OF_KNOWING.search(said)) or re.match(r"(?i)no[,.]", said):
        return False
    return rule(Question(question), Reply(said)).grade.verdict == ABSTAINED
