"""The traced part of a runtime's version, as the build collects it from cached manifests and live workers."""

import os
from collections.abc import Iterable, Mapping, Sequence

from lanes.runtimes.versions import unseen
from lanes.runtimes.versions.digests import ABSENT
from lanes.runtimes.versions.journal import FILLS, OWNS, REWRITES, SAW
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.versions.places import OWN_CODE, glob_folder, within


class Manifest:
    def __init__(self, events: Iterable[Sequence[str]] = ()) -> None:
        self.inputs: dict[str, str] = {}
        self.rewritten: set[str] = set()
        """Inputs that the runtime itself has changed. Its replies depend on their order, and cannot be cached."""
        self._own: set[str] = set()
        self._filled: set[str] = set()
        self._writable: set[str] = set()
        self._conflicts: set[str] = set()
        self._state: set[str] = set()
        self.apply(events)

    def extend(self, inputs: Mapping[str, str]) -> None:
        self.apply((SAW, name, value) for name, value in inputs.items())

    def apply(self, events: Iterable[Sequence[str]]) -> None:
        for what, name, value in events:
            if what == REWRITES:
                if name not in self._state:
                    self._writable.add(name)
                    self._own.discard(name)
            elif what == FILLS or (what == OWNS and name not in self._writable):
                (self._filled if what == FILLS else self._own).add(name)
                self.inputs.pop(name, None)
                self._conflicts.discard(name)
            elif what == SAW and self._counts(name, value) and self.inputs.setdefault(name, value) != value:
                self._conflicts.add(name)

    def _counts(self, name: str, value: str) -> bool:
        """Another worker may still have found missing what this one has since filled."""
        return name not in self._own and not (value == ABSENT and name in self._filled)

    @property
    def written(self) -> set[str]:
        """The names that the runtime itself writes."""
        return self._own | self._filled | self._writable

    @property
    def has_doubts(self) -> bool:
        return bool(self._conflicts - self.written)

    def doubt(self, observer: Observer) -> bool:
        """Note what has changed, so that it counts even if it is put back. True if anything has."""
        self._conflicts.update(self.changed(observer))
        return self.has_doubts

    def _may_find_its_own(self, name: str) -> bool:
        """Whether this is a search of a folder in which the runtime has made files."""
        kind, _, place = name.partition(":")
        top = os.path.normpath(f"/project/{glob_folder(place)}")
        made = (os.path.normpath(f"/project/{it[5:]}") for it in self._writable if it.startswith("list:"))
        return kind == "glob" and any(within(folder, top) for folder in made)

    def changed(self, observer: Observer) -> list[str]:
        """The inputs that someone other than the runtime has changed since they were first seen."""
        changed = self._conflicts.union(observer.changed(self.inputs))
        if state := set(filter(observer.may_be_state, changed)):
            self._state |= state
            self._writable -= state
            self.apply([*((OWNS, name, "") for name in state), (SAW, f"unseen:{unseen.STATE}", "")])
            changed -= state
        self._writable.update(filter(self._may_find_its_own, changed))
        by_itself = changed & (self._writable | self._filled)
        self.rewritten |= by_itself
        return sorted(changed - by_itself)


def upgraded(inputs: Mapping[str, str]) -> dict[str, str]:
    """For a user's runtime. Earlier releases noted what it imported of lanes itself, and an upgrade changes that."""
    return {name: value for name, value in inputs.items() if name != "package:lanes" and f":{OWN_CODE}" not in name}
