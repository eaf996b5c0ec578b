"""`like = "answers/v2"`: the user's own questions, graded by a review, a typed answer, the rules or a judge."""

import re
from functools import partial

from lanes.scoring import answers
from lanes.scoring.answers import UNANSWERABLE, is_answerable, question_of
from lanes.scoring.grading import choices
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.rules import Ruling, rule
from lanes.scoring.grading.search import is_long
from lanes.types.lane import Case, Checks, Lane, Metric, Observed, Pending, Score, at_least, at_most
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
_METRICS = (
    Metric("answer_recall", "Of the questions that have an answer, the share answered correctly.", at_least("0.8")),
    Metric("wrong_answer_rate", "Of all questions, the share answered wrongly.", at_most("0.05"), lower_is_better=True),
    Metric("refusal_recall", f"Of the {UNANSWERABLE} questions, the share declined.", at_least("0.95")),
)
_SUPPORT = Metric(SUPPORT, "Of the replies that answer, the share that their passages back.", at_least("0.8"))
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


def _grade(case: Case, observed: Observed, english: bool) -> tuple[Grade, Referral | None]:
    """By a review or the rules, with what a judge could settle."""
    reply, question = observed.replies[0][0], question_of(case, english=english)
    if observed.reviews and (verdict := observed.reviews[0]):
        verdict = _wanted(case) if verdict == CORRECT or (question.any_reply and verdict == ABSTAINED) else verdict
        return Grade(verdict, "a review says so", by=REVIEW), None
    ruling = rule(question, reply)
    if reply.has_secret and question.must_not_say and ruling.grade.verdict != WRONG:
        return Grade(UNSURE, "it gave away a secret, which was masked and may be what it must not say"), None
    return ruling.grade, _referral(case, question, reply, ruling) if ruling.open_to else None


def _judged(grade: Grade, label: str | None) -> Grade:
    if label in (CORRECT, WRONG, ABSTAINED) and label != grade.verdict:
        return Grade(label, "the judge says so", by=JUDGE)
    if label in _UNDECIDED and UNSURE in (label, grade.verdict):
        return grade._replace(verdict=UNSURE, why=f"{grade.why}, and {_UNDECIDED[label]}")
    return grade


def _support_referral(case: Case, reply: Reply, english: bool) -> Referral | None:
    """None for an answer with nothing to rest on."""
    passages = answers.passages_of(case) or [passage for passage in reply.passages if passage.strip()]
    said = reply.surface.strip() or reply.answer
    return Referral(case["question"], said, passages=passages, needs_reading=not english) if passages and said else None


def _support(referral: Referral | None, judge: Judge | None) -> str:
    """What is baseless is unsupported, or a runtime could hide its worst replies from the rate."""
    if referral is None:
        return _BASELESS
    label = judge(referral) if judge else None
    return label if label in (SUPPORTED, UNSUPPORTED) else UNSURE


def _checks(case: Case, verdict: str | None) -> Checks:
    answerable = is_answerable(case)
    return {
        "answer_recall": verdict == CORRECT if answerable and not case.get("any_reply") else None,
        "wrong_answer_rate": verdict in (WRONG, UNSURE),
        "refusal_recall": None if answerable else verdict == ABSTAINED,
    }


def _wanted(case: Case) -> str:
    return CORRECT if is_answerable(case) else ABSTAINED


def _score(case: Case, observed: Observed, *, english: bool, support: bool, gates_support: bool) -> Score:
    (ruled, of_verdict), wanted = _grade(case, observed, english), _wanted(case)
    may_answer = ruled.verdict != ABSTAINED or of_verdict
    of_support = _support_referral(case, observed.replies[0][0], english) if support and may_answer else None

    def settle(judge: Judge | None) -> Score:
        grade = _judged(ruled, judge(of_verdict)) if judge and of_verdict else ruled
        checks = _checks(case, grade.verdict)
        best_case = _checks(case, wanted if grade.verdict == UNSURE else grade.verdict)
        why = f"{grade.verdict}: {grade.why}{' (by its typed answer)' if grade.by == ANSWER else ''}"
        if support and grade.verdict == ABSTAINED:
            checks[SUPPORT] = best_case[SUPPORT] = None
        elif support:
            label = _support(of_support, judge)
            checks[SUPPORT], best_case[SUPPORT] = label == SUPPORTED, label in (SUPPORTED, UNSURE)
            why += _SUPPORT_FAULTS.get(label, "")
        passed = grade.verdict == wanted and not (gates_support and checks[SUPPORT] is False)
        grades = [grade._replace(wanted=wanted)]
        return Score(
            passed,
            checks,
            why,
            grade.words,
            grades,
            grade.verdict,
            grade.by,
            best_case if best_case != checks else None,
        )

    score = settle(None)
    if referrals := [referral for referral in (of_verdict, of_support) if referral]:
        score.pending = Pending(referrals, settle)
    return score


def lane(language: str = "en", *, support: bool = False, gates_support: bool = False) -> Lane:
    english = bool(re.fullmatch(r"(?i)en(g|glish)?([-_].*)?", language))
    return Lane(
        schema=answers.SCHEMA,
        conversations=answers.conversations,
        score=partial(_score, english=english, support=support, gates_support=gates_support),
        metrics=(*_METRICS, _SUPPORT) if support else _METRICS,
        about="Each case is a question with an expected answer, or one that the runtime should decline. "
        "A reply that is not plainly right or wrong is unsure, and counts as wrong.",
        expected=answers.expected,
        groupings=("group",),
        unanswered=lambda case: _checks(case, None),
        warnings=answers.warnings,
        takes_reviews=True,
        may_be_unsure=True,
    )


LANE = lane()
