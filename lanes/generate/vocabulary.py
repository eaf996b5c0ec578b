"""The names and wordings of the built-in cases. The word lists are model-written."""

from dataclasses import dataclass

from lanes.english.relations import base_form, usual_wording
from lanes.generate.dice import Dice


@dataclass(frozen=True)
class Vocabulary:
    """The built-in packs state nothing about any of these names, so a case means the same to every runtime."""

    abstract: list[str]
    concrete: list[str]
    """No two are linked by common knowledge, and none is a word that a reply would use in passing."""
    endings: list[str]
    """Of invented words."""
    wordings: dict[str, tuple[str, ...]]
    """Where they are not just the usual one."""
    held_out: bool = False

    def invented(self, dice: Dice, count: int) -> list[str]:
        """No two begin with the same syllable, so that none is taken for another."""
        names: dict[str, str] = {}
        while len(names) < count:
            start = dice.pick("bdfgklmnprtvz") + dice.pick("aeiou")
            stem = start + dice.pick(_MIDDLES)
            if stem not in _REAL_STEMS:
                names[start] = stem + dice.pick(self.endings)
        return list(names.values())

    def wording(self, dice: Dice, relation: str) -> str:
        return dice.pick(self.wordings.get(relation) or [usual_wording(relation)])


_MIDDLES = ("lv", "rv", "lz", "nz", "rp", "ld", "mv", "sk", "lm", "nv", "ndr", "mbl", "zm", "ft")
_REAL_STEMS = frozenset({"dild", "vulv", "perv", "lulz", "pelv"})


def _words(text: str) -> list[str]:
    return text.split()


OPEN = Vocabulary(
    abstract=_words("""
        abundance agility balance beauty bravery calm candour caution charity comfort commerce courage courtesy
        decay delight dignity discipline duty effort elegance endurance energy fame fatigue freedom friction
        friendship generosity glory grace gratitude growth habit harmony haste health honesty honour hope humility
        hunger joy justice kindness labour laughter leisure loyalty luck mercy modesty momentum motion patience
        peace poverty pride progress prosperity renewal rhythm safety scarcity silence solitude stability strength
        thrift trust unity warmth wealth
    """),
    concrete=_words("""
        amber barley basil canvas cedar chalk chess cider clay cocoa copper coral cork denim fennel flint garlic
        ginger golf granite hockey honey ivory jade jazz lace leather linen maple moss mustard nickel nylon opal
        opera paprika pasta rice rubber saffron silk soap tennis thyme tin velvet wax wool yoga zinc
    """),
    endings=_words("ek ib oth ux ap om und esh arn ilt"),
    wordings={"is": ("is a kind of", "is a kind of", "is a type of"), "same_as": ("is the same as", "is identical to")},
)
"""For dev and public."""

HELD_OUT = Vocabulary(
    abstract=_words("""
        adversity austerity bliss chaos civility compassion consent defiance devotion diligence discord dread
        equality excess fairness fervour fortitude grief hardship hospitality innocence integrity liberty luxury
        malice moderation neglect obedience panic persistence rivalry serenity sorrow splendour sympathy tact
        tolerance tranquillity turmoil valour vanity vigour
    """),
    concrete=_words("""
        archery ballet bamboo basalt birch brass butter cashmere celery cinnamon cobalt coffee cotton cumin flannel
        heather judo karate lavender marble nutmeg onyx parsley platinum polo porcelain reggae rugby spinach suede
        tango teak tofu topaz vanilla willow
    """),
    endings=_words("ug eth iv oz orp ank"),
    wordings={
        "is": ("is a sort of", "is a form of"),
        "causes": ("brings about", "gives rise to"),
        "precedes": ("comes before",),
        "follows": ("comes after",),
        "grounds": ("underpins",),
        "means": ("signifies",),
        "reveals": ("discloses",),
        "contrasts_with": ("stands in contrast to",),
    },
    held_out=True,
)


def vocabulary_of(split: str) -> Vocabulary:
    return HELD_OUT if split == "holdout" else OPEN


def sentence(template: str, wording: str, **names: str) -> str:
    """Fills in the names, and the wording as {verbs} ("causes"), {verb} ("cause") or {rest} (what follows "is")."""
    text = template.format(verbs=wording, verb=base_form(wording), rest=wording.removeprefix("is "), **names)
    return text[0].upper() + text[1:]
