"""Draws the replies that a person reviews, and says what their reviews show of all the others.

An unsure ticket is drawn to settle a threshold, and a decided one to check its grader. Each sample of a case has its
own ticket, copies included, so that every draw is a simple random sample of just what a metric counts.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from blake3 import blake3

from lanes.project.reviews import Review, before_of
from lanes.reports import estimates
from lanes.reports.estimates import Changes
from lanes.reports.report import Checked, Estimate, Requirement, Sampled
from lanes.reports.sequential import BAD, GOOD, OPEN, Question
from lanes.reports.tickets import ABSENT, DONE, KEY_LENGTH, Ticket
from lanes.types.lane import SUPPORT, Lane, Threshold
from lanes.types.verdict import ABSTAINED, CORRECT, JUDGE, RULES, SUPPORTED, UNSUPPORTED, WRONG

_PASSES_CHECKED = 20
_MENDED = 3
"""Fewer errors than this in a sample are seldom beyond noise."""


class Stratum(NamedTuple):
    """Decided tickets that are alike. Failures are few, so they are drawn apart from passes."""

    is_judged: bool
    passes: bool


class Findings(NamedTuple):
    requirements: Mapping[str, Requirement] = {}
    """Of the graded metrics."""
    corrected: Mapping[str, Estimate] = {}
    graders: Mapping[str, Checked] = {}


class _Limit(NamedTuple):
    """The threshold of one graded metric, in tickets."""

    at: int
    """The metric's place among a ticket's marks."""
    name: str
    threshold: Threshold
    allowed: int
    bad: int
    open: int

    @property
    def is_undecided(self) -> bool:
        return self.bad <= self.allowed < self.bad + self.open


def _is_reviewed(ticket: Ticket) -> bool:
    return not ticket.replies.strip(DONE)


def _is_changed(metrics: Iterable[int], ticket: Ticket) -> bool:
    return ticket.now != ticket.before and any(
        (ticket.now[at] == GOOD) != (ticket.before[at] == GOOD) for at in metrics
    )


class Draw:
    """Of one report. Its orders hold whatever is reviewed, so a ticket may be replaced by one with more reviews."""

    def __init__(self, lane: Lane, tickets: list[Ticket]) -> None:
        self.tickets, self._risk, self._metrics = tickets, lane.risk, lane.graded
        self._lots: dict[int, int] = {}
        self._has_support = any(it.name == SUPPORT for it in self._metrics)
        unsure = [at for at, it in enumerate(tickets) if it.is_unsure]
        # Any change among them draws a new order. Otherwise mending just the bad replies that a sample had found would
        # leave a clean sample of a set that is as bad as before.
        self.unsure = self._shuffled(unsure, blake3("".join(sorted(map(self.name, unsure))).encode()).hexdigest(16))
        strata: defaultdict[Stratum, list[int]] = defaultdict(list)
        for at, it in enumerate(tickets):
            if it.replies and it.before.strip() and not it.is_unsure:
                strata[Stratum(bool(it.judged), BAD not in it.before)].append(at)
        # These keep their order, so that no small change makes lanes forget that a grader cannot be trusted.
        self._decided = {stratum: self._shuffled(places, "") for stratum, places in sorted(strata.items())}

    def name(self, at: int) -> str:
        """The keys of its answers or, where the judge reads the sources, of its claims."""
        return "".join(self.tickets[at].keys[2 if self._has_support else 1 :: 2])

    def _shuffled(self, places: Sequence[int], seed: str) -> list[int]:
        copies: Counter[str] = Counter()
        for at, name in zip(places, map(self.name, places), strict=True):
            copies[name] += 1
            self._lots[at] = int.from_bytes(blake3(f"{seed} {name} {copies[name]}".encode()).digest(8))
        return sorted(places, key=self._lots.__getitem__)

    def to_check(self, passes: int | None = None, *, twice: bool = False) -> list[int]:
        """All that failed, and as many that each grader passed, so mixed that the order gives no verdict away.

        With `twice`, a second sample follows the first.
        """
        timed = []
        for stratum, places in self._decided.items():
            failures = len(self._decided.get(stratum._replace(passes=False), ()))
            wanted = max(_PASSES_CHECKED, failures) + _PASSES_CHECKED * twice if passes is None else passes
            pace = len(places) if stratum.passes else max(_PASSES_CHECKED, failures)  # a few are spread among all
            timed += [(self._lots[at] * pace, at) for at in (places[:wanted] if stratum.passes else places)]
        return [at for _, at in sorted(timed)]

    def count_out_of_order(self) -> int:
        """The unsure tickets that have reviews, if there is hardly a sample."""
        is_reviewed = [OPEN not in self.tickets[at].now for at in self.unsure]
        return sum(is_reviewed) if sum(is_reviewed[:10]) < 5 else 0

    def _counts(self) -> list[Counter[str]]:
        """For each metric, how many tickets have each mark now."""
        counts = [Counter[str]() for _ in self._metrics]
        for marks, times in Counter(it.now for it in self.tickets).items():
            for count, mark in zip(counts, marks, strict=True):
                count[mark] += times
        return counts

    def _limits(self) -> list[_Limit]:
        return [
            _Limit(at, metric.name, limit, limit.allows(count.total() - count[ABSENT]), count[BAD], count[OPEN])
            for at, (metric, count) in enumerate(zip(self._metrics, self._counts(), strict=True))
            if (limit := metric.threshold) and (limit.bound == "max") == metric.lower_is_better
            if count.total() > count[ABSENT]
        ]

    def _question(self, limit: _Limit, others: Sequence[_Limit]) -> tuple[list[int], Question]:
        """With the places of the tickets that it is about. A pass needs every threshold, so only the risks of a wrong
        failure add up."""
        places = [at for at in self.unsure if self.tickets[at].before[limit.at] == OPEN]
        marks = "".join([self.tickets[at].now[limit.at] for at in places])
        bearable = limit.allowed - (limit.bad - marks.count(BAD))
        allowed = bearable - (limit.open - marks.count(OPEN))
        risk_of_failing = self._risk / sum(it.is_undecided for it in others)
        return places, Question(marks, allowed, bearable, self._risk, risk_of_failing)

    def needed(self, skipped: Collection[int] = ()) -> list[int]:
        """In their order, the unsure tickets whose reviews are likely to settle every threshold, or to fail one.

        None at all, if it would take those that were skipped.
        """
        limits, to_pass, to_fail = self._limits(), set[int](), list[set[int]]()
        is_blocked = False
        for places, question in (self._question(it, limits) for it in limits if it.is_undecided):
            if not question.outcome():
                needed, passes = question.needed({at for at, place in enumerate(places) if place in skipped})
                is_blocked |= not needed
                to_pass.update(places[at] for at in needed)
                if needed and not passes:
                    to_fail.append({places[at] for at in needed})
        chosen = min(to_fail, key=len, default=set[int]() if is_blocked else to_pass)
        return [at for at in self.unsure if at in chosen]

    def _corrected(self, at: int, count: Counter[str]) -> Estimate | None:
        """The graders are taken at their word until some of their verdicts are in a sample."""
        unsure: list[tuple[int, Changes]] = []
        decided: list[tuple[int, Changes]] = []
        towards_more, is_changed = -1 if self._metrics[at].lower_is_better else 1, partial(_is_changed, [at])
        for order in (self.unsure, *self._decided.values()):
            alike: dict[str, list[Ticket]] = {GOOD: [], BAD: [], OPEN: [], ABSENT: []}
            for ticket in map(self.tickets.__getitem__, order):
                alike[ticket.before[at] if ticket.now[at] != ABSENT else ABSENT].append(ticket)
            settled = estimates.changes(alike[OPEN], lambda it: it.now[at] != OPEN, is_changed, gaps=1)
            unsure.append((towards_more, settled))
            decided.append((towards_more, estimates.changes(alike[BAD], _is_reviewed, is_changed)))
            decided.append((-towards_more, estimates.changes(alike[GOOD], _is_reviewed, is_changed)))
        parts = unsure + (decided if any(it.seen for _, it in decided) else [])
        of = count.total() - count[ABSENT]
        counted = count[GOOD] if towards_more > 0 else of - count[GOOD]
        return estimates.share(counted, parts, of) if any(it.seen for _, it in parts) else None

    def _checked(self, *, is_judge: bool) -> Checked | None:
        """A verdict is wrong if its review changes a metric that this grader decided."""

        def its_metrics(ticket: Ticket) -> list[int]:
            return [at for at, it in enumerate(ticket.before) if it != ABSENT and ticket.is_judged(at) == is_judge]

        def is_wrong(ticket: Ticket) -> bool:
            return ticket.now != ticket.before and _is_changed(its_metrics(ticket), ticket)

        strata = [
            [it for it in map(self.tickets.__getitem__, places) if not stratum.is_judged or its_metrics(it)]
            for stratum, places in self._decided.items()
            if stratum.is_judged or not is_judge
        ]
        parts, decided = [estimates.changes(it, _is_reviewed, is_wrong) for it in strata], sum(map(len, strata))
        if not (sampled := sum(it.seen for it in parts)):
            return None
        error_rate = estimates.share(sum(it.sure for it in parts), ((1, it) for it in parts), decided)
        return Checked(decided, sampled, sum(it.found for it in parts), error_rate)

    def _requirement(self, limit: _Limit, limits: Sequence[_Limit], corrected: Estimate | None) -> Requirement:
        found = Requirement.of(limit.threshold, limit.bad + limit.open <= limit.allowed)
        if limit.is_undecided:
            _, question = self._question(limit, limits)
            if outcome := question.outcome():
                bad = outcome.seen - question.marks[: outcome.seen].count(GOOD)
                found.met, found.sample = outcome.passes, Sampled(outcome.seen, len(question.marks), bad, self._risk)
            found.unsure = not outcome
        if found.met and corrected:
            found.met = any(limit.threshold.met(Fraction(str(it)), 1) for it in (corrected.low, corrected.high))
            found.refuted = not found.met
        return found

    def count_mended(self, reviews: Iterable[Review]) -> int:
        """How many replies that a grader had let through were changed once reviews found them, if that voids the check.

        The others of their kind are as they were, while the sample now looks clean. Where the replies that the reviews
        agreed with have changed as well, it is simply another set. `reviews` are this report's, the oldest first.
        """
        latest = [it for it in reviews if before_of(it) in (CORRECT, ABSTAINED, SUPPORTED)][-_PASSES_CHECKED:]
        overruling = [it for it in latest if it["verdict"] in (WRONG, UNSUPPORTED)]
        if len(overruling) < _MENDED:
            return 0
        keys = {key for it in self.tickets for key in it.keys}
        mended = sum(it["key"][:KEY_LENGTH] not in keys for it in overruling)
        standing = [it["key"][:KEY_LENGTH] in keys for it in latest if it not in overruling]
        is_checked = all(_is_reviewed(self.tickets[at]) for at in self.to_check(twice=True))
        return mended if mended >= _MENDED and 2 * sum(standing) >= len(standing) and not is_checked else 0

    def findings(self) -> Findings:
        corrected: dict[str, Estimate] = {}
        graders: dict[str, Checked] = {}
        if any(DONE in it.replies or it.now != it.before for it in self.tickets):
            for at, (metric, count) in enumerate(zip(self._metrics, self._counts(), strict=True)):
                if estimate := self._corrected(at, count):
                    corrected[metric.name] = estimate
            graders = {name: it for name in (RULES, JUDGE) if (it := self._checked(is_judge=name == JUDGE))}
        limits = self._limits()
        requirements = {it.name: self._requirement(it, limits, corrected.get(it.name)) for it in limits}
        return Findings(requirements, corrected, graders)
