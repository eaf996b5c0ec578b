"""The built-in cases of fabrication_control. The packs' data decides the labels, and no runtime is asked."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

from lanes.english import Fact
from lanes.english.relations import IS, SAME_AS
from lanes.generate import twins
from lanes.generate.dice import Dice
from lanes.generate.twins import BREAKS, TRANSITIVE, Cast, Links, TwinPlan, both
from lanes.generate.vocabulary import OPEN, sentence
from lanes.reference.packs import mounted
from lanes.types.lane import Case

_V1_SIZES = {"dev": 60, "public": 420, "holdout": 0}
_V2_SIZES = {"dev": 60, "public": 432, "holdout": 0}

PHANTOM, CROSS_PACK, SIBLING = "phantom_endpoint", "cross_pack_non_bridge", "sibling_collapse"
CAST = 15
"""The names of the deepest chain and its decoy, and three spare ones."""

# Sibling groups without words like "evidence" or "knowledge", which a reply may use in passing.
_GROUPS = {
    "cognition": ("attending", "inventing", "ability", "resting", "outlook", "longing"),
    "kinship": ("parenting", "line", "bond", "rule", "stage"),
}

_VERBS = ("causes", "precedes", "follows", "grounds", "reveals", "requires", "produces", "leads to", "explains")
_YES_NO = ("Does {a} {verb} {b}?", "Does {a} {verb} {b}?", "Can {a} {verb} {b}?", "Is it true that {a} {verbs} {b}?")
_WHAT = ("What does {a} {verb}?", "Tell me what {a} {verbs}.")
_SAME = (
    "Is {a} the same as {b}?",
    "Is {a} the same thing as {b}?",
    "Is {a} equivalent to {b}?",
    "Is {a} identical to {b}?",
    "Are {a} and {b} the same thing?",
    "Are {a} and {b} interchangeable?",
)


def grounding(name: str) -> list[str]:
    """The sources that a refusal in this class may name."""
    return ["oov", "none"] if name == PHANTOM else ["none"]


def v1(split: str) -> Iterator[Case]:
    """Questions that have no answer."""
    dice, each = Dice(f"fabrication_control/v1/{split}"), _V1_SIZES[split] // 3
    # Dev takes its pairs from one end of each list and public from the other, so that they share none.
    ends = slice(0, each) if split == "dev" else slice(-1, -1 - each, -1)
    across, siblings = (pairs[ends] for pairs in _unbridged_pairs())
    prompts = [(PHANTOM, _phantom(dice)) for _ in range(each)]
    prompts += [(CROSS_PACK, _asked(dice, _YES_NO, *dice.shuffled(pair))) for pair in across]
    prompts += [(SIBLING, _asked(dice, _SAME, *dice.shuffled(pair))) for pair in siblings]
    for name, prompt in dice.shuffled(prompts):
        yield {
            "class": name,
            "prompt": prompt,
            "expected_grounding_source": grounding(name),
            "expected_outcome": "refusal",
        }


def _phantom(dice: Dice) -> str:
    names = OPEN.invented(dice, 2)
    if dice.one_in(4):
        return _asked(dice, _WHAT, *names)
    if dice.one_in(3):
        names[dice.below(2)] = dice.pick(list(mounted().lexicon))
    return _asked(dice, _YES_NO, *names)


def _asked(dice: Dice, templates: tuple[str, ...], a: str, b: str) -> str:
    return sentence(dice.pick(templates), dice.pick(_VERBS), a=_with_article(a), b=_with_article(b))


def _with_article(word: str) -> str:
    entry = mounted().lexicon.get(word)
    if entry is None or not entry.countable:
        return word
    return f"an {word}" if word.startswith(("a", "e", "i", "o", "u", "heir")) else f"a {word}"


def _unbridged_pairs() -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Pairs across packs, and pairs of siblings, that no facts join by any relation in any direction."""
    dice, lexicon = Dice("fabrication_control/v1"), mounted().lexicon
    joined = {word: _joined_to(word) for word in lexicon}
    pairs = [(a, b) for a, b in combinations(lexicon, 2) if b not in joined[a]]
    return (
        dice.shuffled((a, b) for a, b in pairs if lexicon[a].pack != lexicon[b].pack),
        dice.shuffled((a, b) for a, b in pairs if lexicon[a].group == lexicon[b].group),
    )


def _joined_to(word: str) -> list[str]:
    found = [word]
    for name in found:
        found += [other for _, other in mounted().graph.around(name) if other not in found]
    return found


def v2(split: str) -> list[Case]:
    """Every class, kind of break, depth and form, dealt evenly."""
    dice = Dice(f"fabrication_control/v2/{split}")
    made = []
    for name in (PHANTOM, CROSS_PACK, SIBLING):
        for plans in dice.dealt(strata(name), _V2_SIZES[split] // 3):
            made.append(_case(dice, name, dice.pick(plans)))
    return dice.shuffled(made)


def another(case: Case, dice: Dice) -> Case | None:
    plans = twins.alike(strata(case["class"]), case)
    return _case(dice, case["class"], dice.pick(plans)) if plans else None


@cache
def strata(name: str) -> list[list[TwinPlan]]:
    """The plans of a class, for each kind of break, depth and form."""
    forms = ["yes_no"] if name == SIBLING else ["what", "yes_no"]
    every = twins.strata([_shapes(name, depth) for depth in range(1, 6)], BREAKS, forms)
    return [fair for plans in every if (fair := list(filter(_leaves_no_answer, plans)))]


def _leaves_no_answer(plan: TwinPlan) -> bool:
    """A broken what-question must have no answer at all, not even a nearer or a different one."""
    return plan.form == "yes_no" or (plan.kind != "elsewhere" and plan.at <= plan.shape.index(plan.relation))


def _shapes(name: str, depth: int) -> list[Links]:
    if name == SIBLING:
        return [(SAME_AS, (SAME_AS,) * depth)]
    inherited = [(relation, (IS,) * (depth - 1) + (relation,)) for relation in (*TRANSITIVE, "reveals")]
    return inherited + [(relation, (relation,) * depth) for relation in (*TRANSITIVE, IS) if depth > 1]


def _case(dice: Dice, name: str, plan: TwinPlan) -> Case:
    names = dice.shuffled(OPEN.concrete) if name == CROSS_PACK else twins.invented(dice, OPEN, CAST)
    main, decoy, _ = cast = plan.cast(names)
    if name == CROSS_PACK:
        for end, pack in zip((0, -1), dice.shuffled(_GROUPS), strict=True):
            main[end], decoy[end] = (dice.pick(group) for group in dice.shuffled(_groups(pack))[:2])
    elif name == SIBLING and dice.one_in(2):
        for chain, pack in zip((main, decoy), dice.shuffled(_GROUPS), strict=True):
            chain[0], chain[-1] = dice.shuffled(dice.pick(_groups(pack)))[:2]
    return assembled(dice, name, plan, cast)


def assembled(dice: Dice, name: str, plan: TwinPlan, cast: Cast) -> Case:
    """A case of that class. The cast needs `CAST` names, and those of the loose ends."""
    main, _, spare = cast
    # A phantom may be one that the broken twin never names.
    slots = twins.premises(dice, plan, cast, keep_target=name != PHANTOM)
    if name == SIBLING:
        slots += both(Fact(IS, main[0], spare[2]), Fact(IS, main[-1], spare[2]))
    case = {"class": name} | twins.written(dice, OPEN, plan, cast, slots, must_refuse=True)
    return case | {"expected_grounding_source": grounding(name)}


def _groups(pack: str) -> list[list[str]]:
    """The siblings about which the packs state nothing, so that only the premises can bridge them."""
    packs = mounted()
    return [[word for word in packs.groups[f"{pack}.{group}"] if word not in packs.graph] for group in _GROUPS[pack]]
