"""Reads a runtime's lexicon packs, with the alignment edges and teaching chains that lie in or around them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lanes.authoring.generate.facts import Triple
from lanes.cases import tables
from lanes.errors import LanesError
from lanes.system.disk import shown

LEXICON = "lexicon.jsonl"

_AROUND = ("alignment*.jsonl", "teaching_chains*.jsonl", "teaching_chains/*.jsonl", "teaching/*chains*/*.jsonl")
_LEVELS_UP = 3


class Word(NamedTuple):
    lemma: str
    pack: int
    language: str
    is_noun: bool
    domains: tuple[str, ...]


@dataclass(frozen=True)
class Packs:
    words: list[Word]
    facts: list[Triple]
    """What the chains and edges state."""
    links: list[Triple]
    """Those, and all else that joins two words: drafts, and edges between entries, whose relation is ""."""
    sources: list[Path]
    """The files of chains and edges."""


def read(folders: Sequence[Path]) -> Packs:
    lexicons, sources = _files(folders)
    words, lemmas = list[Word](), dict[str, str]()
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
    return Packs(words, sorted(facts), sorted(links), sources)


def _files(folders: Sequence[Path]) -> tuple[set[Path], list[Path]]:
    lexicons, sources = set[Path](), set[Path]()
    for folder in folders:
        inside = list(_walk(folder.resolve()))
        found = [path for path in inside if path.name == LEXICON]
        if not found:
            raise LanesError(f"{shown(folder)}: there is no {LEXICON} in or under it; give the folder of a pack")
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


def _entries(path: Path) -> Iterator[tuple[Word, str]]:
    for line, row in tables.rows(path):
        domains = row.get("semantic_domains") or []
        domains = [domains] if isinstance(domains, str) else domains
        if not _texts([row.get("lemma")]) or not isinstance(domains, list) or not _texts(domains):
            raise LanesError(
                f'{shown(path)}:{line}: it needs "lemma" as text, and "semantic_domains" as a list of text'
            )
        is_noun = str(row.get("pos") or "noun").casefold() in ("noun", "n", "propn")
        word = Word(row["lemma"], 0, str(row.get("language") or "en"), is_noun, tuple(sorted(domains)))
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
