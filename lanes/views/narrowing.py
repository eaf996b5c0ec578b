"""The options by which `lanes diff` and `lanes table` choose reports."""

import argparse

_OPTIONS = ("runtime", "lane", "split")


def add_options(parser: argparse.ArgumentParser) -> None:
    for name in _OPTIONS:
        parser.add_argument(f"--{name}", action="append", metavar="NAME", help=f"only this {name} (commas for several)")


def wanted(arguments: argparse.Namespace) -> dict[str, list[str]]:
    given = {name: getattr(arguments, name) for name in _OPTIONS}
    return {name: [part.strip() for part in ",".join(values).split(",")] for name, values in given.items() if values}
