"""`lanes table`: the reports on disk, for a paper or a spreadsheet."""

import argparse
from itertools import islice

from lanes.build.status import Freshness, State
from lanes.cli.terminal import say, warn
from lanes.errors import LanesError
from lanes.project import config
from lanes.project.selection import check_known
from lanes.system.disk import shown
from lanes.views import costs, places, reports
from lanes.views.reports import ReportView
from lanes.views.table_formats import FORMATS, of_cases, of_rates

_LINES_AT_ONCE = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="md", help="default: md")
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--by", metavar="GROUPING", help="a row for each group, as in --by pattern")
    shape.add_argument("--cases", action="store_true", help="a row for each case")
    shape.add_argument("--cost", action="store_true", help="tokens, cost and latency, even where only latency is known")
    places.add_options(parser)


def _chosen(project: config.Project, arguments: argparse.Namespace) -> list[ReportView]:
    on_disk, wanted, freshness = places.in_folder(project.results), places.wanted(arguments), Freshness(project)
    if not on_disk:
        raise LanesError(f"there is no report under {shown(project.results)}/; `doit` builds them")
    places.check_wanted(on_disk, wanted)
    views = [reports.read(place, freshness) for place in places.narrow(on_disk, wanted)]
    if not views:
        raise LanesError("no report matches all of --runtime, --lane and --split; leave one out")
    if arguments.by is None:
        return views
    check_known("grouping", [arguments.by], {name for view in views for name in view.report.groups})
    return [view for view in views if arguments.by in view.report.groups]


def run(arguments: argparse.Namespace) -> int:
    project = config.load(config.find_root())
    chosen = _chosen(project, arguments)
    lanes, bills = reports.by_lane(project.layout, chosen), costs.bills(project)
    is_csv = arguments.format == "csv"  # a spreadsheet takes one table, and a reader one for each lane
    priced = {name for name, runtime in project.runtimes.items() if runtime.price}
    is_metered = any(view.runtime in priced or costs.bill_of(view, bills).is_metered for view in chosen)
    for number, together in enumerate([lanes] if is_csv else [[lane] for lane in lanes]):
        views = [view for lane in together for view in lane.views]
        metrics = list(dict.fromkeys(name for lane in together for name in lane.metrics))
        for view in views:
            if view.is_out_of_date:
                warn(f"{view.name} is {view.note}; `doit` builds it again")
            elif view.withheld and arguments.cases:
                rerun = ", not rerun" if view.state is State.NOT_RERUN else ""
                warn(f"{view.name} is sealed{rerun}, and has no cases to list")
        by = arguments.by or ""
        table = of_cases(views, metrics) if arguments.cases else of_rates(views, metrics, by, lane=is_csv)
        if arguments.cost or (is_metered and not by and not arguments.cases):
            table = table._replace(bills=[costs.bill_of(view, bills) for view in views])
        if number:
            say()
        lines = FORMATS[arguments.format](table, together[0].id)
        while some := list(islice(lines, _LINES_AT_ONCE)):
            say("\n".join(some))
    return 0
