"""Digests of files and of what is installed, remembered so that unchanged weights are not read again.

Workers import this, so it keeps to light imports.
"""

import json
import os
import re
import stat
import time
from collections.abc import Callable, Iterator
from functools import cached_property

from blake3 import blake3

from lanes.runtimes.versions.places import PACKAGE

ABSENT = "absent"
ANY_GROUP = "*"

_SETTLED_NANOSECONDS = 2_000_000_000
_WORTH_SAVING_BYTES = 4096
_LARGEST_EDITED = 4 << 20
_OF_TOOLS = rb"(console|gui)_scripts|pytest11|(distutils|setuptools|egg_info|pipx|flake8)\b.*"

Signature = tuple[int, int, int, int]


def of_bytes(data: bytes) -> str:
    return blake3(data).hexdigest(16)


def of_value(value: object) -> str:
    """JSON delimits the fields, so no two different values share an input."""
    return of_bytes(json.dumps(value, sort_keys=True, default=str).encode())


def signature(status: os.stat_result) -> Signature:
    """ctime catches an mtime that was put back."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(status: os.stat_result) -> bool:
    """Whether another edit would have to change the signature, even on a file system with a coarse clock."""
    return time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLED_NANOSECONDS


class FileDigests:
    def __init__(self, saved: bytes | None = None) -> None:
        rows = json.loads(saved) if saved else []
        self._known: dict[str, tuple[Signature, str]] = {path: (tuple(seen), value) for path, seen, value in rows}
        self.has_news = False

    def of(self, path: str) -> str:
        """The digest of the file's content, or a word for whatever else is there."""
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return "folder" if stat.S_ISDIR(status.st_mode) else "special"
            known = self._known.get(path)
            if known and known[0] == signature(status):
                return known[1]
            settled = is_settled(status)
            hasher = blake3()
            with open(path, "rb", buffering=0) as file:
                while chunk := file.read(min(status.st_size + 1, 1 << 20)):
                    hasher.update(chunk)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return ABSENT
        except OSError:
            return "unreadable"
        value = hasher.hexdigest(16)
        if settled:
            self._known[path] = signature(status), value
            self.has_news |= status.st_size >= _WORTH_SAVING_BYTES
        return value

    def dump(self) -> bytes:
        rows = [
            (path, seen, value)
            for path, (seen, value) in list(self._known.items())
            if seen[0] >= _WORTH_SAVING_BYTES and os.path.exists(path)
        ]
        return json.dumps(rows).encode()


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _changed_at(path: str) -> int:
    """0 for a file that is gone, or so large that nobody edits it by hand and a copied one would be slow to hash."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return status.st_mtime_ns if status.st_size <= _LARGEST_EDITED else 0


def _edits(record: str, lines: list[bytes]) -> Iterator[bytes]:
    """The name and hash of each file that differs from its line. Installers write RECORD last, so few need a look."""
    site, installed = os.path.dirname(os.path.dirname(record)), _changed_at(record)
    for name, _, recorded in (line.partition(b",sha256=") for line in lines):
        path = f"{site}/{os.fsdecode(name)}"
        if recorded and _changed_at(path) > installed:
            import base64
            import hashlib

            now = base64.urlsafe_b64encode(hashlib.sha256(_read(path)).digest()).rstrip(b"=")
            if not recorded.startswith(now):
                yield name + now


class Installed:
    """Packages, editable installs and plugins. It holds for as long as the listings of the sites do."""

    def __init__(self, listings: dict[str, list[str]], root: str, files: FileDigests) -> None:
        self.listings, self._root, self._files = listings, root, files
        self._recorded: dict[str, str] = {}

    def _paths(self, wanted: Callable[[str], bool]) -> list[str]:
        return [os.path.join(site, name) for site, names in self.listings.items() for name in names if wanted(name)]

    @cached_property
    def _records(self) -> dict[str, bytes]:
        paths = (f"{folder}RECORD" for folder in self._paths(lambda name: name.endswith(".dist-info/")))
        return {path: b"\n" + _read(path) for path in paths}

    def package(self, top: str) -> str:
        """It counts by its lines in RECORD, which hold a hash of each of its files, and by any edit since."""
        if top not in self._recorded:
            # Of a distribution's own folder only METADATA counts: the rest says who installed it, and from where.
            ends = ["/METADATA"] if top.endswith(".dist-info") else ["/", ".", ","]
            starts, lines = tuple(os.fsencode(top + end) for end in ends), []
            for path, record in self._records.items():
                if b"\n" + os.fsencode(top) in record:
                    own = [it.strip() for it in record.split(b"\n") if it.startswith(starts) and b".pyc," not in it]
                    lines += [*own, *_edits(path, own)]
            self._recorded[top] = of_bytes(b"\n".join(sorted(lines))) if lines else ""
        return self._recorded[top] or self._unrecorded(top)

    def _unrecorded(self, top: str) -> str:
        """What no RECORD lists counts by content."""
        found = []
        for site, names in self.listings.items():
            for name in names:
                if name == top or name.startswith((f"{top}/", f"{top}.")):
                    path = os.path.join(site, name)
                    inside = [os.path.join(at, file) for at, _, files in os.walk(path) for file in files]
                    found += [
                        (file[len(site) :], self._files.of(file)) for file in inside or [path] if file[-4:] != ".pyc"
                    ]
        return of_value(sorted(found)) if found else ABSENT

    @cached_property
    def _pointers(self) -> dict[str, bytes]:
        paths = self._paths(lambda name: "editable" in name or name.endswith((".pth", ".egg-link")))
        return {path: _read(path) for path in paths}

    def _portable(self, pointers: list[bytes]) -> str:
        for known in (self._root, os.path.dirname(PACKAGE)):
            pointers = [pointer.replace(os.fsencode(known), b"") for pointer in pointers]
        return of_bytes(b"\0".join(pointers))

    def editable(self, top: str, supplies: Callable[[str], bool]) -> str:
        """Where editable installs say that a module is. Released manifests name no module, and so count them all."""
        if not top:
            return self._portable(list(self._pointers.values()))
        found = []
        for path, pointer in self._pointers.items():
            if path.endswith(".py"):  # a finder, which names its modules in quotes
                found += [pointer] if re.search(b"[\"']%b[\"'.]" % re.escape(os.fsencode(top)), pointer) else []
            else:
                lines = [
                    line for line in pointer.splitlines() if line.strip() and not line.startswith((b"#", b"import"))
                ]
                found += [
                    line for line in lines if supplies(os.path.join(os.path.dirname(path), os.fsdecode(line), top))
                ]
        return self._portable(found) if found else ABSENT

    def plugins(self, group: str) -> str:
        """The entry points of one group. Released manifests name none, and so count those of tools too."""
        files = [_read(f"{folder}entry_points.txt") for folder in self._paths(lambda name: "-info/" in name)]
        if not group:
            return of_bytes(b"\0".join(filter(None, files)))
        found = []
        for content in files:
            _, *parts = re.split(rb"(?m)^\s*\[(.*)\]\s*$", content)
            for name, entries in zip(parts[::2], parts[1::2], strict=True):
                if not re.fullmatch(_OF_TOOLS, name) if group == ANY_GROUP else name == group.encode():
                    found.append(name + b" " + entries.strip())
        return of_bytes(b"\0".join(sorted(found)))
