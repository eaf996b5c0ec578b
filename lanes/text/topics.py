"""What a sentence is about, as a set that its rewordings mostly share. It works, more roughly, in any language."""

from functools import lru_cache

from lanes.text.patterns import pattern, word_set
from lanes.text.terms import stem
from lanes.text.tokens import UNSPACED
from lanes.text.vocabulary import GRAMMAR

Topic = frozenset[str]

_WORD = pattern(r"[^\W_]+")
_EMPTY = GRAMMAR | word_set(
    """s t ll re ve up out per each every please more less least most within over under after before until during only
    just other once second seconds minute minutes hour hours day days week weeks month months year years
    one two three four five six seven eight nine ten"""
)
_LETTERS = 6
"""Only so much of a stem counts, which makes up for the endings of other languages."""
_ENGLISH = word_set(
    """the and of you your is are with for from this that which must have has can they we our be it to by at or
    costs lasts takes hours days weeks months years"""
)
_SHARED = word_set("is we be it to by at or of for has can are")
"""Other languages have these too."""
_LEAST_WORDS = 4


@lru_cache(maxsize=1 << 16)
def _parts(word: str) -> tuple[str, ...]:
    if UNSPACED.search(word):
        return tuple(word[at : at + 2] for at in range(max(1, len(word) - 1)))
    return () if word in _EMPTY else (word if word[0].isdigit() else stem(word)[:_LETTERS],)


def topic_of(text: str) -> Topic:
    return frozenset(part for word in _WORD.findall(text.casefold()) for part in _parts(word))


def is_english(prose: str) -> bool:
    """Where there is too little to tell, it is."""
    sample = prose[:5000].casefold()
    words = _WORD.findall(sample)
    if 5 * len(UNSPACED.findall(sample)) > len(sample):
        return False
    found = [word for word in words if word in _ENGLISH]
    is_sure = not _SHARED.issuperset(found) or 6 * len(found) >= len(words)
    return len(words) < _LEAST_WORDS or (is_sure and 14 * len(found) >= len(words))
