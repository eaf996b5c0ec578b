"""What the runtime knows before it is taught: lexicon packs, teaching chains and the edges that align packs."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lanes.english import Fact
from lanes.reference.graph import Graph

DATA = Path(__file__).parent / "data"
PACKS = ("cognition", "kinship")


class LexiconEntry(NamedTuple):
    pack: str
    group: str
    """Words of one group are siblings: close in meaning, and distinct."""
    countable: bool


@dataclass(frozen=True)
class Packs:
    lexicon: dict[str, LexiconEntry]
    groups: dict[str, list[str]]
    graph: Graph


@cache
def mounted() -> Packs:
    """Read once in each process, and never changed afterwards."""
    packs = Packs({}, {}, Graph())
    for pack in PACKS:
        for row in _rows(f"packs/{pack}/lexicon.jsonl"):
            entry = packs.lexicon[row["lemma"]] = LexiconEntry(pack, row["semantic_domains"][0], row["countable"])
            packs.groups.setdefault(entry.group, []).append(row["lemma"])
    for row in _rows("teaching_chains.jsonl"):
        chain = row["chain"]  # name, relation, name, relation, name, ...
        for at in range(1, len(chain), 2):
            packs.graph.add(Fact(chain[at], chain[at - 1], chain[at + 1]), "pack")
    for row in _rows("alignment.jsonl"):
        packs.graph.add(Fact(**row), "alignment")
    return packs


def _rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines() if line.strip()]
