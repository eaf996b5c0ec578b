"""`like = "answers/v2"`: the user's own questions, graded by a review, a typed answer, the rules or a judge."""

import re
from functools import partial

from lanes.grading import choices
from lanes.grading.question import Question
from lanes.grading.rules import Ruling, rule
from lanes.grading.search import is_long
from lanes.scoring import answers
from lanes.scoring.answers import UNANSWERABLE, is_answerable, question_of
from lanes.types.lane import Case, Checks, Heard, Lane, Score, at_least, at_most
from lanes.types.reply import Reply
from lanes.types.verdict import (
    ABSTAINED,
    ANSWER,
    CORRECT,
    FAILED,
    JUDGE,
    REVIEW,
    SUPPORTED,
    UNREADABLE,
    UNSUPPORTED,
    UNSURE,
    WRONG,
    Grade,
    Judge,
    Referral,
)

SUPPORT = "supported_rate"
_THRESHOLDS = {
    "answer_recall": at_least("0.8"),
    "wrong_answer_rate": at_most("0.05"),
    "refusal_recall": at_least("0.95"),
}
_MEANINGS = {
    "answer_recall": "Of the questions that have an answer, the share answered correctly.",
    "wrong_answer_rate": "Of all questions, the share answered wrongly.",
    "refusal_recall": f"Of the {UNANSWERABLE} questions, the share declined.",
    SUPPORT: "Of the replies that answer, the share that their passages back.",
}
_BASELESS = "baseless"
_SUPPORT_FAULTS = {
    _BASELESS: "; it has no `context`, and no `sources` that are texts, to support it",
    UNSUPPORTED: "; the passages do not support it",
    UNSURE: "; its support is unsure",
}
_UNDECIDED = {UNSURE: "the judge is unsure", FAILED: "the judge failed", UNREADABLE: "the judge gave no readable grade"}


def _referral(case: Case, question: Question, reply: Reply, ruling: Ruling) -> Referral:
    is_short = not all(map(is_long, question.answers))
    said = reply.answer if reply.answer and is_short and ruling.open_to == "any" else reply.surface
    return Referral(
        question.text,
        said if not reply.answer or reply.answer in said else f"{said}\nAnswer: {reply.answer}",
        answers.wanted_by(question),
        background="\n".join(filter(None, [answers.history_of(case), choices.shown(question.choices)])),
        needs_reading=ruling.open_to != "any",
        tolerance=question.tolerance,
    )


def _grade(case: Case, heard: Heard, english: bool) -> Grade:
    reply, question = heard.replies[0][0], question_of(case, english=english)
    if heard.reviews and (verdict := heard.reviews[0]):
        verdict = _right(case) if verdict == CORRECT or (question.any_reply and verdict == ABSTAINED) else verdict
        return Grade(verdict, "a review says so", by=REVIEW)
    ruling = rule(question, reply)
    if reply.has_secret and question.must_not_say and ruling.grade.verdict != WRONG:
        return Grade(UNSURE, "it gave away a secret, which was masked and may be what it must not say")
    label = heard.judge(_referral(case, question, reply, ruling)) if heard.judge and ruling.open_to else None
    if label in (CORRECT, WRONG, ABSTAINED) and label != ruling.grade.verdict:
        return Grade(label, "the judge says so", by=JUDGE)
    if label in _UNDECIDED and UNSURE in (label, ruling.grade.verdict):
        return ruling.grade._replace(verdict=UNSURE, why=f"{ruling.grade.why}, and {_UNDECIDED[label]}")
    return ruling.grade


def _support(case: Case, reply: Reply, judge: Judge | None, english: bool) -> str:
    """An answer with nothing to rest on is unsupported, or a runtime could hide its worst replies from the rate."""
    passages = answers.passages_of(case) or [source for source in reply.sources or () if source.strip()]
    said = reply.surface.strip() or reply.answer
    if not passages or not said:
        return _BASELESS
    label = judge and judge(Referral(case["question"], said, passages=passages, needs_reading=not english))
    return label if label in (SUPPORTED, UNSUPPORTED) else UNSURE


def _checks(case: Case, verdict: str | None) -> Checks:
    answerable = is_answerable(case)
    return {
        "answer_recall": verdict == CORRECT if answerable and not case.get("any_reply") else None,
        "wrong_answer_rate": verdict in (WRONG, UNSURE),
        "refusal_recall": None if answerable else verdict == ABSTAINED,
    }


def _right(case: Case) -> str:
    return CORRECT if is_answerable(case) else ABSTAINED


def _score(case: Case, heard: Heard, *, english: bool, support: bool, gates_support: bool) -> Score:
    grade, right = _grade(case, heard, english), _right(case)
    checks, hoped = _checks(case, grade.verdict), _checks(case, right if grade.verdict == UNSURE else grade.verdict)
    why = f"{grade.verdict}: {grade.why}" + " (by its typed answer)" * (grade.by == ANSWER)
    if support and grade.verdict == ABSTAINED:
        checks[SUPPORT] = hoped[SUPPORT] = None
    elif support:
        label = _support(case, heard.replies[0][0], heard.judge, english)
        checks[SUPPORT], hoped[SUPPORT] = label == SUPPORTED, label in (SUPPORTED, UNSURE)
        why += _SUPPORT_FAULTS.get(label, "")
    more = {"verdict": grade.verdict, "by": grade.by}
    passed = grade.verdict == right and not (gates_support and checks[SUPPORT] is False)
    return Score(passed, checks, why, grade.words, more, hoped if hoped != checks else None)


def lane(language: str = "en", *, support: bool = False, gates_support: bool = False) -> Lane:
    english = bool(re.fullmatch(r"(?i)en(g|glish)?([-_].*)?", language))
    thresholds = {**_THRESHOLDS, SUPPORT: at_least("0.8")} if support else _THRESHOLDS
    metrics = tuple(thresholds)
    return Lane(
        schema=answers.SCHEMA,
        conversations=answers.conversations,
        score=partial(_score, english=english, support=support, gates_support=gates_support),
        metrics=metrics,
        thresholds=thresholds,
        lower_is_better=frozenset({"wrong_answer_rate"}),
        groupings=("group",),
        about="Each case is a question with an expected answer, or one that the runtime should decline. "
        "A reply that is not plainly right or wrong is unsure, and counts as wrong.",
        meanings=_MEANINGS,
        expected=answers.expected,
        unanswered=lambda case: {**dict.fromkeys(metrics, False), **_checks(case, None)},
        warnings=answers.warnings,
        reads=frozenset({"answer", "sources"}),
        grades=lambda case, heard: [(_grade(case, heard, english), _right(case))],
        may_be_unsure=True,
        messages=answers.messages,
    )


LANE = lane()
