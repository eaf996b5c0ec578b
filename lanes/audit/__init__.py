"""`doit audit`: mutation testing for lanes. A pass means something only if these cheats cannot get one."""

from collections.abc import Iterator

from lanes.audit.trials import Trial, cheat_trial, cheats_for, reference_trial
from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.errors import LanesError
from lanes.project.config import Project
from lanes.project.folders import LaneFolder
from lanes.project.resolve import lane_of
from lanes.project.selection import Selection
from lanes.scoring.catalog import BUILT_IN
from lanes.system.disk import shown
from lanes.system.terminal import say
from lanes.system.text import clip, count, wrap
from lanes.types.lane import Lane


def audit(project: Project, selection: Selection) -> bool:
    """Prints who passes each selected lane's public split. Asks none of the project's runtimes, and writes nothing."""
    if "public" not in selection.splits:
        raise LanesError("nothing was audited: only the public split is gated, so leave out split=")
    if not selection.lanes:
        raise LanesError(f"nothing was audited: there is no lane; add one under {shown(project.root / 'cases')}/")
    loaded = [(folder, *_load(folder)) for folder in selection.lanes]  # bad input is reported before the long part
    faults = [fault for folder, lane, cases in loaded for fault in _audit_lane(folder, lane, cases)]
    for fault in faults:
        say(wrap(fault, rest="  "), "red")
    excused = sum(bool(lane.known_holes) for _, lane, _ in loaded)
    outcome = f"Audit {'failed' if faults else 'passed'}: {count(len(loaded), 'lane')}, {excused} with known holes."
    say(outcome, "red" if faults else "green")
    return not faults


def _load(folder: LaneFolder) -> tuple[Lane, Cases]:
    lane, path = lane_of(folder), folder.splits.get("public")
    if path is None or not (cases := loading.load(path, lane.schema)):
        raise LanesError(f"{shown(folder.path)}: the public split is missing or empty; add cases to public.jsonl")
    return lane, cases


def _audit_lane(folder: LaneFolder, lane: Lane, cases: Cases) -> Iterator[str]:
    """Prints the lane's table, and yields what is wrong."""
    say(wrap(f"{folder.id}, {count(len(cases), 'public case')}"), "bold")
    reference = reference_trial(lane, cases)
    _row("the reference runtime", reference, "passes")
    if not reference.passed and folder.id in BUILT_IN:
        yield f"{folder.id}: the reference runtime fails it; `doit runtime=reference` shows on which cases"
    through = []
    for name, cheat in cheats_for(lane, cases).items():
        trial = cheat_trial(lane, cases, cheat)
        _row(name, trial, "GETS THROUGH", "yellow" if lane.known_holes else "red")
        through += [name] * trial.passed
    if lane.known_holes:
        say(wrap(f"Known holes: {lane.known_holes}.", "  "))
    elif through:
        remedy = "add cases that they get wrong, or tighten its thresholds"
        yield f"{folder.id}: {count(len(through), 'cheat')} got through ({'; '.join(through)}); {remedy}"
    say()


def _row(name: str, trial: Trial, if_passed: str, style: str = "") -> None:
    verdict = if_passed if trial.passed else clip(f"fails {trial.stopped_by}", 50)
    say(f"  {name:<28}{verdict}", style if trial.passed else "")
