"""Holds each file of replies against all the cases: which rows no case uses, and which two cases would share."""

from collections.abc import Iterator
from contextlib import suppress

from lanes.asking.recording import Recording, folded
from lanes.build import exporting
from lanes.build.measure import prepared
from lanes.build.omissions import Omission
from lanes.build.problems import Problem
from lanes.errors import LanesError
from lanes.project import folders
from lanes.project.config import Project
from lanes.project.selection import Job
from lanes.runtimes.worker.exchange import one_message
from lanes.system.text import clip, count
from lanes.types.runtime import Runtime


def _uses(project: Project, job: Job, recording: Recording) -> list[tuple[str, int, str]]:
    """For each row that a conversation takes: where it is, the conversation's hash, and a name to show for that."""
    with prepared(project, job) as work:
        return [
            (row.where, hash(folded(one_message(it.turns))), job.place if job.private else clip(label.full_id, 100))
            for label, it in exporting.of_cases(job.place, work.lane, work.cases)
            if not isinstance(rows := recording.find(label, it.turns, it.edition), str)
            for row in rows
        ]


def _all_uses(project: Project, runtime: Runtime, recording: Recording) -> Iterator[tuple[str, int, str]]:
    """Whatever the command selects: a row that was meant for one lane must not be scored in another."""
    for id in (id for id in folders.lane_ids(project.layout) if runtime.runs(id)):
        with suppress(LanesError):  # a lane that is not selected may be broken
            lane = folders.load(project.layout, id)
            for job in (Job(runtime, lane, split, path) for split, path in lane.splits.items()):
                yield from () if job.locked else _uses(project, job, recording)


def survey(project: Project, runtime: Runtime) -> tuple[list[Problem], list[Omission]]:
    try:
        recording = Recording(runtime, project.root)
    except LanesError as error:
        return [Problem(runtime.name, str(error))], []
    first: dict[str, tuple[int, str]] = {}
    shared: dict[str, str] = {}
    for where, conversation, name in _all_uses(project, runtime, recording):
        if first.setdefault(where, (conversation, name))[0] != conversation:
            shared.setdefault(where, f"{where} fits both {first[where][1]} and {name}, which ask different things")
    problems, omissions = [], []
    if shared:
        others = f" (so do {count(len(shared) - 1, 'other row')})" if len(shared) > 1 else ""
        remedy = "give each its own row, with such a full id, as `lanes export` does"
        problems.append(Problem(recording.name, f"{next(iter(shared.values()))}{others}; {remedy}"))
    if unused := [row.where for row in recording.rows if row.where not in first]:
        text = f"{len(unused):,} of {count(len(recording.rows), 'row')} unused, starting with {unused[0]}"
        omissions.append(Omission(recording.name, text, f"{count(len(unused), 'unused row')} of {recording.name}"))
    return problems, omissions
