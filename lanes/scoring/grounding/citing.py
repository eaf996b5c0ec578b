"""Which passages a sentence cites, and which of its citations name nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from lanes.scoring.grounding.addresses import bare
from lanes.scoring.grounding.grounds import Grounds, Passage
from lanes.text.patterns import pattern

_SORT = r"(?:doc(?:ument)?|source|ref|passage|chunk|citation|context|excerpt)"
_BRACKETS = pattern(
    r"\[\[?([^\[\]\n]{1,200})\]\]?(?:\([^()\s]{1,500}\))?|(?:【|<cite>)([^【】<]{1,200})(?:】|</cite>)"
    r"|\((?i:sources?): ([^()]{1,200})\)"
)
_NUMBERS = pattern(rf"(?i)\^?(?:{_SORT}s?[ _:#-]{{0,2}})?(\d{{1,3}})(?:[–-](\d{{1,3}})|†.*)?")
_IN_PROSE = pattern(
    rf"(?i)\b{_SORT}s? #?(\d{{1,3}}(?:(?:,? (?:and|or|&) |, ?|[–-]| to )\d{{1,3}}\b){{0,20}})(?![.,]?\d|%)"
)
_NO_CITATION = pattern(r"(?i)(?:[=:]|\b(?:is|are|interval|range|list|array|vector)) ?$")
_LEAD = pattern(r"(?i)^(?:sources?|ref|see|id):? +")


class Cited(NamedTuple):
    rest: str
    """The sentence without its citations."""
    passages: Sequence[Passage] = ()
    missing: Sequence[str] = ()
    """The citations of nothing, as they are written."""


def _shape(name: str) -> str:
    """The same for "kb-17" and "kb-4"."""
    return re.sub(r"\d+", "0", name)


@lru_cache(maxsize=4096)
def spellings(name: str) -> frozenset[str]:
    """A file is also known without its folders and its ending, and a page without its parameters."""
    whole = bare(name).partition("?")[0].rstrip("/")
    last = whole.rpartition("/")[2]
    return frozenset({name.casefold().strip(), bare(name), whole, last, re.sub(r"\.[a-z]{2,4}$", "", last)} - {""})


class Citations:
    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds
        self._named: defaultdict[str, list[Passage]] = defaultdict(list)
        self._numbered: defaultdict[int, list[Passage]] = defaultdict(list)
        for passage in grounds.passages:
            if passage.number is not None:
                self._numbered[passage.number].append(passage)
            for name in set().union(*map(spellings, passage.names)):
                self._named[name].append(passage)

    @cached_property
    def _shapes(self) -> set[str]:
        return {_shape(name) for name in self._named if re.search(r"\d", name)}

    @cached_property
    def _copied(self) -> set[str]:
        return {it[0] for it in _BRACKETS.finditer(self._grounds.text)}

    def named(self, name: str) -> Sequence[Passage]:
        """By an id, or else by a number. A list may count from 0, so that number names the first."""
        name = name.casefold().strip()
        if found := self._named.get(name):
            return found
        number = _NUMBERS.fullmatch(name)
        if number is None:
            return self._named.get(bare(name)) or [Passage("")] * (bare(name) in self._grounds.files)
        first, last = int(number[1]), int(number[2] or number[1])
        found = self._named.get(number[1]) or self._numbered.get(first or 1)
        return () if not found or last not in (first, *self._numbered) else [*found, *self._between(first, last)]

    def _between(self, first: int, last: int) -> Iterator[Passage]:
        return (it for number in range(first + 1, last + 1) for it in self._numbered.get(number, ()))

    def _in_brackets(self, found: re.Match[str]) -> tuple[list[Passage], bool] | None:
        """What it names, and whether that is all. None if it is no citation."""
        inside = _LEAD.sub("", found[1] or found[2] or found[3])
        if whole := self.named(inside):
            return list(whole), True
        names = [it.strip().casefold() for it in re.split(r"[,;]| and ", inside)]
        cited = [self.named(name) for name in names]
        looks_so = all(_NUMBERS.fullmatch(it) or _shape(it) in self._shapes for it in names)
        before = found.string[max(0, found.start() - 12) : found.start()]
        is_data = inside[:1].isdigit() and _NO_CITATION.search(before) and (len(names) > 1 or before.endswith("= "))
        if found[0] in self._copied or ("†" in inside and not looks_so):
            return [], True
        if is_data or not (looks_so or any(cited) or found[3] or re.match(r"(?i)\[sources?:", found[0])):
            return None
        is_described = not looks_so and (any(cited) or names[0] in self._grounds.text.casefold())
        return [it for some in cited for it in some], all(cited) or is_described

    def of(self, sentence: str) -> Cited:
        """Where there is one passage, "passage 2" may mean a part of it."""
        passages, missing = list[Passage](), list[str]()

        def bracketed(found: re.Match[str]) -> str:
            if (cited := self._in_brackets(found)) is None:
                return found[0]
            passages.extend(cited[0])
            missing.extend([] if cited[1] else [found[0]])
            return ""

        def in_prose(found: re.Match[str]) -> str:
            cited = [self.named(number) for number in re.findall(r"\d+", found[1])]
            passages.extend(it for some in cited for it in some)
            if not all(cited) and len(self._numbered) > 1 and found[0].casefold() not in self._grounds.text.casefold():
                missing.append(found[0])
            return "the source"

        return Cited(_IN_PROSE.sub(in_prose, _BRACKETS.sub(bracketed, sentence)), passages, missing)


def may_cite(sentence: str) -> bool:
    """A quick test that spares most replies the tables above."""
    return bool(_BRACKETS.search(sentence) or _IN_PROSE.search(sentence))
