"""`doit report`: writes the three files that people and CI systems read. It asks nothing and builds nothing."""

from collections.abc import Iterator

from lanes.errors import LanesError
from lanes.pipeline import unfinished
from lanes.project.selection import Selection
from lanes.reports import ownership
from lanes.system import disk
from lanes.system.text import Line, wrap
from lanes.versions.outputs import VIEWS
from lanes.views import junit, page, summary
from lanes.views.survey import survey


def write(selection: Selection) -> Iterator[Line]:
    results = selection.project.results
    unfinished.withdraw_views(results)  # if this run fails, an earlier verdict must not pass for its own
    paths = [results / name for name in VIEWS]
    if foreign := [path for path in paths if ownership.is_foreign(results, path.name)]:
        raise LanesError("\n".join(map(ownership.in_the_way, foreign)))
    found = survey(selection)
    for path, chunks in zip(paths, (page.render(found), [junit.render(found)], [summary.render(found)]), strict=True):
        disk.publish(path, chunks)
    for problem in (*found.verdict.problems, *found.unreadable):
        yield Line(wrap(f"{problem.subject}: {problem.text}", " " * 9, "  ").lstrip(), "warning")
    style = "green" if found.tone == "pass" else "red"
    yield Line(f"{found.headline}. {found.counts}", style, folds=True)
    yield Line(f"Wrote {', '.join(map(disk.shown, paths))}.")
