"""`lanes try`: a few cases, shown in full. It writes no results."""

import argparse
from contextlib import closing

from lanes.commands import choosing
from lanes.goals import spending
from lanes.pipeline.build import Build
from lanes.pipeline.measure import Work, measure
from lanes.reports.writing import rows_in
from lanes.system.text import count
from lanes.terminal import say, show
from lanes.views import conversation


def configure(parser: argparse.ArgumentParser) -> None:
    choosing.add_arguments(parser)
    parser.add_argument("--limit", metavar="N", type=choosing.positive, default=3, help="how many cases (default: 3)")
    parser.add_argument(
        "--case",
        metavar="ID",
        action="append",
        help="this case instead, from any split that is not sealed; may be repeated",
    )


def _try(work: Work, build: Build) -> bool:
    """Whether every conversation got its replies."""
    say(work.job.name, "bold")
    build.rest(keep=work.job.runtimes)
    rendered, (usage, *_) = measure(work._replace(baseline=None), build.ask)
    rows = list(rows_in(rendered.content))
    for row in rows:
        show(conversation.lines(row, whole=True))
    passed, errors = sum(bool(row.passed) for row in rows), sum(bool(row.error) for row in rows)
    outcome = f"{passed:,} of {count(len(rows), 'case')} passed" + f", {count(errors, 'runtime error')}" * bool(errors)
    say(f"{outcome}. {count(usage.asked, 'conversation')} asked, {usage.cached:,} cached.")
    return not errors and not rendered.report.judge_errors


def run(arguments: argparse.Namespace) -> int:
    build = choosing.build_for(arguments, is_a_look=True)
    works = choosing.works(build.selection, arguments.lane, arguments.case, arguments.limit)
    with build.locked(), closing(build):
        for runtime in build.selection.runtimes:
            build.forewarn(runtime, [work for work in works if work.job.runtime.name == runtime.name])
        answered = [_try(work, build) for work in works]
        show(spending(build))
    return 0 if all(answered) else 2
