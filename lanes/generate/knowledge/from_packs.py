"""Twins from a runtime's lexicon packs, and from the alignment edges and teaching chains in or around them.

The three classes are true of that vocabulary, and of what it already links.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lanes.cases import tables
from lanes.english.relations import RELATIONS
from lanes.errors import LanesError
from lanes.generate.dice import Dice
from lanes.generate.fabrication_control_v2 import CAST, CROSS_PACK, PHANTOM, SIBLING, assembled, strata
from lanes.generate.knowledge import cases
from lanes.generate.knowledge.cases import SAME, CaseKind
from lanes.generate.knowledge.facts import Chains, Facts, Triple
from lanes.generate.knowledge.fairness import may_equate
from lanes.generate.knowledge.wording import NameIndex, can_be_asked, likeness, readable
from lanes.generate.twins import LOOSE_ENDS
from lanes.system.disk import shown
from lanes.types.lane import Case

_LEXICON = "lexicon.jsonl"

_AROUND = ("alignment*.jsonl", "teaching_chains*.jsonl", "teaching_chains/*.jsonl", "teaching/*chains*/*.jsonl")
_LEVELS_UP = 3
_NEEDS = {
    PHANTOM: "a teaching chain between two words of the packs",
    CROSS_PACK: "two packs in one language, each with nouns that no alignment edge or teaching chain joins",
    SIBLING: "nouns of one pack that share one of their semantic_domains, in two such pairs or more",
}
_WORDED = frozenset(word for each in RELATIONS.values() for wording in each.wordings for word in wording.split())


class PackWord(NamedTuple):
    lemma: str
    pack: int
    language: str
    is_noun: bool
    domains: tuple[str, ...]


@dataclass(frozen=True)
class UserPacks:
    words: list[PackWord]
    facts: list[Triple]
    """What the chains and edges state."""
    links: list[Triple]
    """Those, and all else that joins two words: drafts, and edges between entries, whose relation is ""."""
    sources: list[Path]
    """The files of chains and edges."""


def read_packs(folders: Sequence[Path]) -> UserPacks:
    lexicons, sources = _files(folders)
    words, lemmas = list[PackWord](), dict[str, str]()
    # In order of content, so that neither the folders' names nor their order changes a byte.
    for pack, entries in enumerate(sorted(sorted(_entries(path)) for path in lexicons)):
        for word, entry_id in entries:
            words.append(word._replace(pack=pack))
            lemmas[entry_id] = word.lemma
    facts, links = set(), set()
    for path in sources:
        for line, row in tables.rows(path):
            for link in _links(f"{shown(path)}:{line}", row, lemmas):
                links.add(link)
                if link[1] and row.get("review_status", "reviewed") == "reviewed":
                    facts.add(link)
    return UserPacks(words, sorted(facts), sorted(links), sources)


def _files(folders: Sequence[Path]) -> tuple[set[Path], list[Path]]:
    lexicons, sources = set[Path](), set[Path]()
    for folder in folders:
        inside = list(_walk(folder.resolve()))
        found = [path for path in inside if path.name == _LEXICON]
        if not found:
            raise LanesError(f"{shown(folder)}: there is no {_LEXICON} in or under it; give the folder of a pack")
        lexicons.update(found)
        sources.update(path for path in inside if any(fnmatch(path.name, p) for p in ("alignment*", "*chains*")))
    for pack in {path.parent for path in lexicons}:
        sources.update(pack.parent.glob("*/alignment*.jsonl"))  # an edge is kept with either of its packs
        sources.update(path for up in (pack, *pack.parents[:_LEVELS_UP]) for p in _AROUND for path in up.glob(p))
    return lexicons, sorted(sources)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, children, names in os.walk(folder):
        children[:] = [name for name in children if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if name.endswith(".jsonl"))


def _entries(path: Path) -> Iterator[tuple[PackWord, str]]:
    for line, row in tables.rows(path):
        domains = row.get("semantic_domains") or []
        domains = [domains] if isinstance(domains, str) else domains
        if not _texts([row.get("lemma")]) or not isinstance(domains, list) or not _texts(domains):
            problem = 'it needs "lemma" as text, and "semantic_domains" as a list of text'
            raise LanesError(f"{shown(path)}:{line}: {problem}")
        is_noun = str(row.get("pos") or "noun").casefold() in ("noun", "n", "propn")
        word = PackWord(row["lemma"], 0, str(row.get("language") or "en"), is_noun, tuple(sorted(domains)))
        yield word, str(row.get("entry_id") or row["lemma"])


def _links(where: str, row: dict[str, Any], lemmas: dict[str, str]) -> list[Triple]:
    chain = row.get("chain") or [row.get("subject"), row.get("relation") or row.get("connective"), row.get("object")]
    if isinstance(chain, list) and _texts(chain) and len(chain) % 2 and len(chain) > 1:
        return [(one, by, other) for (one, other), by in zip(pairwise(chain[::2]), chain[1::2], strict=True)]
    ends: list[Any] = [row.get("source_id"), row.get("target_id")]
    if _texts(ends):
        return [(lemmas.get(ends[0], ends[0]), "", lemmas.get(ends[1], ends[1]))]
    raise LanesError(
        f'{where}: cannot tell which words this joins; give "subject", "relation" and "object", '
        'or "source_id" and "target_id", or "chain"'
    )


def _texts(values: Sequence[Any]) -> bool:
    return all(isinstance(value, str) and value.strip() for value in values)


class FromPacks:
    def __init__(self, packs: UserPacks, dice: Dice) -> None:
        self._dice = dice
        homes: dict[str, set[int]] = {}
        for word in packs.words:
            homes.setdefault(_key(word.lemma), set()).add(word.pack)
        self._lemmas = set(homes)
        nouns = [word._replace(lemma=readable(word.lemma)) for word in packs.words if word.is_noun]
        askable = [word for word in nouns if can_be_asked(word.lemma) and word.lemma.casefold() not in _WORDED]
        self._by_pack: dict[int, list[PackWord]] = {}
        groups: dict[tuple[int, str], list[PackWord]] = {}
        for word in askable:
            if len(homes[_key(word.lemma)]) == 1:
                self._by_pack.setdefault(word.pack, []).append(word)
            for domain in word.domains:
                groups.setdefault((word.pack, domain), []).append(word)
        self._groups = [group for group in groups.values() if len(group) > 1]
        self._linked = _islands(packs.links)
        self._equated = _islands(link for link in packs.links if not link[1] or may_equate(link[1]))
        self._known = NameIndex([*homes, *self._linked])
        self._asked: set[object] = set()

    def taught(self) -> list[CaseKind]:
        """The built-in lane's twins, with the packs' words at the ends and invented ones between."""
        return [CaseKind(name, needs, partial(self._taught, name)) for name, needs in _NEEDS.items()]

    def held(self, facts: Facts) -> list[CaseKind]:
        """With no premises, each answerable question is a fact that a chain or an edge states."""
        return [CaseKind(name, needs, partial(self._held, name, facts)) for name, needs in _NEEDS.items()]

    def _taught(self, name: str) -> Case | None:
        dice = self._dice
        plan = dice.pick(dice.pick(strata(name)))
        main, decoy, _ = cast = plan.cast(self._known.phantoms(dice, CAST + LOOSE_ENDS))
        if name != PHANTOM:
            if not (ends := self._ends(name)) or not (others := self._ends(name)):
                return None
            # With each end on an island of its own, nothing that the packs know can close a chain.
            islands = [{self._island(word) for word in pair} for pair in (ends, others)]
            if islands[0] & islands[1] or (plan.form == "what" and any(_key(w) in self._linked for w in ends + others)):
                return None
            (main[0], main[-1]), (decoy[0], decoy[-1]) = ends, others
        case = assembled(dice, name, plan, cast)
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
        return cases.of_class(name) | {"break": "missing", "depth": 1} | cases.written(dice, bridged, broken, [], [])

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
