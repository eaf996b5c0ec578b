"""`lanes diff`: what changed between two sets of reports."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from lanes.cli.terminal import say, show
from lanes.errors import LanesError, suggest
from lanes.project import commits, config
from lanes.project.layout import Layout
from lanes.system import shutdown
from lanes.views import diff, places
from lanes.views.changes import exit_code, judged
from lanes.views.sides import Side, compare_all, counted_splits

_FLIPS_SHOWN = 3


def configure(parser: argparse.ArgumentParser) -> None:
    kinds = "a runtime, a results folder or a git revision"
    parser.add_argument("before", nargs="?", default="HEAD", metavar="A", help=f"{kinds} (default: HEAD)")
    parser.add_argument("after", nargs="?", metavar="B", help="the same (default: the results as they are now)")
    places.add_options(parser)
    parser.add_argument(
        "--limit", type=int, metavar="N", help=f"flipped cases shown each way (default: {_FLIPS_SHOWN}; all in JSON)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="exit 1 if anything in public (or in --split) got worse, and 2 if that cannot be told",
    )
    parser.add_argument(
        "--alpha",
        type=float,
        metavar="P",
        help="for a runtime that samples: count only a worsening beyond noise, with false alarms in at most this "
        "share of runs, like 0.05",
    )


def _folder_or_revision(layout: Layout, name: str, runtimes: Sequence[str], scratch: Path) -> Side:
    folder = Path(name).resolve()
    on_disk = (places.in_folder(folder / layout.results.name) or places.in_folder(folder)) if name else []
    try:
        commit = commits.resolve(layout.root, name)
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
    if not (found := places.in_commit(layout, commit, scratch)):
        results = places.results_of(layout, commit)
        raise LanesError(f"{name} has no reports under {results}; commit them, or compare with a copy of the folder")
    return Side(name, found)


def _sources(layout: Layout, before: str, after: str | None, scratch: Path) -> tuple[Side, Side]:
    """Reports from git are copied into `scratch`. Without `after`, the second side is the working tree."""
    here = places.in_folder(layout.results)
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


def run(arguments: argparse.Namespace) -> int:
    layout, wanted = config.layout_near(), places.wanted(arguments)
    counted = counted_splits(wanted)
    limit = _FLIPS_SHOWN if arguments.limit is None and not arguments.json else arguments.limit
    if limit is not None and limit < 0:
        raise LanesError(f"--limit is {limit}; give 0 or more")
    if (alpha := arguments.alpha) is not None and not 0 < alpha < 0.5:
        raise LanesError(f"--alpha is {alpha:g}; give the share of false alarms that you accept, like 0.05")
    scratch = TemporaryDirectory(prefix="lanes-diff-")
    shutdown.register(scratch.cleanup)
    with scratch as folder:
        before, after = _sources(layout, arguments.before, arguments.after, Path(folder))
        places.check_wanted([*before.places, *after.places], wanted)
        compared = list(compare_all(layout, before, after, wanted, limit, noisy=bool(alpha)))
    changes = judged(compared, alpha, counted) if alpha else [change for change, _ in compared]
    if not any(change.before and change.after for change in changes):
        raise LanesError(f"{before.label} and {after.label} have no report in common; run `doit`, or choose others")
    code = exit_code(changes, counted)
    if arguments.json:
        verdict = ("no regression", "regression", "could not compare")[code]
        whole = {"format": 1, "before": before.label, "after": after.label, "judged": counted, "verdict": verdict}
        say(
            json.dumps(
                {**whole, "alpha": alpha, "reports": list(map(asdict, changes))}, indent=1, default=structs.asdict
            )
        )
    else:
        show(diff.lines(before.label, after.label, changes, counted, alpha))
    return code if arguments.fail_on_regression else 0
