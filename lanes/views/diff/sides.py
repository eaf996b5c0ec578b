"""What an argument of `lanes diff` names: a runtime, a results folder or a git revision."""

import os
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lanes.errors import LanesError, suggest
from lanes.project import config, git
from lanes.project.contract import SPLITS
from lanes.project.layout import Layout, layout_of
from lanes.views.reports import Place, places


@dataclass(frozen=True)
class Side:
    label: str
    places: Sequence[Place]
    is_runtime: bool = False


def _commit(root: Path, name: str) -> str:
    if name.startswith(("-", "^")):  # git would take the one for an option, and the other for a range
        raise LanesError(f'a revision cannot begin with "{name[0]}"')
    return git.run(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").decode().strip()


def _results_in(layout: Layout, commit: str) -> str:
    """Where that commit kept its results, from the project's root."""
    with suppress(LanesError, ValueError):
        table = config.settings_in(tomllib.loads(git.run(layout.root, "show", f"{commit}:./pyproject.toml").decode()))
        layout = layout if table is None else layout_of(layout.root, table)
    return f"{layout.relative(layout.results)}/"


def _extract(root: Path, commit: str, results: str, folder: Path) -> list[Place]:
    """Reads the objects themselves: the working tree, the index and git's filters play no part."""
    endings = tuple(f"_{split}.json" for split in SPLITS)
    for entry in filter(
        None, git.run(root, "--literal-pathspecs", "ls-tree", "-rz", commit, "--", results).split(b"\0")
    ):
        about, _, name = os.fsdecode(entry).partition("\t")
        parts = name.removeprefix(results).split("/")
        if len(parts) == 3 and name.endswith(endings) and ".." not in parts:
            path = folder.joinpath(*parts)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    git.run(root, "cat-file", "blob", about.split()[2], into=file)
            except OSError as error:
                raise LanesError(f"cannot copy {name} to a temporary folder ({error.strerror})") from None
    return places(folder)


def _folder_or_revision(layout: Layout, name: str, runtimes: Sequence[str], scratch: Path) -> Side:
    root, folder = layout.root, Path(name).resolve()
    on_disk = (places(folder / layout.results.name) or places(folder)) if name else []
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
    results = _results_in(layout, commit)
    if not (found := _extract(root, commit, results, scratch)):
        raise LanesError(f"{name} has no reports under {results}; commit them, or compare with a copy of the folder")
    return Side(name, found)


def resolve(layout: Layout, before: str, after: str | None, scratch: Path) -> tuple[Side, Side]:
    """Reports from git are copied into `scratch`. Without `after`, the second side is the working tree."""
    here = places(layout.results)
    runtimes = sorted({place.runtime for place in here})
    if before in runtimes and after in runtimes:
        first, second = (Side(name, [it for it in here if it.runtime == name], True) for name in (before, after))
        return first, second
    # A mistyped runtime is a likelier fault than a runtime beside a revision, so it is reported first.
    if after is not None and before in runtimes:
        _folder_or_revision(layout, after, runtimes, scratch / "after")
    first = _folder_or_revision(layout, before, runtimes, scratch / "before")
    if after is None:
        return first, Side("now", here)
    return first, _folder_or_revision(layout, after, runtimes, scratch / "after")
