"""Finds the reports in a folder or a git commit, whoever built them and whether or not they are still configured."""

import argparse
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lanes.errors import LanesError
from lanes.project import commits, git
from lanes.project.commits import Commit
from lanes.project.contract import SPLITS
from lanes.project.layout import Layout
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


def place_of(path: Path) -> Place | None:
    """None unless it is named like a report."""
    version, _, split = path.stem.rpartition("_")
    if path.suffix != ".json" or not version or split not in SPLITS:
        return None
    return Place(path.parent.parent.name, f"{path.parent.name}/{version}", split, path)


def in_order(found: Iterable[Place]) -> list[Place]:
    return sorted(found, key=lambda place: (place.runtime, place.lane, SPLITS.index(place.split)))


def _named_like_reports(results: Path) -> list[Place]:
    return in_order(filter(None, map(place_of, results.glob("*/*/*.json"))))


def in_folder(results: Path) -> list[Place]:
    """By runtime, lane and split."""
    found = _named_like_reports(results)
    return [place for place in found if place.path not in foreign_reports(results, place.runtime, place.lane)]


def results_of(layout: Layout, commit: Commit) -> str:
    """Where that commit kept its results, from the project's root."""
    try:
        return commits.results_in(layout, git.run(layout.root, "show", f"{commit.id}:./pyproject.toml"))
    except LanesError:
        return commits.results_in(layout, b"")


def in_commit(layout: Layout, commit: Commit, scratch: Path) -> list[Place]:
    """Copies its reports into `scratch`. A file that is unlike a report is a damaged one if we have its namesake."""
    results = results_of(layout, commit)
    listing = git.run(layout.root, "--literal-pathspecs", "ls-tree", "-rz", commit.id, "--", results)
    for entry in filter(None, listing.split(b"\0")):
        about, _, name = os.fsdecode(entry).partition("\t")
        parts = name.removeprefix(results).split("/")
        if len(parts) != 3 or ".." in parts or not place_of(path := scratch.joinpath(*parts)):
            continue
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                git.run(layout.root, "cat-file", "blob", about.split()[2], into=file)
        except OSError as error:
            raise LanesError(f"cannot copy {path.name} to a temporary folder ({error.strerror})") from None
    ours = {place.name for folder in (scratch, layout.results) for place in in_folder(folder)}
    return [place for place in _named_like_reports(scratch) if place.name in ours]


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
