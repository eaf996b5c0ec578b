"""How a manifest names a path or a search by pattern, and which paths are no input at all."""

import os
import re

import lanes

PACKAGE = os.path.dirname(os.path.abspath(lanes.__file__))
STANDARD_LIBRARY = os.path.dirname(os.__file__)

SITE = "<site-packages>/"
"""Begins the place of a file in a package of the user's own that is installed."""
OWN_CODE = "<lanes>/"
"""Begins the place of a package of lanes. Only a runtime that is built in has such inputs."""

GLOB, GLOB_HIDDEN, PATHLIB = "glob", "hidden", "pathlib"
"""The ways of searching by a pattern, which differ in whether they find hidden files and follow links."""

_LITTER = re.compile(
    r"(^|/)((__pycache__|\.git)(/|$)|(\.[^/]*\.(sw[a-px]|kate-swp)|\.#[^/]*|#[^/]*#|\.~lock\.[^/]*#|~\$[^/]*|4913"
    r"|[^/]*___jb_(tmp|old)___)$)"
)


def is_built_in(target: str) -> bool:
    return target.startswith("lanes.")


def site_folders(paths: list[str]) -> list[str]:
    return [os.path.abspath(path) for path in paths if os.path.basename(path) in ("site-packages", "dist-packages")]


def is_litter(place: str) -> bool:
    """What Python and git keep for themselves, and what an editor keeps while a file is open."""
    return bool(_LITTER.search(place))


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def absolute(path: object) -> str | None:
    """None for a file descriptor."""
    if not isinstance(path, (str, bytes, os.PathLike)):
        return None
    text = os.fsdecode(path)
    before, up, after = f"/{text}/".rpartition("/../")
    if up:  # after a symbolic link, ".." leads to the parent of its target
        text = os.path.join(os.path.realpath(f"{before}/.."[1:]), after.lstrip("/"))
    return os.path.abspath(text)


def places_of(path: str, root: str, sites: list[str]) -> list[str]:
    """Empty for a path that does not count by its content."""
    elsewhere = ("/proc", "/sys", "/dev", STANDARD_LIBRARY, *sites)
    if any(within(path, folder) and not within(root, folder) for folder in elsewhere) or "__pycache__" in path:
        return []
    relative = os.path.relpath(path, root)
    if within(path, root):
        return [relative]
    # We cannot tell whether the runtime reached an outside path from the project or from "/". Near the project
    # both must match, so that a moved checkout is never served replies made from its old neighbours.
    far = os.path.commonpath([path, root]) == "/" or within(path, os.path.expanduser("~/.cache"))
    return [path] if far else [path, relative]


def split_glob(pattern: str) -> tuple[str, str]:
    """The folder in which the search begins, and the rest. Without a wildcard there is no rest, and no search."""
    wildcard = re.search(r"[*?[]", pattern)
    start = pattern.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(pattern)
    return pattern[:start], re.sub("//+", "/", pattern[start:])


def glob_ending(how: str, pattern: str) -> str:
    """What follows the folder in the place of a search, which is `FOLDER//HOW PATTERN`."""
    return f"//{how} {pattern}"


def glob_folder(place: str) -> str:
    return place.rpartition("//")[0]


def glob_shown(place: str) -> str:
    return os.path.join(glob_folder(place), place.rpartition("//")[2].partition(" ")[2])


def glob_matches(folder: str, place: str) -> list[str]:
    """A search counts by what it finds, so a file that it would pass over changes nothing.

    A worker comes here only when its runtime has imported the same module.
    """
    how, _, pattern = place.rpartition("//")[2].partition(" ")
    try:
        if how == PATHLIB:
            from pathlib import Path

            return sorted(os.path.relpath(path, folder) for path in Path(folder).glob(pattern))
        import glob

        return sorted(glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=how == GLOB_HIDDEN))
    except (OSError, ValueError):  # the runtime's own search fails too
        return []
