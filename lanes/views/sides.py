"""Compares two sets of reports, for `lanes diff` and for `doit report against=`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lanes.build.status import Cause, Freshness
from lanes.errors import LanesError, suggest
from lanes.project import commits, config, folders
from lanes.project.commits import Commit
from lanes.project.layout import Layout
from lanes.project.selection import default_runtimes
from lanes.reports.stored import Unreadable
from lanes.system import shutdown
from lanes.system.text import clip, count
from lanes.views import places, reports
from lanes.views.changes import Change, Compared, compare
from lanes.views.pairing import Pairing
from lanes.views.places import Place
from lanes.views.reports import ReportView

_FLIPS_IN_A_PAGE = 50


class Side(NamedTuple):
    """A runtime, a results folder or a git revision."""

    label: str
    places: Sequence[Place]
    is_runtime: bool = False


def counted_splits(wanted: Mapping[str, Sequence[str]]) -> Sequence[str]:
    """Those in which a change for the worse is a regression."""
    return wanted.get("split", ["public"])


def _is_left_behind(project: config.Project, defaults: Sequence[str], place: Place) -> bool:
    """Whether `doit` passes over this report, though its runtime is set up."""
    runtime = project.runtimes.get(place.runtime)
    return runtime is not None and not (runtime.name in defaults and runtime.runs(place.lane))


def compare_all(
    layout: Layout,
    first: Side,
    second: Side,
    wanted: Mapping[str, Sequence[str]],
    limit: int | None,
    *,
    noisy: bool = False,
    tolerant: bool = False,
) -> Iterator[Compared]:
    """With `tolerant`, a report that cannot be read is a problem of its own change, and stops no other."""
    old, new = (
        {("" if side.is_runtime else it.runtime, it.lane, it.split): it for it in places.narrow(side.places, wanted)}
        for side in (first, second)
    )
    results = layout.results.resolve()
    live = {it for it in (*old.values(), *new.values()) if it.path.parents[2].resolve() == results}
    project = config.load(layout.root) if live and config.is_root(layout.root) else None
    freshness = project and Freshness(project)
    is_named = "runtime" in wanted or second.is_runtime
    defaults = default_runtimes(project, folders.lane_ids(layout)) if project else ()

    def read(place: Place) -> ReportView:
        return reports.read(place, freshness if place in live else None)

    def change(key: tuple[str, str, str], place: Place) -> Compared:
        after = read(place) if key in old and key in new else None
        is_current = after and not after.is_out_of_date and not after.status.has(Cause.NEVER_BUILT)
        if key in old and not is_current and project and not is_named and _is_left_behind(project, defaults, place):
            note = f"left out, since `doit` does not build it; to compare it, give --runtime {place.runtime}"
            return Change(old[key].name, place.name, place.split, notes=[note]), Pairing()
        if key not in new:
            return Change(place.name, None, place.split, problems=[f"{second.label} has no such report"]), Pairing()
        if after is None:
            return Change(None, place.name, place.split, notes=[f"new: {first.label} has no such report"]), Pairing()
        if old[key].path.resolve() == place.path.resolve():
            raise LanesError("both sides are the same reports; name two different runtimes, folders or revisions")
        before = read(old[key])
        metrics = reports.lane_view(layout, [before, after]).metrics.values()
        return compare(before, after, metrics, limit, counted_splits(wanted), noisy)

    for key, place in {**old, **new}.items():
        try:
            yield change(key, place)
        except Unreadable as error:
            if not tolerant:
                raise
            side = second if error.path == place.path else first
            problem = f"{side.label} has a report that cannot be read: {error.cause}"
            yield Change(old[key].name, place.name, place.split, problems=[problem]), Pairing()


class Comparison(NamedTuple):
    """The results as they are now, against those of a commit."""

    revision: str
    """As it was typed."""
    commit: Commit | None = None
    changes: Sequence[Change] = ()
    """Those in which cases broke come first, and among them the public splits."""
    note: str = ""
    """Why there is none."""
    counted: Sequence[str] = ()

    def total(self, way: str) -> int:
        return sum(change.cases[way] for change in self.changes)

    @property
    def changed(self) -> list[Change]:
        return [change for change in self.changes if not change.is_unchanged]

    @property
    def _obstacles(self) -> list[str]:
        """Why something that broke may have gone unseen, in the splits that count."""
        if self.note:
            return [self.note]
        relevant = [change for change in self.changes if change.split in self.counted]
        found = [f"in {change.name}, {problem}" for change in relevant for problem in change.problems]
        return found or ([] if any(change.compared for change in relevant) else ["no case is on both sides"])

    @property
    def tone(self) -> str:
        if any(change.regressions for change in self.changes):
            return "fail"
        return "unsure" if self._obstacles or any(change.unseen for change in self.changes) else "none"

    @property
    def headline(self) -> str:
        revision, broke, mended = clip(self.revision, 60), self.total("broke"), self.total("mended")
        also = f", and {count(mended, 'was', 'were')} mended" if mended else ""
        if broke:
            lacking = " Not every report could be compared." if self._obstacles else ""
            return f"{count(broke, 'case')} broke since {revision}{also}.{lacking}"
        if self.tone == "fail":
            return f"Something got worse since {revision}."
        if self._obstacles:
            return f"Could not compare with {revision}: {self._obstacles[0]}."
        if unseen := sum(change.unseen for change in self.changes):
            return f"{count(unseen, 'case')} could not be compared with {revision}. No other case broke{also}."
        return f"No case broke since {revision}{also}."


def against(layout: Layout, revision: str, wanted: Mapping[str, Sequence[str]]) -> Comparison:
    """Raises LanesError only for a revision that must be mistyped."""
    root = layout.root
    if lack := commits.lack_of_commits(root):
        return Comparison(revision, note=lack)
    try:
        commit = commits.resolve(root, revision)
    except LanesError as error:
        if commits.is_shallow(root):
            return Comparison(revision, note="this shallow clone lacks it. Fetch it, or clone with the whole history")
        raise LanesError(f"against={revision}: {error}; {clip(suggest(revision, commits.branches(root)))}") from None
    scratch = TemporaryDirectory(prefix="lanes-diff-")
    shutdown.register(scratch.cleanup)
    with scratch as folder:
        try:
            before = Side(revision, places.in_commit(layout, commit, Path(folder)))
        except LanesError as error:
            return Comparison(revision, commit, note=f"git could not read its reports: {error}")
        if not before.places:
            return Comparison(revision, commit, note=f"it has no reports under `{places.results_of(layout, commit)}`")
        now = Side("the working tree", places.in_folder(layout.results))
        changes = [change for change, _ in compare_all(layout, before, now, wanted, _FLIPS_IN_A_PAGE, tolerant=True)]
    changes.sort(key=lambda it: (not it.broke, it.split != "public"))
    return Comparison(revision, commit, changes, counted=counted_splits(wanted))
