"""`doit plan`: how many conversations a build would ask."""

from lanes.pipeline import gate
from lanes.pipeline.build import Build
from lanes.pipeline.measure import prepare
from lanes.pipeline.session import Mode, Session
from lanes.system.terminal import say
from lanes.system.text import count


def plan(build: Build) -> bool:
    gate.raise_any(gate.missing_cases(build.selection))
    jobs = build.selection.jobs
    width = max((len(job.name) for job in jobs), default=0)
    say(f"{'':{width}} {'cached':>9} {'to ask':>9}")
    all_cached = all_missing = 0
    for job in jobs:
        if job.locked:
            say(f"{job.name:{width}} sealed, and not rerun without its key")
            continue
        work = prepare(build.project, job)
        cached = missing = 0
        fresh = build.is_fresh(job)
        for runtime, replays in work.askings:
            private = Mode(cached=False, private=True)
            session = Session(runtime, build.observer, private) if job.private else build.session(runtime)
            for wanted in session.wanted(work.conversations(), replays):
                cached += wanted.cached + wanted.missing * fresh
                missing += wanted.missing * (not fresh)
        say(f"{job.name:{width}} {cached:9,} {missing:9,}")
        all_cached, all_missing = all_cached + cached, all_missing + missing
    say(f"{count(all_missing, 'conversation')} would be asked; {all_cached:,} cached. Replays and baselines count too.")
    return True
