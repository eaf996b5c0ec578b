"""One report while it is reviewed. Its tickets stand in for its rows, of which only those that are shown are read."""

import hashlib
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import accumulate
from os import pread
from typing import NamedTuple

import msgspec

from lanes import canonical
from lanes.build import gate, rescoring, stamps
from lanes.build.measure import Grading, measure, prepared
from lanes.build.review import items
from lanes.build.review.items import Item
from lanes.build.status import Cause, Freshness, State
from lanes.errors import LanesError
from lanes.project.config import Project
from lanes.project.review_keys import Keys
from lanes.project.reviews import Review, made_on
from lanes.project.selection import Job, is_gated
from lanes.reports import stored, tickets
from lanes.reports.report import Requirement, Row
from lanes.reports.rows import Scored
from lanes.reports.sampling import Draw, Findings
from lanes.reports.sequential import OPEN
from lanes.reports.tickets import ABSENT, KEY_LENGTH
from lanes.system.disk import shown
from lanes.system.spool import Spool, lines_of
from lanes.types.lane import Case

_BATCH = 500


class Place(NamedTuple):
    """Of one reply in a report."""

    ticket: int
    conversation: int


class Standing(NamedTuple):
    """What a build would now say of one report."""

    findings: Findings
    failed: Mapping[str, Requirement]
    is_open: bool
    """Its unsure replies decide whether it passes."""
    obstacle: str
    """Why it would measure nothing, whatever the reviews say."""
    mended: int
    """As in a report."""

    @property
    def is_sampled(self) -> bool:
        return not self.is_open and any(it.sample for it in self.findings.requirements.values())


class OpenReport:
    def __init__(self, project: Project, job: Job) -> None:
        self.job, self._report, freshness = job, stored.read(job.path), Freshness(project)
        inputs, status = freshness.inputs(job), freshness.status(job, "none").without(Cause.REVIEWS)
        is_stale = status.state is State.OUT_OF_DATE
        self._stale = [f"its report is out of date: {status.why}; run `doit reask=none`"] if is_stale else []
        self._file = job.path.open("rb")  # it stays readable when a build replaces the report
        weakref.finalize(self, self._file.close)
        sha256 = hashlib.file_digest(self._file, "sha256").hexdigest()
        self._file.seek(0)
        self._ends = list(accumulate(map(len, self._file)))
        cases, lines = (stamps.read_lines(job, it, sha256, inputs) for it in (stamps.CASE_LINES, stamps.TICKETS))
        with prepared(project, job, has_cases=not (cases and lines)) as work:  # it is not sealed, so the work lasts
            asked_once = job._replace(runtime=job.runtime._replace(deterministic=False))
            self.lane, self._work = work.lane, work._replace(job=asked_once, baseline=None)
        if not (cases and lines):
            made = self._remade()
            stamps.keep_for_review(job, sha256, inputs, made, work.cases)
            cases, lines = iter(work.cases.spool), lines_of(made.chunks())
        offered, drawn = tickets.read(lines)
        self._cases, self._work, self.draw = list(cases), self._work._replace(shown=offered), Draw(self.lane, drawn)
        self._needed: dict[frozenset[str], list[Place]] = {}

    def _remade(self) -> Spool:
        """The tickets, where no build here has left them, as in a fresh clone."""
        path, report = self.job.path, self._report
        if report.cases_sha256 != self._work.cases.sha256():
            raise LanesError(f"{shown(path)} is of other cases than {shown(self.job.source)}; run `doit` first")
        if report.samples != self.job.runtime.samples:
            raise LanesError(f"{shown(path)} was made with other `samples`; run `doit` first")
        ask = partial(rescoring.replies, stored.rows(path), is_function=report.is_text_only)
        try:
            made = measure(self._work, ask, rescoring.rulings(stored.rows(path))).rendered
        except (KeyError, TypeError, ValueError, IndexError):
            raise stored.DamagedReport(path, "it is damaged") from None
        if made.report.errors > report.errors:
            raise LanesError(f"{shown(path)} has no replies to what the lane asks now; run `doit` first")
        assert made.tickets
        return made.tickets

    def _case(self, number: int) -> Case:
        case: Case = canonical.STRICT.decode(self._cases[number].decode())
        return case

    def _row(self, number: int) -> Row:
        start, end = self._ends[number : number + 2]
        try:
            return stored.decode_row(pread(self._file.fileno(), end - start, start).rstrip(b",\r\n"))
        except msgspec.DecodeError:
            raise stored.DamagedReport(self.job.path, f"line {number + 2} is damaged") from None

    def _scored(self, wanted: Sequence[int]) -> Iterator[Scored]:
        """The sample of each of these tickets, with today's reviews."""
        samples = self._report.samples
        for batch in (wanted[at : at + _BATCH] for at in range(0, len(wanted), _BATCH)):
            numbers = list(dict.fromkeys(at // samples for at in batch))
            rows, work = list(map(self._row, numbers)), self._work.with_cases(map(self._case, numbers))
            ask = partial(rescoring.replies, rows, is_function=self._report.is_text_only)
            scored = dict(zip(numbers, Grading(work, ask, rescoring.rulings(rows)).cases(), strict=True))
            yield from (scored[at // samples][at % samples] for at in batch)

    def items(self, places: Sequence[Place]) -> Iterator[Item]:
        for place, scored in zip(places, self._scored([it.ticket for it in places]), strict=True):
            yield items.of(self.job, self.lane, scored)[place.conversation]

    def take(self, reviews: Mapping[str, Review]) -> None:
        """Scores again the tickets whose reviews have changed. What the graders had said of them stays."""
        self._work = self._work._replace(reviewed=reviews)
        letters = {key[:KEY_LENGTH]: tickets.letter_of(review) for key, review in reviews.items()}
        changed = [
            at
            for at, it in enumerate(self.draw.tickets)
            if it.verdicts != "".join([letters.get(key, ABSENT) for key in it.keys])
        ]
        for at, scored in zip(changed, self._scored(changed), strict=True):
            ticket, new = self.draw.tickets[at], tickets.of(scored, self.lane.graded)
            ticket.now, ticket.replies, ticket.verdicts = new.now, new.replies, new.verdicts
        if changed:
            vars(self).pop("standing", None)
            self._needed = {}

    def places(self, tickets: Iterable[int], states: str) -> Iterator[Place]:
        """Of their replies that are in one of these states."""
        each = ((it, self.draw.tickets[it].replies) for it in tickets)
        return (Place(it, at) for it, replies in each for at, state in enumerate(replies) if state in states)

    def id_of(self, place: Place) -> str:
        """It names a reply with its sources, and holds while those do."""
        return f"{self.job.name} {self.draw.tickets[place.ticket].keys[2 + 2 * place.conversation]}"

    @property
    def has_a_gate(self) -> bool:
        return self.job.split == "public" and is_gated(self.job.runtime, self.job.lane)

    def needed(self, passed: Collection[str]) -> list[Place]:
        """The replies that are likely to settle its gate, without those of these ids and of flagged cases."""
        if not (self.has_a_gate and self.standing.is_open):
            return []
        if (ids := frozenset(passed)) not in self._needed:
            draw, keys = self.draw, {id.rpartition(" ")[2] for id in ids}
            skipped = {at for at in draw.unsure if draw.tickets[at].is_flagged}
            near = (at for at in draw.unsure if not keys.isdisjoint(draw.tickets[at].keys))
            skipped.update(it.ticket for it in self.places(near, OPEN) if self.id_of(it) in ids)
            self._needed = {ids: list(self.places(draw.needed(skipped), OPEN))}
        return self._needed[ids]

    def count_needed(self, passed: Collection[str]) -> int:
        """Copies of a reply take one review."""
        return len({(self.draw.name(it.ticket), it.conversation) for it in self.needed(passed)})

    @cached_property
    def standing(self) -> Standing:
        findings, job, report = self.draw.findings(), self.job, self._report
        # A floor is about a group, which a ticket does not know.
        others = {name: it for name, it in report.thresholds.items() if name in report.metrics}
        requirements = {**others, **findings.requirements}
        failed = {name: it for name, it in requirements.items() if it.met is False and not it.unsure}
        obstacles = [*self._stale, *(problem.text for problem in gate.problems_of(job, report))]
        mended = self.draw.count_mended(made_on(self._work.reviewed, job.runtime.name, job.split))
        is_open = not failed and any(it.unsure for it in findings.requirements.values())
        return Standing(findings, failed, is_open, "".join(obstacles[:1]), mended)

    def _keys(self) -> Iterator[tuple[str, Place]]:
        """Every key that a sheet may have for each reply, even one that an earlier release wrote."""
        samples = self._report.samples
        for number in range(len(self._cases)):
            case = self._case(number)
            for sample, row in enumerate(self._row(number).each_sample(), number * samples):
                for at, said in enumerate(() if row.error else row.replies()):
                    keys = Keys(case, at, said[-1])
                    yield from ((key, Place(sample, at)) for key in (*keys.all(case), keys.of_claims))

    def items_by_key(self, keys: Iterable[str]) -> dict[str, Item]:
        wanted, found = set(keys), dict[str, Place]()
        for key, place in self._keys() if wanted else ():
            if key in wanted:
                found.setdefault(key, place)
        return dict(zip(found, self.items(list(found.values())), strict=True))
