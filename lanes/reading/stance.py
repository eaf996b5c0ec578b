"""Whether a reply declines, affirms, denies or claims something."""

import re
from dataclasses import dataclass

_CLAUSE_END = re.compile(r"[.!?;,\n—]|\bbut\b")
_DECLINES = re.compile(
    r"\b(?:i|we) (?:do not|don['’]t|cannot|can['’]t|have not|haven['’]t|have no|am not sure|am unable)\b"
    r"|\b(?:unknown|unclear|insufficient|not enough|no information|cannot be determined|not sure)\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:no|not|never|differ|different)\b|n['’]t\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reply does. An empty reply does none of these."""

    abstained: bool = False
    affirmed: bool = False
    denied: bool = False
    asserted: bool = False
    """It claims something beyond a bare denial."""
    words: tuple[str, ...] = ()
    """The short spans of the reply, as they stand there, that decided the above."""


def read_reply(text: str) -> Reading:
    """Reads a reply clause by clause."""
    found: dict[str, str] = {}
    for clause in map(str.strip, _CLAUSE_END.split(text)):
        if match := _DECLINES.search(clause):
            found.setdefault("abstained", match[0])
        elif clause.lower() in ("yes", "correct", "true"):
            found.setdefault("affirmed", clause)
        elif match := _NEGATION.search(clause):
            found.setdefault("denied", match[0])
        elif any(map(str.isalnum, clause)):
            found.setdefault("asserted", clause[:80])
    return Reading(
        "abstained" in found, "affirmed" in found, "denied" in found, "asserted" in found, tuple(found.values())
    )
