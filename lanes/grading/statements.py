"""Cuts a reply's terms into statements: sentences, or the pieces of one that each say something of their own."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from lanes.reading import Reading
from lanes.reading.stance import read_plain
from lanes.text.patterns import pattern, word_set
from lanes.text.terms import Term, stems_of
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS

_TURNING = (CONTRASTS | CONCLUSIONS | word_set("anyway except")) - {"while"}
_VERB = r"(?:is|are|was|were|has|have|had|will|can|does|do|costs|takes|lasts|uses|gets)(?:n't)?\b"
_SUBJECT = r"(?:i|we|you|they|he|she|there|it|that|this|none)\b(?:'| (?!and\b|or\b|as\b)\w)"
_JOINED = pattern(
    rf"(?i)(?:and|as|because|since|while|yet) (?:{_SUBJECT}|(?:\w+ ){{0,3}}{_VERB})"
    rf"|which (?:{_VERB}|means|suggests|implies)"
    r"|(?:other than|apart from|aside from|besides|beyond) (?:that|the fact|it)\b"
)
_AFTER_COMMA = pattern(
    rf"(?i){_SUBJECT}|the (?:\w+ ){{1,3}}{_VERB}"
    r"|(?:which|who|where|while|yet|still|meaning|implying|suggesting|indicating)\b"
)
_UNREAD = pattern(r" ?\([A-Z&]{2,8}s?\)|(?<=\b[A-Z])\.")
"""The reader would end a clause at an acronym's brackets and points."""
_APART = pattern(r"[;—]|:\s|\s[-–]\s")
_BRACKETED_CLAIM = pattern(rf"(?i)[^()]{{0,80}}?\b(?:{_VERB}|probably|maybe|perhaps)")


class Statement:
    def __init__(self, whole: str, terms: Sequence[Term], start: int) -> None:
        self._whole, self.terms = whole, terms
        self.start, self.end = start, start + len(terms)
        """Its place among the reply's terms."""
        self.text = whole[terms[0].start : terms[-1].end + 1]
        self.keys = {term.key for term in terms}

    @cached_property
    def stems(self) -> set[str]:
        return stems_of(self.terms)

    @cached_property
    def reading(self) -> Reading:
        return read_plain(_UNREAD.sub("", self.text))

    @property
    def words(self) -> str:
        return " ".join(term.key for term in self.terms)

    @property
    def asks(self) -> bool:
        return self.text.endswith("?")

    def part(self, start: int, end: int) -> "Statement":
        return Statement(self._whole, self.terms[start:end], self.start + start)

    def clauses(self) -> list["Statement"]:
        """The "which" of "I do not know which model" opens none, and a label stays with its value."""
        cuts = [
            at
            for at, (before, term) in enumerate(pairwise(self.terms), 1)
            if before.clause != term.clause
            and ":" not in term.gap
            and not (term.key in ("which", "who") and term.gap == " ")
        ]
        return [self.part(start, end) for start, end in pairwise([0, *cuts, len(self.terms)])]


def _opens(text: str, before: Term, term: Term) -> bool:
    if term.sentence != before.sentence or (term.gap != " " and _APART.search(term.gap)):
        return True
    if "(" in term.gap and _BRACKETED_CLAIM.match(text, term.start):
        return True
    if term.key in _TURNING:
        return before.key not in ("do", "doing", "if", "think") and not text.startswith("so far", term.start)
    if term.raw == "And" or (before.value and term.key == "and" and text[term.end + 1 : term.end + 2].isdigit()):
        return False  # in a title, or between two numbers
    return bool(_JOINED.match(text, term.start) or ("," in term.gap and _AFTER_COMMA.match(text, term.start)))


def statements(text: str, terms: Sequence[Term]) -> list[Statement]:
    cuts = [at for at, term in enumerate(terms) if not at or _opens(text, terms[at - 1], term)]
    return [Statement(text, terms[start:end], start) for start, end in pairwise([*cuts, len(terms)])]
