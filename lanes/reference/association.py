"""What the baseline goes by instead of a bridge: nearness, whatever the relation or its direction."""

from collections import Counter, deque
from collections.abc import Iterator
from functools import cache

from lanes.reference.graph import Graph
from lanes.reference.packs import mounted


def associates(graph: Graph, name: str) -> Iterator[str]:
    """Every name that this one calls to mind, nearest first: by a fact, a sibling group, or its spelling."""
    seen = {name}
    queue = deque([name])
    while queue:
        for other in _neighbours(graph, queue.popleft()):
            if other not in seen:
                seen.add(other)
                queue.append(other)
                yield other


def associated(graph: Graph, first: str, second: str) -> bool:
    near = {second, *_neighbours(graph, second)}
    return first in near or any(name in near for name in associates(graph, first))


def _neighbours(graph: Graph, name: str) -> list[str]:
    packs = mounted()
    siblings = packs.groups[packs.lexicon[name].group] if name in packs.lexicon else []
    return [other for _, other in graph.around(name)] + siblings or _spelled_like(name)


def _spelled_like(name: str) -> list[str]:
    shared = Counter(word for trigram in _trigrams(name) for word in _words_by_trigram().get(trigram, ()))
    return [word for word, _ in shared.most_common(1)]


def _trigrams(name: str) -> list[str]:
    padded = f" {name} "
    return [padded[at : at + 3] for at in range(len(name))]


@cache
def _words_by_trigram() -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for word in mounted().lexicon:
        for trigram in _trigrams(word):
            index.setdefault(trigram, []).append(word)
    return index
