"""`lanes try`: a few cases, shown in full. It writes no results, and never opens a sealed holdout.

`lanes shrink` finds its case in the same way.
"""

import argparse
import re
from contextlib import closing
from difflib import get_close_matches
from heapq import nsmallest

from lanes.build.builder import Build
from lanes.build.measure import Work, measure, prepared
from lanes.cli.goals import spending
from lanes.cli.terminal import say, show
from lanes.errors import LanesError
from lanes.project import config
from lanes.project.selection import Job, Selection
from lanes.reports.writing import rows_in
from lanes.system import disk
from lanes.system.text import count
from lanes.types.lane import Case
from lanes.views import conversation


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be a whole number, 1 or more")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lane", metavar="LANE", help="a lane (its newest version) or LANE/VERSION")
    parser.add_argument("--runtime", metavar="R", help="which runtime (default: those that `doit` runs)")


def build_for(arguments: argparse.Namespace, *, is_a_look: bool = False) -> Build:
    variables = {"lane": arguments.lane} | ({} if arguments.runtime is None else {"runtime": arguments.runtime})
    if "," in arguments.lane:
        raise LanesError("give one lane at a time")
    return Build(config.find_root(), variables, is_a_look=is_a_look)


def _jobs(selection: Selection, lane: str) -> list[list[Job]]:
    """For each runtime, the splits that are not sealed: newest version first, and dev before public."""
    if not selection.pairs:
        raise LanesError(f'no chosen runtime has "{lane}" in its `lanes`; add it there, or give another --runtime')
    jobs = sorted(
        (job for job in selection.jobs if not job.private),
        key=lambda job: re.sub(r"\d+", lambda number: number[0].zfill(20), job.lane.id),
        reverse=True,
    )
    if not jobs:
        raise LanesError(f'"{lane}" has no cases that are not sealed; add a public split')
    return [found for runtime in selection.runtimes if (found := [job for job in jobs if job.runtime is runtime])]


def _spread(work: Work, limit: int) -> list[Case]:
    """One of each class or pattern before a second of any."""
    seen: dict[str | None, int] = {}

    def rank(case: Case) -> int:
        group = next(iter(work.lane.groups(case).values()), None)
        seen[group] = seen.get(group, 0) + 1
        return seen[group]

    return nsmallest(limit, work.cases, key=rank)


def _chosen(selection: Selection, jobs: list[Job], ids: list[str] | None, limit: int) -> list[Work]:
    """An id is tried wherever it stands, since splits and versions may each have a case of that name."""
    works, known = [], set[str]()
    for job in jobs if ids else (job for job in jobs if job.split != "holdout"):
        with prepared(selection.project, job) as work:
            chosen = [case for case in work.cases if case["id"] in ids] if ids else _spread(work, limit)
        if chosen and not ids:
            return [work.with_cases(chosen)]
        works += [work.with_cases(chosen)] if chosen else []
        known.update(case["id"] for case in work.cases)
    if not known:
        raise LanesError(f"{disk.shown(jobs[0].lane.path)} has no dev or public cases; add some")
    for id in (id for id in ids or () if id not in known):
        near = get_close_matches(id, known, n=1)
        remedy = f'did you mean "{near[0]}"?' if near else f'its ids are like "{min(known)}"'
        raise LanesError(f'there is no case "{id}" in a split that is not sealed; {remedy}')
    return works


def chosen_works(selection: Selection, lane: str, ids: list[str] | None, limit: int = 1) -> list[Work]:
    return [work for jobs in _jobs(selection, lane) for work in _chosen(selection, jobs, ids, limit)]


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)
    parser.add_argument("--limit", metavar="N", type=positive, default=3, help="how many cases (default: 3)")
    instead = "this case instead, from any split that is not sealed; may be repeated"
    parser.add_argument("--case", metavar="ID", action="append", help=instead)


def _try(work: Work, build: Build) -> bool:
    """Whether every conversation got its replies."""
    say(work.job.name, "bold")
    build.rest(keep=work.job.runtimes)
    rendered, (usage, *_) = measure(work._replace(baseline=None), build.ask)
    rows = list(rows_in(rendered.content))
    for row in rows:
        show(conversation.lines(row, whole=True))
    passed, errors = sum(row.passed for row in rows), sum(bool(row.error) for row in rows)
    outcome = f"{passed:,} of {count(len(rows), 'case')} passed"
    if errors:
        outcome += f", {count(errors, 'runtime error')}"
    say(f"{outcome}. {count(usage.asked, 'conversation')} asked, {usage.cached:,} cached.")
    return not errors and not rendered.report.judge_errors


def run(arguments: argparse.Namespace) -> int:
    build = build_for(arguments, is_a_look=True)
    works = chosen_works(build.selection, arguments.lane, arguments.case, arguments.limit)
    with build.locked(), closing(build):
        for runtime in build.selection.runtimes:
            build.forewarn(runtime, [work for work in works if work.job.runtime.name == runtime.name])
        answered = [_try(work, build) for work in works]
        show(spending(build))
    return 0 if all(answered) else 2
