"""From text to sentences, words and names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from lanes.english.relations import LONGEST, Phrases

MAX_WORDS = 60
"""A longer sentence is not simple. The bound also keeps the search for a reading short."""

ARTICLES = frozenset({"a", "an", "the"})
PREPOSITIONS = frozenset(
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


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def is_question(text: str) -> bool:
    return _QUESTION.search(text) is not None


def words_of(sentence: str) -> list[str]:
    """The words in their own case, without punctuation or an opener such as "Actually". Empty if too many."""
    text = " ".join(unicodedata.normalize("NFKC", sentence).replace("’", "'").split())
    if opener := _OPENER.match(text):
        text = text[opener.end() :]
    words = [word for raw in _JOINED.sub(r"\1 \2", text).split() if (word := raw.strip(".,;:!?؟。\"'“”‘*`"))]
    return words if len(words) <= MAX_WORDS else []


def is_plain(words: Sequence[str]) -> bool:
    """False for what is negated or conditional, which must never be read as its opposite."""
    return not any(word in _NEGATION or word.endswith("n't") for word in words)


def name_of(words: Sequence[str]) -> str:
    return " ".join(words[1:] if len(words) > 1 and words[0] in ARTICLES else words)


def find(phrases: Phrases, words: Sequence[str]) -> Iterator[tuple[int, int, str, bool]]:
    """Each (start, end, relation, passive) after the first word: leftmost first, and there the longest."""
    for start in range(1, len(words)):
        for end in range(min(len(words), start + LONGEST), start, -1):
            if meaning := phrases.get(tuple(words[start:end])):
                yield start, end, *meaning
                break


def complement(words: Sequence[str]) -> int:
    """How many of the words after "is" word a relation, as "the capital of" and "located in" do. 0 if none."""
    for at, word in enumerate(words[:4]):
        if word in PREPOSITIONS:
            noun_phrase = at > 1 and words[0] in ARTICLES
            return at + 1 if at == 0 or noun_phrase or word != "of" or words[0] in ("part", "made") else 0
    return 0
