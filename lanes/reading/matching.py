"""Finds a phrase in a reply as whole words, whatever its case, width, quotes and white space."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from unicodedata import category, normalize

_PLAIN = (*((curly, "'") for curly in "‘’‚‛ʼ′"), *((curly, '"') for curly in "“”„‟"), ("\u2010", "-"), ("\xad", ""))
# Thai and Lao, Tibetan and Myanmar, Khmer, kana and Han; and Hangul, whose particles are written onto the noun.
_UNSPACED = (
    (0x0E00, 0x109F),
    (0x1780, 0x17FF),
    (0x2E80, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)


def fold(text: str) -> str:
    """The form in which texts are compared: NFKC, case folded, plain quotes, single spaces."""
    if text.isascii():
        return " ".join(text.lower().split())
    text = normalize("NFKC", normalize("NFKC", text).casefold())
    for fancy, plain in _PLAIN:
        text = text.replace(fancy, plain)
    return " ".join(text.split())


_fold_phrase = lru_cache(maxsize=4096)(fold)


def mentions(text: str, phrase: str) -> str | None:
    """The first stretch of `text` that is `phrase` as whole words, as it stands there. A blank phrase is nowhere."""
    folded, wanted = fold(text), _fold_phrase(phrase)
    if wanted not in folded:
        return None
    for start in occurrences(folded, wanted):
        return unfold(text, folded, start, start + len(wanted))
    return None


def occurrences(folded: str, wanted: str) -> Iterator[int]:
    """Where `wanted` starts as whole words. Both texts are folded already."""
    start = folded.find(wanted) if wanted else -1
    while start >= 0:
        if _is_edge(folded, start) and _is_edge(folded, start + len(wanted)):
            yield start
        start = folded.find(wanted, start + 1)


def unfold(text: str, folded: str, start: int, end: int) -> str:
    """The stretch of `text` that became `folded[start:end]`."""
    if fold(text[start:end]) == folded[start:end] and len(text) == len(folded):
        return text[start:end]

    def folded_length(cut: int) -> int:
        return len(fold(text[:cut]))

    cuts = range(len(text) + 1)
    first, last = bisect_right(cuts, start, key=folded_length) - 1, bisect_left(cuts, end, key=folded_length)
    while last < len(text) and category(text[last])[0] == "M":  # composed into the last letter
        last += 1
    return text[first:last].strip()


def is_unspaced(char: str) -> bool:
    """Whether the character's script does not set its words apart."""
    return char >= "\u0e00" and any(low <= ord(char) <= high for low, high in _UNSPACED)


def _is_edge(text: str, at: int) -> bool:
    if at == 0 or at == len(text):
        return True
    before, after = text[at - 1], text[at]
    if before == " " or after == " ":
        return True
    if "_" in (before, after):  # "_night_" is emphasis, "night_owl" is one word
        bar = at if after == "_" else at - 1
        return not (text[bar - 1 : bar].isalnum() and text[bar + 1 : bar + 2].isalnum())
    if category(after)[0] == "M":
        return False
    in_word = after.isalnum() and (before.isalnum() or category(before)[0] == "M")
    return not in_word or is_unspaced(before) or is_unspaced(after)
