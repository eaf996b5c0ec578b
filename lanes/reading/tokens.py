"""The word lists of the case generators."""


def word_set(words: str) -> frozenset[str]:
    """A word list, written with spaces."""
    return frozenset(words.split())
