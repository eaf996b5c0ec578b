"""`lanes shrink`: the smallest conversation that still fails in the same way."""

import argparse
from contextlib import closing
from itertools import count as numbers

from lanes.build.builder import Build
from lanes.build.measure import Work
from lanes.build.stress.shrinking import Shrinker, Shrunk
from lanes.cases import appending, loading
from lanes.cli.commands.try_cases import add_arguments, build_for, chosen_works, positive
from lanes.cli.goals import spending
from lanes.cli.terminal import say, show
from lanes.errors import LanesError
from lanes.system.disk import shown
from lanes.system.text import count, wrap
from lanes.types.lane import Case
from lanes.views import conversation

_MAX_CALLS = 200
_TRIES = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)
    add = parser.add_argument
    add("--case", metavar="ID", required=True, help="a failing twin, or an unanswerable question with a context")
    most = f"the most conversations to ask (default: {_MAX_CALLS})"
    add("--max-calls", metavar="N", type=positive, default=_MAX_CALLS, help=most)
    add("--save", action="store_true", help="add what is left to the dev split")


def _show(shrunk: Shrunk, tries: int) -> None:
    often = f" (in {shrunk.times} of {tries} tries)" if tries > 1 else ""
    say(wrap(shrunk.fault + often, "  FAIL ", "    "), "red")
    say(f"    {shrunk.after} of {count(shrunk.before, shrunk.noun)} left:", "dim")
    show(conversation.in_full(shrunk.row.conversations[shrunk.at]))


def _save(work: Work, case: Case) -> None:
    folder, lane = work.job.lane, work.lane
    path = folder.splits.get("dev", folder.path / "dev.jsonl")
    there = list(loading.load(path, lane.schema)) if "dev" in folder.splits else []
    if same := [it["id"] for it in there if lane.conversations(it) == lane.conversations(case)]:
        say(f'{shown(path)} already has it, as "{same[0]}".')
        return
    taken = {it["id"] for it in there}
    ids = (f"{case['id']}-shrunk-{n}" if n > 1 else f"{case['id']}-shrunk" for n in numbers(1))
    id = next(id for id in ids if id not in taken)
    appending.append(path, case | {"id": id}, lane.schema)
    say(f'Added "{id}" to {shown(path)}.')


def _shrink(build: Build, work: Work, arguments: argparse.Namespace) -> bool:
    """Whether the case fails."""
    if work.job.runtime.kind == "recorded":
        raise LanesError(f"{work.job.runtime.name} is a file of replies, and cannot be asked; give another --runtime")
    if arguments.save and work.job.split == "holdout":
        raise LanesError("the case is in the holdout, and --save would give it away; leave that out")
    tries = 1 if work.job.runtime.deterministic else max(_TRIES, work.job.runtime.samples)
    shrinker = Shrinker(build, work, tries, arguments.max_calls)
    if not (found := shrinker.shrink()):
        return False
    say(f"{work.job.name}, {arguments.case}", "bold")
    for shrunk in found:
        _show(shrunk, tries)
    asked = f"Asked {count(shrinker.examiner.asked, 'conversation')}."
    if shrinker.is_cut_short:
        say(wrap(f"{asked} It stopped at --max-calls, so more may go; run it again to carry on."), "yellow")
    elif shrinker.errors:
        errors = count(shrinker.errors, "try", "tries")
        say(wrap(f"{asked} {errors} had a runtime error, so more may go; a second run asks those again."), "yellow")
    else:
        say(wrap(f"{asked} No further {found[0].noun} can go."))
    if arguments.save:
        _save(work, shrinker.case)
    return True


def run(arguments: argparse.Namespace) -> int:
    build = build_for(arguments)
    build.takes_last_replies = True  # the failure that the report shows is the one to shrink
    works = chosen_works(build.selection, arguments.lane, [arguments.case])
    with build.locked(), closing(build):
        try:
            fails = any(_shrink(build, work, arguments) for work in works)
        finally:
            show(spending(build))
    if not fails:
        raise LanesError(
            f'the replies to "{arguments.case}" are right, so there is nothing to shrink; '
            "`lanes try` shows whether it fails on a signal, a replay or a review"
        )
    return 0
