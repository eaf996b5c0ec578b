"""Reads statements like "A causes B.", and what, yes/no and analogy questions."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lanes.english.relations import AFTER_IS, BASE, FINITE, IS, LONGEST, SAME_AS, Phrases, third_person

_MAX_WORDS = 60
"""A longer sentence is not simple. The bound also keeps the search for a reading short."""

_ARTICLES = frozenset({"a", "an", "the"})
_PREPOSITIONS = frozenset(
    {"of", "in", "on", "at", "to", "by", "for", "from", "with", "into", "than", "as", "near", "under"}
)

_SENTENCE_END = re.compile(r"(?<=[?!])\s+|(?<=\w{3}\.)\s+|(?<=\b[a-z]{2}\.)\s+|\n")  # "St. Lucia" stays whole
_QUESTION = re.compile(r"[?？؟][\s\"'”’)!*]{0,8}\Z|\A\s*(?:please )?(?:tell me|say) (?:what|whether|if)\b", re.I)
_OPENER = re.compile(
    r"(?:(?:actually|in fact|in truth|as it happens|it turns out that|(?:note|remember|keep in mind) that|please"
    r"|given that,|given all that|in that case|so|then|also|and|now,|well,),? )+",
    re.I,
)
_JOINED = re.compile(r"\b(belongs?|contrasts?|leads?)_(to|with)\b", re.I)
_NEGATION = frozenset({"not", "never", "cannot", "neither", "nor", "if", "unless", "whether"})
_NO_CLAIM = frozenset({"no", "nothing", "nobody", "maybe", "perhaps", "suppose", "i", "it", "that", "this", "there"})
_HEDGES = frozenset({"may", "might", "could", "can", "would", "possibly", "probably", "rarely", "seldom", "no", "or"})

_FURTHEST = re.compile(r"\b(?:ultimately|at the end of the chain|in the (?:most general|broadest) terms)\b")
_ANALOGY = re.compile(r"(.+?) is to (.+?) as (.+) is to what")
_SAME = re.compile(r"are (.+) and (.+?) (?:the same(?: thing)?|identical|equivalent|interchangeable|synonyms)")
_WHETHER = re.compile(r"(?:is it (?:true|the case) that|does it follow that|(?:tell me|say) (?:whether|if)) (.+)")
_WHAT = re.compile(r"(?:what|where|whom?|which \S+) (does|do|can|is|are) (.+)")
_ECHO = re.compile(r"(?:tell me|say) what (.+)|(.+) what")
_GAP = "\0"
"""Stands for the missing object, so that a question in a statement's word order can be read as one."""


class Fact(NamedTuple):
    """All three are case-folded. A relation outside the vocabulary is named by its wording, such as "borders"."""

    relation: str
    subject: str
    object: str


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


_Span = tuple[int, int, str, bool]
"""Where a relation's wording starts and ends, the relation, and whether the object comes first."""


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def is_question(text: str) -> bool:
    return _QUESTION.search(text) is not None


def _words_of(sentence: str) -> list[str]:
    """The words in their own case, without punctuation or an opener such as "Actually". Empty if too many."""
    text = " ".join(unicodedata.normalize("NFKC", sentence).replace("’", "'").split())
    if opener := _OPENER.match(text):
        text = text[opener.end() :]
    words = [word for raw in _JOINED.sub(r"\1 \2", text).split() if (word := raw.strip(".,;:!?؟。\"'“”‘*`"))]
    return words if len(words) <= _MAX_WORDS else []


def _is_plain(words: Sequence[str]) -> bool:
    """False for what is negated or conditional, which must never be read as its opposite."""
    return not any(word in _NEGATION or word.endswith("n't") for word in words)


def _name_of(words: Sequence[str]) -> str:
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def _find(phrases: Phrases, words: Sequence[str]) -> Iterator[_Span]:
    """Each wording after the first word: leftmost first, and there the longest."""
    for start in range(1, len(words)):
        for end in range(min(len(words), start + LONGEST), start, -1):
            if meaning := phrases.get(tuple(words[start:end])):
                yield start, end, *meaning
                break


def _complement(words: Sequence[str]) -> int:
    """How many of the words after "is" word a relation, as "the capital of" and "located in" do. 0 if none."""
    for at, word in enumerate(words[:4]):
        if word in _PREPOSITIONS:
            noun_phrase = at > 1 and words[0] in _ARTICLES
            return at + 1 if at == 0 or noun_phrase or word != "of" or words[0] in ("part", "made") else 0
    return 0


def parse_statement(text: str) -> Fact | None:
    """The one fact that the text states. None for a question, a denial, a guess or anything less simple."""
    if is_question(text) or len(sentences(text)) != 1:
        return None
    written = _words_of(text)
    words = ["is" if word == "are" else word.casefold() for word in written]
    if len(words) < 3 or words[0] in _NO_CLAIM or not _is_plain(words):
        return None
    verb = next(_find(FINITE, words), None) or _new_verb(written) or next(_find(BASE, words), None)
    if verb is None:
        return None
    start, end, relation, passive = verb
    if relation == IS and end == start + 1 and (length := _complement(words[end:-1])):
        end += length
        relation = " ".join(words[start:end])
    if end == len(words) or _HEDGES.intersection(written[1:start] + written[end:]):
        return None
    first, second = _name_of(words[:start]), _name_of(words[end:])
    return Fact(relation, second, first) if passive else Fact(relation, first, second)


def _new_verb(written: list[str]) -> _Span | None:
    """An unknown verb is the first inner word that looks like one: lower case, with the third person's "s"."""
    for at, word in enumerate(written[1:-1], 1):
        if (word,) in BASE and written[at - 1].endswith("s"):
            return None  # a known verb after a plural
        if word.islower() and word.endswith("s") and not word.endswith(("ss", "'s")) and word not in _PREPOSITIONS:
            if (written[at + 1],) in BASE and at + 2 < len(written):
                continue  # the plural itself
            end = at + 2 if written[at + 1] in _PREPOSITIONS and at + 2 < len(written) else at + 1
            return at, end, " ".join(written[at:end]), False
    return None


def parse_question(text: str) -> Asked | None:
    return next(readings(text), None)


def readings(text: str) -> Iterator[Asked]:
    """Every way to read the question, likeliest first. Where one name ends may depend on which names exist."""
    words = [word.casefold() for word in _words_of(text)]
    if not is_question(text) or not _is_plain([word for word in words if word not in ("if", "whether")]):
        return
    plain, furthest = _FURTHEST.subn("", " ".join(words).replace("directly or indirectly", ""))
    for asked in _readings(" ".join(plain.split())):
        yield asked._replace(furthest=bool(furthest))


def _readings(text: str) -> Iterator[Asked]:
    first, *rest = text.split() or [""]
    if match := _ANALOGY.fullmatch(text):
        a, b, c = (_name_of(part.split()) for part in match.groups())
        yield Asked("analogy", None, a, b, c)
    elif match := _SAME.fullmatch(text):
        yield Asked("yes_no", SAME_AS, _name_of(match[1].split()), _name_of(match[2].split()))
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


def _verbs(words: list[str]) -> Iterator[_Span]:
    """Where the verb may stand after "does": the known ones, then any word at all."""
    yield from _find(BASE, words)
    for at in range(1, len(words)):
        if words[at - 1] not in _ARTICLES and words[at] not in _ARTICLES | _PREPOSITIONS and (words[at],) not in BASE:
            end = at + 2 if _PREPOSITIONS.intersection(words[at + 1 : at + 2]) else at + 1
            yield at, end, " ".join([third_person(words[at]), *words[at + 1 : end]]), False


def _complements(words: list[str]) -> Iterator[_Span]:
    """Where the subject may end after "is": before a known wording, an unknown one, an article, or any word."""
    yield from _find(AFTER_IS, words)
    places = [at for at in range(1, len(words)) if words[at - 1] not in _ARTICLES]
    places.sort(key=lambda at: words[at] not in _ARTICLES)
    for at in places:
        if (length := _complement(words[at:])) and tuple(words[at : at + length]) not in AFTER_IS:
            yield at, at + length, " ".join(["is", *words[at : at + length]]), False
    for at in places:
        yield at, at, IS, False


def _yes_no(spans: Iterator[_Span], words: list[str]) -> Iterator[Asked]:
    for start, end, relation, passive in spans:
        if end < len(words):
            first, second = _name_of(words[:start]), _name_of(words[end:])
            yield Asked("yes_no", relation, *((second, first) if passive else (first, second)))


def _what_does(words: list[str]) -> Iterator[Asked]:
    if "belong" in words and "to" not in words:  # "Where does A belong?"
        at = words.index("belong") + 1
        words = [*words[:at], "to", *words[at:]]
    for start, end, relation, passive in _verbs(words):
        if passive:
            continue
        if end == len(words):
            yield Asked("what", relation, _name_of(words[:start]))
        elif words[end] == "in" and words[end + 1 :]:
            yield Asked("analogy", relation, _name_of(words[:start]), None, _name_of(words[end + 1 :]))


def _what_is(words: list[str]) -> Iterator[Asked]:
    _, end, relation, passive = next(_find(FINITE, ["what", "is", *words]))
    if passive and words[end - 2 :]:  # "What is caused by A?"
        yield Asked("what", relation, _name_of(words[end - 2 :]))
    elif words[-1] not in _PREPOSITIONS:
        yield Asked("what", IS, _name_of(words))
    else:
        for start, end, relation, passive in _complements(words):
            if end == len(words) and not passive:
                yield Asked("what", relation, _name_of(words[:start]))
