"""How a manifest names a path, and which paths are no input at all."""

import os
import re

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
STANDARD_LIBRARY = os.path.dirname(os.__file__)

OUTPUT_FOLDERS = ("cache", "results")
_OUR_RESULTS = re.compile(
    r"results/(SHA256SUMS|report\.html|junit\.xml|summary\.md|(.*/)?\.[^/]*\.tmp|[^/]+/provenance\.json"
    r"|[^/]+/[^/]+/[^/]+_(dev|public|holdout|external|summary)\.json)"
)


def site_folders(paths: list[str]) -> list[str]:
    return [os.path.abspath(path) for path in paths if os.path.basename(path) in ("site-packages", "dist-packages")]


def is_output(place: str) -> bool:
    """Whether lanes or doit may write this file. Users keep other things under results/ too, such as checkpoints."""
    return place.startswith(("cache/", ".doit.db")) or bool(_OUR_RESULTS.fullmatch(place))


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


def places(kind: str, path: str, root: str, sites: list[str]) -> list[str]:
    """Empty for a path that does not count by its content."""
    elsewhere = ("/proc", "/sys", "/dev", STANDARD_LIBRARY, *sites)
    if any(within(path, folder) and not within(root, folder) for folder in elsewhere) or "__pycache__" in path:
        return []
    relative = os.path.relpath(path, root)
    if within(path, root):
        # Folders that a build or a commit changes all the time. A search of the whole project passes through them.
        busy = relative.partition("/")[0] in (*OUTPUT_FOLDERS, ".git") and (kind != "file" or os.path.isdir(path))
        return [] if busy or relative in OUTPUT_FOLDERS or is_output(relative) else [relative]
    # We cannot tell whether the runtime reached an outside path from the project or from "/". Near the project
    # both must match, so that a moved checkout is never served replies made from its old neighbours.
    far = os.path.commonpath([path, root]) == "/" or within(path, os.path.expanduser("~/.cache"))
    return [path] if far else [path, relative]
