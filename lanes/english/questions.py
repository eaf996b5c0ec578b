"""Reads what, yes/no and analogy questions."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lanes.english.relations import AFTER_IS, BASE, FINITE, IS, SAME_AS, third_person
from lanes.english.statements import parse_statement
from lanes.english.words import ARTICLES, PREPOSITIONS, complement, find, is_plain, is_question, name_of, words_of

_FURTHEST = re.compile(r"\b(?:ultimately|at the end of the chain|in the (?:most general|broadest) terms)\b")
_ANALOGY = re.compile(r"(.+?) is to (.+?) as (.+) is to what")
_SAME = re.compile(r"are (.+) and (.+?) (?:the same(?: thing)?|identical|equivalent|interchangeable|synonyms)")
_WHETHER = re.compile(r"(?:is it (?:true|the case) that|does it follow that|(?:tell me|say) (?:whether|if)) (.+)")
_WHAT = re.compile(r"(?:what|where|whom?|which \S+) (does|do|can|is|are) (.+)")
_ECHO = re.compile(r"(?:tell me|say) what (.+)|(.+) what")
_GAP = "\0"
"""Stands for the missing object, so that a question in a statement's word order can be read as one."""


class Asked(NamedTuple):
    """A question. Names and relations are case-folded."""

    form: Literal["what", "yes_no", "analogy"]
    relation: str | None
    """None when the question names none: "A is to B as C is to what?"."""
    subject: str
    """The first name: A, in an analogy."""
    object: str | None = None
    counterpart: str | None = None
    """C, in "What does A cause in C?" and "A is to B as C is to what?"."""
    furthest: bool = False
    """Whether it asks for the end of the chain alone, as "ultimately" does."""


def parse_question(text: str) -> Asked | None:
    return next(readings(text), None)


def readings(text: str) -> Iterator[Asked]:
    """Every way to read the question, likeliest first. Where one name ends may depend on which names exist."""
    words = [word.casefold() for word in words_of(text)]
    if not is_question(text) or not is_plain([word for word in words if word not in ("if", "whether")]):
        return
    plain, furthest = _FURTHEST.subn("", " ".join(words).replace("directly or indirectly", ""))
    for asked in _readings(" ".join(plain.split())):
        yield asked._replace(furthest=bool(furthest))


def _readings(text: str) -> Iterator[Asked]:
    first, *rest = text.split() or [""]
    if match := _ANALOGY.fullmatch(text):
        a, b, c = (name_of(part.split()) for part in match.groups())
        yield Asked("analogy", None, a, b, c)
    elif match := _SAME.fullmatch(text):
        yield Asked("yes_no", SAME_AS, name_of(match[1].split()), name_of(match[2].split()))
    elif match := _WHETHER.fullmatch(text):
        if fact := parse_statement(match[1]):
            yield Asked("yes_no", *fact)
    elif match := _WHAT.fullmatch(text):
        yield from (_what_is if match[1] in ("is", "are") else _what_does)(match[2].split())
    elif match := _ECHO.fullmatch(text):
        if (fact := parse_statement(f"{match[1] or match[2]} {_GAP}")) and fact.object == _GAP:
            yield Asked("what", fact.relation, fact.subject)
    elif first in ("does", "do", "can", "will"):
        yield from _yes_no(_verbs(rest), rest)
    elif first in ("is", "are"):
        yield from _yes_no(_complements(rest), rest)


_Span = tuple[int, int, str, bool]


def _verbs(words: list[str]) -> Iterator[_Span]:
    """Where the verb may stand after "does": the known ones, then any word at all."""
    yield from find(BASE, words)
    for at in range(1, len(words)):
        if words[at - 1] not in ARTICLES and words[at] not in ARTICLES | PREPOSITIONS and (words[at],) not in BASE:
            end = at + 2 if PREPOSITIONS.intersection(words[at + 1 : at + 2]) else at + 1
            yield at, end, " ".join([third_person(words[at]), *words[at + 1 : end]]), False


def _complements(words: list[str]) -> Iterator[_Span]:
    """Where the subject may end after "is": before a known wording, an unknown one, an article, or any word."""
    yield from find(AFTER_IS, words)
    places = [at for at in range(1, len(words)) if words[at - 1] not in ARTICLES]
    places.sort(key=lambda at: words[at] not in ARTICLES)
    for at in places:
        if (length := complement(words[at:])) and tuple(words[at : at + length]) not in AFTER_IS:
            yield at, at + length, " ".join(["is", *words[at : at + length]]), False
    for at in places:
        yield at, at, IS, False


def _yes_no(spans: Iterator[_Span], words: list[str]) -> Iterator[Asked]:
    for start, end, relation, passive in spans:
        if end < len(words):
            first, second = name_of(words[:start]), name_of(words[end:])
            yield Asked("yes_no", relation, *((second, first) if passive else (first, second)))


def _what_does(words: list[str]) -> Iterator[Asked]:
    if "belong" in words and "to" not in words:  # "Where does A belong?"
        at = words.index("belong") + 1
        words = [*words[:at], "to", *words[at:]]
    for start, end, relation, passive in _verbs(words):
        if passive:
            continue
        if end == len(words):
            yield Asked("what", relation, name_of(words[:start]))
        elif words[end] == "in" and words[end + 1 :]:
            yield Asked("analogy", relation, name_of(words[:start]), None, name_of(words[end + 1 :]))


def _what_is(words: list[str]) -> Iterator[Asked]:
    _, end, relation, passive = next(find(FINITE, ["what", "is", *words]))
    if passive and words[end - 2 :]:  # "What is caused by A?"
        yield Asked("what", relation, name_of(words[end - 2 :]))
    elif words[-1] not in PREPOSITIONS:
        yield Asked("what", IS, name_of(words))
    else:
        for start, end, relation, passive in _complements(words):
            if end == len(words) and not passive:
                yield Asked("what", relation, name_of(words[:start]))
