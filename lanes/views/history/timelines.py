"""Each report as every commit left it, and as it is now."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path, PurePath
from typing import NamedTuple

from msgspec.structs import replace

from lanes.build.status import Status
from lanes.errors import LanesError
from lanes.project import commits
from lanes.project.commits import Commit
from lanes.project.layout import Layout
from lanes.reports import stored
from lanes.reports.report import Report, Row
from lanes.system.text import count
from lanes.views import places
from lanes.views.places import Place
from lanes.views.reports import ReportView, lane_view


class Point(NamedTuple):
    commit: Commit | None
    """None for the working tree."""
    report: Report
    """Without its groups."""
    row: Row | None
    """Of the one case that was asked for."""

    @property
    def label(self) -> str:
        return self.commit.short_id if self.commit else "now"

    @property
    def date(self) -> str:
        return self.commit.date if self.commit else ""

    @property
    def subject(self) -> str:
        return self.commit.subject if self.commit else "not committed"


class Timeline(NamedTuple):
    place: Place
    points: Sequence[Point]
    """Oldest first, and only where the report changed."""
    metrics: Sequence[str]
    """Those that were ever measured, in their lane's order."""


class Stored(NamedTuple):
    """One version of a report in git."""

    place: Place
    commit: Commit
    blob: str


def _results_folders(layout: Layout) -> set[str]:
    """Every one that the project has had, and that git can hold."""
    blobs = [it.blob for it in commits.revisions(layout.root, ["pyproject.toml"]) if it.blob]
    settings = (b"".join(lines) for _, lines in commits.contents(layout.root, blobs))
    folders = {commits.results_in(layout, text) for text in chain([b""], settings)}
    return {folder for folder in folders if commits.can_hold(layout.root, folder)}


def versions(layout: Layout) -> tuple[list[Stored], list[str]]:
    """Newest first, and a note wherever git has less than the whole past."""
    if lack := commits.lack_of_commits(layout.root):
        return [], [f"There is no history, since {lack}."]
    found, notes = [], []
    try:
        folders = _results_folders(layout)
        for it in commits.revisions(layout.root, folders) if folders else ():
            path = PurePath(it.path)
            if it.blob and len(path.parts) > 3 and f"{path.parents[2]}/" in folders:
                place = places.place_of(layout.results.joinpath(*path.parts[-3:]))
                found += [Stored(place, it.commit, it.blob)] if place else []
    except LanesError as error:
        return [], [f"There is no history, since git could not read it: {error}"]
    if commits.is_shallow(layout.root):
        notes.append("This clone is shallow, so earlier commits are missing. `git fetch --unshallow` gets them.")
    elif not found:
        notes.append(f"There is no history yet. It begins when you commit `{layout.relative(layout.results)}/`.")
    return found, notes


def _point(commit: Commit | None, path: Path, lines: Iterator[bytes], case: str | None) -> Point:
    report, row = stored.scan(path, lines, case)
    return Point(commit, replace(report, groups={}), row)


def _now(place: Place, case: str | None) -> list[Point]:
    """Whoever shows the report itself says what is wrong with it."""
    try:
        if case is None:
            return [Point(None, replace(stored.read(place.path), groups={}), None)]
        with place.path.open("rb") as lines:
            return [_point(None, place.path, lines, case)]
    except (OSError, stored.Unreadable):
        return []


def _changing(points: Sequence[Point]) -> list[Point]:
    return [now for before, now in zip([None, *points], points, strict=False) if not before or before[1:] != now[1:]]


def _timeline(layout: Layout, place: Place, points: Sequence[Point]) -> Timeline:
    reports = [point.report for point in points]
    lane = lane_view(
        layout, [ReportView(place.runtime, place.lane, place.split, place.path, it, Status()) for it in reports]
    )
    return Timeline(place, points, [name for name in lane.metrics if any(it.evidence_for(name).of for it in reports)])


def _skipped(causes: Mapping[str, Sequence[Stored]]) -> Iterator[str]:
    for cause, skipped in causes.items():
        first, more = skipped[0], f", and {len(skipped) - 1:,} more like it" if skipped[1:] else ""
        yield f"Left out {first.place.name} at {first.commit.short_id}{more}: {cause}."


def read(
    layout: Layout, chosen: Sequence[Place], known: Sequence[Stored], case: str | None = None, room: int | None = None
) -> tuple[list[Timeline], list[str]]:
    """Also notes on what was left out. With `room`, it stops once it has read that many bytes of reports."""
    points: dict[Place, list[Point]] = {place: _now(place, case) for place in chosen}
    wanted, notes, size = [it for it in known if it.place in points], [], 0
    causes: dict[str, list[Stored]] = {}
    contents = commits.contents(layout.root, (it.blob for it in wanted)) if wanted else iter(())
    # git stops at an object that it cannot read, so those after it count as empty too.
    for at, (it, (length, lines)) in enumerate(zip(wanted, chain(contents, repeat((0, iter(())))), strict=False)):
        if room and size > room and it.commit != wanted[at - 1].commit:
            older = count(len({it.commit for it in wanted[at:]}), "older commit")
            notes.append(f"Left out {older}, to keep this page quick. `lanes history` prints them all.")
            break
        size += length
        try:
            points[it.place].append(_point(it.commit, it.place.path, lines, case))
        except stored.Unreadable as error:
            causes.setdefault(error.cause if length else "it is empty, or this clone lacks it", []).append(it)
    timelines = [_timeline(layout, place, _changing(found[::-1])) for place, found in points.items() if found]
    return timelines, [*_skipped(causes), *notes]


def newest(known: Sequence[Stored], limit: int) -> list[Stored]:
    """The last `limit` versions of each report."""
    seen: Counter[Place] = Counter()
    kept = []
    for it in known:
        seen[it.place] += 1
        if seen[it.place] <= limit:
            kept.append(it)
    return kept


def verdict_of(report: Report) -> str:
    """In one word. A threshold that waits for reviews is neither met nor missed."""
    if report.errors or report.judge_errors:
        return "errors"
    if report.passed is False:
        return "unsure" if report.is_open else "fails"
    return "passes" if any(it.met for it in report.thresholds.values()) else "-"


def upheavals(before: Report, after: Report) -> Iterator[str]:
    """What was done to the lane between two points, so that a change there may not be the runtime's."""
    if before.cases_sha256 != after.cases_sha256:
        yield "the cases changed"
    for name in {**before.metrics, **after.metrics}:
        old, new = (it.thresholds[name].threshold if name in it.thresholds else None for it in (before, after))
        if old != new:
            yield f"the threshold on {name} went from {old or 'none'} to {new or 'none'}"
