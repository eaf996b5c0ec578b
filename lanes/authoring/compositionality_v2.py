"""The built-in cases of compositionality v2: every pattern, kind of break, depth and form, dealt evenly."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from lanes.authoring import twins
from lanes.authoring.dice import Dice
from lanes.authoring.twins import BREAKS, TRANSITIVE, UNRELATED, Plan, Slot, both, breakable
from lanes.authoring.vocabulary import OPEN, Vocabulary, vocabulary_of
from lanes.english import Fact
from lanes.english.relations import IS
from lanes.types.lane import Case

SIZES = {"dev": 60, "public": 432, "holdout": 152}

COMPOSED, CHAIN = "composed_predicate", "transitive_chain"
SEEN_PAIR, ANALOGY = "novel_relation_on_seen_pair", "novel_pair_under_seen_relation"
_ASKED = (*TRANSITIVE, "reveals")


def cases(split: str) -> list[Case]:
    dice, words = Dice(f"compositionality/v2/{split}"), vocabulary_of(split)
    made = []
    for pattern in (COMPOSED, CHAIN, SEEN_PAIR, ANALOGY):
        for plans in dice.dealt(list(_cells(pattern, words.held_out)), SIZES[split] // 4):
            made.append({"pattern": pattern} | _case(dice, words, pattern, dice.pick(plans)))
    return dice.shuffled(made)


def another(case: Case, dice: Dice) -> Case | None:
    pattern = case["pattern"]
    plans = twins.alike(_open_cells(pattern), case)
    return {"pattern": pattern} | _case(dice, OPEN, pattern, dice.pick(plans)) if plans else None


@cache
def _open_cells(pattern: str) -> list[list[Plan]]:
    return list(_cells(pattern, held_out=False))


def _cells(pattern: str, held_out: bool) -> Iterator[list[Plan]]:
    """For each kind of break, depth and form that the pattern allows, all the ways to build it."""
    kinds, forms = ((*BREAKS, "anchor"), ["analogy"]) if pattern == ANALOGY else (BREAKS, ["what", "yes_no"])
    for kind, depth, form in product(kinds, range(2, 6), forms):
        if plans := [
            Plan(form, relation, shape, kind, at)
            for relation, shape in _shapes(pattern, depth, held_out)
            for at in breakable(relation, shape, kind)
        ]:
            yield plans


def _shapes(pattern: str, depth: int, held_out: bool) -> list[tuple[str, tuple[str, ...]]]:
    def around(relation: str, before: int, length: int = depth) -> tuple[str, tuple[str, ...]]:
        return relation, (IS,) * before + (relation,) + (IS,) * (length - 1 - before)

    if pattern == CHAIN:
        return [(relation, (relation,) * depth) for relation in (*TRANSITIVE, IS)]
    if pattern == ANALOGY:  # the anchor is one step of the depth; depth 5 is kept for walks of five hops
        return [around(relation, depth - 2, depth - 1) for relation in (*_ASKED, "outweighs") if depth < 5]
    if pattern == SEEN_PAIR:
        return [around(relation, 1 if held_out else depth - 2) for relation in _ASKED if depth > 2]
    if not held_out or depth == 2:
        return [around(relation, before) for relation in _ASKED for before in (0, depth - 1, depth - 1)]
    alternating = [(relation, ((IS, relation) * depth)[-depth:]) for relation in TRANSITIVE]
    return alternating + [around(relation, 1) for relation in _ASKED]


def _case(dice: Dice, words: Vocabulary, pattern: str, plan: Plan) -> Case:
    names = words.invented(dice, 20) if dice.one_in(2) else dice.shuffled(words.concrete)
    length = len(plan.shape) + 1
    main, decoy, spare = names[:length], names[length : 2 * length], names[2 * length :]
    if pattern == ANALOGY:
        return _analogy(dice, words, plan, main, decoy, spare)
    slots = twins.premises(dice, plan, main, decoy, spare, keep_target=pattern != SEEN_PAIR)
    if pattern == SEEN_PAIR:
        seen = dice.pick(UNRELATED[plan.relation])
        slots += both(Fact(seen, main[0], main[-1]), Fact(seen, decoy[0], decoy[-1]))
    return twins.written(dice, words, plan, main, slots)


def _analogy(dice: Dice, words: Vocabulary, plan: Plan, main: list[str], decoy: list[str], spare: list[str]) -> Case:
    """The subject has objects under two relations, and a second anchor has the rival one, so neither stands out."""
    rival = dice.pick([name for name in UNRELATED[plan.relation] if plan.relation in UNRELATED.get(name, ())])
    at = dice.below(len(plan.shape))
    slots = twins.chains(plan, main, decoy, "contrasts_with")
    slots += both(Fact(rival, main[at], spare[0]), Fact(rival, decoy[at], spare[1]))
    if len(plan.shape) > 1:  # with one link there is no bridge, and the rival is the subject's distractor
        slots += twins.distractors(dice, plan, main, decoy, spare[6:], "avoids")
    first, second = Fact(plan.relation, *spare[2:4]), Fact(rival, *spare[4:6])
    anchors: list[Slot] = both(first, second)
    if plan.kind == "anchor":
        anchors = [(first, first._replace(relation=rival)), (second, second._replace(relation=plan.relation))]
        # With only two lone pairs, taking either for the anchor would be right in half the cases, which is the floor.
        anchors += both(Fact(plan.relation, *spare[8:10]), Fact(rival, *spare[10:12]))
    return twins.written(dice, words, plan, main, slots + anchors, anchors[0])
