"""A lane's conversations under the ids that a file of replies can use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lanes.asking.telling import Label, label_of
from lanes.cases import loading
from lanes.errors import LanesError
from lanes.project import folders
from lanes.project.folders import SEALED_ENDING, LaneFolder
from lanes.project.layout import Layout
from lanes.project.resolve import lane_of
from lanes.types.lane import Case, Lane


class Conversation(NamedTuple):
    label: Label
    turns: Sequence[str]
    messages: Sequence[Mapping[str, str]]
    """Empty unless the case has a history."""


def of_cases(place: str, lane: Lane, cases: Iterable[Case]) -> Iterator[Conversation]:
    """Those of one case come in the order of their ids, since the lane's own order says which twin is which."""
    for case in cases:
        found = {label_of(place, lane, case, turns): turns for turns in lane.conversations(case)}
        yield from (Conversation(label, found[label], lane.messages(case)) for label in sorted(found))


def unsealed(folder: LaneFolder) -> list[str]:
    return [split for split, path in folder.splits.items() if path.suffix != SEALED_ENDING]


def of_split(folder: LaneFolder, split: str) -> Iterator[Conversation]:
    lane = lane_of(folder)
    return of_cases(f"{folder.id}/{split}", lane, loading.load(folder.splits[split], lane.schema))


def repeated_ids(layout: Layout) -> set[str]:
    """Those that do not name one conversation in the project. Each import numbers its cases from q1."""
    seen: set[str] = set()
    repeated: set[str] = set()
    for id in folders.lane_ids(layout):
        with suppress(LanesError):  # a lane that is not exported may be broken
            folder = folders.load(layout, id)
            for conversation in (it for split in unsealed(folder) for it in of_split(folder, split)):
                (repeated if conversation.label.id in seen else seen).add(conversation.label.id)
    return repeated
