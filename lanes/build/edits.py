"""Which cases have changed since a report was made. The rows of the others are copied, and not scored again."""

from array import array
from collections.abc import Iterator
from itertools import compress, islice

from lanes.build import stamps
from lanes.build.measure import Earlier
from lanes.cache import records
from lanes.cases.loading import FINGERPRINT_BYTES, Cases
from lanes.project.selection import Job
from lanes.reports import stored
from lanes.system.text import count

_LOOK_AHEAD = 1000 * FINGERPRINT_BYTES
"""A case that has moved further up than this counts as new, which keeps the search linear."""
_NEW = -1


def remember(job: Job, sha256: str, cases: Cases, reusable: bytes) -> None:
    """For the report of that digest."""
    records.write(
        job.lane.layout.cache, stamps.record_name(job, "_cases"), sha256.encode() + cases.fingerprints + reusable
    )


class Edits:
    def __init__(self, job: Job, sha256: str, cases: Cases) -> None:
        """Against the report of that digest. Without a record of it, every case is new."""
        record = records.read(job.lane.layout.cache, stamps.record_name(job, "_cases")) or b""
        self.is_known = record.startswith(sha256.encode())
        record = record[len(sha256) :] if self.is_known else b""
        self._job, self._cases, self._rows = job, cases, len(record) // (FINGERPRINT_BYTES + 1)
        before, self._reusable = record[: self._rows * FINGERPRINT_BYTES], record[self._rows * FINGERPRINT_BYTES :]
        self._places = array("i")
        """For each case, the number of its earlier row. They rise."""
        start, now = 0, cases.fingerprints
        for at in range(0, len(now), FINGERPRINT_BYTES):
            found = before.find(now[at : at + FINGERPRINT_BYTES], start, start + _LOOK_AHEAD)
            if found < 0:
                self._places.append(_NEW)
            else:
                self._places.append(found // FINGERPRINT_BYTES)
                start = found + FINGERPRINT_BYTES
        self._before = before

    def describe(self) -> str:
        if not self.is_known:
            return "the case file changed"
        is_gone = bytearray([True]) * self._rows
        for place in self._places:
            if place != _NEW:
                is_gone[place] = False
        # A case that has only moved is both gone and new.
        gone = set(compress(memoryview(self._before).cast("Q"), is_gone))
        new = set(compress(memoryview(self._cases.fingerprints).cast("Q"), (it == _NEW for it in self._places)))
        changed = max(len(gone - new), len(new - gone))
        return f"{count(changed, 'case')} changed" if changed else "the case file changed, but no case did"

    def earlier(self, tickets: Iterator[bytes]) -> Earlier:
        """The first case is always scored, since only an answer shows what signals a Python runtime gives."""
        places = array("i", (it if it != _NEW and self._reusable[it] else _NEW for it in self._places))
        if places:
            places[0] = _NEW
        return Earlier(self._cases.chosen(place == _NEW for place in places), self._lines(places, tickets))

    def _lines(self, places: "array[int]", tickets: Iterator[bytes]) -> Iterator[tuple[bytes, bytes] | None]:
        lines, at = zip(stored.lines(self._job.path), islice(tickets, 1, None), strict=False), 0
        for place in places:
            if place == _NEW:
                yield None
            else:
                yield next(lines if place == at else islice(lines, place - at, None))
                at = place + 1
