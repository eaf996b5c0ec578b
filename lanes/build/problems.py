"""What keeps a selection from being measured. The gate, `pin`, `plan` and `verify` all stop for these."""

from collections.abc import Sequence
from typing import NamedTuple

from lanes.errors import LanesError
from lanes.project import folders
from lanes.project.selection import Job, Selection
from lanes.reports import ownership, pins
from lanes.system.disk import shown
from lanes.system.text import count


class Problem(NamedTuple):
    """Why something could not be measured."""

    subject: str
    text: str


def missing_cases(selection: Selection, *, retiring: bool = False) -> list[Problem]:
    """Lanes that would drop out of the evidence without a word.

    With `retiring`, a pinned lane may be gone if its reports are gone too.
    """
    project, runtimes = selection.project, {runtime.name for runtime in selection.runtimes}
    present, cases = folders.lane_ids(project.layout), shown(project.layout.cases)
    gone = {
        pin.lane_id: f"{shown(project.results / pin.runtime / pin.lane_id)}_*"
        for name, pin in pins.read(project.results).items()
        if pin.runtime in runtimes and selection.covers(pin.lane_id) and pin.lane_id not in present
        if not retiring or (project.results / name).exists()
    }
    retire = "restore them or, to retire the lane, delete {} and run `doit pin`"
    problems = [
        Problem(id, f"it is pinned, but {cases}/{id}/ is gone; {retire.format(reports)}")
        for id, reports in gone.items()
    ]
    for runtime in (runtime for runtime in selection.runtimes if not runtime.deterministic):  # it has no pins
        for path in sorted((project.results / runtime.name).glob("*/*_public.json")):
            id = f"{path.parent.name}/{path.name.removesuffix('_public.json')}"
            is_ours = not ownership.foreign_reports(project.results, runtime.name, id)
            if selection.covers(id) and id not in present and id not in gone and is_ours:
                reports = f"{shown(project.results / runtime.name / id)}_*"
                problems.append(Problem(id, f"it has reports, but {cases}/{id}/ is gone; {retire.format(reports)}"))
    remedy = "add it to `lanes` in the runtime's settings, or leave it out here"
    problems += [Problem(word, f"no selected runtime is run on it; {remedy}") for word in selection.never_run]
    if not selection.pairs and not problems:
        remedy = "see `lanes` in its settings" if selection.lanes else f"add one under {cases}/, as `lanes init` does"
        problems.append(Problem(", ".join(sorted(runtimes)), f"there is no lane to run it on; {remedy}"))
    if "public" in selection.splits:
        lacking = {lane.id for _, lane in selection.pairs if "public" not in lane.splits}
        problems += [Problem(id, f"it has no public split; add {cases}/{id}/public.jsonl") for id in sorted(lacking)]
    return problems


def empty_public(job: Job, cases: int) -> list[Problem]:
    empty = job.split == "public" and not cases
    return [Problem(job.name, f"{shown(job.source)} has no cases; add some")] if empty else []


def judge_errors(job: Job, cases: int) -> list[Problem]:
    text = f"the judge failed on {count(cases, 'case')}; reask=none asks it only those again"
    return [Problem(job.name, text)] if cases else []


def raise_any(problems: Sequence[Problem]) -> None:
    if problems:
        raise LanesError("\n".join(f"{problem.subject}: {problem.text}" for problem in problems))
