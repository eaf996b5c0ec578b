"""Renders a report, a row at a time. Its totals follow from its rows, whether those are new or copied."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson
from msgspec.structs import asdict

from lanes.cases.loading import Cases
from lanes.project.reviews import made_on
from lanes.project.selection import Job
from lanes.reports import outcomes, stored, tickets
from lanes.reports.clusters import Clusters
from lanes.reports.report import FORMAT, Evidence, Report, Row, Sample
from lanes.reports.rows import RowMaker, Scored
from lanes.reports.sampling import Draw, Findings
from lanes.reports.statistics import UNIT, Sums
from lanes.reports.tally import Tally, bounds
from lanes.system.spool import Spool, lines_of
from lanes.types.lane import COINCIDENCE, SUPPORT, Lane
from lanes.types.verdict import UNREADABLE, UNSURE

_FLAKY_KEPT = 10


def rows_in(content: Spool) -> Iterator[Row]:
    """Of a report that has been rendered, or of as much of it as has been."""
    lines = (line for line in lines_of(content.chunks()) if line.startswith(b"{") and line != stored.OPEN_CASES)
    return (stored.decode_row(line.removesuffix(b",")) for line in lines)


class Rendered(NamedTuple):
    content: Spool
    report: Report
    metrics: list[str]
    """In the lane's order."""
    baseline_errors: int
    failures: Sequence[Row] = ()
    """The worst few rows, without unsure ones once a sample has spoken for them."""
    flaky: Sequence[tuple[str, int]] = ()
    """The first cases that passed in only some of their samples, and in how many."""
    reusable: bytes = b""
    """For each row, whether it holds all that the totals need of its case."""
    tickets: Spool | None = None
    """In a lane that takes reviews."""

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.content.chunks():
            digest.update(chunk)
        return digest.hexdigest()


class Writer:
    def __init__(self, job: Job, lane: Lane, maker: RowMaker) -> None:
        self._job, self._lane, self._maker, self._samples = job, lane, maker, job.runtime.samples
        self._has_numbers, self._has_clusters = lane.has_numbers, self._samples > 1 or bool(lane.cluster)
        self._content, self._separator = Spool(), b"\n"
        self._content.append(stored.OPEN_CASES)
        self._clusters, self._tally = Clusters(), Tally(lane, maker.unmeasured, self._samples, has_copies=False)
        self._replies_digest = hashlib.sha256()
        self._errors = self._baseline_errors = self._truncated = self._unsure = self._reviews = 0
        self._unsure_claims = self._judged = self._judge_errors = self._judge_unreadable = 0
        self._swings: Counter[str] = Counter()
        self._failures = outcomes.FirstFew[Row](outcomes.OUTCOMES)
        self._reusable = bytearray()
        self._graded, self._flagged = lane.graded, 0
        self._tickets = tickets.begun(maker.shown) if maker.reviews else None
        self.copied_conversations = 0

    def add(self, samples: Sequence[Scored]) -> None:
        row = samples[0].row if self._samples == 1 else Row.of_samples([it.row for it in samples])
        swinging, reviews = set[str](), self._maker.reviews
        for it in samples:
            self._reviews += it.reviews
            for name, check in (it.score.best_case or {}).items():
                if swing := bool(check) - bool(it.row.checks[name]):
                    self._swings[name] += swing
                    swinging.add(name)
        self._unsure += bool(swinging - {SUPPORT})
        self._unsure_claims += SUPPORT in swinging
        is_judged = self._note_labels(samples)
        is_flagged = any(it.reviewable and it.reviewable.flag for it in samples)
        self._flagged += is_flagged
        is_reviewed = is_flagged or (reviews and reviews.names(row.id)) or any(it.reviews for it in samples)
        if self._tickets:
            self._tickets.append(tickets.line([tickets.of(it, self._graded) for it in samples]))
        self._reusable.append(not (swinging or is_judged or is_reviewed or self._maker.shown))
        self._write(row, stored.encode_row(row, has_numbers=self._has_numbers))

    def copy(self, line: bytes, its_tickets: bytes) -> None:
        """A reusable row of an earlier report."""
        if self._tickets:
            self._tickets.append(its_tickets)
        row = stored.decode_row(line)
        self.copied_conversations += len(row.conversations)
        self._reusable.append(True)
        self._write(row, line)

    def _note_labels(self, samples: Sequence[Scored]) -> bool:
        labels = [label for it in samples if it.row.judge for label in it.row.judge.values()]
        if labels:
            self._judged += 1
            self._judge_errors += any(it.row.judge_failed for it in samples)
            self._judge_unreadable += UNREADABLE in labels
        return bool(labels)

    def _note_replies(self, sample: Sample, *, is_replayed: bool) -> None:
        """The digest is of each conversation's replies, then its replay, then the baseline's. An error is its word."""
        digest = self._replies_digest
        for it in sample.conversations:
            replies = orjson.dumps(it.replies) if it.replies else str(it.error).encode()
            digest.update(replies)
            if is_replayed:
                digest.update(orjson.dumps(it.replay) if it.replay else it.error.encode() if it.error else replies)
            if it.baseline or it.baseline_error:
                digest.update(orjson.dumps(it.baseline) if it.baseline else str(it.baseline_error).encode())
                self._baseline_errors += not it.baseline
            for reply in it.replies:
                if reply.get("truncated"):
                    self._truncated += 1

    def _write(self, row: Row, line: bytes) -> None:
        is_replayed = self._maker.is_replayed
        for sample in row.samples or (row,):
            self._note_replies(sample, is_replayed=is_replayed)
            is_replayed = False
        self._clusters.note(row)
        self._tally.add(row, self._clusters.of(row) if self._has_clusters else None)
        if not row.passed:
            self._errors += row.error is not None
            self._failures.offer(outcomes.of(row), row)
        self._content.append(self._separator + line)
        self._separator = b",\n"

    def _rows(self) -> Iterator[Row]:
        return rows_in(self._content)

    def _note_samples(self, report: Report) -> list[tuple[str, int]]:
        """Adds the share of cases that are right every time. Gives the first that are right only sometimes."""
        passes: dict[object, list[bool]] = {}
        flaky, sums = [], Sums()
        for row in self._rows():
            passes.setdefault(self._clusters.of(row), []).append(row.passed)
            if row.is_flaky:
                flaky.append((row.id, row.passes or 0))
        for passed in passes.values():
            sums.add(len(passed), UNIT * sum(passed))
        report.always_right = Evidence(sums.n, *bounds(sums.of_rate() if sums.n else None), count=sums.total // UNIT)
        report.samples, report.flaky = self._samples, len(flaky)
        return flaky[:_FLAKY_KEPT]

    def finish(self, cases: Cases) -> Rendered:
        job, tally, reviews = self._job, self._tally, self._maker.reviews
        if self._clusters.join_copies(self._rows):  # few lanes have any, so the others are spared a second pass
            tally = Tally(self._lane, self._maker.unmeasured, self._samples, has_copies=True)
            for row in self._rows():
                tally.add(row, self._clusters.of(row))
        whole, groups = tally.figures(void=[COINCIDENCE] if self._baseline_errors else [])
        requirements = tally.requirements(whole, groups, self._swings)
        found, mended = Findings(), 0
        if self._tickets and reviews and reviews.by_key:
            draw = Draw(self._lane, tickets.read(lines_of(self._tickets.chunks()))[1])
            found, mended = draw.findings(), draw.count_mended(made_on(reviews.by_key, job.runtime.name, job.split))
            requirements |= {name: it for name, it in found.requirements.items() if it.is_estimated}
        passed = not (self._errors or mended) and all(it.met is not False for it in requirements.values())
        report = Report(
            format=FORMAT,
            lane=job.lane.name,
            lane_version=job.lane.version,
            split=job.split,
            sealed=False,
            cases_sha256=cases.sha256(),
            replies_sha256=self._replies_digest.hexdigest(),
            passed=passed if whole.n else None,
            thresholds=requirements,
            groups=groups,
            not_measured=tally.unmeasured,
            errors=self._errors,
            truncated=self._truncated,
            unsure=self._unsure if self._lane.may_be_unsure else None,
            unsure_claims=self._unsure_claims,
            reviews=self._reviews,
            lapsed_reviews=reviews.count_lapsed(job.runtime.name) if reviews and not self._errors else 0,
            mended=mended,
            flagged=self._flagged,
            corrected=dict(found.corrected) or None,
            graders=dict(found.graders) or None,
            judged=self._judged,
            judge_errors=self._judge_errors,
            judge_unreadable=self._judge_unreadable,
            **asdict(whole),
        )
        flaky = self._note_samples(report) if self._samples > 1 else []
        self._content.append(stored.ending(report))
        failures = [row for outcome, row in self._failures if not (report.sample and outcome == UNSURE)]
        beside = failures, flaky, bytes(self._reusable), self._tickets
        return Rendered(self._content, report, tally.metrics, self._baseline_errors, *beside)
