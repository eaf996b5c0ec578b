"""A search by pattern as an input. It counts by what it finds, so a file that it would pass over changes nothing.

Its place is `FOLDER//HOW PATTERN`. The ways of searching differ in whether they find hidden files and follow links.
"""

import os
import re

GLOB, GLOB_HIDDEN, PATHLIB = "glob", "hidden", "pathlib"


def split(pattern: str) -> tuple[str, str]:
    """The folder in which the search begins, and the rest. Without a wildcard there is no rest, and no search."""
    wildcard = re.search(r"[*?[]", pattern)
    start = pattern.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(pattern)
    return pattern[:start], re.sub("//+", "/", pattern[start:])


def ending(how: str, pattern: str) -> str:
    """What follows the folder in a place."""
    return f"//{how} {pattern}"


def folder_of(place: str) -> str:
    return place.rpartition("//")[0]


def shown(place: str) -> str:
    return os.path.join(folder_of(place), place.rpartition("//")[2].partition(" ")[2])


def matches(folder: str, place: str) -> list[str]:
    """Relative to the folder. A worker comes here only when its runtime has imported the same module."""
    how, _, pattern = place.rpartition("//")[2].partition(" ")
    try:
        if how == PATHLIB:
            from pathlib import Path

            return sorted(os.path.relpath(path, folder) for path in Path(folder).glob(pattern))
        import glob

        return sorted(glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=how == GLOB_HIDDEN))
    except (OSError, ValueError):  # the runtime's own search fails too
        return []
