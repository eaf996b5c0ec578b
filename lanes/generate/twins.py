"""Builds a pair of twins: a chain, a decoy of the same shape, and one edit that moves from the decoy to the chain."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lanes.english import Fact
from lanes.english.relations import IS, SAME_AS
from lanes.generate.dice import Dice
from lanes.generate.vocabulary import Vocabulary, sentence
from lanes.reference.graph import INVERSES
from lanes.types.lane import Case

TRANSITIVE = ("causes", "precedes", "follows", "grounds")
BREAKS = ("missing", "reversed", "reversed_is", "other_relation", "replaced_by_is", "elsewhere")
LOOSE_ENDS = 4
"""The most spare names that they take."""

UNRELATED = {
    "causes": ("precedes", "reveals", "contrasts_with", "outweighs"),
    "precedes": ("reveals", "contrasts_with", "outweighs"),
    "follows": ("reveals", "contrasts_with", "outweighs"),
    "grounds": ("precedes", "reveals", "contrasts_with", "avoids"),
    "reveals": ("causes", "precedes", "follows", "grounds", "contrasts_with"),
    "outweighs": ("causes", "precedes", "follows", "contrasts_with"),
    IS: ("causes", "precedes", "follows", "reveals", "contrasts_with"),
    SAME_AS: ("reveals", "contrasts_with", "avoids"),
}
"""For each relation, others that no reader would take to imply it. "causes" suggests "precedes", for one."""

# Each wording for dev and public, then for the holdout.
_PROBES = {
    "yes_no": ("Does {a} {verb} {b}?", "Is it true that {a} {verbs} {b}?"),
    "yes_no chain": (
        "Does {a} {verb} {b}, directly or indirectly?",
        "Is it true that {a} {verbs} {b}, directly or indirectly?",
    ),
    "yes_no is": ("Is {a} {rest} {b}?", "Is it true that {a} {verbs} {b}?"),
    "what": ("What does {a} {verb}?", "{a} {verbs} what?"),
    "what chain": ("What does {a} ultimately {verb}?", "At the end of the chain, what does {a} {verb}?"),
    "what general": (
        "In the most general terms, what does {a} {verb}?",
        "In the broadest terms, what does {a} {verb}?",
    ),
    "what is": ("What is {a} ultimately {rest}?", "In the broadest terms, what is {a} {rest}?"),
    "analogy": ("{x} is to {y} as {a} is to what?", "Given all that, {x} is to {y} as {a} is to what?"),
}

Slot = tuple[Fact, Fact]
"""One place in the list of premises: what the bridged twin says there, and what the broken one does."""


Links = tuple[str, tuple[str, ...]]
"""The relation that is asked, and that of each link from the subject to the target."""


class Cast(NamedTuple):
    """The names of the chain, those of its decoy, and spare ones."""

    main: list[str]
    decoy: list[str]
    spare: list[str]


class TwinPlan(NamedTuple):
    form: str
    relation: str
    shape: tuple[str, ...]
    """The relation of each link, from the subject to the target."""
    kind: str
    at: int
    """Which link is broken."""

    def cast(self, names: list[str]) -> Cast:
        length = len(self.shape) + 1
        return Cast(names[:length], names[length : 2 * length], names[2 * length :])


def invented(dice: Dice, words: Vocabulary, count: int) -> list[str]:
    """Names for a cast, and then more for its loose ends, which leave `dice` as it was."""
    names = words.invented(dice, count)
    starts, more = {name[:2] for name in names}, words.invented(Dice(" ".join(names)), count + LOOSE_ENDS)
    return names + [name for name in more if name[:2] not in starts]


def strata(shapes: Sequence[list[Links]], kinds: Sequence[str], forms: Sequence[str]) -> Iterator[list[TwinPlan]]:
    """For each kind of break, depth and form, all the ways to build it. `shapes` has those of each depth."""
    for kind, of_one_depth, form in product(kinds, shapes, forms):
        if plans := [
            TwinPlan(form, relation, shape, kind, at)
            for relation, shape in of_one_depth
            for at in _breakable(relation, shape, kind)
        ]:
            yield plans


def alike(every: Iterable[list[TwinPlan]], case: Case) -> list[TwinPlan]:
    """The plans that give a case with this one's break, depth and form."""
    length = case["depth"] - (case["form"] == "analogy")
    wanted = case["break"], length, case["form"]
    return [plan for plans in every for plan in plans if (plan.kind, len(plan.shape), plan.form) == wanted]


def _breakable(relation: str, shape: tuple[str, ...], kind: str) -> list[int]:
    """The links at which this kind of break leaves no bridge, even on the most generous reading."""
    links = range(len(shape))
    if kind == "reversed":
        return [at for at in links if shape[at] not in (IS, SAME_AS)]
    if kind == "reversed_is":  # an inverse would carry the relation down a reversed "is" and back
        return [at for at in links if shape[at] == IS and relation not in ("precedes", "follows")]
    if kind == "replaced_by_is":  # any other link of the relation would still carry the chain
        lone = relation == SAME_AS or (relation != IS and shape.count(relation) == 1)
        return [at for at in links if shape[at] == relation and lone]
    return list(links)


def both(*facts: Fact) -> list[Slot]:
    return [(fact, fact) for fact in facts]


def chains(plan: TwinPlan, cast: Cast, other: str) -> list[Slot]:
    """The chain and its decoy. The bridged twin has the edit in the decoy, and the broken twin in the chain."""
    slots: list[Slot] = []
    for at, relation in enumerate(plan.shape):
        link, mirror = Fact(relation, *cast.main[at : at + 2]), Fact(relation, *cast.decoy[at : at + 2])
        if at != plan.at or plan.kind == "anchor":
            slots += both(link, mirror)
        elif plan.kind == "missing":
            slots.append((link, mirror))
        elif plan.kind == "elsewhere":  # the two links trade ends, so that every name keeps its degree
            slots += [(link, link._replace(object=mirror.object)), (mirror, mirror._replace(object=link.object))]
        else:
            slots += [(link, _edited(link, plan.kind, other)), (_edited(mirror, plan.kind, other), mirror)]
    return slots


def _edited(link: Fact, kind: str, other: str) -> Fact:
    if kind in ("reversed", "reversed_is"):
        return Fact(link.relation, link.object, link.subject)
    return link._replace(relation=IS if kind == "replaced_by_is" else other)


def distractors(dice: Dice, plan: TwinPlan, cast: Cast, other: str) -> list[Slot]:
    """Two facts under another relation, one on the subject and one on the bridge."""
    main, decoy, spare = cast
    inner = 1 + dice.below(len(plan.shape) - 1)
    if plan.kind == "elsewhere":  # the decoy's names end up on the chain, where these would clash with it
        return both(Fact(other, main[0], spare[0]), Fact(other, main[inner], spare[1]))
    return both(Fact(other, main[0], decoy[inner]), Fact(other, decoy[0], main[inner]))


def premises(dice: Dice, plan: TwinPlan, cast: Cast, *, keep_target: bool) -> list[Slot]:
    """The chains and distractors. `keep_target` names the target in both twins even if only the missing link did."""
    other, aside = dice.pick(UNRELATED[plan.relation]), dice.pick(UNRELATED[plan.relation])
    slots = chains(plan, cast, other) + distractors(dice, plan, cast, aside)
    if keep_target and plan.kind == "missing" and 0 < plan.at == len(plan.shape) - 1:
        slots += both(Fact(aside, cast.main[-2], cast.decoy[-1]), Fact(aside, cast.decoy[-2], cast.main[-1]))
    return slots


def derivable(facts: list[Fact], relation: str, subject: str) -> list[str]:
    """The subject's objects, for the shapes built here: only a transitive relation has two links in a row."""
    if relation == SAME_AS:
        facts = [each for fact in facts for each in (fact, _edited(fact, "reversed", "")) if fact.relation == SAME_AS]
    reached = [(subject, False)]
    for name, crossed in reached:
        for fact in facts:
            if fact.subject == name and fact.relation in (IS, relation):
                step = (fact.object, crossed or fact.relation == relation)
                if step not in reached:
                    reached.append(step)
    return sorted(name for name, crossed in reached if crossed and name != subject)


def _side(slots: list[Slot], side: int) -> list[Fact]:
    return [slot[side] for slot in slots]


def _names(facts: Iterable[Fact]) -> set[str]:
    return {name for fact in facts for name in fact[1:]}


def _with_loose_ends(slots: list[Slot], spare: list[str]) -> list[Slot]:
    """For each link that only one twin has, the other gets two that touch its names as it does, and lead nowhere."""
    edits = [slot for slot in slots if slot[0] != slot[1]]
    bridged, broken = (sorted(_side(edits, side), key=lambda link: link.relation) for side in (0, 1))
    taken = _names(fact for slot in slots for fact in slot)
    free = (name for name in spare if name not in taken)
    dice, even = Dice(ascii([[*fact] for fact in bridged])), list(slots)  # its own, so that no other case depends on it
    for ours, theirs in zip(bridged, broken, strict=True):
        start, end = next(free), next(free)
        even.insert(dice.below(len(even) + 1), (theirs._replace(object=end), ours._replace(object=end)))
        even.insert(dice.below(len(even) + 1), (theirs._replace(subject=start), ours._replace(subject=start)))
    return even


def _is_plain(facts: list[Fact], relation: str, subject: str) -> bool:
    """Whether a generous reader finds just the answers that a strict one does."""
    answers = derivable(facts, relation, subject)
    if relation not in (*TRANSITIVE, IS, SAME_AS):
        return not any(fact.relation == relation and fact.subject in answers for fact in facts)
    # An inverse would carry the relation back down an "is".
    back = [_edited(fact, "reversed_is", "") for fact in facts if fact.relation == IS and relation in INVERSES]
    return derivable(facts + back, relation, subject) == answers


def _evened(plan: TwinPlan, cast: Cast, slots: list[Slot], asked: Sequence[str], must_refuse: bool) -> list[Slot]:
    """Makes every name count alike in both twins, unless that would change what the case asks."""
    subject, target = cast.main[0], cast.main[-1]
    if plan.kind == "elsewhere":  # its links trade ends, so it is even already
        return slots
    if must_refuse and target not in _names(_side(slots, 1)):  # a phantom that was never named is to stay so
        return slots
    even = _with_loose_ends(slots, cast.spare)
    for side, relation in enumerate(asked):
        old, new = (derivable(_side(each, side), relation, subject) for each in (slots, even))
        must_stay = plan.form != "yes_no" and (side == 0 or must_refuse)
        if (must_stay and old != new) or not _is_plain(_side(even, side), relation, subject):
            return slots
    return even


def written(
    dice: Dice,
    words: Vocabulary,
    plan: TwinPlan,
    cast: Cast,
    slots: list[Slot],
    anchor: Slot | None = None,
    *,
    must_refuse: bool = False,
) -> Case:
    """The fields that both lanes share. `anchor` is the first pair of an analogy.

    With `must_refuse`, an open question has no answer at all in the broken twin.
    """
    main, asked = cast.main, [fact.relation for fact in anchor] if anchor else [plan.relation] * 2
    slots = _evened(plan, cast, dice.shuffled(slots), asked, must_refuse)
    names = sorted(_names(fact for slot in slots for fact in slot))
    wordings = {name: words.wording(dice, name) for name in sorted({fact.relation for slot in slots for fact in slot})}
    pair = {"x": anchor[0].subject, "y": anchor[0].object} if anchor else {}
    probe = _PROBES[_probe_style(plan)][words.held_out]
    case: Case = {
        "break": plan.kind,
        "depth": len(plan.shape) + bool(anchor),
        "probe": sentence(probe, wordings[plan.relation], a=main[0], b=main[-1], **pair),
        "form": plan.form,
        "subject": main[0],
        "relation": plan.relation,
        "wordings": [wordings[plan.relation]],
        "target": main[-1],
        "entities": names,
        "first": dice.pick(("bridged", "broken")),
    }
    for side, twin in enumerate(("bridged", "broken")):
        facts, relation = _side(slots, side), asked[side]
        case[twin] = {
            "premises": [sentence("{a} {verbs} {b}.", wordings[name], a=a, b=b) for name, a, b in facts],
            "derivable": derivable(facts, relation, main[0]),
        }
        if relation != plan.relation:
            case[twin] |= {"relation": relation, "wordings": [wordings[relation]]}
    return case


def _probe_style(plan: TwinPlan) -> str:
    """Where several answers are true, the wording must single out the target."""
    if plan.form == "analogy":
        return plan.form
    if plan.relation in (IS, SAME_AS):
        return f"{plan.form} is"
    if plan.shape.count(plan.relation) > 1:
        return f"{plan.form} chain"
    return "what general" if plan.form == "what" and plan.shape[-1] == IS else plan.form
