"""The relation vocabulary and its wordings. What follows from a relation is the reasoner's business."""

from typing import NamedTuple

IS = "is"
SAME_AS = "same_as"


class KnownRelation(NamedTuple):
    name: str
    wordings: tuple[str, ...]
    """What stands between subject and object in a statement. The first is the usual one."""
    passives: tuple[str, ...] = ()
    """Wordings that put the object first."""


RELATIONS = {
    relation.name: relation
    for relation in (
        KnownRelation(IS, ("is a kind of", "is a type of", "is a sort of", "is a form of", "counts as", "is")),
        KnownRelation(
            SAME_AS,
            ("is the same as", "is another name for", "is the same thing as", "is identical to", "is equivalent to",
             "is interchangeable with", "is a synonym of", "means the same as", "equals"),
        ),
        KnownRelation("causes", ("causes", "brings about", "gives rise to"), ("is caused by", "results from")),
        KnownRelation("precedes", ("precedes", "comes before"), ("is preceded by",)),
        KnownRelation("follows", ("follows", "comes after"), ("is followed by",)),
        KnownRelation("grounds", ("grounds", "underpins"), ("is grounded in", "is grounded by")),
        KnownRelation("belongs_to", ("belongs to",)),
        KnownRelation("means", ("means", "signifies"), ("is meant by",)),
        KnownRelation("reveals", ("reveals", "discloses"), ("is revealed by",)),
        KnownRelation("contrasts_with", ("contrasts with", "stands in contrast to")),
        KnownRelation("avoids", ("avoids",), ("is avoided by",)),
        KnownRelation("explains", ("explains",), ("is explained by",)),
        KnownRelation("leads_to", ("leads to",)),
        KnownRelation("outweighs", ("outweighs",), ("is outweighed by",)),
        KnownRelation("produces", ("produces",), ("is produced by",)),
        KnownRelation("requires", ("requires",), ("is required by",)),
    )
}  # fmt: skip


def usual_wording(relation: str) -> str:
    """A relation outside the vocabulary is worded by its own name."""
    return RELATIONS[relation].wordings[0] if relation in RELATIONS else relation.replace("_", " ")


def base_form(wording: str) -> str:
    """A wording of the vocabulary as it stands after "does": "belongs to" gives "belong to"."""
    verb, space, rest = wording.partition(" ")
    if verb == "is":
        return "be" + space + rest
    return (verb[:-3] + "y" if verb.endswith("ies") else verb.removesuffix("s")) + space + rest


def third_person(verb: str) -> str:
    if verb in ("have", "do", "go"):
        return "has" if verb == "have" else verb + "es"
    if verb.endswith(("s", "x", "z", "ch", "sh")):
        return verb + "es"
    return verb[:-1] + "ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else verb + "s"


Phrases = dict[tuple[str, ...], tuple[str, bool]]
"""A wording's words, to its relation and whether it puts the object first."""

_WORDINGS = [
    (wording, (relation.name, wording in relation.passives))
    for relation in RELATIONS.values()
    for wording in relation.wordings + relation.passives
]
FINITE: Phrases = {tuple(wording.split()): meaning for wording, meaning in _WORDINGS}
BASE: Phrases = {tuple(base_form(wording).split()): meaning for wording, meaning in _WORDINGS}
AFTER_IS: Phrases = {words[1:]: meaning for words, meaning in FINITE.items() if words[0] == "is" and words[1:]}
LONGEST = max(map(len, FINITE))
