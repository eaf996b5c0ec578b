"""Seeded choices."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Its choices are the same in every Python version, which promises that of `random()` alone."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random

    def below(self, bound: int) -> int:
        return int(self._random() * bound)

    def one_in(self, odds: int) -> bool:
        return self.below(odds) == 0

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def dealt(self, items: Sequence[T], count: int) -> list[T]:
        """`count` items in random order, none used again before all have been."""
        return [item for _ in range(0, count, len(items)) for item in self.shuffled(items)][:count]
