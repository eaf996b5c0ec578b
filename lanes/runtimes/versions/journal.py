"""Turns a worker's reads and writes into events, which tell a runtime's inputs from what it makes itself."""

import os
from collections import deque
from collections.abc import Callable
from functools import cache

from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.versions.places import PACKAGE, SITE, STANDARD_LIBRARY, absolute, places_of, site_folders, within

SAW = "saw"
"""(SAW, name, value): an input, and what was there."""
OWNS = "owns"
"""(OWNS, name, ""): the runtime writes this whatever was there, so it is no input."""
FILLS = "fills"
"""(FILLS, name, ""): the runtime writes this after finding it missing or out of date. Its new content is an input,
since a later run would find it and read it."""
REWRITES = "rewrites"
"""(REWRITES, name, ""): the runtime reads this and may also change it."""

Event = tuple[str, str, str]


def _is_under(path: str, paths: set[str]) -> bool:
    while path not in paths:
        path, name = os.path.split(path)
        if not name:
            return False
    return True


class Journal:
    def __init__(self, observer: Observer, send: Callable[[], None], target: str) -> None:
        """`send` is called before a write happens, so that the build never takes it for someone else's."""
        self._send, self._observe, self._root = send, observer, observer.root
        self._target = target.partition(":")[0].partition(".")[0]
        self._is_users = cache(self._is_users_package)
        self.events: deque[Event] = deque()
        """Those that the build has yet to get."""
        self._announced: set[Event] = set()
        self._seen: dict[str, str] = {}
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._own: set[str] = {observer.outputs.scratch, observer.outputs.editions}
        self._has_links = False
        self._logs: set[str] = set()
        self._missed: set[str] = set()
        self._looked_at: set[str] = set()
        self.filled: list[str] = []
        """Files to note once they are complete."""

    def record(self, name: str, value: str | None = None) -> None:
        value = self._observe(name) if value is None else value
        if self._seen.get(name) != value:  # a second value tells the build that the input changed mid-run
            self.events.append((SAW, name, value))
            self._seen[name] = value

    def record_once(self, name: str) -> str:
        """For what cannot change within a process."""
        if name not in self._seen:
            self.record(name)
        return self._seen[name]

    def on_unseen(self, cause: str) -> None:
        self.record_once(f"unseen:{cause}")

    def _installed(self, path: str) -> tuple[str, str]:
        """The site that holds a path, and the package there. Both are empty for a path elsewhere."""
        for site in self._observe.sites:
            if path.startswith(site + "/"):
                top = path[len(site) + 1 :].partition("/")[0]
                return site, top if top.endswith(".dist-info") else top.partition(".")[0]
        return "", ""

    def _is_users_package(self, site: str, top: str) -> bool:
        """The runtime's own package, or one that is installed as links to a checkout. RECORD does not vouch for it."""
        path = f"{site}/{top}"
        targets = [os.path.realpath(link) for link in (path, f"{path}.py") if os.path.islink(link)]
        if os.path.islink(link := f"{path}/__init__.py") and within(os.path.realpath(link), self._root):
            targets.append(os.path.realpath(link))
        return top == self._target or any(not site_folders([os.path.dirname(target)]) for target in targets)

    def is_installed_own(self, path: str) -> bool:
        site, top = self._installed(path)
        return bool(site) and not within(path, PACKAGE) and self._is_users(site, top)

    def is_users_code(self, path: str) -> bool:
        elsewhere = ("<", STANDARD_LIBRARY + "/", PACKAGE + "/", *self._observe.sites)
        return not path.startswith(elsewhere) or self.is_installed_own(path)

    def names(self, kind: str, path: str) -> list[str]:
        if self.is_installed_own(path) and "__pycache__" not in path:
            return [f"{kind}:{SITE}{path[len(self._installed(path)[0]) + 1 :]}"]
        # A commit changes the folders of git all the time, and a search of the whole project passes through them.
        if within(path, f"{self._root}/.git") and (kind != "file" or os.path.isdir(path)):
            return []
        if self._observe.outputs.is_file(path) and os.path.exists(path):
            return []
        return [f"{kind}:{place}" for place in places_of(path, self._root, self._observe.sites)]

    def _is_own(self, path: str) -> bool:
        return _is_under(path, self._own)

    def on_link(self, _target: object, link: object, *_: object) -> None:
        self._has_links |= self._is_own(absolute(link) or "")

    def on_temporary(self, path: str) -> None:
        self._own.update((path, os.path.realpath(path)))

    def note(self, kind: str, path: str | None, value: str | None = None, ending: str = "") -> None:
        if path is None or self._is_own(path) or within(path, PACKAGE):
            return
        site, top = self._installed(path)
        if site and not self._is_users(site, top):
            if top != "__pycache__":
                self.record_once(f"package:{top}")
            return
        for name in self.names(kind, path):
            self.record(name + ending, value)

    def announce(self, what: str, path: str, kind: str = "file") -> None:
        news = [event for name in self.names(kind, path) if (event := (what, name, "")) not in self._announced]
        if news:
            self._announced.update(news)
            self.events += news
            self._send()

    def _on_creation(self, path: str) -> None:
        """A folder that holds only what lanes wrote counts as absent, so it appears along with the path."""
        folder = os.path.dirname(path)
        self.announce(REWRITES, folder, "list")
        if self._observe.outputs.holds(folder):
            self.announce(OWNS, folder)
            self._on_creation(folder)

    def on_look(self, path: object, kind: str = "file") -> None:
        path = absolute(path)
        if path and path not in self._written and not within(self._root, path):
            self.note(kind, path)
            (self._looked_at if os.path.lexists(path) else self._missed).add(path)

    def _on_read(self, path: str) -> None:
        if self._is_own(path):
            leads_out = self._has_links and not self._is_own(real := os.path.realpath(path))
            return self._on_read(real) if leads_out else None
        if path in self._written:
            self.announce(REWRITES, path)
        self.note("file", path)
        (self._read if os.path.lexists(path) else self._missed).add(path)

    def on_write(self, path: str | None, *, replaces: bool, appends: bool = False) -> None:
        if path is None or self._is_own(path):
            return
        first, missing = path not in self._written, not os.path.lexists(path)
        self._written.add(path)
        if missing:
            self._on_creation(path)
        if path in self._read:
            self.announce(REWRITES, path)
        elif appends:  # a log, unless it is read later
            self._logs.add(path)
            self.announce(OWNS, path)
        elif path not in self._logs and (path in self._looked_at or _is_under(path, self._missed)):
            self.announce(FILLS, path)
            self.filled.append(path)
        elif replaces:
            self._own.add(path)
            self.announce(OWNS, path)
        elif first:
            self.announce(OWNS, path)

    def on_open(self, path: str, flags: int) -> None:
        access = flags & os.O_ACCMODE
        if access != os.O_WRONLY and not flags & os.O_TRUNC:
            self._on_read(path)
        if access != os.O_RDONLY and not os.path.isdir(path) and (flags & os.O_CREAT or os.path.exists(path)):
            if flags & os.O_EXCL:
                self._missed.add(path)
            self.on_write(path, replaces=bool(flags & os.O_TRUNC), appends=bool(flags & os.O_APPEND))

    def on_mkdir(self, folder: object, *_: object) -> None:
        """What the runtime reads in a folder that it made still counts: the user may fill that folder later."""
        path = absolute(folder)
        if path and not self._is_own(path) and not os.path.isfile(path):
            self._written.add(path)
            self.announce(OWNS, path)
            if not os.path.lexists(path):
                self._on_creation(path)

    def on_rename(self, source: object, target: object, *_: object) -> None:
        if (path := absolute(source)) and not os.path.lexists(path):  # it fails now, and would not once that is there
            return self.on_look(path)
        rotates = absolute(source) in self._logs
        self.on_write(absolute(source), replaces=False, appends=rotates)
        self.on_write(absolute(target), replaces=True, appends=rotates)

    def on_database(self, files: list[str], *, creates: bool) -> None:
        for path in files:
            self._on_read(path)
            if creates and not os.path.exists(path) and not path.endswith("-wal"):
                self.on_write(path, replaces=False)
