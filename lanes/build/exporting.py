"""A lane's conversations under the ids that a file of replies can use."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from lanes.asking.requests import Label, labels
from lanes.cases import loading
from lanes.errors import LanesError
from lanes.project import folders
from lanes.project.folders import LaneFolder
from lanes.project.layout import Layout
from lanes.project.resolve import lane_of
from lanes.types.lane import Case, Conversation, Lane

if TYPE_CHECKING:
    from lanes.documents.editions import Edition


class Labelled(NamedTuple):
    label: Label
    conversation: Conversation


def of_cases(place: str, lane: Lane, cases: Iterable[Case]) -> Iterator[Labelled]:
    """Those of one case come in the order of their ids, since the lane's own order says which twin is which."""
    for case in cases:
        conversations = lane.conversations(case)
        found = dict(zip(labels(place, case, conversations), conversations, strict=True))
        yield from (Labelled(label, found[label]) for label in sorted(found))


def editions_of(folder: LaneFolder) -> Mapping[str, "Edition"]:
    """None for a lane without documents."""
    if not folder.contract.documents:
        return {}
    from lanes.build import editing

    return editing.editions(folder)


def of_split(folder: LaneFolder, split: str) -> Iterator[Labelled]:
    lane = lane_of(folder)
    if editions := editions_of(folder):
        from lanes.build import editing

        lane = editing.with_editions(folder, editions)
    return of_cases(f"{folder.id}/{split}", lane, loading.load(folder.splits[split], lane.schema))


def repeated_ids(layout: Layout) -> set[str]:
    """Those that do not name one conversation in the project. Each import numbers its cases from q1."""
    seen: set[str] = set()
    repeated: set[str] = set()
    for id in folders.lane_ids(layout):
        with suppress(LanesError):  # a lane that is not exported may be broken
            folder = folders.load(layout, id)
            for label, _ in (it for split in folder.unsealed for it in of_split(folder, split)):
                (repeated if label.id in seen else seen).add(label.id)
    return repeated
