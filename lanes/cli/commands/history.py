"""`lanes history`: each metric by commit, or the commits at which one case flipped."""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import structs

from lanes.build.status import Freshness
from lanes.cli.terminal import say, show
from lanes.errors import LanesError, suggest
from lanes.project import config
from lanes.system.text import Line, clip, count, wrap
from lanes.views import places, reports
from lanes.views.history import case, printing, timelines
from lanes.views.history.timelines import Stored, Timeline
from lanes.views.places import Place
from lanes.views.reports import ReportView


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lane", nargs="*", metavar="LANE", help="default: every lane")
    parser.add_argument("--case", metavar="ID", help="the commits at which this case flipped, with its replies")
    parser.add_argument("--runtime", action="append", metavar="NAME", help="only this runtime (commas for several)")
    parser.add_argument("--split", action="append", metavar="NAME", help="default: public, or any with --case")
    parser.add_argument("--limit", type=int, metavar="N", help="only the last N commits of each report")
    parser.add_argument("--json", action="store_true", help="print JSON, with the intervals")


def _chosen(here: Sequence[Place], known: Sequence[Stored], wanted: Mapping[str, Sequence[str]]) -> list[Place]:
    """Reports that are gone are shown only where none that is asked for is left."""
    ever = places.in_order({*here, *(it.place for it in known)})
    if not ever:
        raise LanesError("there is no report, here or in git; run `doit`, and commit the results")
    places.check_wanted(ever, wanted)
    if not (chosen := places.narrow(here, wanted) or places.narrow(ever, wanted)):
        raise LanesError("no report matches all of the lane, --runtime and --split; leave one out")
    return chosen


def _current(project: config.Project, chosen: Sequence[Place]) -> dict[str, ReportView]:
    views, freshness = {}, Freshness(project)
    for place in chosen:
        with suppress(LanesError):
            views[place.name] = reports.read(place, freshness)
    return views


def _doubts(chosen: Sequence[Place], current: Mapping[str, ReportView]) -> Iterator[str]:
    """Where the last row is not how things stand now."""
    unreadable = [place.name for place in chosen if place.name not in current and place.path.exists()]
    stale = [name for name, view in current.items() if view.is_out_of_date]
    for state, names in (("Unreadable", unreadable), ("Out of date", stale)):
        if names:
            yield f"{state} now: {', '.join(names)}. Run `doit`."


def _holding(id: str, found: Sequence[Timeline], current: Mapping[str, ReportView]) -> list[Timeline]:
    """What was sealed later is not shown from the commits before."""
    sealed = {it.place.name for it in found if any(point.report.sealed for point in it.points)}
    sealed |= {name for name, view in current.items() if view.withheld}
    if holding := [it for it in found if it.place.name not in sealed and any(point.row for point in it.points)]:
        return holding
    if sealed.issuperset(it.place.name for it in found) and sealed:
        raise LanesError("that split is sealed, so none of its cases is shown; leave out --case")
    ids = {row.id for name, view in current.items() if name not in sealed for row in view.rows()}
    hint = suggest(id, ids)
    remedy = "`lanes table --cases` lists the ids" if hint.startswith("use one of") and len(ids) > 10 else hint
    raise LanesError(f'no report has had a case "{clip(id, 80)}"{" that is not sealed" if sealed else ""}; {remedy}')


def run(arguments: argparse.Namespace) -> int:
    project, wanted, id = config.load(config.find_root()), places.wanted(arguments), arguments.case
    if arguments.limit is not None and arguments.limit < 1:
        raise LanesError(f"--limit is {arguments.limit}; give 1 or more")
    known, notes = timelines.versions(project.layout)
    here = places.in_folder(project.results)
    chosen = _chosen(here, known, wanted)
    if id is None and "split" not in wanted:
        chosen = places.narrow(chosen, {"split": ["public"]}) or chosen
    known = [it for it in known if it.place in chosen]
    if arguments.limit and len(newest := timelines.newest(known, arguments.limit)) < len(known):
        notes.append(f"--limit left out {count(len(known) - len(newest), 'older report')}.")
        known = newest
    found, left_out = timelines.read(project.layout, chosen, known, id)
    current = _current(project, chosen)
    notes += [*left_out, *_doubts(chosen, current)]
    if not found:
        raise LanesError(" ".join(["no report could be read.", *notes]))
    values: list[dict[str, Any]]
    if id is None:
        values = list(map(printing.table_as_json, found)) if arguments.json else []
        parts = list(map(printing.table, found))
        parts.append(iter([Line(wrap(printing.legend(found)), "dim")]))
    else:
        stories = [(it, list(case.events(it.points))) for it in _holding(id, found, current)]
        values = [printing.story_as_json(*it) for it in stories]
        parts = [printing.story(timeline, id, events) for timeline, events in stories]
    if arguments.json:
        say(json.dumps({"format": 1, "notes": notes, "reports": values}, indent=1, default=structs.asdict))
        return 0
    for number, lines in enumerate(parts):
        show([Line(), *lines] if number else lines)
    show(Line(wrap(note), "yellow") for note in notes)
    return 0
