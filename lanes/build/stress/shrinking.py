"""Cuts a failing case down, for as long as its label stays true and the runtime fails it in the same way."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from lanes.build.builder import Build
from lanes.build.measure import Work
from lanes.build.stress.grounds import grounds_of
from lanes.build.stress.running import Examiner
from lanes.english import sentences
from lanes.errors import LanesError
from lanes.reports.report import Row
from lanes.scoring import catalog, twins
from lanes.scoring.answers import is_answerable
from lanes.system.text import count
from lanes.types.lane import Case, Observed


class Cuts(NamedTuple):
    """The parts that can be cut from a case, and the case that is left."""

    parts: int
    keeping: Callable[[Sequence[int]], Case | None]
    """None if the label would not hold with only those parts."""


def _premises(case: Case, twin: str) -> Cuts:
    said, grounds = case[twin]["premises"], grounds_of(case)
    if not said:
        raise LanesError(f'"{case["id"]}" has no premises, so there is nothing to remove')
    if not grounds and twin == twins.BRIDGED:
        raise LanesError(
            f'"{case["id"]}": it is not plain which premises give the target; to shrink it, write each as a sentence '
            'that begins and ends with one of its "entities"'
        )

    def keeping(places: Sequence[int]) -> Case | None:
        kept = [said[at] for at in places]
        if not grounds:  # with fewer premises, what did not follow still does not
            return _with_sources(case | {twin: case[twin] | {"premises": kept}})
        smaller = grounds.with_premises(case, twin, kept)
        return _with_sources(smaller) if grounds.holds(smaller) else None

    return Cuts(len(said), keeping)


def _paired(whole: Case, shrunk: Case, failing: str) -> Case:
    """The other twin keeps only its proof, what sets it apart, and what the failing one still has."""
    (twin,) = set(twins.TWINS) - {failing}
    if not (grounds := grounds_of(whole)):
        return shrunk
    proof = grounds.proof(whole) if twin == twins.BRIDGED else ()
    gone = set(whole[failing]["premises"]).difference(shrunk[failing]["premises"])
    kept = [premise for at, premise in enumerate(whole[twin]["premises"]) if at in proof or premise not in gone]
    return _with_sources(grounds.with_premises(shrunk, twin, kept))


def _with_sources(case: Case) -> Case:
    """A name that is no longer taught may rightly be called unknown."""
    sources = case.get("expected_grounding_source")
    return case | {"expected_grounding_source": list(dict.fromkeys([*sources, "oov"]))} if sources else case


def _context(case: Case) -> list[str]:
    context = case.get("context", "")
    return [it for it in (re.split(r"\n\s*\n", context) if isinstance(context, str) else context) if it.strip()]


def _with_context(case: Case, passages: Sequence[str]) -> Case | None:
    """Something stays: with no context at all, an answer from memory would be no fault."""
    if not (kept := [passage.strip() for passage in passages if passage.strip()]):
        return None
    return case | {"context": "\n\n".join(kept) if isinstance(case["context"], str) else kept}


def _passages(case: Case) -> Cuts:
    if is_answerable(case):
        raise LanesError(f'"{case["id"]}" has an answer, which a cut could remove; give an unanswerable question')
    if not (found := _context(case)):
        raise LanesError(f'"{case["id"]}" has no context, so there is nothing to remove')
    return Cuts(len(found), lambda places: _with_context(case, [found[at] for at in places]))


def _sentences(passage: str) -> Iterator[str]:
    """Each with the space that follows it, so that what stays is laid out as it was."""
    starts, end = [], 0
    for sentence in (part for it in sentences(passage) for part in re.split(r"(?<=[。！？])", it) if part.strip()):
        starts.append(passage.index(sentence, end))
        end = starts[-1] + len(sentence)
    return (passage[start:stop] for start, stop in pairwise([*starts, len(passage)]))


def _context_sentences(case: Case) -> Cuts:
    found = _context(case)
    parts = [(number, sentence) for number, passage in enumerate(found) for sentence in _sentences(passage)]

    def keeping(places: Sequence[int]) -> Case | None:
        left = ["".join(parts[at][1] for at in places if parts[at][0] == number) for number in range(len(found))]
        return _with_context(case, left)

    return Cuts(len(parts), keeping)


class Shrunk(NamedTuple):
    """One conversation of the case."""

    at: int
    fault: str
    noun: str
    before: int
    after: int
    row: Row
    """A sample that shows the fault."""
    times: int
    """How many of the tries showed it."""


class _CapReached(Exception):
    pass


def minimal(parts: int, fails_with: Callable[[Sequence[int]], bool]) -> None:
    """Tries to drop halves, then quarters and so on, and then single parts until none can go."""
    kept, size = list(range(parts)), max(1, parts // 2)
    while True:
        before, start = len(kept), 0
        while start < len(kept):
            if fails_with(smaller := kept[:start] + kept[start + size :]):
                kept = smaller
            else:
                start += size
        if size == 1 and len(kept) == before:
            return
        size = max(1, min(size, len(kept)) // 2)


class Shrinker:
    def __init__(self, build: Build, work: Work, tries: int, cap: int) -> None:
        """`work` holds the one case. `cap` is on the conversations that the cache does not have."""
        like = work.job.lane.contract.like
        if like not in (*catalog.TWINNED, *catalog.GRADED):
            raise LanesError(f"{work.job.lane.id} is a lane of neither twins nor questions, so nothing can be cut")
        self._lane, self._has_twins, self._tries, self._cap = work.lane, like in catalog.TWINNED, tries, cap
        (self.case,) = work.cases
        build.rest(keep=work.job.runtimes)
        self.examiner, self.is_cut_short, self.errors = Examiner(build, work, tries), False, 0
        if cap < (least := tries * len(work.lane.conversations(self.case))):
            raise LanesError(f"--max-calls is {cap}, and the case itself takes {count(least, 'call')}; raise it")
        if not self._has_twins:
            _passages(self.case)  # refuses the case before anything is paid for
        self._found: dict[int, Shrunk] = {}

    def _faults(self, case: Case, row: Row) -> list[str]:
        """How each conversation fails. Empty where it does not."""
        if not self._has_twins:
            return ["" if row.passed else row.why]
        grades = self._lane.score(case, Observed(row.replies())).grades
        return ["" if grade.verdict == grade.wanted else f"{grade.verdict}: {grade.why}" for grade in grades]

    def _ask(self, case: Case) -> list[tuple[Row, list[str]]]:
        (rows,) = self.examiner.rows([case], "shrinking")
        self.errors += sum(bool(row.error) for row in rows)
        return [(row, self._faults(case, row)) for row in rows if not row.error]

    def _cut(self, at: int, offered: Cuts, needed: int) -> None:
        def fails_with(places: Sequence[int]) -> bool:
            if (smaller := offered.keeping(places)) is None:
                return False
            if self.examiner.asked + self._tries > self._cap:
                raise _CapReached
            rows = [row for row, faults in self._ask(smaller) if faults[at] == self._found[at].fault]
            if len(rows) >= needed:
                self.case, self._found[at] = smaller, self._found[at]._replace(row=rows[0], times=len(rows))
            return len(rows) >= needed

        minimal(offered.parts, fails_with)

    def _stages(self, at: int) -> list[Callable[[Case], Cuts]]:
        if self._has_twins:
            return [partial(_premises, twin=twins.order(self.case)[at])]
        return [_passages, _context_sentences]

    def shrink(self) -> list[Shrunk]:
        """Each conversation that fails. A cut stands if most tries fail that way, or as many as did at first."""
        whole, first = self.case, self._ask(self.case)
        if self.errors:
            raise LanesError("the case has a runtime error, and so no reply to shrink; mend that, then run this again")
        for at in range(len(first[0][1])):
            for fault, times in Counter(faults[at] for _, faults in first if faults[at]).most_common(1):
                row, parts = next(row for row, faults in first if faults[at] == fault), self._size(at)
                noun = "premise" if self._has_twins else "sentence"
                self._found[at] = Shrunk(at, fault, noun, parts, parts, row, times)
        try:
            for at, found in list(self._found.items()):
                for stage in self._stages(at):
                    self._cut(at, stage(self.case), min(found.times, self._tries // 2 + 1))
        except _CapReached:
            self.is_cut_short = True
        if self._has_twins and len(self._found) == 1:
            self.case = _paired(whole, self.case, twins.order(whole)[min(self._found)])
        return [found._replace(after=self._size(at)) for at, found in self._found.items()]

    def _size(self, at: int) -> int:
        if self._has_twins:
            return len(self.case[twins.order(self.case)[at]]["premises"])
        return _context_sentences(self.case).parts
