"""Looks at one input of a runtime, by name.

An input is named `kind:place`. A manifest maps such names to what a worker saw there, and it matches while the
observer sees the same. Places inside the project are relative, so a manifest means the same in another checkout.
"""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from lanes.system.masking import is_secret
from lanes.versions import digests
from lanes.versions.digests import ABSENT, FileDigests
from lanes.versions.places import OUTPUT_FOLDERS, PACKAGE, site_folders

_SHELL_NOISE = frozenset({"_", "OLDPWD", "PWD", "SHLVL", "PYTHONHASHSEED"})


def counts_as_input(variable: str) -> bool:
    return variable not in _SHELL_NOISE and not is_secret(variable)


def describe(name: str) -> str:
    """An input's name in the user's terms."""
    kind, _, place = name.partition(":")
    words = {
        "file": "{}",
        "link": "{}",
        "list": "the files in {}/",
        "module": "module {}",
        "package": "installed package {}",
        "editable": "the editable installs",
        "plugins": "the installed entry points",
        "env": "${}",
        "env-names": "the set of environment variables",
        "setting": "setting {}",
    }
    return words.get(kind, name).replace("{}", place.removeprefix("./"))


def unseen(inputs: Iterable[str]) -> list[str]:
    """What the runtime did that tracing cannot follow."""
    return sorted(name.partition(":")[2] for name in inputs if name.startswith("unseen:"))


def summarise(names: Iterable[str]) -> str:
    first, *rest = sorted(set(map(describe, names)))
    return ", ".join([first, *rest[:2]]) + (f" and {len(rest) - 2:,} more" if len(rest) > 2 else "")


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


class Observer:
    def __init__(self, root: str, files: FileDigests) -> None:
        self.root = root
        self.files = files
        self.sites = site_folders(sys.path)
        self._environment = dict(os.environ)  # as given to the runtime, whatever it sets later
        self._listings: dict[str, tuple[digests.Signature, list[str]]] = {}
        self._installed: tuple[list[list[str]], list[bytes], dict[str, str]] = ([], [], {})
        self.own_code = cache(self._own_code)
        self._kinds: Mapping[str, Callable[[str], str]] = {
            "file": self._file,
            "link": self._link,
            "list": self._list,
            "module": self._module,
            "package": self._package,
            "editable": self._editable,
            "plugins": self._plugins,
            "env": self._variable,
            "env-names": lambda _: digests.of_value(sorted(filter(counts_as_input, self._environment))),
            "unseen": lambda _: "",  # only a note that the runtime did something that tracing cannot follow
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
        return os.path.join(self.root, place)

    def _names(self, folder: str) -> list[str]:
        """The sorted names in a folder, with a slash after each folder. Empty if it cannot be listed."""
        try:
            status = os.stat(folder)
            known = self._listings.get(folder)
            if known and known[0] == digests.signature(status):
                return known[1]
            settled = digests.is_settled(status)
            with os.scandir(folder) as entries:
                names = sorted(entry.name + "/" * entry.is_dir() for entry in entries)
        except (OSError, ValueError):
            return []
        if settled:
            self._listings[folder] = digests.signature(status), names
        return names

    def _file(self, place: str) -> str:
        if place.startswith("<lanes>/"):
            return self.own_code(place.removeprefix("<lanes>/"))
        value = self.files.of(self.path(place))
        # SQLite keeps an empty log for as long as a reader has the database open.
        return ABSENT if place.endswith("-wal") and value == digests.of_bytes(b"") else value

    def _link(self, place: str) -> str:
        try:
            return os.readlink(self.path(place))
        except (OSError, ValueError):
            return ABSENT

    def _list(self, place: str) -> str:
        folder = self.path(place)
        ours = ("__pycache__", ".git", *OUTPUT_FOLDERS) if place == "." else ("__pycache__",)
        names = [
            name for name in self._names(folder) if name.rstrip("/") not in ours and not name.startswith(".doit.db")
        ]
        return digests.of_value(names) if os.path.isdir(folder) else ABSENT

    def _module(self, place: str) -> str:
        """What an import would find in one folder. A new file that shadows a module, or supplies it, changes this."""
        folder, module = os.path.split(self.path(place))
        names = self._names(folder)
        found = [name for name in names if name.startswith(f"{module}.") and name.endswith((".py", ".pyc", ".so"))]
        if f"{module}/" in names:
            inside = self._names(os.path.join(folder, module))
            # A folder of data that happens to have a module's name changes no import.
            could_hold_code = not found and place.removeprefix("./") not in OUTPUT_FOLDERS
            if "__init__.py" in inside:
                found.append(f"{module}/__init__.py")
            elif could_hold_code and any(name.endswith((".py", ".so", "/")) for name in inside):
                found.append(f"{module}/")
        return " ".join(found) or ABSENT

    def _plugins(self, _: str) -> str:
        folders = [os.path.join(site, name) for site in self.sites for name in self._names(site) if "-info/" in name]
        return digests.of_bytes(b"\0".join(filter(None, (_read(f"{it}entry_points.txt") for it in folders))))

    def _package(self, top: str) -> str:
        """An installed package counts by its lines in RECORD, which hold a hash of each of its files."""
        listings = [self._names(site) for site in self.sites]
        if listings != self._installed[0]:
            records = [
                b"\n" + _read(os.path.join(site, name, "RECORD"))
                for site, names in zip(self.sites, listings, strict=True)
                for name in names
                if name.endswith(".dist-info/")
            ]
            self._installed = listings, records, {}
        _, records, known = self._installed
        if top not in known:
            # Of a distribution's own folder only METADATA counts: the rest says who installed it, and from where.
            ends = ["/METADATA"] if top.endswith(".dist-info") else ["/", ".", ","]
            starts = tuple(os.fsencode(top + end) for end in ends)
            lines = [
                line.strip()
                for record in records
                if b"\n" + os.fsencode(top) in record
                for line in record.split(b"\n")
                if line.startswith(starts) and b".pyc," not in line
            ]
            known[top] = digests.of_bytes(b"\n".join(sorted(lines))) if lines else ""
        return known[top] or self._unrecorded(top, listings)

    def _unrecorded(self, top: str, listings: list[list[str]]) -> str:
        """What no RECORD lists counts by content."""
        found = []
        for site, names in zip(self.sites, listings, strict=True):
            for name in names:
                if name == top or name.startswith((f"{top}/", f"{top}.")):
                    path = os.path.join(site, name)
                    inside = [os.path.join(at, file) for at, _, files in os.walk(path) for file in files]
                    found += [
                        (file[len(site) :], self.files.of(file)) for file in inside or [path] if file[-4:] != ".pyc"
                    ]
        return digests.of_value(sorted(found)) if found else ABSENT

    def _editable(self, _: str) -> str:
        """Where editable installs point."""
        pointers = [
            _read(os.path.join(site, name))
            for site in self.sites
            for name in self._names(site)
            if "editable" in name or name.endswith((".pth", ".egg-link"))
        ]
        for known in (self.root, os.path.dirname(PACKAGE)):
            pointers = [pointer.replace(os.fsencode(known), b"") for pointer in pointers]
        return digests.of_bytes(b"\0".join(pointers))

    def _own_code(self, package: str) -> str:
        """Looked at once, since a process goes on with the code that it has loaded."""
        found = []
        for folder, folders, names in os.walk(os.path.join(PACKAGE, package)):
            folders[:] = [name for name in folders if name != "__pycache__"]
            found += [(name, self.files.of(f"{folder}/{name}")) for name in names]
        return digests.of_value(sorted(found))

    def _variable(self, name: str) -> str:
        return digests.of_value(self._environment[name]) if name in self._environment else ABSENT
