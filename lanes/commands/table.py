"""`lanes table`: the reports on disk, for a paper or a spreadsheet."""

import argparse
from dataclasses import replace
from itertools import islice

from lanes.errors import LanesError
from lanes.pipeline.status import Freshness, State
from lanes.project import config
from lanes.project.selection import check_known
from lanes.system.disk import shown
from lanes.terminal import say, warn
from lanes.views import costs, narrowing, tables
from lanes.views.metrics import by_lane, metrics_of
from lanes.views.reports import ReportView, checked, places
from lanes.views.table_formats import FORMATS

_LINES_AT_ONCE = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="md", help="default: md")
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--by", metavar="GROUPING", help="a row for each group, as in --by pattern")
    shape.add_argument("--cases", action="store_true", help="a row for each case")
    shape.add_argument("--cost", action="store_true", help="tokens, cost and latency, even where only latency is known")
    narrowing.add_options(parser)


def _chosen(project: config.Project, arguments: argparse.Namespace) -> list[ReportView]:
    on_disk, wanted = places(project.results), narrowing.wanted(arguments)
    if not on_disk:
        raise LanesError(f"there is no report under {shown(project.results)}/; `doit` builds them")
    narrowing.check(on_disk, wanted)
    found = [place.read() for place in narrowing.narrow(on_disk, wanted)]
    if not found:
        raise LanesError("no report matches all of --runtime, --lane and --split; leave one out")
    if arguments.by is not None:
        check_known("grouping", [arguments.by], {name for report in found for name in report.head.groups})
        found = [report for report in found if arguments.by in report.head.groups]
    freshness = Freshness(project)
    return [checked(report, freshness) for report in found]


def run(arguments: argparse.Namespace) -> int:
    project = config.load(config.find_root())
    lanes = by_lane(_chosen(project, arguments))
    metrics = {lane: metrics_of(project.layout, together).names for lane, together in lanes.items()}
    whole = arguments.format == "csv"  # a spreadsheet takes one table, and a reader one for each lane
    bills, priced = costs.bills(project), {name for name, runtime in project.runtimes.items() if runtime.price}
    reports = (report for together in lanes.values() for report in together)
    is_metered = any(it.runtime in priced or costs.bill_of(it, bills).is_metered for it in reports)
    for number, ids in enumerate([list(lanes)] if whole else [[id] for id in lanes]):
        found = [report for id in ids for report in lanes[id]]
        names = list(dict.fromkeys(name for id in ids for name in metrics[id]))
        for report in found:
            if report.state is State.OUT_OF_DATE:
                warn(f"{report.name} is {report.note}; `doit` builds it again")
            elif report.withheld and arguments.cases:
                rerun = ", not rerun" if report.state is State.NOT_RERUN else ""
                warn(f"{report.name} is sealed{rerun}, and has no cases to list")
        table = (
            tables.of_cases(found, names)
            if arguments.cases
            else tables.of_rates(found, names, arguments.by, lane=whole)
        )
        if arguments.cost or (is_metered and arguments.by is None and not arguments.cases):
            table = replace(table, bills=[costs.bill_of(report, bills) for report in found])
        if number:
            say()
        lines = FORMATS[arguments.format](table, ids[0])
        while some := list(islice(lines, _LINES_AT_ONCE)):
            say("\n".join(some))
    return 0
