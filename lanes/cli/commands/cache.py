"""`lanes cache`: stats, check, prune and forget."""

import argparse
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from lanes.build.status import observer_of
from lanes.cache import blobs, packs, upkeep
from lanes.cache.upkeep import Holding
from lanes.cli.terminal import say
from lanes.errors import LanesError, suggest
from lanes.project import config
from lanes.project.config import Project
from lanes.runtimes.declared import declared
from lanes.system import disk, quantities
from lanes.system.quantities import BYTES, SECONDS
from lanes.system.text import count


def _quantity(units: Mapping[str, int], example: str) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if (amount := quantities.parse(text, units)) is None:
            raise argparse.ArgumentTypeError(f"give a number and one of {', '.join(units)}, like {example}")
        return amount

    return parse


def _size(size: int) -> str:
    unit = next((unit for unit in ("gb", "mb") if size >= BYTES[unit]), "kb")
    return f"{size / BYTES[unit]:.1f} {unit.upper()}"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    actions.add_parser("stats", help="show what is cached for each runtime").set_defaults(action=_stats)
    actions.add_parser("check", help="find and drop damaged files").set_defaults(action=_check)
    prune = actions.add_parser("prune", help="drop the runtime versions that were used least recently")
    prune.add_argument("--older-than", type=_quantity(SECONDS, "30d"), metavar="AGE", help="unused for this long: 30d")
    prune.add_argument("--max-size", type=_quantity(BYTES, "500MB"), metavar="SIZE", help="keep at most this: 500MB")
    prune.set_defaults(action=_prune)
    forget = actions.add_parser("forget", help="drop every reply of one runtime, so that it is asked again")
    forget.add_argument("runtime", metavar="RUNTIME")
    forget.set_defaults(action=_forget)


def _stats(project: Project, _: argparse.Namespace) -> None:
    by_runtime: dict[str, list[Holding]] = {}
    for holding in upkeep.holdings(project.cache):
        by_runtime.setdefault(", ".join(holding.runtimes) or "(other)", []).append(holding)
    width = max(map(len, ["runtime", *by_runtime]))
    say(f"{'runtime':{width}} {'conversations':>14} {'size':>9}  last used", "dim")
    for name, held in sorted(by_runtime.items()):
        replies, size = sum(holding.count_replies() for holding in held), sum(holding.size for holding in held)
        day = time.strftime("%Y-%m-%d", time.localtime(held[-1].last_used))
        say(f"{name:{width}} {replies:14,} {_size(size):>9}  {day}")
    say(f"{disk.shown(project.cache)}/ holds {_size(upkeep.size(project.cache))}.")


def _check(project: Project, _: argparse.Namespace) -> None:
    damaged = list(upkeep.damaged(project.layout.outputs))
    for path in damaged:
        upkeep.drop(path)
        say(f"Dropped {disk.shown(path)}")
    say(f"Dropped {count(len(damaged), 'damaged file')}." if damaged else "No damage.")


def _drop(holdings: Sequence[Holding]) -> None:
    replies = sum(holding.count_replies() for holding in holdings)
    for holding in holdings:
        upkeep.drop(holding.folder)
    say(f"Dropped the replies to {count(replies, 'conversation')} ({_size(sum(it.size for it in holdings))}).")


def _prune(project: Project, arguments: argparse.Namespace) -> None:
    if arguments.older_than is None and arguments.max_size is None:
        raise LanesError("say what to prune: --older-than 30d, --max-size 500MB, or both")
    holdings, doomed = upkeep.holdings(project.cache), []
    size = sum(holding.size for holding in holdings)
    for holding in holdings:
        too_old = arguments.older_than is not None and time.time() - holding.last_used > arguments.older_than
        if too_old or (arguments.max_size is not None and size > arguments.max_size):
            doomed.append(holding)
            size -= holding.size
    _drop(doomed)


def _forget(project: Project, arguments: argparse.Namespace) -> None:
    name, holdings, current = arguments.runtime, upkeep.holdings(project.cache), ""
    known = {*project.runtimes, *(runtime for holding in holdings for runtime in holding.runtimes)}
    if name not in known:
        raise LanesError(f'there is no runtime "{name}"; {suggest(name, known)}')
    if name in project.runtimes:  # its folder may have lost the label, or have been filled under another name
        with suppress(LanesError):
            current = packs.version_hash(declared(project.runtimes[name], observer_of(project)))
    _drop([holding for holding in holdings if name in holding.runtimes or holding.folder.name == current])
    upkeep.drop(blobs.folder(project.cache) / "stamps" / name)
    if project.remote_cache:
        say("The shared cache still has its replies. To ask again, run `doit reask=all`.")


def run(arguments: argparse.Namespace) -> int:
    project = config.load(config.find_root())
    with disk.locked(project.root):
        arguments.action(project, arguments)
    return 0
