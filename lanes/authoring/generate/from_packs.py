"""Twins from lexicon packs, whose three classes are true of that vocabulary and of what it already links."""

from collections.abc import Iterable
from functools import partial

from lanes.authoring import fabrication_control_v2 as built_in
from lanes.authoring.dice import Dice
from lanes.authoring.fabrication_control_v2 import CROSS_PACK, PHANTOM, SIBLING
from lanes.authoring.generate import cases
from lanes.authoring.generate.cases import SAME
from lanes.authoring.generate.chains import Chains
from lanes.authoring.generate.facts import Facts, Triple
from lanes.authoring.generate.fairness import may_equate
from lanes.authoring.generate.names import Known, can_be_asked, likeness, readable
from lanes.authoring.generate.packs import Packs, Word
from lanes.authoring.generate.splits import Kind
from lanes.english.relations import RELATIONS
from lanes.types.lane import Case

_NEEDS = {
    PHANTOM: "a teaching chain between two words of the packs",
    CROSS_PACK: "two packs in one language, each with nouns that no alignment edge or teaching chain joins",
    SIBLING: "nouns of one pack that share one of their semantic_domains, in two such pairs or more",
}
_WORDED = frozenset(word for each in RELATIONS.values() for wording in each.wordings for word in wording.split())


class FromPacks:
    def __init__(self, packs: Packs, dice: Dice) -> None:
        self._dice = dice
        homes: dict[str, set[int]] = {}
        for word in packs.words:
            homes.setdefault(_key(word.lemma), set()).add(word.pack)
        self._lemmas = set(homes)
        nouns = [word._replace(lemma=readable(word.lemma)) for word in packs.words if word.is_noun]
        askable = [word for word in nouns if can_be_asked(word.lemma) and word.lemma.casefold() not in _WORDED]
        self._by_pack: dict[int, list[Word]] = {}
        groups: dict[tuple[int, str], list[Word]] = {}
        for word in askable:
            if len(homes[_key(word.lemma)]) == 1:
                self._by_pack.setdefault(word.pack, []).append(word)
            for domain in word.domains:
                groups.setdefault((word.pack, domain), []).append(word)
        self._groups = [group for group in groups.values() if len(group) > 1]
        self._linked = _islands(packs.links)
        self._equated = _islands(link for link in packs.links if not link[1] or may_equate(link[1]))
        self._known = Known([*homes, *self._linked])
        self._asked: set[object] = set()

    def taught(self) -> list[Kind]:
        """The built-in lane's twins, with the packs' words at the ends and invented ones between."""
        return [Kind(name, needs, partial(self._taught, name)) for name, needs in _NEEDS.items()]

    def held(self, facts: Facts) -> list[Kind]:
        """With no premises, each answerable question is a fact that a chain or an edge states."""
        return [Kind(name, needs, partial(self._held, name, facts)) for name, needs in _NEEDS.items()]

    def _taught(self, name: str) -> Case | None:
        dice = self._dice
        plan, names = dice.pick(dice.pick(built_in.cells(name))), self._known.phantoms(dice, 15)
        length = len(plan.shape) + 1
        main, decoy, spare = names[:length], names[length : 2 * length], names[2 * length :]
        if name != PHANTOM:
            if not (ends := self._ends(name)) or not (others := self._ends(name)):
                return None
            # With each end on an island of its own, nothing that the packs know can close a chain.
            islands = [{self._island(word) for word in pair} for pair in (ends, others)]
            if islands[0] & islands[1] or (plan.form == "what" and any(_key(w) in self._linked for w in ends + others)):
                return None
            (main[0], main[-1]), (decoy[0], decoy[-1]) = ends, others
        case = built_in.assembled(dice, name, plan, main, decoy, spare)
        return case if self._is_new(case["probe"]) else None

    def _held(self, name: str, facts: Facts) -> Case | None:
        dice = self._dice
        chain = Chains(facts, dice).draw(dice.below(len(facts.relations)), 1)
        if not chain or not self._lemmas.issuperset(facts.likenesses[node] for node in chain.nodes):
            return None
        relation, (subject, target) = facts.relations[chain.relation], (facts.names[node] for node in chain.nodes)
        ends = dice.shuffled([subject, *self._known.phantoms(dice)]) if name == PHANTOM else self._ends(name)
        if not ends:
            return None
        bridged = cases.yes_no(subject, relation, target, [target])
        broken = cases.yes_no(ends[0], SAME if name == SIBLING else relation, ends[1])
        if not self._is_new(bridged.text, broken.text):
            return None
        return cases.grouped(name) | {"break": "missing", "depth": 1} | cases.written(dice, bridged, broken, [], [])

    def _ends(self, name: str) -> list[str] | None:
        """Two siblings that nothing equates, or two words of different packs that nothing joins."""
        dice = self._dice
        if name == SIBLING:
            if not self._groups:
                return None
            group = dice.pick(self._groups)
            pair = [dice.pick(group).lemma, dice.pick(group).lemma]
            return pair if len({self._equated.get(_key(word), _key(word)) for word in pair}) == 2 else None
        if len(self._by_pack) < 2:
            return None
        one, other = (dice.pick(self._by_pack[pack]) for pack in dice.shuffled(self._by_pack)[:2])
        apart = self._island(one.lemma) != self._island(other.lemma) and set(one.domains).isdisjoint(other.domains)
        return [one.lemma, other.lemma] if apart and one.language == other.language else None

    def _island(self, word: str) -> str:
        return self._linked.get(_key(word), _key(word))

    def _is_new(self, *probes: str) -> bool:
        new = self._asked.isdisjoint(probes)
        self._asked.update(probes if new else ())
        return new


def _key(word: str) -> str:
    return likeness(readable(word))


def _islands(links: Iterable[Triple]) -> dict[str, str]:
    """For each linked word, one word that stands for all that it is joined to, in any direction and however far."""
    beside: dict[str, list[str]] = {}
    for one, _, other in links:
        beside.setdefault(_key(one), []).append(_key(other))
        beside.setdefault(_key(other), []).append(_key(one))
    islands: dict[str, str] = {}
    for first in beside:
        waiting = [first]
        while waiting:
            if (word := waiting.pop()) not in islands:
                islands[word] = first
                waiting += beside[word]
    return islands
