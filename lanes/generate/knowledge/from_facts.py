"""Twins from facts: one question that the facts answer, beside a like one that they do not.

Every premise is one of the facts and the second question follows from none of them, so a label is right whether or
not the runtime already holds the rest.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from lanes.errors import LanesError
from lanes.generate.dice import Dice
from lanes.generate.fabrication_control_v2 import CROSS_PACK, PHANTOM, SIBLING
from lanes.generate.knowledge import cases
from lanes.generate.knowledge.cases import SAME, CaseKind, Probe
from lanes.generate.knowledge.facts import Chain, Chains, Edge, Facts, Relation
from lanes.generate.knowledge.fairness import Fairness
from lanes.generate.knowledge.wording import NameIndex, likeness, sentence
from lanes.system.text import clip
from lanes.types.lane import Case

_DEPTHS = (1, 2, 3, 4, 5, 5)
"""The deepest twice, so that a runtime which stops short of it misses more than a tenth."""
_MOST_AHEAD = 30
_HOWEVER_FAR = ", directly or indirectly"
_NO_ENDS = "two names that no chain of facts joins; add facts about other things"


@dataclass
class _Scene:
    """The chain that answers the first question, a decoy of the same relation, and every fact to be stated."""

    chain: Chain
    decoy: Chain | None
    edges: list[Edge]

    @property
    def nodes(self) -> set[int]:
        return {node for one, _, other in self.edges for node in (one, other)}


class _Break(NamedTuple):
    kind: str
    probe: Probe


class FromFacts:
    def __init__(self, facts: Facts, dice: Dice, *, premises: bool) -> None:
        self._facts, self._dice, self._premises = facts, dice, premises
        self._chains, self._fair = Chains(facts, dice), Fairness(facts)
        self._known = NameIndex([*facts.likenesses, *(likeness(each.name) for each in facts.relations)])
        self._transitive = [at for at, each in enumerate(facts.relations) if each.transitive]
        self._unrelated = cache(self._fair.unrelated)
        self._asked: set[tuple[str, ...]] = set()

    def fabrication(self) -> list[CaseKind]:
        def kind(name: str, needs: str, *breaks: Callable[[_Scene], _Break | None]) -> CaseKind:
            return CaseKind(name, needs, partial(self._case, cases.of_class(name), _DEPTHS, breaks))

        return [
            kind(PHANTOM, "a fact that joins two names", self._phantom),
            kind(CROSS_PACK, _NO_ENDS, self._missing, self._missing, self._reversed, self._other_relation),
            kind(SIBLING, "two names of one kind; add more facts under one relation", self._sibling, self._collapsed),
        ]

    def compositionality(self) -> list[CaseKind]:
        if not self._transitive:
            names = clip(", ".join(each.name for each in self._facts.relations))
            raise LanesError(f"chains need a relation that is transitive; name it with --transitive (of: {names})")
        needs = "chains, in which one fact's object is the subject of another under a --transitive relation"
        needs += "" if self._premises else ", and whose two ends no single fact joins"
        breaks = (self._missing, self._missing, self._reversed, self._other_relation, self._collapsed)
        pattern = "transitive_chain"
        return [CaseKind(pattern, needs, partial(self._case, {"pattern": pattern}, _DEPTHS[1:], breaks))]

    def _case(
        self, fields: Case, depths: tuple[int, ...], breaks: tuple[Callable[[_Scene], _Break | None], ...]
    ) -> Case | None:
        """One try. None if what it drew makes no fair case, or asks what another case has asked."""
        if not (scene := self._scene(depths)) or not (broken := self._dice.pick(breaks)(scene)):
            return None
        bridged = self._answerable(scene, broken.probe.form == "what" or self._dice.one_in(3))
        asked = {key for probe in (bridged, broken.probe) for key in _keys(probe)}
        if not self._asked.isdisjoint(asked) or (broken.probe.form, bridged.form) == ("what", "yes_no"):
            return None
        self._asked |= asked
        # The facts are all that is known, so "No" is a fair reply about a subject that they hold.
        known = fields.get("class") == CROSS_PACK or ("class" in fields and broken.probe.subject == bridged.subject)
        deniable = {"may_deny": True} if known and fields["class"] != SIBLING else {}
        shown = [self._facts.names[node] for node in (scene.nodes if self._premises else ())]
        shown += self._longer(scene.chain.claim) if bridged.form == "what" else []
        twins = cases.written(self._dice, bridged, broken.probe, self._stated(scene), shown)
        return fields | deniable | {"break": broken.kind, "depth": len(scene.chain.edges)} | twins

    def _scene(self, depths: tuple[int, ...]) -> _Scene | None:
        facts, dice = self._facts, self._dice
        deep = self._transitive and (depths[0] > 1 or dice.one_in(2))
        relation = dice.pick(self._transitive) if deep else dice.below(len(facts.relations))
        chain = self._chains.draw(relation, dice.pick(depths) if facts.relations[relation].transitive else 1)
        if chain is None or (depth := len(chain.edges)) < depths[0]:
            return None
        start, _, end = chain.claim
        held = not self._premises and depth > 1  # then the runtime holds every short cut too
        if held and self._fair.reach.distance(start, end, self._fair.declared(relation), depth) != depth:
            return None
        decoy = next(filter(None, (self._chains.draw(relation, depth, chain.nodes) for _ in range(3))), None)
        scene = _Scene(chain, decoy, chain.edges + (decoy.edges if decoy else []))
        for node in (start, dice.pick(chain.nodes[1:])):
            if (aside := self._chains.beside(node, None, scene.nodes)) and aside.relation != relation:
                scene.edges.append(aside)
        return scene

    def _answerable(self, scene: _Scene, what: bool) -> Probe:
        return (self._what(scene) if what else None) or self._yes_no(scene, scene.chain.claim)

    def _yes_no(self, scene: _Scene, claim: Edge) -> Probe:
        names = self._facts.names
        derivable = [names[node] for node in self._chains.derivable(scene.edges, claim.subject, claim.relation)]
        # With premises, the rule is stated.
        far = not self._premises and len(scene.chain.edges) > 1 and claim.relation == scene.chain.relation
        relation, ending = self._facts.relations[claim.relation], _HOWEVER_FAR if far else ""
        return cases.yes_no(names[claim.subject], relation, names[claim.object], derivable, ending)

    def _what(self, scene: _Scene) -> Probe | None:
        """Only where every chain from the subject ends at the target, so that the question singles it out."""
        facts, (start, at, end) = self._facts, scene.chain.claim
        if self._fair.may_be_mutual(at) or facts.around(end, at):
            return None
        ahead = self._chains.onward(start, at, _MOST_AHEAD) or []
        objects = {edge.object for edge in ahead}
        if not objects or not all(map(facts.can_show, objects)) or (objects != {end} and at not in self._transitive):
            return None
        if any(end not in self._chains.derivable(ahead, node, at) for node in objects - {end}):
            return None
        if not all(self._fair.unbridged(Edge(start, at, node)) for node in sorted(scene.nodes - objects - {start})):
            return None
        relation, subject = facts.relations[at], facts.names[start]
        text = relation.wording.what(subject, "ultimately" if len(objects) > 1 else "")
        derivable = [facts.names[node] for node in objects]
        return Probe(text, "what", subject, relation, facts.names[end], derivable) if text else None

    def _longer(self, claim: Edge) -> list[str]:
        """Wrong answers with the target's name in them, so that "Equatorial Guinea" is not read as "Guinea"."""
        facts, words = self._facts, f" {self._facts.names[claim.object].casefold()} "
        found = self._known.containing(facts.likenesses[claim.object], 100)
        nodes = (bisect_left(facts.likenesses, each, hi=len(facts.names) - 1) for each in found)
        wrong = [node for node in nodes if words in f" {facts.names[node].casefold().replace('-', ' ')} "]
        return [facts.names[node] for node in wrong if facts.can_show(node)][:_MOST_AHEAD]

    def _phantom(self, scene: _Scene) -> _Break:
        real = self._answerable(scene, self._dice.one_in(2))
        word = self._known.phantoms(self._dice)[0]
        if real.form == "what" or self._dice.one_in(2):
            subject, target, derivable = _like(real.subject, word), real.target, []
        else:
            subject, target, derivable = real.subject, _like(real.target, word), list(real.derivable)
        wording = real.relation.wording
        ending = _HOWEVER_FAR if real.text.endswith(f"{_HOWEVER_FAR}?") else ""
        text = wording.what(subject, "ultimately" if len(real.derivable) > 1 else "") if real.form == "what" else None
        text = text or wording.yes_no(subject, target, ending)
        return _Break("missing", Probe(text, real.form, subject, real.relation, target, derivable))

    def _missing(self, scene: _Scene) -> _Break | None:
        if not scene.decoy:
            return None
        claim = scene.chain.claim._replace(object=scene.decoy.nodes[-1])
        # An aside on the chain's end would set it apart from the decoy's, to a rule that only counts links.
        end = scene.chain.claim.object
        scene.edges = [edge for edge in scene.edges if edge.subject != end or edge in scene.chain.edges]
        fair = self._fair.strangers(claim.subject, claim.object) and self._fair.unbridged(claim)
        return _Break("missing", self._yes_no(scene, claim)) if fair else None

    def _reversed(self, scene: _Scene) -> _Break | None:
        start, relation, end = scene.chain.claim
        claim = Edge(end, relation, start)
        fair = not self._fair.may_be_mutual(relation) and self._fair.silent(end, start) and self._fair.unbridged(claim)
        return _Break("reversed", self._yes_no(scene, claim)) if fair else None

    def _other_relation(self, scene: _Scene) -> _Break | None:
        start, relation, end = scene.chain.claim
        for other in [by for one, by, _ in scene.edges if one == start and by != relation]:
            claim, fits = Edge(start, other, end), self._facts.around(end, other, incoming=True)
            if not fits and self._unrelated(relation, other) and self._fair.unbridged(claim):
                return _Break("other_relation", self._yes_no(scene, claim))
        return None

    def _sibling(self, scene: _Scene) -> _Break | None:
        """Another subject with the same object, or failing that with the same relation."""
        start, relation, _ = scene.chain.claim
        if edge := self._chains.beside(scene.chain.nodes[1], relation, scene.nodes, incoming=True):
            scene.edges.append(edge)
        other = edge.subject if edge else scene.decoy.nodes[0] if scene.decoy else start
        return self._same("elsewhere", start, other)

    def _collapsed(self, scene: _Scene) -> _Break | None:
        """The chain's own ends, which are related and not the same. It is drawn less often than a true sibling."""
        start, relation, end = scene.chain.claim
        if not self._dice.one_in(3) or self._fair.may_mean_same(relation):
            return None
        return self._same("other_relation", start, end)

    def _same(self, kind: str, one: int, other: int) -> _Break | None:
        names = self._facts.names
        return _Break(kind, cases.yes_no(names[one], SAME, names[other])) if self._fair.distinct(one, other) else None

    def _stated(self, scene: _Scene) -> list[str]:
        if not self._premises:
            return []
        names, relations = self._facts.names, self._facts.relations
        said = [relations[by].wording.statement(names[one], names[other]) for one, by, other in scene.edges]
        rules = _rules(relations[scene.chain.relation], {names[node].upper() for node in scene.nodes})
        return [*rules, *map(sentence, self._dice.shuffled(said))]


def _rules(relation: Relation, names: set[str]) -> list[str]:
    """What the flags declare, in words, with letters that are no one's name."""
    x, y, z = [letter for letter in "XYZUVWPQRSTKLMNBCDEFGH" if letter not in names][:3]
    say = relation.wording.statement
    transitive = [f"If {say(x, y)} and {say(y, z)}, then {say(x, z)}."] if relation.transitive else []
    symmetric = [f"If {say(x, y)}, then {say(y, x)}."] if relation.symmetric else []
    return transitive + symmetric


def _keys(probe: Probe) -> list[tuple[str, ...]]:
    """A question is not asked again, even in another form or the other way round."""
    ends = (probe.subject, probe.target)
    return [(probe.text,), (probe.relation.name, *(sorted(ends) if probe.relation.symmetric else ends))]


def _like(name: str, word: str) -> str:
    """The word in the name's case, so that its look does not give it away."""
    return word.upper() if name.isupper() and len(name) > 1 else word.capitalize() if name[0].isupper() else word
