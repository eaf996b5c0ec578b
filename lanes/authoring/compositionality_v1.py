"""The built-in cases of compositionality v1. Each target is the end of the chain that the case was built around."""

from collections.abc import Iterator
from itertools import pairwise

from lanes.authoring.dice import Dice
from lanes.authoring.vocabulary import sentence, vocabulary_of
from lanes.english import Fact
from lanes.types.lane import Case

SIZES = {"dev": 60, "public": 300, "holdout": 150}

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
_ANALOGY = (
    ("What does {a} {verb} in {c}?", "What does {a} {verb} in {c}?", "So what does {a} {verb} in {c}?"),
    ("In that case, what does {a} {verb} in {c}?",),
)

_Built = tuple[list[Fact], str, str | None, str]
"""The facts, the relation asked, an analogy's counterpart, and the target. The first name is the subject."""


def cases(split: str) -> Iterator[Case]:
    dice, words, held_out = Dice(f"compositionality/v1/{split}"), vocabulary_of(split), split == "holdout"
    for pattern in dice.dealt(list(_PATTERNS), SIZES[split]):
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
        probe = dice.pick((_ANALOGY if counterpart else _WHAT)[held_out])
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
    "composed_predicate": _composed_predicate,
    "novel_pair_under_seen_relation": _novel_pair,
    "novel_relation_on_seen_pair": _novel_relation,
}
