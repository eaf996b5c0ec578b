"""`doit pin`: accepts reports as the evidence that `doit verify` holds later runs to."""

from collections.abc import Sequence
from typing import NamedTuple

from lanes.build.problems import Problem, empty_public, judge_errors, missing_cases, raise_any
from lanes.project import folders, git
from lanes.project.selection import Selection, report_name
from lanes.reports import pins, stored
from lanes.system import events
from lanes.system.text import count


class Pinned(NamedTuple):
    files: int
    changed: int
    retired: int
    unrepeatable: Sequence[str]
    """The runtimes that are not deterministic. Their next run would differ from any pin, so they get none."""


def pin(selection: Selection) -> Pinned:
    """The reports must have been built."""
    project = selection.project
    problems = missing_cases(selection, retiring=True)
    jobs = [job for job in selection.jobs if job.path.exists()]
    for job in jobs:
        report = stored.read(job.path)
        problems += empty_public(job, report.n)
        if report.errors and not job.locked:
            errors = count(report.errors, "runtime error")
            problems.append(Problem(job.name, f"it has {errors}, so nothing was pinned; run again to retry those"))
        problems += [] if job.locked else judge_errors(job, report.judge_errors)
    if not jobs and not problems:
        problems.append(Problem("pin", "the selection has no report; select a split that has cases"))
    raise_any(problems)

    before, lanes = pins.read(project.results), folders.lane_ids(project.layout)
    pairs = {(runtime.name, lane.id): lane for runtime, lane in selection.pairs}

    def is_retired(name: str, old: pins.Pin) -> bool:
        """Its report is gone, and no build would make it again."""
        lane = pairs.get((old.runtime, old.lane_id))
        if lane:
            wanted = old.split in lane.splits or old.split == "summary"
        else:
            selected = any(runtime.name == old.runtime for runtime in selection.runtimes)
            dropped = selected and selection.covers(old.lane_id)
            wanted = old.runtime in project.runtimes and old.lane_id in lanes and not dropped
        return not wanted and not (project.results / name).exists()

    digests = {name: old.sha256 for name, old in before.items() if not is_retired(name, old)}
    retired, chosen = len(before) - len(digests), {}
    for job in jobs:
        for name in (job.report, report_name(job.runtime.name, job.lane.id, "summary")):
            digest = stored.sha256(project.results / name) or ""
            if job.runtime.deterministic:
                chosen[name] = digest
            elif digests.get(name, digest) != digest:  # an earlier pin, which `sha256sum -c` would now fail on
                del digests[name]
    pins.write(project.results, digests | chosen)
    for text in git.ignored_evidence(project.layout, (path for job in jobs for path in (job.path, job.source))):
        events.warn(text)
    changed = sum(digests.get(name) != digest for name, digest in chosen.items())
    unrepeatable = dict.fromkeys(job.runtime.name for job in jobs if not job.runtime.deterministic)
    return Pinned(len(chosen), changed, retired, list(unrepeatable))
