"""How the rules write their word lists and regular expressions."""

import re
from typing import Any, cast


def word_set(words: str) -> frozenset[str]:
    """A word list, written with spaces."""
    return frozenset(words.split())


def verbs(stems: str) -> frozenset[str]:
    """Each verb with its regular endings. The few non-words that this makes are harmless."""
    forms: set[str] = set()
    for verb in stems.split():
        root = verb.removesuffix("e")
        forms.update((verb, verb + "s", root + "es", root + "ed", root + "ing", verb + verb[-1] + "ed"))
        if verb.endswith("y"):
            forms.update((verb[:-1] + "ies", verb[:-1] + "ied"))
    return frozenset(forms)


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, method)
        return method


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile`, put off until the first use. Compiling them all takes longer than a small build."""
    return cast(re.Pattern[str], _LazyPattern(source, flags))
