"""How a user's names and relations read in statements and questions. The word lists are model-written."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from lanes.english.relations import third_person
from lanes.generate.dice import Dice
from lanes.generate.vocabulary import OPEN
from lanes.text.patterns import word_set

IS_A = "is a"

_AUXILIARIES = word_set("is are was were can could may might must should will")
_PREPOSITIONS = word_set(
    """of in on at to by for from with into than as near under over above below before after inside within behind
    beside about against through upon around outside"""
)
_KINDS = frozenset({"is a", "is an", "isa", "a", "type", "has type", "instance of", "is instance of"})
_NOUN_OF = {"hypernym": "kind", "hyponym of": "kind"}
_BARE_BEFORE_OF = word_set("north south east west ahead capable afraid aware made inside outside full free")
_PARTICIPLES = word_set(
    """born made known written found held built drawn spoken sung taught sold set shown grown given taken seen run led
    won bound kept paid sent worn driven eaten"""
)
_PAST = word_set("wrote made built drew sang taught sold won led met ate gave took saw ran became began left had")
_HAPPENED = word_set(
    """born founded written directed built created invented discovered produced composed painted released published
    established designed developed educated buried authored acquired filmed awarded nominated"""
)
_INTRANSITIVE = word_set(
    """died lived worked studied graduated played acted starred appeared participated served fought competed moved
    originated occurred happened contributed collaborated belonged reported resulted"""
)
_VERBS = word_set(
    """work live belong lead depend cause treat contain include require precede follow know like love own use speak
    teach eat produce prevent affect inhibit activate manage employ imply reveal support consist interact play"""
)
_PLURALS = word_set(
    """parents members authors languages ingredients symptoms genres tags friends siblings neighbors neighbours
    employees founders owners actors directors dependencies categories keywords children synonyms"""
)
_SINGULAR_ENDINGS = ("ss", "us", "is", "alias", "species", "series")


@dataclass(frozen=True)
class Wording:
    text: str
    """What stands between the two names: "is located in"."""
    flipped: bool = False
    """The row's object comes first: (Emma, author, Austen) reads "Austen is the author of Emma"."""
    noun: str = ""
    """The noun of "is the ... of", whose article the facts decide."""

    def with_article(self, *, unique: bool) -> "Wording":
        if not self.noun or (not unique and self.noun == "part"):
            return self
        definite = unique and not self.noun.endswith(("part", "member", "kind", "class", "type", "instance"))
        return Wording(f"is {'the' if definite else _article(self.noun)} {self.noun} of", self.flipped, self.noun)

    def statement(self, one: str, other: str) -> str:
        return f"{one} {self._before(other)} {other}"

    def yes_no(self, one: str, other: str, ending: str = "") -> str:
        if inverted := _inverted(self._before(other)):
            return _joined(inverted[0].capitalize(), one, inverted[1], other) + f"{ending}?"
        return f"Is it true that {self.statement(one, other)}{ending}?"

    def what(self, one: str, adverb: str = "") -> str | None:
        """None where it would be awkward, or so open that other answers are fair: "What is Paris?"."""
        inverted = _inverted(self.text)
        if not inverted or self.text in (IS_A, "is") or self.text.endswith((" by", " with")):
            return None
        return _joined("What", inverted[0], one, adverb, inverted[1]) + "?"

    def _before(self, name: str) -> str:
        return f"is {_article(name)}" if self.text == IS_A else self.text


def sentence(text: str) -> str:
    """With a capital and a full stop. A name such as "iPhone" keeps its case."""
    first = text.split()[0]
    capital = first.islower() and text[0].isascii()
    return (text[0].upper() + text[1:] if capital else text) + ("" if text.endswith(".") else ".")


def given(text: str) -> Wording:
    """A user's own, taken as it stands."""
    text = " ".join(text.split())
    return Wording(IS_A if text == "is an" else text)


def guessed(relation: str) -> Wording:
    words = words_in(relation)
    text = " ".join(words)
    if text in _KINDS:
        return Wording(IS_A)
    if text in _NOUN_OF:
        return _noun_of(_NOUN_OF[text])
    if not words or not text.isascii():
        return Wording(text or relation)
    first, *rest = words
    if first in ("has", "have") and rest:
        if _is_participle(rest[0]) or rest[-1] in _PREPOSITIONS:
            return Wording(" ".join(["has", *rest]))
        return _noun_of(" ".join(rest[1:] if rest[0] in ("a", "an", "the") and rest[1:] else rest), flipped=True)
    if first == "is" and rest[-1:] == ["of"] and rest[0] not in ("a", "an", "the", "of"):
        return _ending_in_of(rest)
    if first in _AUXILIARIES or first == "has":
        return Wording(text)
    if first in _VERBS:
        return Wording(" ".join([third_person(first), *rest]))
    if first.endswith("s") and not first.endswith(_SINGULAR_ENDINGS) and first not in _PLURALS:
        return Wording(text)
    if words[-1] == "of" and rest:
        return _ending_in_of(words)
    if words[-1] in _PREPOSITIONS:
        past = first in _INTRANSITIVE and words[-1] != "by"
        return Wording(text if past else f"{'was' if first in _HAPPENED else 'is'} {text}")
    if first in _PAST or (_is_participle(first) and not rest):
        return Wording(f"was {text} in" if first == "born" else text)
    return _noun_of(_singular(text) if text in _PLURALS else text, flipped=True)


def words_in(relation: str) -> list[str]:
    """The last part of an IRI or of a prefixed name, cut at its humps. An acronym keeps its capitals."""
    local = relation if " " in relation else re.split(r"[/#:]", relation.strip("<>/#:"))[-1]
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_.-]", " ", local).split()
    shouted = relation.isupper() and not any(map(str.isdigit, relation))
    return [word if word.isupper() and len(word) > 1 and not shouted else word.lower() for word in spaced]


def _ending_in_of(words: list[str]) -> Wording:
    if words[-2] != "part" and (words[-2] in _BARE_BEFORE_OF or _is_participle(words[-2]) or words[0] in _PREPOSITIONS):
        return Wording(" ".join(words if words[0] in _INTRANSITIVE else ["is", *words]))
    return _noun_of(" ".join(words[:-1]).replace("sub class", "subclass"))


def _noun_of(noun: str, *, flipped: bool = False) -> Wording:
    return Wording(f"is {noun} of", flipped, noun)


def _singular(noun: str) -> str:
    return "child" if noun == "children" else re.sub("ies$", "y", noun).removesuffix("s")


def _is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (len(word) > 3 and word.endswith("ed") and not word.endswith("eed"))


def _article(word: str) -> str:
    return "an" if re.match(r"(?!uni|us[aeu]|eu|one\b)[aeiou]|hour|hon[eo]|heir", word.lower()) else "a"


def _inverted(text: str) -> tuple[str, str] | None:
    """The auxiliary that opens a question, and the rest. None where only a dictionary could tell."""
    first, _, rest = text.partition(" ")
    if first in _AUXILIARIES or (first == "has" and rest and _is_participle(rest.split()[0])):
        return first, rest
    if not (first.isascii() and first.islower() and first.endswith("s")) or first.endswith(_SINGULAR_ENDINGS):
        return None
    if first == "has":
        return "does", _joined("have", rest)
    base = re.sub(r"(?<=..)ies$", "y", first)
    return "does", _joined(re.sub(r"(?:(?<=ss|ch|sh|zz|go|do)|(?<=x))es$|s$", "", base, count=1), rest)


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


_LONGEST_NAME = 80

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
    plain = len(name) <= _LONGEST_NAME and any(map(str.isalnum, name)) and not _UNQUOTABLE.search(name)
    return plain and (name.casefold() not in _ANSWERS or name == "A")


class NameIndex:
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
