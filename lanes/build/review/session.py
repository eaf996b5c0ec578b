"""One sitting of a reviewer. The terminal, the sheet and the page all take their replies from here, in one order."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from lanes.build.review.items import Item
from lanes.build.review.open_report import OpenReport, Place
from lanes.errors import LanesError
from lanes.project import config, reviews
from lanes.project.folders import CONTRACT
from lanes.project.resolve import lane_of
from lanes.project.reviews import Change, Review
from lanes.project.selection import Job, Selection, select
from lanes.reports.sequential import BAD, GOOD, OPEN
from lanes.reports.tickets import DONE
from lanes.runtimes.versions.digests import Signature, signature

SETTLING, CHECKING, OTHER = "settling", "checking", "other"
"""Why a reply is offered: for the gate, to check its grader, or only for its own case."""


class Offer(NamedTuple):
    id: str
    report: OpenReport
    place: Place
    purpose: str


def _jobs(selection: Selection, lane: str) -> list[Job]:
    reviewable = [folder for folder in selection.lanes if lane_of(folder).takes_reviews]
    if not reviewable:
        raise LanesError(f'"{lane}" takes no reviews; only a twin lane does, and one with like = "answers/v2"')
    jobs = [job for job in selection.jobs if job.lane in reviewable]
    if not jobs:
        raise LanesError(f'no chosen runtime runs a {" or ".join(selection.splits)} split of "{lane}"; choose another')
    if all(job.private for job in jobs):
        raise LanesError("a sealed holdout is never shown; review it before you seal it")
    if not (built := [job for job in jobs if job.path.exists() and not job.private]):
        raise LanesError(f"there is no report to review; run `doit lane={lane}` first")
    return sorted(built, key=lambda job: job.split != "public")


def _signatures(paths: Iterable[Path]) -> list[Signature | None]:
    return [signature(os.stat(path)) if path.exists() else None for path in paths]


class Session:
    """It takes no lock on the project, and notices what a build or another reviewer has changed."""

    def __init__(self, root: Path, variables: Mapping[str, str], sample: int | None, *, again: bool) -> None:
        self._root, self._variables, self._sample, self._again = root, variables, sample, again
        self.reports: list[OpenReport] = []
        self._seen: list[Signature | None] = []
        self._reviews: dict[Path, tuple[list[Signature | None], dict[str, Review]]] = {}
        self._shown: dict[str, Item] = {}
        self._changed: dict[str, Item] = {}
        """Each reply that this sitting has given a verdict, as it was before."""
        self.refresh()

    def _open(self) -> None:
        selection = select(config.load(self._root), self._variables)
        plain = {job.name for job in selection.jobs if not job.private}
        self._shown = {id: it for id, it in self._shown.items() if it.job.name in plain}
        jobs = _jobs(selection, self._variables["lane"])
        seen = self._files(jobs)
        self.reports, self._seen, self._reviews = [OpenReport(selection.project, job) for job in jobs], seen, {}

    @staticmethod
    def _files(jobs: Iterable[Job]) -> list[Signature | None]:
        return _signatures(path for job in jobs for path in (job.path, job.source, job.lane.path / CONTRACT))

    def _read(self, folder: Path) -> dict[str, Review]:
        seen = _signatures([folder / reviews.FILE])
        if self._reviews.get(folder, [None])[0] != seen:
            found = reviews.read(folder)
            for report in self.reports:
                if report.job.lane.path == folder:
                    report.take(found)
            self._reviews[folder] = seen, found
        return self._reviews[folder][1]

    def refresh(self) -> None:
        if not self.reports or self._files(it.job for it in self.reports) != self._seen:
            self._open()
        for report in self.reports:
            self._read(report.job.lane.path)

    def _offers(self, passed: Collection[str]) -> Iterator[tuple[OpenReport, Iterable[Place], str]]:
        again = DONE * self._again
        for it in self.reports:
            yield it, it.needed(passed), SETTLING
        for _, together in groupby(self.reports, lambda it: it.job.split == "public"):
            reports = list(together)
            for it in reports:
                if not it.standing.is_sampled:
                    yield it, it.places(it.draw.unsure, OPEN + again), OTHER
            for it in reports:
                decided = it.draw.to_check(self._sample, twice=bool(it.standing.mended))
                yield it, it.places(decided, GOOD + BAD + OPEN + again), CHECKING
        for it in self.reports:
            yield it, it.places(it.draw.unsure, OPEN + again), OTHER
            yield it, it.places(range(len(it.draw.tickets)), BAD + again), OTHER

    def queue(self, passed: Collection[str] = ()) -> Iterator[Offer]:
        """What settles the gates, then what checks the graders, then the rest, and last of all flagged cases.

        `passed` has the ids that the reviewer is done with, whether by a verdict or by skipping.
        """
        met, flagged = set(passed), list[Offer]()
        for report, places, purpose in self._offers(passed):
            for place in places:
                if (id := report.id_of(place)) not in met:
                    met.add(id)
                    if report.draw.tickets[place.ticket].is_flagged:
                        flagged.append(Offer(id, report, place, OTHER))
                    else:
                        yield Offer(id, report, place, purpose)
        yield from flagged

    def show(self, offer: Offer) -> Item:
        """It can take a verdict from now on, even once a build has replaced its report."""
        if offer.id not in self._shown:
            self._shown[offer.id] = next(offer.report.items([offer.place]))
        return self.item(offer.id)

    def item(self, id: str) -> Item:
        if id not in self._shown:
            raise LanesError("that reply is no longer offered; reload the page")
        return self.current(self._shown[id])

    def current(self, item: Item) -> Item:
        return item.with_reviews(self._read(item.job.lane.path))

    def all_items(self) -> Iterator[Item]:
        """For a sheet, in which a reply stands once."""
        met = set[str]()
        by_report = groupby(self.queue(), lambda it: it.report)
        for item in chain.from_iterable(report.items([it.place for it in some]) for report, some in by_report):
            if item.sheet_key not in met:
                met.add(item.sheet_key)
                yield item

    def items_by_key(self, keys: Collection[str]) -> dict[str, Item]:
        found: dict[str, Item] = {}
        for report in self.reports:
            found |= report.items_by_key(key for key in keys if key not in found)
        return found

    def save(self, changes: Iterable[tuple[Item, Change]]) -> None:
        by_lane: defaultdict[Path, list[Change]] = defaultdict(list)
        for item, change in changes:
            by_lane[item.job.lane.path].append(change)
            self._changed.setdefault(item.reviewed.keys.of_claims, item)
        for folder, together in by_lane.items():
            reviews.save(folder, together)
            self._reviews.pop(folder, None)
            self._read(folder)

    def saved(self) -> list[Path]:
        """The file of each reply that has other reviews now than when the sitting began."""
        changed = (it for it in self._changed.values() if self.current(it).reviews != it.reviews)
        return [it.job.lane.path / reviews.FILE for it in changed]
