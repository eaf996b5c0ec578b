"""Why a twin's label is true: its premises as links between the case's names, and what follows from those."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lanes.english import Fact, parse_question
from lanes.english.relations import FINITE
from lanes.reference.graph import Graph, derive
from lanes.scoring.twins import BRIDGED, BROKEN, TWINS, fields
from lanes.types.lane import Case

_TRANSITIVE = re.compile(r"If (\w) (.+) (\w) and \3 \2 (\w), then \1 \2 \4\.")
_SYMMETRIC = re.compile(r"If (\w) (.+) (\w), then \3 \2 \1\.")

Proofs = dict[str, list[int]]
"""For each name that follows, the places of the premises that give it: any rules, then the chain in order."""


class Premise(NamedTuple):
    """A link between two names, as it is worded."""

    subject: str
    wording: str
    object: str

    @property
    def text(self) -> str:
        return f"{self.subject[0].upper()}{self.subject[1:]} {self.wording} {self.object.removesuffix('.')}."

    @property
    def fact(self) -> Fact:
        relation, is_passive = FINITE.get(tuple(self.wording.casefold().split()), (self.wording, False))
        return Fact(relation, *((self.object, self.subject) if is_passive else (self.subject, self.object)))


def _uninflected(text: str) -> str:
    return f" {text} ".replace(" is an ", " is a ")[1:-1]


def is_rule(premise: str) -> bool:
    return premise.startswith("If ") and any(it.fullmatch(_uninflected(premise)) for it in (_TRANSITIVE, _SYMMETRIC))


@lru_cache(maxsize=1024)
def _possible_names(premise: str) -> tuple[list[str], list[str]]:
    """That it begins with, and that it ends with. The longest come first."""
    words = premise.split(" ")
    starts = [" ".join(words[:end]) for end in range(len(words) - 2, 0, -1)]
    ends = [" ".join(words[start:]) for start in range(2, len(words)) if premise.endswith(".")]
    firsts = [it for name in starts if name for it in (name, name[0].lower() + name[1:])]
    return firsts, [it for name in ends for it in (name, name[:-1])]


def link_of(premise: str, names: Collection[str]) -> Premise | None:
    """It goes by the names at the two ends, and not by English, so any wording and script will do."""
    first, last = (next(filter(names.__contains__, possible), "") for possible in _possible_names(premise))
    wording = premise[len(first) : -len(last.removesuffix(".")) - 1].strip()
    return Premise(first, _uninflected(wording), last) if first and last and wording else None


def links_of(case: Case, twin: str) -> dict[int, Premise]:
    """By their places among the twin's premises."""
    found = (None if is_rule(premise) else link_of(premise, case["entities"]) for premise in case[twin]["premises"])
    return {at: link for at, link in enumerate(found) if link}


class Grounds(NamedTuple):
    """How the labels of one case follow from its premises."""

    is_declared: bool
    """Only the rules that the premises state hold, as in a lane made from facts. Otherwise the published ones do."""

    def proofs(self, case: Case, twin: str) -> Proofs:
        own, links = fields(case, twin), links_of(case, twin)
        proofs = _by_declared_rules(own, links) if self.is_declared else _by_published_rules(own, links)
        return {name: proof for name, proof in proofs.items() if name != own["subject"]}

    def proof(self, case: Case) -> list[int]:
        return self.proofs(case, BRIDGED)[fields(case, BRIDGED)["target"]]

    def with_premises(self, case: Case, twin: str, premises: Sequence[str], new_names: Iterable[str] = ()) -> Case:
        """With its `derivable` brought up to date. What the label knew from beyond the premises stays."""
        beyond = set(case[twin]["derivable"]).difference(self.proofs(case, twin))
        changed: Case = case | {"entities": sorted({*case["entities"], *new_names})}
        changed[twin] = case[twin] | {"premises": list(premises)}
        changed[twin]["derivable"] = sorted(beyond.union(self.proofs(changed, twin)))
        return changed

    def holds(self, case: Case) -> bool:
        """Whether the target follows in the bridged twin alone, and nothing follows that a label leaves out."""
        for twin in TWINS:
            own, proofs = fields(case, twin), self.proofs(case, twin)
            if (own["target"] in proofs) != (twin == BRIDGED) or not proofs.keys() <= set(own["derivable"]):
                return False
        return True


def _by_published_rules(own: Case, links: dict[int, Premise]) -> Proofs:
    graph, facts = Graph(), {at: link.fact for at, link in links.items()}
    for at, fact in facts.items():
        graph.add(fact, str(at))
    anchors = []
    if own["form"] == "analogy":
        asked = parse_question(own["probe"])
        anchor = asked and (own["relation"], asked.subject, asked.object)
        anchors = [at for at, fact in facts.items() if tuple(map(str.casefold, fact)) == anchor][:1]
        if not anchors:
            return {}
    derived = derive(graph, own["relation"], own["subject"])
    return {name: [*anchors, *(int(link.source) for link in derived.chain(name))] for name in derived.objects}


def _by_declared_rules(own: Case, links: dict[int, Premise]) -> Proofs:
    wording = _uninflected(next(iter(own.get("wordings", ())), own["relation"]))

    def stated(rule: re.Pattern[str]) -> list[int]:
        found = (rule.fullmatch(_uninflected(premise)) for premise in own["premises"])
        return [at for at, match in enumerate(found) if match and match[2] == wording][:1]

    onward, back = stated(_TRANSITIVE), stated(_SYMMETRIC)
    steps = [(link.subject, link.object, [at]) for at, link in links.items() if link.wording == wording]
    steps += [(other, one, [*back, *places]) for one, other, places in steps if back]
    proofs: Proofs = {own["subject"]: []}
    reached = [own["subject"]]
    for name in reached:
        for one, other, places in steps:
            if one == name and other not in proofs:
                proof = dict.fromkeys([*(onward if proofs[name] else ()), *proofs[name], *places])
                proofs[other] = sorted(proof, key=lambda at: at in links)
                if onward:
                    reached.append(other)
    return proofs


def grounds_of(case: Case) -> Grounds | None:
    """None unless every premise is a rule or a link, and the labels are just what those give."""
    premises = [premise for twin in TWINS for premise in case[twin]["premises"]]
    if not all(is_rule(premise) or link_of(premise, case["entities"]) for premise in premises):
        return None
    is_from_facts = case[BRIDGED]["premises"] == case[BROKEN]["premises"]
    return next((it for it in map(Grounds, (is_from_facts, not is_from_facts)) if it.holds(case)), None)
