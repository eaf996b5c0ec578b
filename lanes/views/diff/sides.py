"""What an argument of `lanes diff` names: a runtime, a results folder or a git revision."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from lanes.errors import LanesError, suggest
from lanes.project.contract import SPLITS
from lanes.system.text import clip
from lanes.views.reports import Place, places


@dataclass(frozen=True)
class Side:
    label: str
    places: Sequence[Place]
    is_runtime: bool = False


def _git(root: Path, *arguments: str, into: IO[bytes] | None = None) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=into or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise LanesError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise LanesError(clip(done.stderr.decode(errors="replace")) or "git knows no such commit")
    return done.stdout or b""


def _commit(root: Path, name: str) -> str:
    if name.startswith(("-", "^")):  # git would take the one for an option, and the other for a range
        raise LanesError(f'a revision cannot begin with "{name[0]}"')
    return _git(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").decode().strip()


def _extract(root: Path, commit: str, folder: Path) -> list[Place]:
    """Reads the objects themselves: the working tree, the index and git's filters play no part."""
    endings = tuple(f"_{split}.json" for split in SPLITS)
    for entry in filter(None, _git(root, "ls-tree", "-rz", commit, "--", "results/").split(b"\0")):
        about, _, name = os.fsdecode(entry).partition("\t")
        parts = name.split("/")[1:]
        if len(parts) == 3 and name.endswith(endings) and ".." not in parts:
            path = folder.joinpath(*parts)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    _git(root, "cat-file", "blob", about.split()[2], into=file)
            except OSError as error:
                raise LanesError(f"cannot copy {name} to a temporary folder ({error.strerror})") from None
    return places(folder)


def _folder_or_revision(root: Path, name: str, runtimes: Sequence[str], scratch: Path) -> Side:
    folder = Path(name).resolve()
    on_disk = (places(folder / "results") or places(folder)) if name else []
    try:
        commit = _commit(root, name)
    except LanesError as error:
        if on_disk:
            return Side(name, on_disk)
        if name == "HEAD":
            raise LanesError(f"there is no commit to compare with ({error}); name two runtimes or folders") from None
        if name in runtimes:
            raise LanesError(
                f'"{name}" is a runtime; name a second one that has reports, '
                f"or compare it with its own past: lanes diff --runtime {name}"
            ) from None
        raise LanesError(
            f'"{name}" is not a runtime with reports, a folder of reports or a git revision ({error}); '
            f"for a runtime, {suggest(name, runtimes)}"
        ) from None
    if on_disk:
        raise LanesError(f'"{name}" is both a folder and a git revision; write ./{name} or {name}~0')
    if not (found := _extract(root, commit, scratch)):
        raise LanesError(f"{name} has no reports under results/; commit them, or compare with a copy of the folder")
    return Side(name, found)


def resolve(root: Path, before: str, after: str | None, scratch: Path) -> tuple[Side, Side]:
    """Reports from git are copied into `scratch`. Without `after`, the second side is the working tree."""
    here = places(root / "results")
    runtimes = sorted({place.runtime for place in here})
    if before in runtimes and after in runtimes:
        first, second = (Side(name, [it for it in here if it.runtime == name], True) for name in (before, after))
        return first, second
    # A mistyped runtime is a likelier fault than a runtime beside a revision, so it is reported first.
    if after is not None and before in runtimes:
        _folder_or_revision(root, after, runtimes, scratch / "after")
    first = _folder_or_revision(root, before, runtimes, scratch / "before")
    if after is None:
        return first, Side("now", here)
    return first, _folder_or_revision(root, after, runtimes, scratch / "after")
