"""Writes two questions as one case, collects cases of each kind in turn, and deals them into splits."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from lanes.english.relations import IS, SAME_AS
from lanes.errors import LanesError
from lanes.generate.dice import Dice
from lanes.generate.fabrication_control_v2 import grounding
from lanes.generate.knowledge.facts import Relation
from lanes.generate.knowledge.wording import IS_A, Wording
from lanes.types.lane import Case

SAME = Relation(SAME_AS, Wording("is the same as"), transitive=True, symmetric=True)
USUAL_SIZE, LEAST_SIZE = 432, 12

_PATIENCE = 1500
"""Tries in a row that give nothing, after which a kind is taken to be used up."""
_TRIES_PER_CASE = 60


class Probe(NamedTuple):
    text: str
    form: Literal["what", "yes_no"]
    subject: str
    relation: Relation
    target: str
    derivable: Sequence[str]


def yes_no(subject: str, relation: Relation, target: str, derivable: Sequence[str] = (), ending: str = "") -> Probe:
    return Probe(relation.wording.yes_no(subject, target, ending), "yes_no", subject, relation, target, derivable)


def of_class(name: str) -> Case:
    """The fields that fabrication_control adds."""
    return {"class": name, "expected_grounding_source": grounding(name)}


def written(dice: Dice, bridged: Probe, broken: Probe, premises: Sequence[str], names: Iterable[str]) -> Case:
    """Both twins hear the same premises, so only the question tells them apart."""
    shared = _question(bridged)
    own = {field: value for field, value in _question(broken).items() if value != shared[field]}
    asked = [name for probe in (bridged, broken) for name in (probe.subject, probe.target, *probe.derivable)]
    return shared | {
        "entities": sorted({*names, *asked}),
        "first": dice.pick(("bridged", "broken")),
        "bridged": {"premises": list(premises), "derivable": sorted(bridged.derivable)},
        "broken": {"premises": list(premises), "derivable": sorted(broken.derivable), **own},
    }


def _question(probe: Probe) -> Case:
    wording = probe.relation.wording
    # The reader takes a relation's name for one more wording, which a row that was turned round would reverse.
    name = IS if wording.text == IS_A else wording.text if wording.flipped else probe.relation.name
    return {
        "probe": probe.text,
        "form": probe.form,
        "subject": probe.subject,
        "relation": name,
        "wordings": [wording.text, *probe.relation.paraphrases],
        "target": probe.target,
    }


class CaseKind(NamedTuple):
    name: str
    needs: str
    draw: Callable[[], Case | None]
    """One try. It never gives the same question twice."""


def _sizes(public: int) -> dict[str, int]:
    return {"dev": max(3, public // 7), "public": public, "holdout": public // 3}


def dealt(where: str, kinds: Sequence[CaseKind], size: int | None, dice: Dice) -> dict[str, list[Case]]:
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
    wanted = _sizes(possible)
    splits: dict[str, list[Case]] = {split: [] for split in wanted}
    # Like cases stand together and each goes to the emptiest split, so that the splits have the same mix.
    for case in sorted(dice.shuffled(made[: _total(possible)]), key=_stratum):
        splits[min(wanted, key=lambda split: (2 * len(splits[split]) + 1) / wanted[split])].append(case)
    return {
        split: [{"id": f"{split}-{number:03}"} | case for number, case in enumerate(dice.shuffled(found), 1)]
        for split, found in splits.items()
    }


def _total(public: int) -> int:
    return sum(_sizes(public).values())


def _collected(where: str, kinds: Sequence[CaseKind], wanted: int) -> list[Case]:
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


def _scarcest(kinds: Sequence[CaseKind], made: Sequence[Case]) -> str:
    counts = Counter(_stratum(case)[0] for case in made)
    kind = min(kinds, key=lambda kind: counts[kind.name])
    even = len(kinds) > 1 and max(counts.values()) - counts[kind.name] < 3
    return "more facts" if even else f"facts for {kind.name}, which needs {kind.needs}"


def _stratum(case: Case) -> tuple[str, str, int]:
    return case.get("class") or case["pattern"], case["break"], case["depth"]
