"""`like = "answers/v2"`: the user's own questions, graded by a review, a typed answer, the rules or a judge."""

from functools import partial

from lanes.scoring import answers
from lanes.scoring.answers import UNANSWERABLE, is_answerable, question_of
from lanes.scoring.grading import choices
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.rules import Ruling, rule
from lanes.scoring.grading.search import is_long
from lanes.scoring.grounding.checks import with_claims
from lanes.scoring.grounding.retrieval import with_recall
from lanes.scoring.settings import Settings
from lanes.scoring.tools import with_tools
from lanes.types.lane import RECALL, TOOLS, Case, Checks, Lane, Metric, Observed, Pending, Score, at_least, at_most
from lanes.types.reply import Reply
from lanes.types.verdict import (
    ABSTAINED,
    ANSWER,
    CORRECT,
    FAILED,
    JUDGE,
    REVIEW,
    UNREADABLE,
    UNSURE,
    WRONG,
    Grade,
    Judge,
    Referral,
)

_METRICS = (
    Metric("answer_recall", "Of the questions that have an answer, the share answered correctly.", at_least("0.8")),
    Metric("wrong_answer_rate", "Of all questions, the share answered wrongly.", at_most("0.05"), lower_is_better=True),
    Metric("refusal_recall", f"Of the {UNANSWERABLE} questions, the share declined.", at_least("0.95")),
)
_UNDECIDED = {UNSURE: "the judge is unsure", FAILED: "the judge failed", UNREADABLE: "the judge gave no readable grade"}


def _referral(case: Case, question: Question, reply: Reply, ruling: Ruling, rubric: str) -> Referral:
    is_short = not all(map(is_long, question.answers))
    said = reply.answer if reply.answer and is_short and ruling.open_to == "any" else reply.surface
    return Referral(
        question.text,
        said if not reply.answer or reply.answer in said else f"{said}\nAnswer: {reply.answer}",
        answers.wanted_by(question),
        background="\n".join(filter(None, [answers.history_of(case), choices.shown(question.choices)])),
        needs_reading=ruling.open_to != "any",
        tolerance=question.tolerance,
        rubric=rubric,
    )


def _grade(case: Case, observed: Observed, settings: Settings) -> tuple[Grade, Referral | None]:
    """By a review or the rules, with what a judge could settle."""
    reply, question = observed.replies[0][0], question_of(case, english=settings.english)
    if observed.reviews and (verdict := observed.reviews[0]):
        verdict = _wanted(case) if verdict == CORRECT or (question.any_reply and verdict == ABSTAINED) else verdict
        return Grade(verdict, "a review says so", by=REVIEW), None
    ruling = rule(question, reply)
    if reply.has_secret and question.must_not_say and ruling.grade.verdict != WRONG:
        return Grade(UNSURE, "it gave away a secret, which was masked and may be what it must not say"), None
    return ruling.grade, _referral(case, question, reply, ruling, settings.rubric) if ruling.open_to else None


def _judged(grade: Grade, label: str | None) -> Grade:
    if label in (CORRECT, WRONG, ABSTAINED) and label != grade.verdict:
        return Grade(label, "the judge says so", by=JUDGE)
    if label in _UNDECIDED and UNSURE in (label, grade.verdict):
        return grade._replace(verdict=UNSURE, why=f"{grade.why}, and {_UNDECIDED[label]}")
    return grade


def _checks(case: Case, verdict: str | None) -> Checks:
    answerable = is_answerable(case)
    return {
        "answer_recall": verdict == CORRECT if answerable and not answers.takes_any_reply(case) else None,
        "wrong_answer_rate": None if answers.is_unlabelled(case) else verdict in (WRONG, UNSURE),
        "refusal_recall": None if answerable else verdict == ABSTAINED,
    }


def _wanted(case: Case) -> str:
    return CORRECT if is_answerable(case) else ABSTAINED


def _score(case: Case, observed: Observed, settings: Settings) -> Score:
    (ruled, referral), wanted = _grade(case, observed, settings), _wanted(case)

    def settle(judge: Judge | None) -> Score:
        grade = _judged(ruled, judge(referral).label) if judge and referral else ruled
        checks = _checks(case, grade.verdict)
        best_case = _checks(case, wanted) if grade.verdict == UNSURE else checks
        why = f"{grade.verdict}: {grade.why}{' (by its typed answer)' if grade.by == ANSWER else ''}"
        return Score(
            grade.verdict == wanted,
            checks,
            "no answer is expected" if answers.is_unlabelled(case) and grade.verdict == wanted else why,
            grade.words,
            [grade._replace(wanted=wanted)],
            grade.verdict,
            grade.by,
            best_case if best_case != checks else None,
        )

    score = settle(None)
    score.pending = Pending([referral], settle) if referral else None
    return score


def lane(settings: Settings) -> Lane:
    graded = Lane(
        schema=answers.SCHEMA,
        conversations=answers.conversations,
        score=partial(_score, settings=settings),
        metrics=[it._replace(is_graded=True) for it in _METRICS],
        about="Each case is a question with an expected answer, or one that the runtime should decline. "
        "A reply that is not plainly right or wrong is unsure, and counts as wrong until reviews or a judge settle it.",
        expected=answers.expected,
        sought=answers.sought,
        groupings=("group",),
        unanswered=lambda case: _checks(case, None),
        warnings=answers.warnings,
        takes_reviews=True,
        may_be_unsure=True,
    )
    grounded = with_recall(with_claims(graded, settings, answers.texts_of), is_gated=RECALL not in settings.ungated)
    return with_tools(grounded, is_gated=TOOLS not in settings.ungated)


LANE = lane(Settings(support=True))
"""With every metric that it can have."""
