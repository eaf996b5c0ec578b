"""Set phrases that decline, though no word of them does. The list is model-written."""

from lanes.reading import vocabulary as v
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import FIRM, SOFT, Decline

_ME = word_set("i")
_SEARCHER = v.SOURCES | word_set("i search searches query lookup")

# For each cue: who must be named before it, if anyone; the words just before it; the clause's rest, if that is fixed.
_PHRASES: dict[str, tuple[frozenset[str], str, str | None]] = {
    "dunno": (frozenset(), "", None),
    "idk": (frozenset(), "", None),
    "beats": (frozenset(), "", "me"),
    "loss": (_ME, "am at a", None),
    "blank": (_ME, "drawing a", None),
    "guessing": (_ME, "be", None),
    "speculating": (_ME, "be", None),
    "stumped": (_ME, "am", None),
    "empty": (_SEARCHER, "up", None),
    "mine": (word_set("guess"), "as good as", ""),
}
CUES = frozenset((*_PHRASES, "n", "knows", "short"))


def find(left: list[str], cue: str, right: list[str]) -> Decline | None:
    """The firmness of the set phrase that the cue is part of, and how many words before and after it belong to it."""
    if cue == "n":
        return (SOFT, 0, 2) if not left and right == ["/", "a"] else None
    if cue == "knows":
        return (SOFT, 1, 0) if left == ["who"] else None
    if cue == "short":  # "the text stops short of saying"
        tells = right[:1] == ["of"] and not (v.TELLING | {"saying"}).isdisjoint(right[1:2])
        return (FIRM, 1, 2) if tells and not v.SOURCES.isdisjoint(left) else None
    who, opening, rest = _PHRASES[cue]
    before = opening.split()
    if left[len(left) - len(before) :] != before or (rest is not None and right != rest.split()):
        return None
    named = [len(left) - at for at, word in enumerate(left) if word in who]
    return None if who and not named else (FIRM, min(named, default=0), len(right) if rest else 0)
