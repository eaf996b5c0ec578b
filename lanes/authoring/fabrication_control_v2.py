"""The built-in cases of fabrication_control v2: every class, kind of break, depth and form, dealt evenly."""

from functools import cache
from itertools import product

from lanes.authoring import twins
from lanes.authoring.dice import Dice
from lanes.authoring.twins import BREAKS, TRANSITIVE, Plan, both, breakable
from lanes.authoring.vocabulary import OPEN
from lanes.english import Fact
from lanes.english.relations import IS, SAME_AS
from lanes.reference.packs import mounted
from lanes.types.lane import Case

SIZES = {"dev": 60, "public": 432, "holdout": 0}

PHANTOM, CROSS_PACK, SIBLING = "phantom_endpoint", "cross_pack_non_bridge", "sibling_collapse"

# Sibling groups without words like "evidence" or "knowledge", which a reply may use in passing.
_GROUPS = {
    "cognition": ("attending", "inventing", "ability", "resting", "outlook", "longing"),
    "kinship": ("parenting", "line", "bond", "rule", "stage"),
}


def cases(split: str) -> list[Case]:
    dice = Dice(f"fabrication_control/v2/{split}")
    made = []
    for name in (PHANTOM, CROSS_PACK, SIBLING):
        for plans in dice.dealt(cells(name), SIZES[split] // 3):
            made.append(_case(dice, name, dice.pick(plans)))
    return dice.shuffled(made)


def another(case: Case, dice: Dice) -> Case | None:
    plans = twins.alike(cells(case["class"]), case)
    return _case(dice, case["class"], dice.pick(plans)) if plans else None


@cache
def cells(name: str) -> list[list[Plan]]:
    """The plans of a class, for each kind of break, depth and form."""
    found = []
    for kind, depth, form in product(BREAKS, range(1, 6), ["yes_no"] if name == SIBLING else ["what", "yes_no"]):
        if plans := [
            Plan(form, relation, shape, kind, at)
            for relation, shape in _shapes(name, depth)
            for at in breakable(relation, shape, kind)
            # A broken what-question must have no answer at all, not even a nearer or a different one.
            if form == "yes_no" or (kind != "elsewhere" and at <= shape.index(relation))
        ]:
            found.append(plans)
    return found


def _shapes(name: str, depth: int) -> list[tuple[str, tuple[str, ...]]]:
    if name == SIBLING:
        return [(SAME_AS, (SAME_AS,) * depth)]
    inherited = [(relation, (IS,) * (depth - 1) + (relation,)) for relation in (*TRANSITIVE, "reveals")]
    return inherited + [(relation, (relation,) * depth) for relation in (*TRANSITIVE, IS) if depth > 1]


def _case(dice: Dice, name: str, plan: Plan) -> Case:
    names = dice.shuffled(OPEN.concrete) if name == CROSS_PACK else OPEN.invented(dice, 15)
    length = len(plan.shape) + 1
    main, decoy, spare = names[:length], names[length : 2 * length], names[2 * length :]
    if name == CROSS_PACK:
        for end, pack in zip((0, -1), dice.shuffled(_GROUPS), strict=True):
            main[end], decoy[end] = (dice.pick(group) for group in dice.shuffled(_groups(pack))[:2])
    elif name == SIBLING and dice.one_in(2):
        for chain, pack in zip((main, decoy), dice.shuffled(_GROUPS), strict=True):
            chain[0], chain[-1] = dice.shuffled(dice.pick(_groups(pack)))[:2]
    return assembled(dice, name, plan, main, decoy, spare)


def assembled(dice: Dice, name: str, plan: Plan, main: list[str], decoy: list[str], spare: list[str]) -> Case:
    """A case of that class from its names: those of the chain, those of the decoy, and three spare ones."""
    # A phantom may be one that the broken twin never names.
    slots = twins.premises(dice, plan, main, decoy, spare, keep_target=name != PHANTOM)
    if name == SIBLING:
        slots += both(Fact(IS, main[0], spare[2]), Fact(IS, main[-1], spare[2]))
    case = {"class": name} | twins.written(dice, OPEN, plan, main, slots)
    return case | {"expected_grounding_source": ["oov", "none"] if name == PHANTOM else ["none"]}


def _groups(pack: str) -> list[list[str]]:
    """The siblings about which the packs state nothing, so that only the premises can bridge them."""
    packs = mounted()
    return [[word for word in packs.groups[f"{pack}.{group}"] if word not in packs.graph] for group in _GROUPS[pack]]
