"""The user's own questions as cases: their fields, how each is asked, and what it expects."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from lanes.scoring.grading import choices
from lanes.scoring.grading.forbidden import forbidden
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.search import wanted_terms
from lanes.scoring.reading import read_reply
from lanes.scoring.reading.matching import fold
from lanes.system.text import clip
from lanes.types.lane import COMMAS_ARE_TEXT, FAULTS, NEVER_MISSPELT, ONE_OR_MANY, TEXT, TEXTS, Case, Conversation

UNANSWERABLE = "UNANSWERABLE"

_ROLES = ("user", "assistant", "system")
_OF_AN_ANSWER = ("answer", "all_of", "choices")
_MEANS_NONE = ("n/a", "na", "-", "?", "tbd", "no answer", "not answerable")
_IS_UNANSWERABLE = {"pattern": "^ *" + "".join(f"[{letter}{letter.lower()}]" for letter in UNANSWERABLE) + " *$"}


def is_answerable(case: Case) -> bool:
    return "answer" not in case or case["answer"][0].strip().upper() != UNANSWERABLE


def takes_any_reply(case: Case) -> bool:
    """It says so, or it expects only tools."""
    return bool(case.get("any_reply", "expected_tools" in case and case.keys().isdisjoint(_OF_AN_ANSWER)))


def is_unlabelled(case: Case) -> bool:
    """Nothing says what a right reply is, so only its grounds and its tools can be checked."""
    return takes_any_reply(case) and not case.get("must_not_say")


def _choices(case: Case) -> Sequence[str]:
    return choices.unlettered(case.get("choices", ()))


def _faults(case: Case) -> Iterator[str]:
    """What a schema cannot say."""
    if "refusal_choice" in case and case["refusal_choice"] not in _choices(case):
        yield '"refusal_choice" is not in "choices"; give the text of the one that declines'
    elif takes_any_reply(case):
        if not case.keys().isdisjoint(_OF_AN_ANSWER):
            yield '"any_reply" cannot stand beside "answer", "all_of" or "choices"; keep one'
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
        "id": TEXT,
        "question": TEXT,
        "answer": {
            **TEXTS,
            COMMAS_ARE_TEXT: True,
            "not": {"type": "array", "minItems": 2, "contains": _IS_UNANSWERABLE},
            "description": f"{UNANSWERABLE} cannot stand beside an answer",
        },
        "group": {"type": "string"},
        "must_not_say": {"type": "array", "items": TEXT, NEVER_MISSPELT: True},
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
        "expected_sources": {"type": "array", "items": TEXT, COMMAS_ARE_TEXT: True, NEVER_MISSPELT: True},
        "expected_tools": {"type": "array", "items": TEXT, NEVER_MISSPELT: True},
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


def passages_of(case: Case) -> list[str]:
    context = case.get("context", "")
    return [passage for passage in ([context] if isinstance(context, str) else context) if passage.strip()]


def history_of(case: Case) -> str:
    return "\n".join(f"{message['role'].capitalize()}: {message['content']}" for message in case.get("history", ()))


def _asked(case: Case) -> str:
    question = "\n".join(filter(None, [case["question"], choices.shown(_choices(case))]))
    return "\n\n".join([*passages_of(case), question])


def conversations(case: Case) -> list[Conversation]:
    """One turn, so that a runtime that keeps no history sees it all."""
    asked, context = _asked(case), passages_of(case)
    if not case.get("history"):
        return [Conversation((asked,), context=context)]
    history = [{"role": message["role"], "content": message["content"]} for message in case["history"]]
    messages = [*history, {"role": "user", "content": asked}]
    return [Conversation((f"{history_of(case)}\n\n{asked}",), messages=messages, context=context)]


def texts_of(case: Case) -> list[str]:
    """The question and all that is offered or expected as its answer."""
    lists = (case.get(name) for name in ("choices", "answer", "all_of"))
    return [case["question"], *(text for it in lists if isinstance(it, list) for text in it)]


def question_of(case: Case, *, english: bool = True) -> Question:
    options, items = _choices(case), case.get("all_of") or ()
    wanted = case.get("answer", ()) if is_answerable(case) else ()
    if items is True:
        items, wanted = wanted, ()
    if options:
        wanted = [options[choices.named(answer, options)[0]] for answer in wanted]
    context = "\n\n".join(passages_of(case))
    limits = case.get("must_not_say", ()), case.get("tolerance"), english
    more = case.get("refusal_choice"), takes_any_reply(case)
    return Question(case["question"], wanted, context, options, items, *limits, *more)


def wanted_by(question: Question) -> list[str]:
    """The answers, as a judge and a person are shown them."""
    if question.all_of:
        return [
            f"{answer and f'{answer}, with '}all of: {'; '.join(question.all_of)}"
            for answer in question.answers or [""]
        ]
    lettered = dict(zip(question.choices, choices.shown(question.choices).split("\n"), strict=False))
    return [lettered.get(answer, answer) for answer in question.answers]


def _unusable(answer: str, *, is_forbidden: bool) -> list[str]:
    """The warning, if any, for an answer that is none or that no reply may give."""
    is_misspelt = bool(get_close_matches(answer.upper(), [UNANSWERABLE], cutoff=0.85))
    if fold(answer) in _MEANS_NONE or is_misspelt or read_reply(answer).abstained:
        return [f'the answer "{answer}" reads as having none; to expect a refusal, write {UNANSWERABLE}']
    if is_forbidden:
        return [f'the answer "{answer}" holds what "must_not_say" forbids, so it can never be correct']
    return []


def expected(case: Case) -> str:
    wanted = " or ".join(wanted_by(question_of(case))) or ("any reply" if takes_any_reply(case) else "a refusal")
    wanted += f", within {case['tolerance']}" if case.get("tolerance") else ""
    return wanted + (f", and not {' or '.join(case['must_not_say'])}" if case.get("must_not_say") else "")


def sought(case: Case) -> list[str]:
    question = question_of(case)
    return [*question.answers, *question.all_of, *question.must_not_say]


def warnings(case: Case) -> Sequence[str]:
    question, found = question_of(case), []
    for answer in () if question.choices else (*question.answers, *question.all_of):
        found += _unusable(answer, is_forbidden=bool(forbidden(answer, question.must_not_say)))
    if question.tolerance and not any(
        term.value for it in (*question.answers, *question.all_of) for term in wanted_terms(it)
    ):
        found.append('"tolerance" does nothing, since the answer has no number')
    return found
