"""`doit report`: writes the three files that people and CI systems read. It asks nothing and builds nothing."""

from collections.abc import Iterator

from lanes.project.config import VIEWS
from lanes.project.selection import Selection
from lanes.system import disk
from lanes.system.text import Line, wrap
from lanes.views import junit, page, summary
from lanes.views.survey import survey


def write(selection: Selection) -> Iterator[Line]:
    paths = [selection.project.results / name for name in VIEWS]
    for path in paths:  # if this run fails, an earlier verdict must not pass for its own
        disk.remove(path)
    found = survey(selection)
    for path, chunks in zip(paths, (page.render(found), [junit.render(found)], [summary.render(found)]), strict=True):
        disk.publish(path, chunks)
    for problem in (*found.verdict.problems, *found.unreadable):
        yield Line(wrap(f"{problem.subject}: {problem.text}", " " * 9, "  ").lstrip(), "warning")
    yield Line(wrap(f"{found.headline}. {found.counts}"), {"pass": "green", "unsure": "yellow"}.get(found.tone, "red"))
    yield Line(f"Wrote {', '.join(map(disk.shown, paths))}.")
