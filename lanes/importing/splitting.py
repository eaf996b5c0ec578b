"""Deals cases into splits by a seed."""

from array import array
from collections.abc import Iterator, Mapping
from itertools import compress, groupby

from blake3 import blake3

from lanes import canonical
from lanes.cases.loading import Cases
from lanes.errors import LanesError
from lanes.importing import identity
from lanes.scoring.answers import is_answerable
from lanes.system.text import count

_PLACE_BITS = 32


def _ranked(cases: Cases, seed: str) -> list[int]:
    """For each case: its cluster's rank under the seed, whether it is answerable, and its place, as one number."""
    ranked = []
    for at, case in enumerate(cases):
        unit = f"{seed}\x1f{case.get('cluster') or identity.asked(case)}"
        rank = int.from_bytes(blake3(unit.encode(errors="surrogatepass")).digest(7))
        ranked.append((rank << 1 | is_answerable(case)) << _PLACE_BITS | at)
    ranked.sort()
    return ranked


def _clusters(ranked: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Whether all the cases of each have an answer, and their places."""
    for _, group in groupby(ranked, lambda it: it >> _PLACE_BITS + 1):
        members = list(group)
        yield members[0] >> _PLACE_BITS & 1, [it & (1 << _PLACE_BITS) - 1 for it in members]


class Dealt:
    """Each split gets its share of the unanswerable cases too, as far as the clusters allow."""

    def __init__(self, cases: Cases, rest: str, shares: Mapping[str, float], seed: str) -> None:
        self._cases, self._names = cases, [rest, *shares]
        self._homes = array("B", bytes(len(cases)))
        ranked = _ranked(cases, seed) if shares else []
        sizes = [0, 0]
        for kind, places in _clusters(ranked):
            sizes[kind] += len(places)
        for home, share in enumerate(shares.values(), 1):
            taken = self._deal(ranked, home, 0, share * sizes[0])
            self._deal(ranked, home, 1, max(1, round(share * len(cases))) - taken)
        for name in self._names:
            if not self.size(name):
                clusters = count(sum(1 for _ in _clusters(ranked)), "question or cluster", "questions or clusters")
                remedy = "add rows, ask for other shares, or choose smaller clusters with --map cluster=COLUMN"
                raise LanesError(f"the {name} split would be empty, with only {clusters} to deal; {remedy}")

    def _deal(self, ranked: list[int], home: int, kind: int, room: float) -> int:
        """Takes each cluster that brings the split nearer to its size."""
        taken = 0
        for its_kind, places in _clusters(ranked):
            if room - taken <= 0.5:
                break
            if its_kind == kind and not self._homes[places[0]] and len(places) < 2 * (room - taken):
                taken += len(places)
                for at in places:
                    self._homes[at] = home
        return taken

    def size(self, split: str) -> int:
        return self._homes.count(self._names.index(split))

    def holds(self, split: str) -> Iterator[bool]:
        """For each case."""
        return map(self._names.index(split).__eq__, self._homes)

    def json_lines(self, split: str) -> Iterator[bytes]:
        return (canonical.escape_line_breaks(line) + b"\n" for line in compress(self._cases.spool, self.holds(split)))
