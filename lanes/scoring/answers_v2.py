"""`like = "answers/v2"`: the user's own questions, graded by a review, a typed answer, the rules or a judge."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from lanes.grading import choices
from lanes.grading.forbidden import forbidden
from lanes.grading.question import Question
from lanes.grading.rules import Ruling, rule
from lanes.grading.search import is_long, wanted_terms
from lanes.scoring import answers
from lanes.scoring.answers import UNANSWERABLE
from lanes.system.text import clip
from lanes.types.lane import (
    FAULTS,
    NEVER_MISSPELT,
    ONE_OR_MANY,
    TEXT,
    TEXTS,
    Case,
    Checks,
    Heard,
    Lane,
    Score,
)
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
_BASELESS = "baseless"
_SUPPORT_FAULTS = {
    _BASELESS: "; it has no `context`, and no `sources` that are texts, to support it",
    UNSUPPORTED: "; the passages do not support it",
    UNSURE: "; its support is unsure",
}
_ROLES = ("user", "assistant", "system")
_UNDECIDED = {UNSURE: "the judge is unsure", FAILED: "the judge failed", UNREADABLE: "the judge gave no readable grade"}


def is_answerable(case: Case) -> bool:
    return "answer" not in case or answers.is_answerable(case)


def _choices(case: Case) -> Sequence[str]:
    return choices.unlettered(case.get("choices", ()))


def _faults(case: Case) -> Iterator[str]:
    """What a schema cannot say."""
    if "refusal_choice" in case and case["refusal_choice"] not in _choices(case):
        yield '"refusal_choice" is not in "choices"; give the text of the one that declines'
    elif case.get("any_reply"):
        if not case.get("must_not_say") or not case.keys().isdisjoint(("answer", "all_of", "choices")):
            yield '"any_reply" needs "must_not_say", and cannot stand beside "answer", "all_of" or "choices"'
    elif "answer" not in case and not isinstance(case.get("all_of"), list):
        yield f'"answer" is missing; add it, or write {UNANSWERABLE} to expect a refusal'
    elif case.get("all_of") and ("choices" in case or not is_answerable(case)):
        yield f'"all_of" cannot stand beside "choices" or {UNANSWERABLE}; keep one'
    elif "choices" in case and is_answerable(case):
        for answer in case["answer"]:
            if not choices.named(answer, _choices(case)):
                last = choices.LETTERS[len(case["choices"]) - 1]
                yield f'the answer "{clip(answer, 60)}" is not in "choices"; give its text, or a letter, A to {last}'


SCHEMA: dict[str, Any] = {
    "type": "object",
    "required": ["id", "question"],
    "properties": {
        **answers.SCHEMA["properties"],
        "context": {"type": ["string", "array"], "items": {"type": "string"}, ONE_OR_MANY: True, NEVER_MISSPELT: True},
        "history": {
            "type": "array",
            "items": {
                "type": "object",
                "required": ["role", "content"],
                "properties": {"role": {"enum": list(_ROLES)}, "content": {"type": "string"}},
            },
            NEVER_MISSPELT: True,
        },
        "choices": {
            **TEXTS,
            "minItems": 2,
            "maxItems": len(choices.LETTERS),
            "uniqueItems": True,
            "description": "it needs two or more choices, each different",
            NEVER_MISSPELT: True,
        },
        "refusal_choice": TEXT,
        "any_reply": {"type": "boolean"},
        "all_of": {"type": ["array", "boolean"], "minItems": 1, "items": TEXT, NEVER_MISSPELT: True},
        "tolerance": {
            "type": ["number", "string"],
            "minimum": 0,
            "pattern": r"^ *([0-9]{1,30}(\.[0-9]{1,30})?|\.[0-9]{1,30}) *%? *$",
            "description": 'it must be a number like 0.5, or a share like "1%"',
        },
    },
    FAULTS: _faults,
}


def _passages(case: Case) -> list[str]:
    context = case.get("context", "")
    return [passage for passage in ([context] if isinstance(context, str) else context) if passage.strip()]


def _history(case: Case) -> str:
    return "\n".join(f"{message['role'].capitalize()}: {message['content']}" for message in case.get("history", ()))


def _asked(case: Case) -> str:
    question = "\n".join(filter(None, [case["question"], choices.shown(_choices(case))]))
    return "\n\n".join([*_passages(case), question])


def conversations(case: Case) -> list[list[str]]:
    """One turn, so that a runtime that keeps no history sees it all. A case of `answers` is asked in the same words."""
    return [["\n\n".join(filter(None, [_history(case), _asked(case)]))]]


def _messages(case: Case) -> list[dict[str, str]]:
    history = [{"role": message["role"], "content": message["content"]} for message in case.get("history", ())]
    return history and [*history, {"role": "user", "content": _asked(case)}]


def question_of(case: Case, *, english: bool = True) -> Question:
    options, items = _choices(case), case.get("all_of") or ()
    wanted = case.get("answer", ()) if is_answerable(case) else ()
    if items is True:
        items, wanted = wanted, ()
    if options:
        wanted = [options[choices.named(answer, options)[0]] for answer in wanted]
    context = "\n\n".join(_passages(case))
    limits = case.get("must_not_say", ()), case.get("tolerance"), english
    more = case.get("refusal_choice"), case.get("any_reply", False)
    return Question(case["question"], wanted, context, options, items, *limits, *more)


def _wanted(question: Question) -> list[str]:
    """The answers, as a judge and a person are shown them."""
    if question.all_of:
        return [
            f"{answer and f'{answer}, with '}all of: {'; '.join(question.all_of)}"
            for answer in question.answers or [""]
        ]
    lettered = dict(zip(question.choices, choices.shown(question.choices).split("\n"), strict=False))
    return [lettered.get(answer, answer) for answer in question.answers]


def _referral(case: Case, question: Question, reply: Reply, ruling: Ruling) -> Referral:
    is_short = not all(map(is_long, question.answers))
    said = reply.answer if reply.answer and is_short and ruling.open_to == "any" else reply.surface
    return Referral(
        question.text,
        said if not reply.answer or reply.answer in said else f"{said}\nAnswer: {reply.answer}",
        _wanted(question),
        background="\n".join(filter(None, [_history(case), choices.shown(question.choices)])),
        needs_reading=ruling.open_to != "any",
        tolerance=question.tolerance,
    )


def _grade(case: Case, heard: Heard, english: bool) -> Grade:
    reply, question = heard.replies[0][0], question_of(case, english=english)
    if heard.reviews and (verdict := heard.reviews[0]):
        verdict = _right(case) if verdict == CORRECT or (question.any_reply and verdict == ABSTAINED) else verdict
        return Grade(verdict, "a review says so", by=REVIEW)
    ruling = rule(question, reply)
    label = heard.judge(_referral(case, question, reply, ruling)) if heard.judge and ruling.open_to else None
    if label in (CORRECT, WRONG, ABSTAINED) and label != ruling.grade.verdict:
        return Grade(label, "the judge says so", by=JUDGE)
    if label in _UNDECIDED and UNSURE in (label, ruling.grade.verdict):
        return ruling.grade._replace(verdict=UNSURE, why=f"{ruling.grade.why}, and {_UNDECIDED[label]}")
    return ruling.grade


def _support(case: Case, reply: Reply, judge: Judge | None, english: bool) -> str:
    """An answer with nothing to rest on is unsupported, or a runtime could hide its worst replies from the rate."""
    passages = _passages(case) or [source for source in reply.sources or () if source.strip()]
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


def _expected(case: Case) -> str:
    wanted = " or ".join(_wanted(question_of(case))) or ("any reply" if case.get("any_reply") else "a refusal")
    wanted += f", within {case['tolerance']}" if case.get("tolerance") else ""
    return wanted + (f", and not {' or '.join(case['must_not_say'])}" if case.get("must_not_say") else "")


def _warnings(case: Case) -> Sequence[str]:
    question, found = question_of(case), []
    for answer in () if question.choices else (*question.answers, *question.all_of):
        found += answers.unusable(answer, is_forbidden=bool(forbidden(answer, question.must_not_say)))
    if question.tolerance and not any(
        term.value for it in (*question.answers, *question.all_of) for term in wanted_terms(it)
    ):
        found.append('"tolerance" does nothing, since the answer has no number')
    return found


def lane(language: str = "en", *, support: bool = False, gates_support: bool = False) -> Lane:
    english = bool(re.fullmatch(r"(?i)en(g|glish)?([-_].*)?", language))
    metrics = answers.LANE.metrics + (SUPPORT,) * support
    return answers.LANE._replace(
        schema=SCHEMA,
        conversations=conversations,
        score=partial(_score, english=english, support=support, gates_support=gates_support),
        metrics=metrics,
        about=f"{answers.LANE.about} A reply that is not plainly right or wrong is unsure, and counts as wrong.",
        meanings={**answers.LANE.meanings, SUPPORT: "Of the replies that answer, the share that their passages back."},
        expected=_expected,
        unanswered=lambda case: {**dict.fromkeys(metrics, False), **_checks(case, None)},
        warnings=_warnings,
        known_holes="",
        reads=frozenset({"answer", "sources"}),
        grades=lambda case, heard: [(_grade(case, heard, english), _right(case))],
        may_be_unsure=True,
        messages=_messages,
    )


LANE = lane()
