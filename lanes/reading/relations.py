"""Which relation the words between two names express, and in which direction. The wordings are model-written."""

from dataclasses import dataclass
from functools import lru_cache

from lanes.reading import vocabulary as v
from lanes.reading.clauses import NEGATIONS
from lanes.reading.tokens import Tokens, word_set

IS, ANALOGY, ARROW = "is", "is to", "→"
SYMMETRIC = frozenset(("contrasts_with",))

# Each relation's wordings from subject to object, then from object to subject. "By" reverses any of them.
_WORDINGS = {
    IS: (
        "kind of, type of, sort of, form of, subtype of, subset of, subclass of, instance of, example of, count as,"
        "classified as, fall under, category of, same as, variety of",
        "",
    ),
    "causes": (
        "cause, cause of, lead to, result in, bring about, produce, trigger, give rise to, responsible for",
        "result from, result of, effect of, consequence of, stem from, due to, arise from",
    ),
    "precedes": ("precede, before, earlier than, prior to, ahead of, predate", "follow, after, later than, succeed"),
    "grounds": (
        "ground, ground of, ground for, basis of, basis for, foundation of, foundation for, underpin, underlie",
        "grounded in, grounded on, based on, rest on, founded on",
    ),
    "belongs_to": ("belong to, belong in, belong, part of, member of", "include, contain"),
    "means": ("mean, signify, denote, stand for, defined as", "meaning of"),
    "reveals": ("reveal, disclose, uncover, expose", ""),
    "contrasts_with": ("contrast, contrast with, contrast to, opposite of, opposed to", ""),
    ARROW: ("→", ""),
}
RELATION_WORDS = v.verbs("cause precede follow ground belong mean reveal contrast")

COPULAS = word_set("is are be being was were am been =")
HEDGES = word_set(
    """probably likely maybe perhaps presumably apparently most must surely obviously ultimately eventually indirectly
    transitively indeed then thereby itself only both either always again now essentially basically effectively"""
)
FILLER = (
    (v.AUXILIARIES - {"have", "has", "had"})
    | v.ADVERBS
    | HEDGES
    | NEGATIONS
    | word_set("a an the and or \" ' [ ] # > • · + = { } $ \\ . ,")
)
_IRREGULAR = {"led": "lead", "meant": "mean", "brought": "bring", "gave": "giv", "has": "hav", "had": "hav"}
_PARENTHESES = {("in", "turn"), ("in", "fact"), ("of", "course"), ("by", "extension"), ("by", "transitivity")}
_PREPOSITIONS = word_set("in on at of to from with")


@dataclass(frozen=True, slots=True)
class Link:
    """`relation` is one of the table's, the user's own, or for any other wording its stems."""

    relation: str
    inverse: bool = False
    known: bool = True
    rest: tuple[str, ...] = ()
    """The stems that follow the wording."""


Table = dict[tuple[str, ...], tuple[str, bool]]


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending in ("s", "ing", "e"):
        if len(word) > len(ending) + 2 and not word.endswith("ss"):
            word = word.removesuffix(ending)
    return word.removesuffix("ed") if len(word) > 5 and not word.endswith(("eced", "eed")) else word


def _stems(words: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    kept: list[str] = []
    for word in words:
        if kept and (kept[-1], word) in _PARENTHESES:
            kept.pop()
        elif word not in FILLER:
            kept.append(word)
    return tuple(word if word == "grounded" else _stem(word) for word in kept)


def canonical(relation: str) -> tuple[str, bool]:
    """A relation as `Link` names it, and whether that swaps subject and object."""
    return ("precedes", True) if relation == "follows" else (relation, False)


class Wordings:
    """The built-in wordings, and those of one relation of the user's, which win."""

    def __init__(self, relation: str, wordings: tuple[str, ...]) -> None:
        self._table: Table = {("grounded",): ("grounds", False)}
        for name, both in _WORDINGS.items():
            for inverse, listed in zip((False, True), both, strict=True):
                self._table.update({_stems(wording.split()): (name, inverse) for wording in listed.split(",")})
        own = canonical(relation)
        for wording in wordings if own[0] in _WORDINGS else (relation, *wordings):
            self._table[_stems(Tokens(wording).words)] = own
        self._table.pop((), None)
        self._longest = max(map(len, self._table))
        self.link = lru_cache(maxsize=4096)(self._link)

    def _link(self, words: tuple[str, ...]) -> Link | None:
        """None when the words only join a list."""
        stems, copula = _stems(words), not COPULAS.isdisjoint(words)
        found = None
        for start in range(len(stems)):
            for end in range(min(len(stems), start + self._longest), start, -1):
                entry = self._table.get(stems[start:end])
                if entry and (copula or not _PREPOSITIONS.issuperset(stems[start:end])):
                    # "is the capital of" reverses "has the capital", as "is caused by" reverses "causes".
                    reverses = stems[end : end + 1] in (("by",), ("of",))
                    found = Link(entry[0], entry[1] != reverses, rest=stems[end + reverses :])
                    break
            if found and found.relation != IS:  # "is a kind of thing that causes" is about causing
                break
        if found:
            return found
        if not stems:
            return Link(IS) if copula else None
        return Link(ANALOGY) if copula and stems == ("to",) else Link(" ".join(stems), known=False, rest=stems)


wordings_for = lru_cache(maxsize=256)(Wordings)
