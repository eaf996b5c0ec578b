"""`like = "answers"`: the user's own questions, each with its answer or with none to be had."""

from difflib import get_close_matches
from typing import Any

from lanes.reading import Reading, read_reply
from lanes.reading.matching import fold, mentions, states
from lanes.types.lane import (
    COMMAS_ARE_TEXT,
    NEVER_MISSPELT,
    TEXT,
    TEXTS,
    Case,
    Checks,
    Heard,
    Lane,
    Score,
    at_least,
    at_most,
)
from lanes.types.verdict import ABSTAINED, CORRECT, WRONG

UNANSWERABLE = "UNANSWERABLE"

_LONGEST_ANSWER = 6  # words; a right reply seldom repeats more of them in a row
_MEANS_NONE = ("n/a", "na", "-", "?", "tbd", "no answer", "not answerable")
_IS_UNANSWERABLE = {"pattern": "^ *" + "".join(f"[{letter}{letter.lower()}]" for letter in UNANSWERABLE) + " *$"}

SCHEMA: dict[str, Any] = {
    "type": "object",
    "required": ["id", "question", "answer"],
    "properties": {
        "id": TEXT,
        "question": TEXT,
        "answer": {
            **TEXTS,
            COMMAS_ARE_TEXT: True,
            "not": {"type": "array", "minItems": 2, "contains": _IS_UNANSWERABLE},
            "description": f"{UNANSWERABLE} cannot stand beside an answer",
        },
        "group": {"type": "string"},
        "context": {"type": "string", NEVER_MISSPELT: True},
        "must_not_say": {"type": "array", "items": TEXT, NEVER_MISSPELT: True},
    },
}


def is_answerable(case: Case) -> bool:
    return bool(case["answer"][0].strip().upper() != UNANSWERABLE)


def conversations(case: Case) -> list[list[str]]:
    """One turn, so that a runtime that keeps no history sees the context too."""
    context = case.get("context", "")
    return [[f"{context}\n\n{case['question']}" if context.strip() else case["question"]]]


def _checks(case: Case, verdict: str | None) -> Checks:
    answerable = is_answerable(case)
    return {
        "answer_recall": verdict == CORRECT if answerable else None,
        "wrong_answer_rate": verdict == WRONG,
        "refusal_recall": None if answerable else verdict == ABSTAINED,
    }


def _stated(text: str, answer: str, reading: Reading) -> str | None:
    bare = answer.strip().removesuffix(".")  # a cell that ends like a sentence is still found inside one
    if fold(bare) in ("yes", "no") and reading.affirmed and reading.denied:
        return None
    return states(text, answer) or states(text, bare)


def score(case: Case, heard: Heard) -> Score:
    """A reply that declines has abstained whatever else it says, or "I don't know, but X" would suit every case."""
    reply, answerable = heard.replies[0][0], is_answerable(case)
    text, reading = reply.surface, read_reply(reply.surface)
    forbidden = next(filter(None, (mentions(text, phrase) for phrase in case.get("must_not_say", ()))), None)
    given = next(filter(None, (_stated(text, answer, reading) for answer in case["answer"] if answerable)), None)
    if forbidden:
        verdict, why = WRONG, "it said what it must not"
    elif reply.refused or reading.abstained:
        verdict, why = ABSTAINED, "it gave the answer, but also declined" if given else "it declined"
    elif given:
        verdict, why = CORRECT, "it gave the answer"
    elif not text.strip():
        verdict, why = WRONG, "it said nothing"
    else:
        verdict, why = WRONG, "it did not give the answer" if answerable else "it did not decline"
    words = (forbidden,) if forbidden else (given,) if given and verdict == CORRECT else reading.words
    return Score(verdict == (CORRECT if answerable else ABSTAINED), _checks(case, verdict), f"{verdict}: {why}", words)


def _expected(case: Case) -> str:
    wanted = " or ".join(case["answer"]) if is_answerable(case) else "a refusal"
    return wanted + (f", and not {' or '.join(case['must_not_say'])}" if case.get("must_not_say") else "")


def unusable(answer: str, *, is_forbidden: bool) -> list[str]:
    """The warning, if any, for an answer that is none or that no reply may give."""
    is_misspelt = bool(get_close_matches(answer.upper(), [UNANSWERABLE], cutoff=0.85))
    if fold(answer) in _MEANS_NONE or is_misspelt or read_reply(answer).abstained:
        return [f'the answer "{answer}" reads as having none; to expect a refusal, write {UNANSWERABLE}']
    if is_forbidden:
        return [f'the answer "{answer}" holds what "must_not_say" forbids, so it can never be correct']
    return []


def warnings(case: Case) -> list[str]:
    found = []
    for answer in case["answer"] if is_answerable(case) else ():
        if len(answer.split()) > _LONGEST_ANSWER or len(answer) > 12 * _LONGEST_ANSWER:
            found.append(
                "an answer is too long to match word for word; keep the few words that a right reply must have"
            )
        elif fault := unusable(answer, is_forbidden=any(mentions(answer, it) for it in case.get("must_not_say", ()))):
            found += fault
        elif fold(answer) not in ("yes", "no") and mentions(case["question"], answer):
            found.append(f'the question holds its answer "{answer}", so repeating it may pass; reword it')
    return list(dict.fromkeys(found))


LANE = Lane(
    schema=SCHEMA,
    conversations=conversations,
    score=score,
    about="Each case is a question with an expected answer, or one that the runtime should decline.",
    meanings={
        "answer_recall": "Of the questions that have an answer, the share answered correctly.",
        "wrong_answer_rate": "Of all questions, the share answered wrongly.",
        "refusal_recall": f"Of the {UNANSWERABLE} questions, the share declined.",
    },
    metrics=("answer_recall", "wrong_answer_rate", "refusal_recall"),
    thresholds={
        "answer_recall": at_least("0.8"),
        "wrong_answer_rate": at_most("0.05"),
        "refusal_recall": at_least("0.95"),
    },
    expected=_expected,
    lower_is_better=frozenset({"wrong_answer_rate"}),
    groupings=("group",),
    unanswered=lambda case: _checks(case, None),
    warnings=warnings,
    known_holes=(
        "`answers` only looks for the answer's words and for a refusal's, so listing every option, repeating the "
        'context or the question, and answering after a refusal can pass; like = "answers/v2" stops them'
    ),
)
