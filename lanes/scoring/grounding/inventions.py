"""The exact check: what a reply holds that is nowhere in its grounds. It needs no model."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lanes.scoring.grounding.citing import Citations, Cited, may_cite
from lanes.scoring.grounding.claims import CODE, HEADING, PROSE, Claim
from lanes.scoring.grounding.figures import Figures
from lanes.scoring.grounding.grounds import Grounds, Passage
from lanes.scoring.grounding.names import Names
from lanes.text.markup import plain
from lanes.text.patterns import pattern
from lanes.text.topics import is_english

_INLINE_CODE = pattern(r"`[^` ]*+ [^`]*+`|`[^`\[(=]*+[\[(=][^`]*+`")
_GERMAN = pattern(r"\b(?:der|das|und|ist|sind|Sie)\b")
_SPARING_WITH_CAPITALS = pattern(r"\b(?:le|la|les|el|los|il|por|para|pour|una|une|het)\b")
"""Words of French, Spanish, Italian, Portuguese and Dutch."""
_STAND_IN = pattern(r"example\.|localhost|127\.0|[${]")


class Checked(NamedTuple):
    claim: Claim
    cited: Sequence[Passage]
    invented: Sequence[str]
    """Its words at fault."""
    miscited: Sequence[str]


class Inventions:
    """Of one reply."""

    def __init__(self, grounds: Grounds, surface: str, *, english: bool) -> None:
        """`english` is what its lane says. In German every noun has a capital, so there no name can be told."""
        english = english and ((surface.isascii() and not _GERMAN.search(surface)) or is_english(surface))
        self._grounds, self._reads_names = grounds, english or bool(_SPARING_WITH_CAPITALS.search(surface))
        self._figures, self._names = Figures(grounds, english=english), Names(grounds)

    @cached_property
    def citations(self) -> Citations:
        return Citations(self._grounds)

    def _in_words(self, text: str, kind: str) -> Iterator[str]:
        yield from self._figures.invented(text)
        if kind == PROSE:
            yield from self._names.quotations(text) if '"' in text or "«" in text else ()
            yield from self._names.names(text) if self._reads_names else ()

    def check(self, claim: Claim) -> Checked:
        """Give it the claims in their order. In code only a link counts, and in a list of sources no value does."""
        text, addresses = self._names.addresses(claim.text)
        if claim.kind == CODE:
            return Checked(claim, (), [it for it in addresses if "://" in it and not _STAND_IN.search(it)], ())
        cited = self.citations.of(_INLINE_CODE.sub("", claim.text)) if may_cite(claim.text) else Cited(text)
        text = self._names.addresses(cited.rest)[0]
        found = self._in_words(plain(_INLINE_CODE.sub("", text)), claim.kind) if claim.kind in (PROSE, HEADING) else ()
        addresses = [it for it in addresses if not any(it in mark for mark in cited.missing)]
        return Checked(claim, cited.passages, list(dict.fromkeys([*addresses, *found])), cited.missing)
