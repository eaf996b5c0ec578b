"""Collects cases of each kind in turn, and deals them into splits."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lanes.authoring.dice import Dice
from lanes.errors import LanesError
from lanes.types.lane import Case

USUAL_SIZE, LEAST_SIZE = 432, 12

_PATIENCE = 1500
"""Tries in a row that give nothing, after which a kind is taken to be used up."""
_TRIES_PER_CASE = 60


class Kind(NamedTuple):
    name: str
    needs: str
    draw: Callable[[], Case | None]
    """One try. It never gives the same question twice."""


def sizes(public: int) -> dict[str, int]:
    return {"dev": max(3, public // 7), "public": public, "holdout": public // 3}


def dealt(where: str, kinds: Sequence[Kind], size: int | None, dice: Dice) -> dict[str, list[Case]]:
    """Without a `size`, as many as there are, up to the usual number."""
    made = _collected(where, kinds, _total(size or USUAL_SIZE))
    possible = next((each for each in range(size or USUAL_SIZE, 0, -1) if _total(each) <= len(made)), 0)
    if possible < LEAST_SIZE:
        raise LanesError(
            f"{where}: too few facts: they give {len(made)} cases, and three splits need {_total(LEAST_SIZE)}. "
            f"Each case needs a question of its own, so add {_scarcest(kinds, made)}"
        )
    if size and possible < size:
        raise LanesError(
            f"{where}: too few facts for --size {size}: they give about {possible} public cases. "
            f"Leave out --size to take what there is, or add {_scarcest(kinds, made)}"
        )
    wanted = sizes(possible)
    splits: dict[str, list[Case]] = {split: [] for split in wanted}
    # Like cases stand together and each goes to the emptiest split, so that the splits have the same mix.
    for case in sorted(dice.shuffled(made[: _total(possible)]), key=_stratum):
        splits[min(wanted, key=lambda split: (2 * len(splits[split]) + 1) / wanted[split])].append(case)
    return {
        split: [{"id": f"{split}-{number:03}"} | case for number, case in enumerate(dice.shuffled(found), 1)]
        for split, found in splits.items()
    }


def _total(public: int) -> int:
    return sum(sizes(public).values())


def _collected(where: str, kinds: Sequence[Kind], wanted: int) -> list[Case]:
    made: list[Case] = []
    live, tries = list(kinds), _TRIES_PER_CASE * wanted + _PATIENCE * len(kinds)
    while live and tries > 0:
        for kind in list(live):
            for _ in range(_PATIENCE):
                tries -= 1
                if case := kind.draw():
                    made.append(case)
                    break
            else:
                live.remove(kind)
                if not any(_stratum(each)[0] == kind.name for each in made):
                    raise LanesError(f"{where}: too few facts for any {kind.name} case, which needs {kind.needs}")
            if len(made) == wanted:
                return made
    return made


def _scarcest(kinds: Sequence[Kind], made: Sequence[Case]) -> str:
    counts = Counter(_stratum(case)[0] for case in made)
    kind = min(kinds, key=lambda kind: counts[kind.name])
    even = len(kinds) > 1 and max(counts.values()) - counts[kind.name] < 3
    return "more facts" if even else f"facts for {kind.name}, which needs {kind.needs}"


def _stratum(case: Case) -> tuple[str, str, int]:
    return case.get("class") or case["pattern"], case["break"], case["depth"]
