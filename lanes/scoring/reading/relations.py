"""Finds a conversation's names in a text, and the relation that the words between two of them express.

The wordings are model-written.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from lanes.scoring.reading.clauses import NAME
from lanes.text import vocabulary as v
from lanes.text.markup import readable
from lanes.text.patterns import verbs, word_set
from lanes.text.tokens import Tokens
from lanes.text.vocabulary import NEGATIONS

IS, SAME, DIFFERS, ANALOGY, ARROW = "is", "same_as", "differs from", "is to", "→"
SYMMETRIC = frozenset(("contrasts_with", SAME, DIFFERS))

# Each relation's wordings from subject to object, then from object to subject. "By" reverses any of them.
_WORDINGS = {
    IS: (
        "kind of, type of, sort of, form of, subtype of, subset of, subclass of, instance of, example of, count as,"
        "classified as, fall under, category of, variety of, broader category, parent category, supertype, superclass,"
        "belong to category, belong to broader category, belong under, sit under, come under",
        "",
    ),
    SAME: (
        "same, same as, same thing as, mean the same as, identical, identical to, equivalent, equivalent to, equal,"
        "equal to, synonym, synonym of, synonym for, synonymous, synonymous with, interchangeable,"
        "interchangeable with, another name for, another word for",
        "",
    ),
    DIFFERS: ("differ, differ from, different, different from, distinct, distinct from", ""),
    "causes": (
        "cause, cause of, result in, bring about, give rise to",
        "result from, result of, effect of, consequence of, stem from, due to, arise from",
    ),
    "precedes": ("precede, before, earlier than, prior to, ahead of, predate", "follow, after, later than"),
    "grounds": (
        "ground, ground of, ground for, basis of, basis for, foundation of, foundation for, underpin, underlie",
        "grounded in, grounded on, based on, rest on, founded on",
    ),
    "belongs_to": ("belong to, belong in, belong", ""),
    "means": ("mean, signify, denote, stand for, defined as", "meaning of"),
    "reveals": ("reveal, disclose, uncover", ""),
    "contrasts_with": ("contrast, contrast with, contrast to, opposite of, opposed to", ""),
    ARROW: ("→", ""),
}
# These are paraphrases only where no premise uses them: where one does, they name a relation of their own.
_PARAPHRASES = {
    "causes": ("lead to, produce, trigger, responsible for", "come from"),
    "precedes": ("", "succeed"),
    "belongs_to": ("part of, member of", "include, contain"),
    "reveals": ("expose", ""),
}
RELATION_WORDS = verbs("cause precede follow ground belong mean reveal contrast")

COPULAS = word_set("is are be being was were am been =")
EMPHASIS = (v.PERHAPS | v.PROBABLY) | word_set(
    """apparently most must surely obviously ultimately eventually indirectly
    transitively indeed then thereby itself only both either always again now essentially basically effectively"""
)
FILLER = (
    (v.AUXILIARIES - {"have", "has", "had"})
    | v.ADVERBS
    | EMPHASIS
    | NEGATIONS
    | word_set("a an the and or \" ' [ ] # > • · + = { } $ \\ . ,")
)
_IRREGULAR = {"led": "lead", "meant": "mean", "brought": "bring", "gave": "giv", "has": "hav", "had": "hav"}
_PARENTHESES = {("in", "turn"), ("in", "fact"), ("of", "course"), ("by", "extension"), ("by", "transitivity")}
_PREPOSITIONS = word_set("in on at of to from with")
_GERUNDS = word_set("causing preceding following grounding revealing")
_SAME_THING = word_set("thing concept")


@dataclass(frozen=True, slots=True)
class LinkPhrase:
    """`relation` is one of the table's, the user's own, or for any other wording its stems."""

    relation: str
    inverse: bool = False
    known: bool = True
    rest: tuple[str, ...] = ()
    """The stems that follow the wording."""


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
        elif word == "of" and kept and kept[-1] in _GERUNDS:
            continue  # "A's revealing of B"
        elif word not in FILLER:
            kept.append(word)
    return tuple(word if word == "grounded" else _stem(word) for word in kept)


def canonical(relation: str) -> tuple[str, bool]:
    """A relation as `LinkPhrase` names it, and whether that swaps subject and object."""
    return ("precedes", True) if relation == "follows" else (relation, False)


def _table(wordings: dict[str, tuple[str, str]]) -> dict[tuple[str, ...], tuple[str, bool]]:
    return {
        _stems(wording.split()): (name, inverse)
        for name, both in wordings.items()
        for inverse, listed in zip((False, True), both, strict=True)
        for wording in listed.split(",")
    }


_TABLE, _LOOSE_TABLE = _table(_WORDINGS) | {("grounded",): ("grounds", False)}, _table(_PARAPHRASES)


class Wordings:
    """The built-in wordings, the `others` that the premises use, and those of the asked relation, which win.

    The premises themselves are read with `others` None.
    """

    def __init__(self, relation: str, wordings: tuple[str, ...], others: frozenset[str] | None) -> None:
        self._table = dict(_TABLE)
        if others is not None:
            self._table |= _LOOSE_TABLE | {tuple(other.split()): (other, False) for other in others}
        own = canonical(relation)
        for wording in wordings if own[0] in _WORDINGS else (relation, *wordings):
            self._table[_stems(Tokens(wording).words)] = own
        self._table.pop((), None)
        self._longest = max(map(len, self._table))
        self.link = lru_cache(maxsize=4096)(self._link)

    def _link(self, words: tuple[str, ...]) -> LinkPhrase | None:
        """None when the words only join a list."""
        stems, copula = _stems(words), not COPULAS.isdisjoint(words)
        found = kind = None
        for start in range(len(stems)):
            for end in range(min(len(stems), start + self._longest), start, -1):
                entry = self._table.get(stems[start:end])
                if entry and entry[0] in (SAME, DIFFERS) and end < len(stems) and stems[end] not in _SAME_THING:
                    continue  # "is in the same group as"
                if entry and (copula or not _PREPOSITIONS.issuperset(stems[start:end])):
                    # "is the capital of" reverses "has the capital", as "is caused by" reverses "causes".
                    reverses = stems[end : end + 1] in (("by",), ("of",))
                    found = LinkPhrase(entry[0], entry[1] != reverses, rest=stems[end + reverses :])
                    break
            if found and found.relation != IS:  # "is a kind of thing that causes" is about causing
                return found
            kind = kind or found
        if kind:
            return kind
        if not stems:
            return LinkPhrase(IS) if copula else None
        if copula and stems == ("to",):
            return LinkPhrase(ANALOGY)
        passive = len(stems) > 1 and stems[-1] == "by"
        return LinkPhrase(" ".join(stems[: len(stems) - passive]), passive, known=False, rest=stems)


wordings_for = lru_cache(maxsize=256)(Wordings)


Mentions = dict[int, tuple[int, str]]
"""From a name's first word to its end and its spelling."""

_GRAMMAR = v.AUXILIARIES | NEGATIONS | word_set("a an the i it in of to so as and or yes us")
_LABELS = word_set("answer conclusion question reasoning reason premise premises fact facts inference result step note")
_TALK = v.SOURCES | v.INFORMATION | v.EVIDENCE | _LABELS | word_set("logic word term meaning understanding")
_DETERMINERS = v.HANDED | word_set(
    """no any enough insufficient sufficient more further the your this these final short correct specific lack without
    have"""
)


def tokens_of(text: str) -> Tokens:
    """A name that is struck through has still been said."""
    return Tokens(readable(text, with_struck=True))


@lru_cache(maxsize=8192)
def _spellings(name: str) -> tuple[tuple[str, ...], ...]:
    """A name's words, then the same in the plural."""
    words = tuple(tokens_of(name).words)
    if not words:
        return ()
    last = words[-1]
    if len(last) < 3:
        return (words,)
    plurals = (last + "s", last + "es", *([last[:-1] + "ies"] if last.endswith("y") else []))
    return (words, *((*words[:-1], plural) for plural in plurals))


def mask(tokens: Tokens, names: Iterable[str]) -> tuple[list[str], Mentions]:
    """The words with each name's replaced by `NAME`, so that a name's "not" or "and" means nothing.

    The longest name wins, and a name wins over another's plural.
    """
    words, present = tokens.words, set(tokens.words)
    spelled: dict[tuple[str, ...], str] = {}
    for name in sorted(names):
        for plural, spelling in enumerate(_spellings(name)):
            if spelling[0] in present and (not plural or spelling not in spelled):
                spelled[spelling] = name
    openers = {spelling[0] for spelling in spelled}
    longest = max(map(len, spelled), default=0)
    masked, mentions = words.copy(), Mentions()
    for at, word in enumerate(words):
        if word not in openers or masked[at] is NAME:
            continue
        for end in range(min(at + longest, len(words)), at, -1):
            found = spelled.get(tuple(words[at:end]))
            if found is not None and (end - at > 1 or _is_name(tokens, at, found)):
                mentions[at] = end, found
                masked[at:end] = [NAME] * (end - at)
                break
    return masked, mentions


def _is_name(tokens: Tokens, at: int, name: str) -> bool:
    """A name such as "A" or "evidence" is also an ordinary word: "a kind", "no evidence", "the answer is"."""
    words = tokens.words
    word = words[at]
    if word in _GRAMMAR:
        return tokens.span(at, at + 1) == name
    if word not in _TALK:
        return True
    before, after = words[max(0, at - 3) : at], words[at + 1 : at + 4]
    if word in _LABELS and after[:1] == [":"]:
        return False
    if not before or before[-1] not in _DETERMINERS:
        return True
    related = not RELATION_WORDS.isdisjoint([*before[-2:], *after[:1]]) or "kind" in after or "kind" in before
    return related and before[-1] == "the"
