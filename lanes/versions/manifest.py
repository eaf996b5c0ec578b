"""The traced part of a runtime's version, as the build collects it from cached manifests and live workers."""

import re
from collections.abc import Iterable, Mapping, Sequence

from lanes.versions.digests import ABSENT
from lanes.versions.observer import Observer
from lanes.versions.tracer import FILLS, OWNS, REWRITES, SAW

_PUBLIC_API = re.compile(r"package:lanes$|\w+:<lanes>/(?!reference|english)")


class Manifest:
    def __init__(self, events: Iterable[Sequence[str]] = ()) -> None:
        self.inputs: dict[str, str] = {}
        self.rewritten: set[str] = set()
        """Inputs that the runtime itself has changed. Its replies depend on their order, and cannot be cached."""
        self._own: set[str] = set()
        self._filled: set[str] = set()
        self._writable: set[str] = set()
        self._conflicts: set[str] = set()
        self.apply(events)

    def extend(self, inputs: Mapping[str, str]) -> None:
        self.apply((SAW, name, value) for name, value in inputs.items())

    def apply(self, events: Iterable[Sequence[str]]) -> None:
        for what, name, value in events:
            if what == REWRITES:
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

    def changed(self, observer: Observer) -> list[str]:
        """The inputs that someone other than the runtime has changed since they were first seen."""
        changed = self._conflicts.union(observer.changed(self.inputs))
        by_itself = changed & (self._writable | self._filled)
        self.rewritten |= by_itself
        return sorted(changed - by_itself)


def upgraded(inputs: Mapping[str, str]) -> dict[str, str]:
    """A manifest of the first release names whatever it imported of lanes itself, and an upgrade changes all that."""
    return {name: value for name, value in inputs.items() if not _PUBLIC_API.match(name)}
