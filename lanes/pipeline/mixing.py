"""The order in which cases are asked when not all of them will be."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import orjson
from blake3 import blake3

from lanes.pipeline.measure import Work
from lanes.reports.rows import groups_of
from lanes.types.lane import Case

_Ranked = tuple[bytes, Sequence[str], int]
"""A case's lot, its group in each grouping, and its place in the file."""


def _dealt(cases: Sequence[_Ranked], depth: int) -> Iterable[_Ranked]:
    """The groups of the first grouping take turns. Within each, so do those of the second, and so on."""
    if not cases or depth == len(cases[0][1]):
        return cases
    groups: dict[str, list[_Ranked]] = {}
    for case in cases:
        groups.setdefault(case[1][depth], []).append(case)
    return filter(None, chain.from_iterable(zip_longest(*(_dealt(group, depth + 1) for group in groups.values()))))


def places(work: Work) -> Iterator[int]:
    """Seeded by the cases' ids, so that it is the same for every runtime, and in every run."""
    lane = work.lane
    ranked = [
        (blake3(orjson.dumps(case["id"])).digest(8), [groups_of(lane, case).get(it, "") for it in lane.groupings], at)
        for at, case in enumerate(work.cases)
    ]
    return (at for *_, at in _dealt(sorted(ranked), 0))


def mixed(work: Work) -> list[Case]:
    cases = list(work.cases)
    return [cases[at] for at in places(work)]


def limited(work: Work, limit: int | None) -> Work:
    """A higher limit keeps the cases of a lower one."""
    if limit is None:
        return work
    chosen = set(islice(places(work), limit))
    return work.with_cases(case for at, case in enumerate(work.cases) if at in chosen)
