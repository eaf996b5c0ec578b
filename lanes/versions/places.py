"""How a manifest names a path, and which paths are no input at all."""

import os
import re

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
STANDARD_LIBRARY = os.path.dirname(os.__file__)

SITE = "<site-packages>/"
"""Begins the place of a file in a package of the user's own that is installed."""

_LITTER = re.compile(
    r"(^|/)((__pycache__|\.git)(/|$)|(\.[^/]*\.(sw[a-px]|kate-swp)|\.#[^/]*|#[^/]*#|\.~lock\.[^/]*#|~\$[^/]*|4913"
    r"|[^/]*___jb_(tmp|old)___)$)"
)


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


def places(path: str, root: str, sites: list[str]) -> list[str]:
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
