"""Which files a folder of documents holds."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from lanes import limits
from lanes.documents.pages import Page
from lanes.errors import LanesError
from lanes.project import git
from lanes.project.layout import Layout
from lanes.runtimes.versions import digests
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.places import is_litter
from lanes.system.disk import shown

_NOT_PLAIN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
"""Control characters, and bytes that are not UTF-8."""

_digests = FileDigests()


def _is_within(path: Path, folder: Path) -> bool:
    """Once links are followed. `Path.resolve` would raise at a loop of them."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


class Documents:
    """As they stand when this is made, without hidden and git-ignored files. Nothing here writes to them."""

    def __init__(self, layout: Layout, name: str) -> None:
        """`name` is the folder, from the project's root. Raises LanesError."""
        self.name = os.path.normpath(name)
        self.folder = folder = Path(os.path.normpath(layout.root / name))
        if not folder.is_dir():
            raise LanesError(f"{shown(folder)}: there is no such folder of documents; restore it, or correct its name")
        for ours in (layout.cases, layout.results, layout.cache):
            if _is_within(ours, folder) or (ours == layout.cache and _is_within(folder, ours)):
                problem = f"it overlaps {shown(ours)}/, so a runtime could read the answers there"
                raise LanesError(f"{shown(folder)}: {problem}; keep the documents in a folder of their own")
        self._ignored = git.ignored_in(folder)
        self.left_out: dict[str, str] = {}
        """By name, why."""
        self.names: list[str] = []
        total = 0
        for name, size in self._walk(""):
            self.names.append(name)
            total += size
            if len(self.names) > limits.PAGES or total > limits.FOLDER_BYTES:
                raise LanesError(
                    f"{shown(folder)}: it has more than {limits.PAGES:,} files or {limits.FOLDER_BYTES >> 30} GiB, "
                    "which is the limit; make a lane of a part of it"
                )

    def _walk(self, inside: str) -> Iterator[tuple[str, int]]:
        try:
            entries = sorted(os.scandir(self.folder / inside), key=lambda entry: entry.name)
        except OSError as error:
            raise LanesError(f"{shown(self.folder / inside)}: cannot list it ({error.strerror})") from None
        for entry in entries:
            name = inside + entry.name
            if entry.name.startswith(".") or is_litter(name) or name in self._ignored:
                continue
            if _NOT_PLAIN.search(name):
                self.left_out[ascii(name)[1:-1]] = "has a name that is not plain text"
            elif entry.is_symlink() and not _is_within(Path(entry.path), self.folder):
                self.left_out[name] = "is a link out of the folder"
            elif entry.is_dir(follow_symlinks=False):
                yield from self._walk(f"{name}/")
            elif entry.is_symlink() and not os.path.isfile(entry):
                self.left_out[name] = "is a link to a folder, or to nothing"
            elif entry.is_file() and entry.stat().st_size > limits.PAGE_BYTES:
                self.left_out[name] = f"is larger than {limits.PAGE_BYTES // limits.MIB} MiB"
            elif entry.is_file():
                yield name, entry.stat().st_size

    @cached_property
    def digests(self) -> Mapping[str, str]:
        return {name: _digests.of(f"{self.folder}/{name}") for name in self.names}

    @cached_property
    def digest(self) -> str:
        return digests.of_value(self.digests)

    def read(self, name: str) -> bytes:
        """Raises LanesError, also if it is no longer what it was."""
        try:
            with open(f"{self.folder}/{name}", "rb") as file:
                data = file.read()
        except OSError as error:
            raise LanesError(f"{shown(self.folder / name)}: cannot read it ({error.strerror})") from None
        if digests.of_bytes(data) != self.digests[name]:
            raise LanesError(f"{shown(self.folder / name)} changed during the run; run again")
        return data

    def page(self, name: str) -> Page:
        """Raises Unreadable."""
        return Page(name, self.read(name))
