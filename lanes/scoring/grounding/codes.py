"""The booking numbers and like codes of an agent's reply that its grounds lack. The word lists are model-written.

A code is copied or invented. Unlike a figure, it is never rounded, worked out or put together from pieces.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from lanes.scoring.grounding.claims import CODE, Claim
from lanes.scoring.grounding.grounds import Grounds
from lanes.text.patterns import pattern, word_set

_THING = "booking|reservation|order|ticket|case|tracking|invoice|transaction|receipt|claim|refund|request|appointment"
_NAMING = rf"(?:{_THING}) (?:number|no\b\.?)|(?:confirmation|reference)(?: number)?|ref\b\.?|pnr|locator|code|id"
_MARKS = r"""[ *_`"'“”‘’()\[\]]{0,8}+"""
_CODE = r"(?P<hash># ?)?(?P<code>[A-Za-z0-9]{1,40}+(?:[-_][A-Za-z0-9]{1,40}+){0,8}+)(?![^\W_]|[.,:/]\d|%)"
_AFTER_A_LABEL = pattern(
    rf"(?i)\b(?:(?P<naming>{_NAMING})|{_THING})\b\.?(?=(?: is| confirmed)?{_MARKS}[:|–—]?{_MARKS}{_CODE})"
)
_BEFORE_A_LABEL = pattern(rf"(?i)(?<![\w.,:/-]){_CODE}{_MARKS}is your (?:\w+ )?(?P<naming>{_NAMING})\b")
_FENCED_ALONE = pattern(r"(?m)^ *```\w*\n(.{1,100})\n *```")
_ALONE = pattern(rf"(?P<naming>){_MARKS}{_CODE}{_MARKS}")
_OF_CAPITALS = pattern(r"[A-Z]{5,10}(?<!ED)(?<!ING)|[A-Z]{2,}+(?:-[A-Z]{2,}+)++")
_IN_CAPITALS = word_set(
    """number status details summary error failure success successful complete active invalid unknown unavailable
    reference confirmation update cannot request total history information"""
)
_VALUE = pattern(r"(?i)\d{1,3}-?[a-z]++(?:-\w++)*+|\d{4}-\d\d-\d\d\w*|\d{1,2}-\d{1,2}(?:-\d{2,4})?")
"""Like "2-person", "7pm" and "3-5", which are checked as figures."""
_PIECE = pattern(r"\d+|[^\W\d_]+")
_MOST_LOOKS = 200
"""So that a long reply takes no more than linear time."""


def _spaced(text: str) -> str:
    """The same for "BK-48213", "BK48213" and "bk 48213"."""
    return f" {' '.join(_PIECE.findall(text.casefold()))} "


def _is_a_code(found: re.Match[str]) -> bool:
    code = found["code"]
    if code.isdigit():
        return len(code) > 1 if found["hash"] else len(code) > 2 and found["naming"] is not None
    if re.search(r"\d", code):
        return not _VALUE.fullmatch(code)
    return bool(_OF_CAPITALS.fullmatch(code)) and code.lower() not in _IN_CAPITALS


class Codes:
    def __init__(self, grounds: Grounds, surface: str) -> None:
        self._grounds, self._looks = grounds, _MOST_LOOKS
        self._fenced = {line.strip() for line in _FENCED_ALONE.findall(surface)}

    @cached_property
    def _known(self) -> str:
        return _spaced(self._grounds.text)

    def invented(self, claim: Claim) -> Iterator[str]:
        """In a block of code, only one that is all of the block counts."""
        if claim.kind == CODE:
            found = [_ALONE.fullmatch(claim.text)] if claim.text in self._fenced else []
        else:
            found = [*_AFTER_A_LABEL.finditer(claim.text), *_BEFORE_A_LABEL.finditer(claim.text)]
        for it in found:
            if it and self._looks and _is_a_code(it):
                self._looks -= 1
                if _spaced(it["code"]) not in self._known:
                    yield it["code"]
