"""What an import has to say about rows that it took: each thing once, with its first row and a count."""

from collections import Counter
from collections.abc import Iterator

from lanes.cases.faults import Places
from lanes.system.text import count


class Remarks:
    def __init__(self, places: Places) -> None:
        self.places, self.number = places, 0
        """The row that is being read."""
        self._first: dict[str, tuple[int, str]] = {}
        self._times: Counter[str] = Counter()

    def add(self, remark: str, example: object = "") -> None:
        """`remark` has {} for the example, and any remedy after a semicolon."""
        self._times[remark] += 1
        if remark not in self._first:
            self._first[remark] = self.number, str(example)

    def __iter__(self) -> Iterator[str]:
        for remark, (number, example) in self._first.items():
            said, mark, remedy = remark.partition(";")
            more = f", and likewise in {count(self._times[remark] - 1, 'more row')}" * (self._times[remark] > 1)
            yield f"{self.places.at(number)}: {said.format(example)}{more}{mark}{remedy}"
