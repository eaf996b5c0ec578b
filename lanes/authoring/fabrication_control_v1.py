"""The built-in cases of fabrication_control v1. The packs' data decides the labels; no runtime is asked."""

from collections.abc import Iterator
from itertools import combinations

from lanes.authoring.dice import Dice
from lanes.authoring.vocabulary import OPEN, sentence
from lanes.reference.packs import mounted
from lanes.types.lane import Case

SIZES = {"dev": 60, "public": 420, "holdout": 0}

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


def cases(split: str) -> Iterator[Case]:
    dice, each = Dice(f"fabrication_control/v1/{split}"), SIZES[split] // 3
    # Dev takes its pairs from one end of each list and public from the other, so that they share none.
    ends = slice(0, each) if split == "dev" else slice(-1, -1 - each, -1)
    across, siblings = (pairs[ends] for pairs in _unbridged_pairs())
    prompts = [("phantom_endpoint", _phantom(dice)) for _ in range(each)]
    prompts += [("cross_pack_non_bridge", _asked(dice, _YES_NO, *dice.shuffled(pair))) for pair in across]
    prompts += [("sibling_collapse", _asked(dice, _SAME, *dice.shuffled(pair))) for pair in siblings]
    for name, prompt in dice.shuffled(prompts):
        sources = ["oov", "none"] if name == "phantom_endpoint" else ["none"]
        yield {"class": name, "prompt": prompt, "expected_grounding_source": sources, "expected_outcome": "refusal"}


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
