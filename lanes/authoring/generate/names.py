"""How a name is shown, which names read alike, and names that no fact has."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from lanes.authoring.dice import Dice
from lanes.authoring.vocabulary import OPEN
from lanes.reading.tokens import word_set

LONGEST = 80

_SILENT = re.compile(r"[\s_\-‐‑–—.,'’\"“”`*()\xad\u200b-\u200f\ufeff\u0300-\u036f]+")
_IRI = re.compile(r"<?https?://\S*[/#]([^\s/#>]+)/?>?")
_UNQUOTABLE = re.compile(r"[?？؟!\x00-\x1f\x7f-\x9f\ud800-\udfff]|\w{4}\. ")
_ANSWERS = word_set("yes no true false unknown none null nan n/a nothing not it what same other maybe is a an the i")


def readable(name: str) -> str:
    """ "south-eastern_asia" is "south-eastern asia". The case is kept: only the user knows what is a proper name."""
    if "://" in name and (iri := _IRI.fullmatch(name)):
        name = unquote(iri[1])
    return unicodedata.normalize("NFC", " ".join(name.replace("_", " ").split()))


def likeness(name: str) -> str:
    """Equal for two readable names that differ only in case, accents, spacing, punctuation or a leading "the"."""
    return _SILENT.sub("", unicodedata.normalize("NFKD", name.casefold().removeprefix("the ")))


def can_be_asked(name: str) -> bool:
    """False for what would not stand as one name in a question, or would be taken for a reply's own word."""
    plain = len(name) <= LONGEST and any(map(str.isalnum, name)) and not _UNQUOTABLE.search(name)
    return plain and (name.casefold() not in _ANSWERS or name == "A")


class Known:
    """Every known name's likeness, as one text to search."""

    def __init__(self, likenesses: Iterable[str]) -> None:
        self._known = "\n".join(["", *likenesses, ""])

    def containing(self, part: str, most: int) -> Iterator[str]:
        end = 0
        for _ in range(most):
            if (at := self._known.find(part, end)) < 0:
                return
            end = self._known.index("\n", at)
            yield self._known[self._known.rindex("\n", 0, at) + 1 : end]

    def phantoms(self, dice: Dice, count: int = 1) -> list[str]:
        """Invented words that are not even part of a name. One that is grows, so no vocabulary can use them up."""
        words = OPEN.invented(dice, count)
        for at, word in enumerate(words):
            while word in self._known:
                word += dice.pick(OPEN.endings)
            words[at] = word
        return words
