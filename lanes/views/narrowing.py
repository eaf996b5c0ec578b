"""Chooses among the reports on disk, by the options of `lanes diff` and `lanes table` or the variables of `doit`."""

import argparse
from collections.abc import Iterable, Mapping, Sequence

from lanes.project.selection import check_known
from lanes.views.reports import Place

_OPTIONS = ("runtime", "lane", "split")


def add_options(parser: argparse.ArgumentParser) -> None:
    for name in _OPTIONS:
        parser.add_argument(f"--{name}", action="append", metavar="NAME", help=f"only this {name} (commas for several)")


def wanted(arguments: argparse.Namespace) -> dict[str, list[str]]:
    given = {name: getattr(arguments, name) for name in _OPTIONS}
    return {name: [part.strip() for part in ",".join(values).split(",")] for name, values in given.items() if values}


def _names(place: Place) -> dict[str, set[str]]:
    lane, _, version = place.lane.partition("/")
    return {"runtime": {place.runtime}, "lane": {lane, place.lane}, "version": {version}, "split": {place.split}}


def narrow(found: Iterable[Place], wanted: Mapping[str, Sequence[str]]) -> list[Place]:
    return [place for place in found if all(_names(place)[what].intersection(wanted[what]) for what in wanted)]


def check(found: Sequence[Place], wanted: Mapping[str, Sequence[str]]) -> None:
    for what, names in wanted.items():
        check_known(f"report for the {what}", names, {name for place in found for name in _names(place)[what]})
