"""Where a project keeps its cases, its results and its cache."""

import os
import re
from collections.abc import Mapping
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

from lanes.cache import blobs
from lanes.errors import LanesError
from lanes.runtimes.versions.outputs import Outputs

DEFAULTS = {"cases_dir": "cases", "results_dir": "results", "cache_dir": "cache"}
_ODD = re.compile(r'[\\$*?[\]"\x00-\x1f]')
"""A shell, .gitignore or a workflow would not take these as they stand."""


class Layout(NamedTuple):
    root: Path
    cases: Path
    results: Path
    cache: Path

    @property
    def outputs(self) -> Outputs:
        return Outputs(*map(str, self))

    @property
    def cached(self) -> Path:
        """What to keep out of git, and between CI runs: the whole cache folder, unless it is shared."""
        return blobs.folder(self.cache) if self.is_shared(self.cache) else self.cache

    def is_shared(self, folder: Path) -> bool:
        return os.path.lexists(folder) and not self.outputs.holds(str(folder))

    def relative(self, path: Path) -> str:
        """From the root, as git and a workflow name it."""
        return os.path.relpath(path, self.root)


def layout_of(root: Path, table: Mapping[str, Any] = {}) -> Layout:
    """`table` is [tool.lanes]."""
    given = {key: table.get(key, default) for key, default in DEFAULTS.items()}
    paths = {key: Path(os.path.normpath(root / os.path.expanduser(str(text)))) for key, text in given.items()}
    where = "pyproject.toml: [tool.lanes]"
    for key, path in paths.items():
        if root.is_relative_to(path):
            raise LanesError(f'{where}: `{key}` holds the whole project; name a folder like "{DEFAULTS[key]}"')
        if odd := _ODD.search(str(given[key])):
            raise LanesError(
                f"{where}: `{key}` holds {odd[0]!r}; write the folder's plain name, with / between folders"
            )
        if key in table and os.path.isfile(path):
            raise LanesError(f'{where}: `{key}` is "{given[key]}", which is a file; name a folder')
    for (inner, path), (outer, other) in permutations(paths.items(), 2):
        if path.is_relative_to(other):
            raise LanesError(f'{where}: `{inner}` lies in `{outer}`, "{given[outer]}"; give each a folder of its own')
    return Layout(root, *paths.values())
