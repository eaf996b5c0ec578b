"""`doit audit`: mutation testing for lanes. A pass means something only if these cheats cannot get one."""

from collections.abc import Iterator
from typing import NamedTuple

from lanes.asking.inquiry import Ask
from lanes.audit.trials import Trial, cheat_trial, cheats_for, dodge_trials, reference_trial
from lanes.cases import loading
from lanes.errors import LanesError
from lanes.pipeline.measure import Work
from lanes.project.config import REFERENCE
from lanes.project.folders import LaneFolder
from lanes.project.resolve import lane_of
from lanes.project.selection import Job, Selection
from lanes.scoring.catalog import BUILT_IN
from lanes.system.disk import shown
from lanes.system.text import count


class Audited(NamedTuple):
    """Who passes one lane's public split."""

    lane: str
    cases: int
    known_holes: str
    reference: Trial
    cheats: dict[str, Trial]

    def faults(self) -> Iterator[str]:
        if not self.reference.passed and self.lane in BUILT_IN:
            yield f"{self.lane}: the reference runtime fails it; `doit runtime=reference` shows on which cases"
        through = [name for name, trial in self.cheats.items() if trial.passed and not self.known_holes]
        if through:
            remedy = "add cases that they get wrong, or tighten its thresholds"
            yield f"{self.lane}: {count(len(through), 'cheat')} got through ({'; '.join(through)}); {remedy}"


def work_of(folder: LaneFolder) -> Work:
    lane, path = lane_of(folder), folder.splits.get("public")
    if path is None or not (cases := loading.load(path, lane.schema)):
        raise LanesError(f"{shown(folder.path)}: the public split is missing or empty; add cases to public.jsonl")
    return Work(Job(REFERENCE, folder, "public", path), lane, cases)


def _audited(work: Work, judge: Ask) -> Audited:
    cheats = {name: cheat_trial(work, cheat, judge) for name, cheat in cheats_for(work).items()}
    cheats |= dodge_trials(work, judge)
    return Audited(work.job.lane.id, len(work.cases), work.lane.known_holes, reference_trial(work, judge), cheats)


def audit(selection: Selection, judge: Ask) -> list[Audited]:
    """Asks none of the project's runtimes but a lane's judge, and writes no report."""
    if "public" not in selection.splits:
        raise LanesError("nothing was audited: only the public split is gated, so leave out split=")
    if not selection.lanes:
        cases = shown(selection.project.layout.cases)
        raise LanesError(f"nothing was audited: there is no lane; add one under {cases}/")
    works = list(map(work_of, selection.lanes))  # bad input is reported before the long part
    return [_audited(work._replace(judge=work.job.judge(selection.project)), judge) for work in works]
