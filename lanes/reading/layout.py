"""Reads a fact that is laid out rather than said: "| A | causes | B |", "A —causes→ B", "A (causes) B"."""

from itertools import pairwise

from lanes.reading.claims import Linker
from lanes.reading.names import Mentions
from lanes.reading.relations import ARROW
from lanes.reading.tokens import word_set

_MARKS = word_set("| — - → ( ) [ ] > ─")
_LONGEST = 12
_BLANK = "•"
"""Neither breaks a clause nor is part of a wording."""


def flatten(words: list[str], mentions: Mentions, link: Linker) -> list[str]:
    """`words` without the marks that set a relation apart from the names on its two sides."""
    flat = words.copy()
    for one, end in pairwise(mentions):
        start = mentions[one][0]
        if not 2 < end - start <= _LONGEST or words[start] not in _MARKS or words[end - 1] not in _MARKS:
            continue
        wording = tuple(word for word in words[start:end] if word not in _MARKS)
        found = link(wording) if wording and all(map(str.isalpha, wording)) else None
        if found and found.relation != ARROW and (not found.rest if found.known else len(wording) == 1):
            flat[start:end] = [_BLANK if word in _MARKS else word for word in words[start:end]]
    return flat
