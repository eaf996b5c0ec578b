"""Which cases of a report are not independent: those of one `cluster`, and those that share a conversation.

Copies of a conversation get one cached reply, so they are no further evidence.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from lanes.reports.report import Row

_BUCKETS = 16  # searched one at a time, so that a million conversations never fill one set

_Link = str | tuple[str, ...]
"""The value of a case's `cluster`, or a conversation's turns."""


def _conversations(row: Row) -> set[tuple[str, ...]]:
    return {it.turns for it in row.conversations}


class Clusters:
    def __init__(self) -> None:
        self._hashes = [array("q") for _ in range(_BUCKETS)]
        self._copied: set[_Link] = set()
        self._joined: dict[_Link, _Link] = {}

    def note(self, row: Row) -> None:
        for conversation in row.conversations:
            code = hash(conversation.turns)
            self._hashes[code % _BUCKETS].append(code)

    def join_copies(self, rows: Callable[[], Iterable[Row]]) -> bool:
        """Call once every row is noted. Gives whether there are any, and reads the rows again only if there may be."""
        crowded = (bucket for bucket in self._hashes if len(set(bucket)) < len(bucket))
        if suspects := {code for bucket in crowded for code, times in Counter(bucket).items() if times > 1}:
            cases = Counter(turns for row in rows() for turns in _conversations(row) if hash(turns) in suspects)
            self._copied = {turns for turns, number in cases.items() if number > 1}
        for row in rows() if self._copied else ():
            roots = [self._root(link) for link in self._links(row)]
            self._joined.update((root, roots[0]) for root in roots if root != roots[0])
        return bool(self._copied)

    def _links(self, row: Row) -> Iterator[_Link]:
        if row.cluster is not None:
            yield row.cluster
        if self._copied:
            yield from self._copied.intersection(_conversations(row))

    def _root(self, link: _Link) -> _Link:
        while (parent := self._joined.get(link)) is not None:
            self._joined[link] = link = self._joined.get(parent, parent)
        return link

    def of(self, row: Row) -> object:
        """What the cases of one cluster have in common. None for a case that stands alone and was asked once."""
        for link in self._links(row):
            return self._root(link)
        return (None, row.id) if row.samples else None
