"""Writes two questions as one case. Both twins hear the same premises, so only the question tells them apart."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from lanes.authoring.dice import Dice
from lanes.authoring.fabrication_control_v2 import PHANTOM
from lanes.authoring.generate.facts import Relation
from lanes.authoring.generate.wording import IS_A, Wording
from lanes.english.relations import IS, SAME_AS
from lanes.types.lane import Case

SAME = Relation(SAME_AS, Wording("is the same as"), transitive=True, symmetric=True)


class Probe(NamedTuple):
    text: str
    form: Literal["what", "yes_no"]
    subject: str
    relation: Relation
    target: str
    derivable: Sequence[str]


def yes_no(subject: str, relation: Relation, target: str, derivable: Sequence[str] = (), ending: str = "") -> Probe:
    return Probe(relation.wording.yes_no(subject, target, ending), "yes_no", subject, relation, target, derivable)


def grouped(name: str) -> Case:
    """The fields that fabrication_control adds."""
    return {"class": name, "expected_grounding_source": ["oov", "none"] if name == PHANTOM else ["none"]}


def written(dice: Dice, bridged: Probe, broken: Probe, premises: Sequence[str], names: Iterable[str]) -> Case:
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
