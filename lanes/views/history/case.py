"""What happened to one case, commit by commit."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lanes.reports.report import Row
from lanes.views.history.timelines import Point
from lanes.views.pairing import Flip, flip_of, question_of

BROKE, MENDED = "broke", "mended"


class Event(NamedTuple):
    kind: str
    """"first", "added", "removed", "edited", BROKE or MENDED."""
    point: Point
    before: Point | None
    """The report before it. Whatever caused the event came after that one."""
    flip: Flip | None = None


def _kind(old: Row | None, new: Row | None) -> str | None:
    if old is None or new is None:
        return "added" if new else "removed" if old else None
    if question_of(old) != question_of(new):  # then its verdict says nothing of a change in the runtime
        return "edited"
    return None if old.passed == new.passed else BROKE if old.passed else MENDED


def events(points: Sequence[Point]) -> Iterator[Event]:
    if points and points[0].row:
        yield Event("first", points[0], None)
    for before, point in pairwise(points):
        if kind := _kind(before.row, point.row):
            flip = flip_of(before.row, point.row) if before.row and point.row and kind != "edited" else None
            yield Event(kind, point, before, flip)
