"""Finds the reports in a folder or a git commit, whoever built them and whether or not they are still configured."""

import argparse
import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lanes.errors import LanesError
from lanes.project import config, git
from lanes.project.contract import SPLITS
from lanes.project.layout import Layout, layout_of
from lanes.project.selection import check_known
from lanes.reports.ownership import foreign_reports

_OPTIONS = ("runtime", "lane", "split")


@dataclass(frozen=True)
class Place:
    """Where a report is, and what that says of it."""

    runtime: str
    lane: str
    """With its version."""
    split: str
    path: Path

    @property
    def name(self) -> str:
        return f"{self.runtime}/{self.lane}/{self.split}"


def in_folder(results: Path) -> list[Place]:
    """By runtime, lane and split."""
    found = [
        Place(path.parent.parent.name, f"{path.parent.name}/{path.name.removesuffix(f'_{split}.json')}", split, path)
        for split in SPLITS
        for path in results.glob(f"*/*/*_{split}.json")
    ]
    ours = [place for place in found if place.path not in foreign_reports(results, place.runtime, place.lane)]
    return sorted(ours, key=lambda place: (place.runtime, place.lane, SPLITS.index(place.split)))


def commit_of(root: Path, revision: str) -> str:
    if revision.startswith(("-", "^")):  # git would take the one for an option, and the other for a range
        raise LanesError(f'a revision cannot begin with "{revision[0]}"')
    return git.run(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()


def results_of(layout: Layout, commit: str) -> str:
    """Where that commit kept its results, from the project's root."""
    with suppress(LanesError, ValueError):
        table = config.settings_in(tomllib.loads(git.run(layout.root, "show", f"{commit}:./pyproject.toml").decode()))
        layout = layout if table is None else layout_of(layout.root, table)
    return f"{layout.relative(layout.results)}/"


def in_commit(layout: Layout, commit: str, scratch: Path) -> list[Place]:
    """Copies git's objects themselves into `scratch`: the working tree, the index and git's filters play no part."""
    results, endings = results_of(layout, commit), tuple(f"_{split}.json" for split in SPLITS)
    listing = git.run(layout.root, "--literal-pathspecs", "ls-tree", "-rz", commit, "--", results)
    for entry in filter(None, listing.split(b"\0")):
        about, _, name = os.fsdecode(entry).partition("\t")
        parts = name.removeprefix(results).split("/")
        if len(parts) == 3 and name.endswith(endings) and ".." not in parts:
            path = scratch.joinpath(*parts)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    git.run(layout.root, "cat-file", "blob", about.split()[2], into=file)
            except OSError as error:
                raise LanesError(f"cannot copy {name} to a temporary folder ({error.strerror})") from None
    return in_folder(scratch)


def add_options(parser: argparse.ArgumentParser) -> None:
    for name in _OPTIONS:
        parser.add_argument(f"--{name}", action="append", metavar="NAME", help=f"only this {name} (commas for several)")


def wanted(arguments: argparse.Namespace) -> dict[str, list[str]]:
    """What those options ask for, as the variables of `doit` would."""
    given = {name: getattr(arguments, name) for name in _OPTIONS}
    return {name: [part.strip() for part in ",".join(values).split(",")] for name, values in given.items() if values}


def _names(place: Place) -> dict[str, set[str]]:
    lane, _, version = place.lane.partition("/")
    return {"runtime": {place.runtime}, "lane": {lane, place.lane}, "version": {version}, "split": {place.split}}


def narrow(found: Iterable[Place], wanted: Mapping[str, Sequence[str]]) -> list[Place]:
    return [place for place in found if all(_names(place)[what].intersection(wanted[what]) for what in wanted)]


def check_wanted(found: Sequence[Place], wanted: Mapping[str, Sequence[str]]) -> None:
    for what, names in wanted.items():
        check_known(f"report for the {what}", names, {name for place in found for name in _names(place)[what]})
