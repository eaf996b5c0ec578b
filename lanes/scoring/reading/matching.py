"""Finds a phrase in a reply as whole words, whatever its case, width, quotes and white space."""

from bisect import bisect_left, bisect_right
from unicodedata import category

from lanes.text.markup import PUNCTUATION, normalized
from lanes.text.tokens import UNSPACED


def fold(text: str) -> str:
    """The form in which texts are compared: NFKC, case folded, plain quotes, single spaces."""
    if text.isascii():
        return " ".join(text.lower().split())
    return " ".join(normalized(normalized(text).casefold()).translate(PUNCTUATION).replace("\xad", "").split())


def mentions(text: str, phrase: str) -> str | None:
    """The first stretch of `text` that is `phrase` as whole words, as it stands there. A blank phrase is nowhere."""
    folded, wanted = fold(text), fold(phrase)
    start = folded.find(wanted) if wanted else -1
    while start >= 0:
        if _is_edge(folded, start) and _is_edge(folded, start + len(wanted)):
            return _unfold(text, folded, start, start + len(wanted))
        start = folded.find(wanted, start + 1)
    return None


def _unfold(text: str, folded: str, start: int, end: int) -> str:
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
    return not in_word or bool(UNSPACED.search(before + after))
