"""Holds a runtime to one version: replies from two must never share a pack or a report."""

from collections.abc import Mapping
from pathlib import Path

from lanes.errors import LanesError
from lanes.runtimes.declared import declared, differing
from lanes.runtimes.versions.manifest import Manifest, upgraded
from lanes.runtimes.versions.observer import Observer, summarise
from lanes.system.disk import shown
from lanes.types.runtime import Runtime


class RuntimeChanged(LanesError):
    """Something else changed an input of the runtime during the run."""


class Guard:
    def __init__(self, runtime: Runtime, observer: Observer) -> None:
        self.runtime, self.observer = runtime, observer
        self.declared = declared(runtime, observer)
        self.manifest = Manifest()
        self._changed: set[str] = set()

    @property
    def scratch(self) -> str:
        return shown(Path(self.observer.outputs.scratch))

    def admits(self, inputs: Mapping[str, str]) -> bool:
        """Whether replies that were cached under this manifest are of today's version. If so, it is guarded too."""
        if not self.runtime.own.get("target", "").startswith("lanes."):
            inputs = upgraded(inputs)
        holds = not self.observer.changed(inputs)
        if holds:
            self.manifest.extend(inputs)
        return holds

    def check(self) -> None:
        """Raises RuntimeChanged, and goes on doing so even if the change is undone."""
        self._changed.update(self.manifest.changed(self.observer))
        self._check_declared()

    def is_sure(self) -> bool:
        """`check` for the middle of a run, which is false when it first finds a traced input changed.

        Word that the runtime made that change itself may still be in its pipe, so it gets until the next look.
        """
        if self.manifest.has_doubts:
            self.check()
        elif self.manifest.doubt(self.observer):
            return False
        else:  # a second look at the manifest could find a change, and give it no such time
            self._check_declared()
        return True

    def _check_declared(self) -> None:
        for name in differing(self.declared, declared(self.runtime, self.observer)):
            (self.manifest.rewritten if self.observer.may_be_state(name) else self._changed).add(name)
        if self._changed:
            raise RuntimeChanged(
                f'runtime "{self.runtime.name}" changed while it was running ({summarise(self._changed)}); run again. '
                f"If the runtime writes that itself, and it changes no reply, keep it under {self.scratch}/"
            )
