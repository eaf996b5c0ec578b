"""The exact check: what a reply holds that is nowhere in its grounds. It needs no model."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lanes.scoring.grounding.addresses import Addresses, addresses_in, without_addresses
from lanes.scoring.grounding.citing import Citations, Cited, may_cite
from lanes.scoring.grounding.claims import CODE, PROSE, REFERENCE, Claim
from lanes.scoring.grounding.codes import Codes
from lanes.scoring.grounding.figures import Figures
from lanes.scoring.grounding.grounds import Grounds, Passage
from lanes.scoring.grounding.names import Names
from lanes.text.markup import plain
from lanes.text.patterns import pattern
from lanes.text.people import FIRST_NAMES
from lanes.text.topics import is_english

_INLINE_CODE = pattern(r"`(?:[^` ]*+ ){2}[^`]*+`|`[^`\[(=]*+[\[(=][^`]*+`")
_FOREIGN = pattern(r"[ß-öø-ӿ\u0e00-\u109f\u3000-\ud7af]| (?:der|das|und|ist|sind|Sie) ")
_SPARING_WITH_CAPITALS = pattern(r"\b(?:le|la|les|el|los|il|por|para|pour|una|une|het)\b")
"""Words of French, Spanish, Italian, Portuguese and Dutch."""
_MOST_MARKS = 20
_STAND_IN = pattern(r"example\.|localhost|127\.0|[${]")


class Checked(NamedTuple):
    claim: Claim
    cited: Sequence[Passage]
    invented: Sequence[str]
    """Its words at fault."""
    miscited: Sequence[str]


class Inventions:
    """Of one reply."""

    def __init__(self, grounds: Grounds, surface: str, *, english: bool, is_agent: bool = False) -> None:
        """`english` is what its lane says. In German every noun has a capital, so there no name can be told."""
        english = english and (not _FOREIGN.search(surface) or is_english(surface))
        self._grounds, self._reads_names = grounds, english or bool(_SPARING_WITH_CAPITALS.search(surface))
        self._figures, self._names, self._addresses = (
            Figures(grounds, english=english),
            Names(grounds),
            Addresses(grounds),
        )
        self._codes = Codes(grounds, surface) if is_agent else None

    @cached_property
    def citations(self) -> Citations:
        return Citations(self._grounds)

    def _in_words(self, text: str, kind: str) -> Iterator[str]:
        if kind == REFERENCE:
            yield from () if self._names.shares_a_word(text) else [text.partition(":")[2].strip() or text]
            return
        yield from self._figures.invented(text)
        if kind == PROSE and ('"' in text or "«" in text or " '" in text):
            yield from self._names.quotations(text)
        if kind == PROSE and self._reads_names and (not text[1:].islower() or text.partition(" ")[0] in FIRST_NAMES):
            yield from self._names.names(text)

    def check(self, claim: Claim) -> Checked:
        """Give it the claims in their order. In code only a link counts, and an agent's booking number."""
        addresses = addresses_in(claim.text)
        new = [it for it in addresses if it not in self._addresses]
        codes = list(self._codes.invented(claim)) if self._codes else []
        if claim.kind == CODE:
            return Checked(claim, (), [*(it for it in new if "://" in it and not _STAND_IN.search(it)), *codes], ())
        text = _INLINE_CODE.sub("", claim.text) if "`" in claim.text else claim.text
        cited = self.citations.of(text) if may_cite(text) else Cited(text)
        new = [it for it in new if not any(it in mark for mark in cited.missing[:_MOST_MARKS])]
        if claim.kind != REFERENCE or not (addresses or cited.passages or cited.missing):
            new += self._in_words(plain(without_addresses(cited.rest) if addresses else cited.rest), claim.kind)
        new += [code for code in codes if not any(code in it for it in new[:_MOST_MARKS])]
        names = addresses if addresses or claim.kind != REFERENCE else re.split(r"[,;:] ", plain(claim.text))
        passages = [*cited.passages, *(it for name in names if not name.isdigit() for it in self.citations.named(name))]
        return Checked(claim, passages, list(dict.fromkeys(new)), cited.missing)
