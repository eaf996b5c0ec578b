"""`doit audit`: mutation testing for lanes. A pass means something only if these cheats cannot get one."""

from collections.abc import Iterator
from typing import NamedTuple

from lanes.audit.trials import Trial, cheat_trial, cheats_for, reference_trial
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
        through = [name for name, trial in self.cheats.items() if trial.passed]
        if through and not self.known_holes:
            remedy = "add cases that they get wrong, or tighten its thresholds"
            yield f"{self.lane}: {count(len(through), 'cheat')} got through ({'; '.join(through)}); {remedy}"


def work_of(folder: LaneFolder) -> Work:
    lane, path = lane_of(folder), folder.splits.get("public")
    if path is None or not (cases := loading.load(path, lane.schema)):
        raise LanesError(f"{shown(folder.path)}: the public split is missing or empty; add cases to public.jsonl")
    return Work(Job(REFERENCE, folder, "public", path), lane, cases)


def _audited(work: Work) -> Audited:
    cheats = {name: cheat_trial(work, cheat) for name, cheat in cheats_for(work).items()}
    return Audited(work.job.lane.id, len(work.cases), work.lane.known_holes, reference_trial(work), cheats)


def audit(selection: Selection) -> list[Audited]:
    """Asks none of the project's runtimes, and writes nothing."""
    if "public" not in selection.splits:
        raise LanesError("nothing was audited: only the public split is gated, so leave out split=")
    if not selection.lanes:
        cases = shown(selection.project.root / "cases")
        raise LanesError(f"nothing was audited: there is no lane; add one under {cases}/")
    works = list(map(work_of, selection.lanes))  # bad input is reported before the long part
    return list(map(_audited, works))
