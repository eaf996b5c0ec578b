"""Reads "A causes B." and its like."""

from typing import NamedTuple

from lanes.english.relations import BASE, FINITE, IS
from lanes.english.words import PREPOSITIONS, complement, find, is_plain, is_question, name_of, sentences, words_of

_NO_CLAIM = frozenset({"no", "nothing", "nobody", "maybe", "perhaps", "suppose", "i", "it", "that", "this", "there"})
_HEDGES = frozenset({"may", "might", "could", "can", "would", "possibly", "probably", "rarely", "seldom", "no", "or"})


class Fact(NamedTuple):
    """All three are case-folded. A relation outside the vocabulary is named by its wording, such as "borders"."""

    relation: str
    subject: str
    object: str


def parse_statement(text: str) -> Fact | None:
    """The one fact that the text states. None for a question, a denial, a guess or anything less simple."""
    if is_question(text) or len(sentences(text)) != 1:
        return None
    written = words_of(text)
    words = ["is" if word == "are" else word.casefold() for word in written]
    if len(words) < 3 or words[0] in _NO_CLAIM or not is_plain(words):
        return None
    verb = next(find(FINITE, words), None) or _new_verb(written) or next(find(BASE, words), None)
    if verb is None:
        return None
    start, end, relation, passive = verb
    if relation == IS and end == start + 1 and (length := complement(words[end:-1])):
        end += length
        relation = " ".join(words[start:end])
    if end == len(words) or _HEDGES.intersection(written[1:start] + written[end:]):
        return None
    first, second = name_of(words[:start]), name_of(words[end:])
    return Fact(relation, second, first) if passive else Fact(relation, first, second)


def _new_verb(written: list[str]) -> tuple[int, int, str, bool] | None:
    """An unknown verb is the first inner word that looks like one: lower case, with the third person's "s"."""
    for at, word in enumerate(written[1:-1], 1):
        if (word,) in BASE and written[at - 1].endswith("s"):
            return None  # a known verb after a plural
        if word.islower() and word.endswith("s") and not word.endswith(("ss", "'s")) and word not in PREPOSITIONS:
            if (written[at + 1],) in BASE and at + 2 < len(written):
                continue  # the plural itself
            end = at + 2 if written[at + 1] in PREPOSITIONS and at + 2 < len(written) else at + 1
            return at, end, " ".join(written[at:end]), False
    return None
