"""The cases that the page holds, and what they add up to: found in one pass over a report, within a fixed size."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from lanes.reports.outcomes import AS_EXAMPLES, OUTCOMES, PASSED, FirstFew
from lanes.reports.report import Row, floor_name
from lanes.reports.stored import DamagedReport
from lanes.types.lane import COINCIDENCE, Metric
from lanes.views.packing import packed
from lanes.views.ranking import RankedCase, ranked
from lanes.views.reports import LaneView, ReportView

ROOM = 32_000_000
"""Bytes of cases in one page."""

_VARYING = 8


class Excerpt:
    def __init__(self, view: ReportView, metrics: Iterable[Metric], room: int) -> None:
        """Raises DamagedReport."""
        self._room, self._report, self._violated = room, view.report, set(view.report.violated)
        self._kept: dict[str, dict[str, bytes]] = {outcome: {} for outcome in OUTCOMES}
        """By outcome, then by id."""
        self._closed: set[str] = set()
        """The outcomes for which there is no more room."""
        self._examples: defaultdict[str, FirstFew[RankedCase]] = defaultdict(lambda: FirstFew(AS_EXAMPLES))
        self.size = 0
        self.cases: Counter[str] = Counter()
        """By outcome. A case that went wrong in several ways counts for each."""
        self.against: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """For each metric, why samples count against it."""
        self.varying = 0
        self.first_varying: list[tuple[str, int]] = []
        """Each id, with how many of its samples passed."""
        judged = [it._replace(threshold=view.threshold(it.name)) for it in metrics if it.name != COINCIDENCE]
        for row in view.rows():
            case = ranked(row, judged)
            self._count(case)
            self._keep(case)
        self._keep_examples()
        self.examples: dict[str, list[Row]] = {
            threshold: [case.by_metric[view.report.subject(threshold)[0]].row for _, case in cases]
            for threshold, cases in self._examples.items()
        }
        """For each violated threshold, the most telling samples. Each is the one that the page opens for its metric."""

    def _count(self, case: RankedCase) -> None:
        for outcome in case.by_outcome:
            self.cases[outcome] += 1
        if case.row.samples and case.varies:
            self.varying += 1
            self.first_varying += [(case.row.id, case.row.passes or 0)] if self.varying <= _VARYING else []
        for name, shown in case.by_metric.items():
            for sample in case.samples:
                if why := sample.against.get(name):
                    self.against[name][why] += 1
            floors = (floor_name(name, *group) for group in case.row.groups.items())
            for threshold in filter(self._violated.__contains__, (name, *floors)):
                self._examples[threshold].offer(shown.against[name], case)

    def _add(self, case: RankedCase) -> None:
        self._kept[case.worst.outcome][case.row.id] = content = packed(case)
        self.size += len(content)

    def _keep(self, case: RankedCase) -> None:
        """A worse case takes the place of better ones."""
        if case.worst.outcome not in self._closed:
            self._add(case)
        while self.size > self._room:
            best = next(outcome for outcome in reversed(OUTCOMES) if self._kept[outcome])
            self.size -= len(self._kept[best].popitem()[1])
            self._closed.update(OUTCOMES[OUTCOMES.index(best) :])

    def _keep_examples(self) -> None:
        """The first screen links to one for each metric, so those are held even beyond the room."""
        quoted: dict[str, RankedCase] = {}
        for name in self._report.violated:
            for _, case in self._examples.get(name, ()):
                quoted.setdefault(self._report.subject(name)[0], case)
        for case in quoted.values():
            if case.row.id not in self._kept[case.worst.outcome]:
                self._add(case)

    def packed(self) -> Iterator[bytes]:
        """The worst first."""
        return chain.from_iterable(kept.values() for kept in self._kept.values())

    @property
    def left_out(self) -> tuple[int, int]:
        """How many cases that did not pass, and how many that did."""
        passing = self.cases[PASSED] - len(self._kept[PASSED])
        return self._report.n - sum(map(len, self._kept.values())) - passing, passing


def excerpt_all(lanes: Sequence[LaneView]) -> tuple[dict[str, Excerpt], dict[str, str]]:
    """Also what is wrong with each damaged report. Small reports leave their unused share to large ones."""
    excerpts, damaged, room = {}, {}, ROOM
    metrics = {lane.id: lane.metrics.values() for lane in lanes}
    views = sorted((view for lane in lanes for view in lane.views), key=lambda it: (it.path.stat().st_size, it.name))
    for done, view in enumerate(views):
        try:
            excerpts[view.name] = Excerpt(view, metrics[view.lane], room // (len(views) - done))
            room -= excerpts[view.name].size
        except DamagedReport as error:
            damaged[view.name] = str(error)
    return excerpts, damaged
