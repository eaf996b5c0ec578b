"""Looks at one input of a runtime, by name.

An input is named `kind:place`. A manifest maps such names to what a worker saw there, and it matches while the
observer sees the same. Places inside the project are relative, so a manifest means the same in another checkout.
"""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache

from lanes.runtimes.versions import digests, variables
from lanes.runtimes.versions.digests import ABSENT, FileDigests, Installed
from lanes.runtimes.versions.outputs import Outputs
from lanes.runtimes.versions.places import (
    OWN_CODE,
    PACKAGE,
    SITE,
    glob_folder,
    glob_matches,
    glob_shown,
    is_litter,
    site_folders,
    within,
)

FUNCTION = "form:function"
"""Notes in a manifest that the target is no factory, so that a build from the cache knows without importing it."""


def describe(name: str) -> str:
    """An input's name in the user's terms."""
    kind, _, place = name.partition(":")
    words = {
        "file": "{}",
        "link": "{}",
        "list": "the files in {}/",
        "glob": "the files that match {}",
        "module": "module {}",
        "package": "installed package {}",
        "editable": "the editable installs",
        "plugins": "the installed entry points",
        "env": "${}",
        "keyed": "${}",
        "env-like": "${}",
        "env-names": "the set of environment variables",
        "setting": "setting {}",
    }
    place = glob_shown(place) if kind == "glob" else place
    return words.get(kind, name).replace("{}", place.removeprefix("./"))


def summarise(names: Iterable[str]) -> str:
    first, *rest = sorted(set(map(describe, names)))
    return ", ".join([first, *rest[:2]]) + (f" and {len(rest) - 2:,} more" if len(rest) > 2 else "")


class Observer:
    def __init__(self, root: str, files: FileDigests, outputs: Outputs | None = None) -> None:
        self.root = root
        self.files = files
        self.outputs = outputs or Outputs(root, f"{root}/cases", f"{root}/results", f"{root}/cache")
        self.sites = site_folders(sys.path)
        self.environment = dict(os.environ)  # as given to the runtime, whatever it sets later
        self._listings: dict[str, tuple[digests.Signature, list[str]]] = {}
        self._last_installed = Installed({}, root, files)
        self.own_code = cache(self._own_code)
        self._kinds: Mapping[str, Callable[[str], str]] = {
            "file": self._file,
            "link": self._link,
            "list": self._list,
            "glob": self._glob,
            "module": self._module,
            "package": lambda top: self._installed().package(top),
            "editable": lambda top: self._installed().editable(top, lambda place: self._module(place) != ABSENT),
            "plugins": lambda group: self._installed().plugins(group),
            "env": self._variable,
            "keyed": lambda name: variables.keyed(name, self.environment.get(name)),
            "env-like": lambda pattern: digests.of_value(self.variables_like(pattern)),
            "env-names": lambda _: digests.of_value(sorted(self._counted(self.environment))),
            "unseen": lambda _: "",  # only a note that the runtime did something that tracing cannot follow
            "form": lambda _: "",
        }

    def __call__(self, name: str) -> str:
        kind, _, place = name.partition(":")
        # Another release that shares the cache may name an input that this one cannot look at. That never matches.
        return self._kinds[kind](place) if kind in self._kinds else "?"

    def inputs(self, kind: str, places: Iterable[str]) -> dict[str, str]:
        """What is at each place, by the input's name. A file's place is relative to the project, or absolute."""
        return {f"{kind}:{place}": self._kinds[kind](place) for place in places}

    def changed(self, manifest: Mapping[str, str]) -> list[str]:
        return [name for name, value in manifest.items() if self(name) != value]

    def path(self, place: str) -> str:
        if place.startswith(SITE):
            inside = place.removeprefix(SITE)
            sites = (site for site in self.sites if os.path.lexists(os.path.join(site, inside.partition("/")[0])))
            return os.path.join(next(sites, self.root), inside)
        return os.path.join(self.root, place)

    def is_ours(self, place: str) -> bool:
        return self.outputs.holds(os.path.normpath(self.path(place)))

    def may_be_state(self, name: str) -> bool:
        """Whether this is data in the cache folder, where runtimes have always been free to keep what they change."""
        kind, _, place = name.partition(":")
        is_data = kind in ("file", "list", "glob") and not place.endswith(".py")
        return is_data and within(os.path.normpath(self.path(place)), self.outputs.cache)

    def _names(self, folder: str) -> list[str]:
        """The sorted names in a folder, with a slash after each folder. Empty if it cannot be listed."""
        try:
            status = os.stat(folder)
            known = self._listings.get(folder)
            if known and known[0] == digests.signature(status):
                return known[1]
            settled = digests.is_settled(status)
            with os.scandir(folder) as entries:
                names = sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries)
        except (OSError, ValueError):
            return []
        if settled:
            self._listings[folder] = digests.signature(status), names
        return names

    def _users(self, folder: str, names: Iterable[str]) -> list[str]:
        """Without what lanes, Python, git and an open editor put there."""
        names, folder = [name for name in names if not is_litter(name)], os.path.normpath(folder)
        if not self.outputs.is_near(folder):
            return names
        return [name for name in names if not self.outputs.holds(os.path.normpath(os.path.join(folder, name)))]

    def _file(self, place: str) -> str:
        if place.startswith(OWN_CODE):
            return self.own_code(place.removeprefix(OWN_CODE))
        value = ABSENT if self.is_ours(place) else self.files.of(self.path(place))
        # SQLite keeps an empty log for as long as a reader has the database open.
        return ABSENT if place.endswith("-wal") and value == digests.of_bytes(b"") else value

    def _link(self, place: str) -> str:
        try:
            return os.readlink(self.path(place))
        except (OSError, ValueError):
            return ABSENT

    def _list(self, place: str) -> str:
        folder = self.path(place)
        if not os.path.isdir(folder) or self.is_ours(place):
            return ABSENT
        return digests.of_value(self._users(folder, self._names(folder)))

    def _glob(self, place: str) -> str:
        folder = self.path(glob_folder(place))
        return digests.of_value(self._users(folder, glob_matches(folder, place)))

    def _module(self, place: str) -> str:
        """What an import would find in one folder. A new file that shadows a module, or supplies it, changes this."""
        folder, module = os.path.split(self.path(place))
        names = self._names(folder)
        found = [name for name in names if name.startswith(f"{module}.") and name.endswith((".py", ".pyc", ".so"))]
        if f"{module}/" in names:
            inside = self._names(os.path.join(folder, module))
            # A folder of data that happens to have a module's name changes no import.
            could_hold_code = not found and not self.is_ours(place)
            if "__init__.py" in inside:
                found.append(f"{module}/__init__.py")
            elif could_hold_code and any(name.endswith((".py", ".so", "/")) for name in inside):
                found.append(f"{module}/")
        return " ".join(found) or ABSENT

    def _installed(self) -> Installed:
        listings = {site: self._names(site) for site in self.sites}
        if listings != self._last_installed.listings:
            self._last_installed = Installed(listings, self.root, self.files)
        return self._last_installed

    def _own_code(self, package: str) -> str:
        """Looked at once, since a process goes on with the code that it has loaded."""
        found = []
        for folder, folders, names in os.walk(os.path.join(PACKAGE, package)):
            folders[:] = [name for name in folders if name != "__pycache__"]
            found += [(name, self.files.of(f"{folder}/{name}")) for name in names]
        return digests.of_value(sorted(found))

    def _variable(self, name: str) -> str:
        return digests.of_value(self.environment[name]) if name in self.environment else ABSENT

    def _counted(self, names: Iterable[str]) -> dict[str, str]:
        """Of these variables, which are set, all but the credentials."""
        values = {name: self(kind) for name in names if (kind := variables.input_of(name))}
        return {name: value for name, value in values.items() if value != variables.SET}

    def variables_like(self, pattern: str) -> dict[str, str]:
        """A settings class takes a name in any case."""
        return self._counted(name for name in self.environment if fnmatchcase(name.upper(), pattern))
