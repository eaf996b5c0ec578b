"""When each job last began to ask a runtime again. `reask=none` takes no reply from before then."""

import threading
from pathlib import Path

from lanes.cache import dates, shelf


class Runs:
    """Those that one command begins. They are recorded before anything is asked, since it may stop at any point."""

    def __init__(self) -> None:
        self._began, self._lock = dates.now(), threading.Lock()
        self._before: dict[str, dict[str, int]] = {}
        """By shelf, what this command found there."""

    def begin(self, cache: Path, version: str, name: str) -> None:
        with self._lock:
            runs = shelf.runs(cache, version)
            self._before.setdefault(version, runs)
            shelf.write_runs(cache, version, {**runs, name: self._began})

    def take_back(self, cache: Path, version: str) -> None:
        """For a runtime that could not be reached at all. Its latest run is then still the one before."""
        with self._lock:
            if version in self._before:
                shelf.write_runs(cache, version, self._before.pop(version))
