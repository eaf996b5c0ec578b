"""Finds the fact behind a question that someone else has worded: the team, or a runtime."""

import re
from collections.abc import Iterable

from lanes.documents.index import Index
from lanes.documents.mentions import Mention
from lanes.generate.documents.facts import TEAM, WRITER, Asking
from lanes.generate.documents.questions import BLANK, known_words
from lanes.scoring.answers import is_answerable
from lanes.scoring.grading.search import GENERAL
from lanes.text.sameness import are_same
from lanes.text.stated import NAME, YEAR, Stated, values_in
from lanes.text.topics import topic_of
from lanes.types.lane import Case
from lanes.types.reply import Reply

_GENERAL = topic_of(" ".join(GENERAL))
_LONGEST = 50
"""In words."""
_OPEN_QUESTION = re.compile(
    r"(?i)\b(how (many|much|long|often|soon|far|old|big|large|early|late)|wh(at|en|ich|om?|ose))\b"
)


def _fit(question: str, mention: Mention) -> tuple[int, int]:
    """The words that they share: first those that tell something, then all."""
    shared = topic_of(question) & known_words(mention)
    return len(shared - _GENERAL), len(shared)


def _answering(question: str, answer: str, *, english: bool) -> list[Stated]:
    """Without the question's own values, and without the year of a date."""
    asked, found = values_in(question, english=english), values_in(answer, english=english)
    kept = [it for it in found if not (it.kind == YEAR and it.is_loose) and not any(are_same(it, at) for at in asked)]
    return list({it.key: it for it in kept}.values())


def _stating(index: Index, value: Stated) -> Iterable[Mention]:
    same = (it for it in index.with_number(value.number) if are_same(it.value, value))
    return [*index.facts.get(value.key, ()), *same]


def of_the_team(case: Case, index: Index) -> Asking | str:
    """For a case as `lanes import` reads it. Or why it cannot be asked."""
    if not (is_answerable(case) and case.get("answer")):
        return "it has no answer"
    if any(map(case.get, ("choices", "context", "history", "all_of"))):
        return "it has choices, a context, a history or a list of answers"
    question = case["question"]
    readings = [(it, _answering(question, answer, english=it)) for answer in case["answer"] for it in (True, False)]
    if not (
        values := [(english, found[0]) for english, found in readings if len(found) == 1 and not found[0].is_loose]
    ):
        has_any = any(found for _, found in readings)
        return (
            "its answer has several values, or a range" if has_any else "its answer is not a number, a date or a name"
        )
    stating = [
        it
        for english, value in values
        for it in _stating(index, value)
        if it.sentence.is_english == english or value.kind == NAME
    ]
    if not stating:
        return "the documents do not state its answer"
    best = max(stating, key=lambda it: (_fit(question, it), it.is_editable))
    telling, shared = _fit(question, best)
    if not telling and shared < 2:
        return "where the documents state its answer, they have none of its words"
    if not best.is_editable:
        return f"its answer cannot be edited soundly, in {best.sentence.file}"
    return Asking(best, question, TEAM, case["id"])


def prompt_for(asking: Asking) -> str:
    """It has the fact without its value, so a writer cannot give that away. Cached replies answer this very wording."""
    return (
        "A reader is to look one value up in a team's documents. Below is a draft of the reader's question, after the "
        f"headings of its section. It may be a sentence with {BLANK} for the value.\n\n{asking.question}\n\n"
        "Write it as one short, natural question, in the same language. Keep what tells it from similar questions. "
        "Do not answer it, and do not guess the value. Reply with the question alone."
    )


def of_the_writer(asking: Asking, reply: Reply) -> Asking | str:
    """Or why its wording will not do."""
    lines = (line.strip(" \t*\"'“”") for line in f"{reply.answer or ''}\n{reply.surface}".splitlines())
    question = next((re.sub(r"(?i)^(answer|question): *", "", it) for it in lines if it.endswith(("?", "？"))), "")
    if not question or reply.truncated or BLANK in question or len(question.split()) > _LONGEST:
        return "it is not one short question"
    if asking.mention.sentence.is_english and not _OPEN_QUESTION.search(question):
        return "it does not ask for a value"
    telling, shared = _fit(question, asking.mention)
    if not telling or 2 * shared < len(topic_of(question) - _GENERAL):
        return "it is about something else"
    return asking._replace(question=question, worded_by=WRITER)
