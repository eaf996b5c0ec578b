"""`doit report`: writes the three files that people and CI systems read. It asks nothing and builds nothing."""

from lanes.project.selection import Selection
from lanes.system import disk
from lanes.system.terminal import say, warn
from lanes.system.text import wrap

FILES = ("report.html", "junit.xml", "summary.md")


def write(selection: Selection) -> None:
    from lanes.views import junit, page, summary
    from lanes.views.survey import survey

    paths = [selection.project.results / name for name in FILES]
    for path in paths:  # if this run fails, an earlier verdict must not pass for its own
        disk.remove(path)
    found = survey(selection)
    for path, chunks in zip(paths, (page.render(found), [junit.render(found)], [summary.render(found)]), strict=True):
        disk.publish(path, chunks)
    for problem in (*found.verdict.problems, *found.unreadable):
        warn(wrap(f"{problem.subject}: {problem.text}", " " * 9, "  ").lstrip())
    say(wrap(f"{found.headline}. {found.counts}"), {"pass": "green", "unsure": "yellow"}.get(found.tone, "red"))
    say(f"Wrote {', '.join(map(disk.shown, paths))}.")


def clean(selection: Selection, *, dry_run: bool) -> None:
    for path in (selection.project.results / name for name in FILES):
        if path.exists():
            if not dry_run:
                disk.remove(path)
            say(f"{'Would remove' if dry_run else 'Removed'} {disk.shown(path)}")
