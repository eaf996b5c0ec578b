"""The built-in cases of compositionality: single chains in v1, and twins in v2."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from lanes.english import Fact
from lanes.english.relations import IS
from lanes.generate import twins
from lanes.generate.dice import Dice
from lanes.generate.twins import BREAKS, TRANSITIVE, UNRELATED, Cast, Links, Slot, TwinPlan, both
from lanes.generate.vocabulary import OPEN, Vocabulary, sentence, vocabulary_of
from lanes.types.lane import Case

_V1_SIZES = {"dev": 60, "public": 300, "holdout": 150}
_V2_SIZES = {"dev": 60, "public": 432, "holdout": 152}

_COMPOSED, _CHAIN = "composed_predicate", "transitive_chain"
_SEEN_PAIR, _ANALOGY = "novel_relation_on_seen_pair", "novel_pair_under_seen_relation"
_ASKED = (*TRANSITIVE, "reveals")

_GENERALISED = ("causes", "precedes", "follows", "grounds", "belongs_to", "reveals")
_INHERITED = (*_GENERALISED, "contrasts_with")
_ALL = (*_INHERITED, "means")

_PRIMED = ("Actually {a} {verbs} {b}.", "Actually {a} {verbs} {b}.", "Actually, {a} {verbs} {b}.")
# Each pair of tables is for dev and public, then for the holdout.
_PLAIN = (("{a} {verbs} {b}.", "Note that {a} {verbs} {b}."), ("In fact, {a} {verbs} {b}.",))
_WHAT = (
    ("What does {a} {verb}?", "What does {a} {verb}?", "So what does {a} {verb}?", "Then what does {a} {verb}?"),
    ("{a} {verbs} what?", "Given all that, what does {a} {verb}?"),
)
_WHAT_IN = (
    ("What does {a} {verb} in {c}?", "What does {a} {verb} in {c}?", "So what does {a} {verb} in {c}?"),
    ("In that case, what does {a} {verb} in {c}?",),
)

_Built = tuple[list[Fact], str, str | None, str]
"""The facts, the relation asked, an analogy's counterpart, and the target. The first name is the subject."""


def v1(split: str) -> Iterator[Case]:
    """Each target is the end of the chain that the case was built around."""
    dice, words, held_out = Dice(f"compositionality/v1/{split}"), vocabulary_of(split), split == "holdout"
    for pattern in dice.dealt(list(_PATTERNS), _V1_SIZES[split]):
        names = words.invented(dice, 6) if dice.one_in(4) else dice.shuffled(words.abstract)[:6]
        facts, relation, counterpart, target = _PATTERNS[pattern](dice, names, held_out)
        wordings = {fact.relation: words.wording(dice, fact.relation) for fact in facts}
        if not held_out:
            wordings["is"] = "is"
        primed = not dice.one_in(4)
        statement = dice.pick(_PRIMED if primed else _PLAIN[held_out])
        premises: list[str] = []
        for fact in facts:
            if primed and (priming := f"What is {fact.subject}?") not in premises:
                premises.append(priming)
            premises.append(sentence(statement, wordings[fact.relation], a=fact.subject, b=fact.object))
        probe = dice.pick((_WHAT_IN if counterpart else _WHAT)[held_out])
        yield {
            "pattern": pattern,
            "premises": premises,
            "probe": sentence(probe, wordings[relation], a=names[0], c=counterpart or ""),
            "expected_entailment_tokens": [target],
            "expected_proposals": len(facts),
        }


def _kinds(names: list[str]) -> list[Fact]:
    return [Fact("is", kind, wider) for kind, wider in pairwise(names)]


def _composed_predicate(dice: Dice, names: list[str], held_out: bool) -> _Built:
    relation = dice.pick(_INHERITED)
    hops = dice.pick((3, 4) if held_out else (1, 1, 2))
    return [*_kinds(names[: hops + 1]), Fact(relation, names[hops], names[-1])], relation, None, names[-1]


def _novel_pair(dice: Dice, names: list[str], held_out: bool) -> _Built:
    a, b, c, d, wider, _ = names
    relation = dice.pick(_GENERALISED if held_out else _ALL)
    second = [Fact("is", c, wider), Fact(relation, wider, d)] if held_out else [Fact(relation, c, d)]
    return [Fact(relation, a, b), *second], relation, c, d


def _novel_relation(dice: Dice, names: list[str], held_out: bool) -> _Built:
    a, b, c, d, between, _ = names
    relation = dice.pick(_GENERALISED)
    # Any other pairing would state an order and then derive it, or its opposite.
    seen = dice.pick([other for other in ("reveals", "contrasts_with", "belongs_to") if other != relation])
    left, right = dice.pick([([a, between, c], [d, b]), ([a, c], [d, between, b])]) if held_out else ([a, c], [d, b])
    return [Fact(seen, a, b), Fact(relation, c, d), *_kinds(left), *_kinds(right)], relation, None, b


_PATTERNS = {
    _COMPOSED: _composed_predicate,
    _ANALOGY: _novel_pair,
    _SEEN_PAIR: _novel_relation,
}


def v2(split: str) -> list[Case]:
    """Every pattern, kind of break, depth and form, dealt evenly."""
    dice, words = Dice(f"compositionality/v2/{split}"), vocabulary_of(split)
    made = []
    for pattern in (_COMPOSED, _CHAIN, _SEEN_PAIR, _ANALOGY):
        for plans in dice.dealt(_strata(pattern, words.held_out), _V2_SIZES[split] // 4):
            made.append({"pattern": pattern} | _case(dice, words, pattern, dice.pick(plans)))
    return dice.shuffled(made)


def another(case: Case, dice: Dice) -> Case | None:
    pattern = case["pattern"]
    plans = twins.alike(_strata(pattern, held_out=False), case)
    return {"pattern": pattern} | _case(dice, OPEN, pattern, dice.pick(plans)) if plans else None


@cache
def _strata(pattern: str, held_out: bool) -> list[list[TwinPlan]]:
    kinds, forms = ((*BREAKS, "anchor"), ["analogy"]) if pattern == _ANALOGY else (BREAKS, ["what", "yes_no"])
    return list(twins.strata([_shapes(pattern, depth, held_out) for depth in range(2, 6)], kinds, forms))


def _shapes(pattern: str, depth: int, held_out: bool) -> list[Links]:
    def around(relation: str, before: int, length: int = depth) -> Links:
        return relation, (IS,) * before + (relation,) + (IS,) * (length - 1 - before)

    if pattern == _CHAIN:
        return [(relation, (relation,) * depth) for relation in (*TRANSITIVE, IS)]
    if pattern == _ANALOGY:  # the anchor is one step of the depth; depth 5 is kept for walks of five hops
        return [around(relation, depth - 2, depth - 1) for relation in (*_ASKED, "outweighs") if depth < 5]
    if pattern == _SEEN_PAIR:
        return [around(relation, 1 if held_out else depth - 2) for relation in _ASKED if depth > 2]
    if not held_out or depth == 2:
        return [around(relation, before) for relation in _ASKED for before in (0, depth - 1, depth - 1)]
    alternating = [(relation, ((IS, relation) * depth)[-depth:]) for relation in TRANSITIVE]
    return alternating + [around(relation, 1) for relation in _ASKED]


def _case(dice: Dice, words: Vocabulary, pattern: str, plan: TwinPlan) -> Case:
    names = twins.invented(dice, words, 20) if dice.one_in(2) else dice.shuffled(words.concrete)
    main, decoy, _ = cast = plan.cast(names)
    if pattern == _ANALOGY:
        return _analogy(dice, words, plan, cast)
    slots = twins.premises(dice, plan, cast, keep_target=pattern != _SEEN_PAIR)
    if pattern == _SEEN_PAIR:
        seen = dice.pick(UNRELATED[plan.relation])
        slots += both(Fact(seen, main[0], main[-1]), Fact(seen, decoy[0], decoy[-1]))
    return twins.written(dice, words, plan, cast, slots)


def _analogy(dice: Dice, words: Vocabulary, plan: TwinPlan, cast: Cast) -> Case:
    """The subject has objects under two relations, and a second anchor has the rival one, so neither stands out."""
    main, decoy, spare = cast
    rival = dice.pick([name for name in UNRELATED[plan.relation] if plan.relation in UNRELATED.get(name, ())])
    at = dice.below(len(plan.shape))
    slots = twins.chains(plan, cast, "contrasts_with")
    slots += both(Fact(rival, main[at], spare[0]), Fact(rival, decoy[at], spare[1]))
    if len(plan.shape) > 1:  # with one link there is no bridge, and the rival is the subject's distractor
        slots += twins.distractors(dice, plan, cast._replace(spare=spare[6:]), "avoids")
    first, second = Fact(plan.relation, *spare[2:4]), Fact(rival, *spare[4:6])
    anchors: list[Slot] = both(first, second)
    if plan.kind == "anchor":
        anchors = [(first, first._replace(relation=rival)), (second, second._replace(relation=plan.relation))]
        # With only two lone pairs, taking either for the anchor would be right in half the cases, which is the floor.
        anchors += both(Fact(plan.relation, *spare[8:10]), Fact(rival, *spare[10:12]))
    return twins.written(dice, words, plan, cast, slots + anchors, anchors[0])
