"""`lanes diff`: what changed between two sets of reports."""

import argparse
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec import structs

from lanes.build.status import Cause, Freshness
from lanes.cli.terminal import say, show
from lanes.errors import LanesError, suggest
from lanes.project import config, folders
from lanes.project.layout import Layout
from lanes.project.selection import default_runtimes
from lanes.system import shutdown
from lanes.views import diff, places, reports
from lanes.views.changes import Change, Compared, compare, exit_code, judged
from lanes.views.pairing import Pairing
from lanes.views.places import Place
from lanes.views.reports import ReportView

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


class _Source(NamedTuple):
    """What an argument names: a runtime, a results folder or a git revision."""

    label: str
    places: Sequence[Place]
    is_runtime: bool = False


def _folder_or_revision(layout: Layout, name: str, runtimes: Sequence[str], scratch: Path) -> _Source:
    folder = Path(name).resolve()
    on_disk = (places.in_folder(folder / layout.results.name) or places.in_folder(folder)) if name else []
    try:
        commit = places.commit_of(layout.root, name)
    except LanesError as error:
        if on_disk:
            return _Source(name, on_disk)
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
    return _Source(name, found)


def _sources(layout: Layout, before: str, after: str | None, scratch: Path) -> tuple[_Source, _Source]:
    """Reports from git are copied into `scratch`. Without `after`, the second side is the working tree."""
    here = places.in_folder(layout.results)
    runtimes = sorted({place.runtime for place in here})
    if before in runtimes and after in runtimes:
        first, second = (_Source(name, [it for it in here if it.runtime == name], True) for name in (before, after))
        return first, second
    # A mistyped runtime is a likelier fault than a runtime beside a revision, so it is reported first.
    if after is not None and before in runtimes:
        _folder_or_revision(layout, after, runtimes, scratch / "after")
    first = _folder_or_revision(layout, before, runtimes, scratch / "before")
    if after is None:
        return first, _Source("now", here)
    return first, _folder_or_revision(layout, after, runtimes, scratch / "after")


def _is_left_behind(project: config.Project, defaults: Sequence[str], place: Place) -> bool:
    """Whether `doit` passes over this report, though its runtime is set up."""
    runtime = project.runtimes.get(place.runtime)
    return runtime is not None and not (runtime.name in defaults and runtime.runs(place.lane))


def _changes(
    layout: Layout, both: Sequence[_Source], wanted: Mapping[str, Sequence[str]], compare: Callable[..., Compared]
) -> Iterator[Compared]:
    places.check_wanted([place for side in both for place in side.places], wanted)
    old, new = (
        {("" if side.is_runtime else it.runtime, it.lane, it.split): it for it in places.narrow(side.places, wanted)}
        for side in both
    )
    results = layout.results.resolve()
    live = {it for it in (*old.values(), *new.values()) if it.path.parents[2].resolve() == results}
    project = config.load(layout.root) if live and config.is_root(layout.root) else None
    freshness = project and Freshness(project)
    is_named = "runtime" in wanted or both[1].is_runtime
    defaults = default_runtimes(project, folders.lane_ids(layout)) if project else ()

    def read(place: Place) -> ReportView:
        return reports.read(place, freshness if place in live else None)

    for key, place in {**old, **new}.items():
        after = read(place) if key in old and key in new else None
        is_current = after and not after.is_out_of_date and not after.status.has(Cause.NEVER_BUILT)
        if key in old and not is_current and project and not is_named and _is_left_behind(project, defaults, place):
            note = f"left out, since `doit` does not build it; to compare it, give --runtime {place.runtime}"
            yield Change(old[key].name, place.name, place.split, notes=[note]), Pairing()
        elif key not in new:
            yield Change(place.name, None, place.split, problems=[f"{both[1].label} has no such report"]), Pairing()
        elif after is None:
            yield Change(None, place.name, place.split, notes=[f"new: {both[0].label} has no such report"]), Pairing()
        elif old[key].path.resolve() == place.path.resolve():
            raise LanesError("both sides are the same reports; name two different runtimes, folders or revisions")
        else:
            before = read(old[key])
            yield compare(before, after, reports.lane_view(layout, [before, after]).metrics.values())


def run(arguments: argparse.Namespace) -> int:
    layout, wanted = config.layout_near(), places.wanted(arguments)
    counted = wanted.get("split", ["public"])
    limit = _FLIPS_SHOWN if arguments.limit is None and not arguments.json else arguments.limit
    if limit is not None and limit < 0:
        raise LanesError(f"--limit is {limit}; give 0 or more")
    if (alpha := arguments.alpha) is not None and not 0 < alpha < 0.5:
        raise LanesError(f"--alpha is {alpha:g}; give the share of false alarms that you accept, like 0.05")
    scratch = TemporaryDirectory(prefix="lanes-diff-")
    shutdown.register(scratch.cleanup)
    with scratch as folder:
        before, after = _sources(layout, arguments.before, arguments.after, Path(folder))
        comparing = partial(compare, limit=limit, counted=counted, noisy=bool(alpha))
        compared = list(_changes(layout, (before, after), wanted, comparing))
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
