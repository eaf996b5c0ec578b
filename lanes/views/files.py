"""`doit report`: writes the page, junit.xml for CI and summary.md for a pull request. It asks and builds nothing."""

from collections.abc import Iterator
from itertools import chain
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lanes.build import unfinished
from lanes.build.gate import Check
from lanes.errors import LanesError
from lanes.project.selection import Selection
from lanes.reports import ownership
from lanes.runtimes.versions.outputs import VIEWS
from lanes.system import disk
from lanes.system.text import Line, clip, clip_turn, count, wrap
from lanes.views import page, sides
from lanes.views.conversation import findings, last_exchanges, tag, verdict_reasons
from lanes.views.escaping import code, markdown, markdown_cell, markdown_sentences, xml
from lanes.views.figures import decisive_with_brackets
from lanes.views.lead import lead, of_text_only
from lanes.views.reports import LaneView, ReportView
from lanes.views.sides import Comparison
from lanes.views.survey import Survey, is_floor, survey

_TIME = "0"
"""Some readers of JUnit print NaN without a time, and a real one would make each run's bytes differ."""
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_ROOM = 60_000  # GitHub takes 65,536 characters in a comment
_MARKS = {"pass": "✅", "fail": "❌", "error": "⛔"}
_FLOORS = 3
_FLIPS = 5


def _examples(survey: Survey, check: Check) -> str:
    lines = [check.text]
    excerpt = survey.excerpts.get(check.job.name)
    for row in excerpt.examples.get(check.name, ()) if excerpt else ():
        lines += ["", clip(f"{row.id}: {row.why}", 400)]
        for name, asked, replied in last_exchanges(row):
            lines += [f"  {tag(name)}asked:   {clip_turn(asked, 400)}", f"  {tag(name)}replied: {clip(replied, 400)}"]
        lines += [f"  {label + ':':<8} {text}" for label, text in findings(verdict_reasons(row), row.claims, 400)]
    return "\n".join(lines)


def _junit(survey: Survey) -> bytes:
    """A suite for each gated report and a test for each threshold, so it fails where the gate does."""
    root, verdict = Element("testsuites", name="lanes", time=_TIME), survey.verdict
    suites: dict[str, Element] = {}

    def test(subject: str, name: str, result: str = "", message: str = "", detail: str = "") -> None:
        if subject not in suites:
            suites[subject] = SubElement(root, "testsuite", name=xml(subject), time=_TIME)
        case = SubElement(
            suites[subject], "testcase", classname=xml(subject.replace("/", ".")), name=xml(name), time=_TIME
        )
        if result:
            SubElement(case, result, message=xml(message)).text = xml(detail) or None

    for problem in verdict.problems:
        test(problem.subject, "measured", "error", f"could not measure: {problem.text}", problem.text)
    if not verdict.problems and not verdict.enforced:
        test("gate", "measured", "error", "the gate enforced nothing", verdict.last_line)
    for check in verdict.checks:
        if check.met is False:
            test(check.job.name, check.name, "failure", check.text, _examples(survey, check))
        else:
            test(check.job.name, check.name, "" if check.met else "skipped", check.text)
    for omission in verdict.omissions:
        test(omission.subject, "enforced", "skipped", omission.text)
    for element in (root, *suites.values()):
        for attribute, kind in _COUNTED.items():
            if element is not root or kind != "skipped":  # Jenkins's schema has no such total
                element.set(attribute, str(sum(1 for _ in element.iter(kind))))
    indent(root)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode").encode() + b"\n"


def _findings(survey: Survey) -> Iterator[str]:
    for problem in survey.verdict.problems:
        yield f"- **Could not measure** {markdown(problem.subject)}: {markdown(problem.text)}"
    for name, checks in survey.violations.items():
        floors = [check for check in checks if is_floor(check)]
        yield f"- **{'Unsure' if all(check.unsure for check in checks) else 'Failed'}** {markdown(name)}"
        yield from (f"  - {markdown(check.text)}" for check in checks[: len(checks) - len(floors) + _FLOORS])
        if len(floors) > _FLOORS:
            yield f"  - and {count(len(floors) - _FLOORS, 'more group')} below the floor"
        for _, row in survey.examples(name):
            yield f"  - For example {code(clip(row.id))}: {markdown(clip(row.why))}"
            for label, asked, replied in last_exchanges(row):
                yield f"    - {markdown(label) or 'asked'}: {code(clip_turn(asked))} → {code(clip(replied))}"
            yield from (
                f"    - {label}: {code(text)}" for label, text in findings(verdict_reasons(row), row.claims, 200)
            )
    for subject, text in survey.verdict.noise:
        yield f"- **Within noise** {markdown(subject)}: {markdown_sentences(text)}"
    for omission in survey.verdict.omissions:
        yield f"- **Not enforced** {markdown(omission.subject)}: {markdown(omission.text)}"
    for problem in survey.unreadable:
        yield f"- **Left out** {markdown(problem.subject)}: {markdown(problem.text)}"


def _against(comparison: Comparison) -> Iterator[str]:
    yield from (f"**{markdown_sentences(comparison.headline)}**", "")
    for change in comparison.changed:
        yield f"- {markdown(change.name)}: {markdown_sentences('; '.join(change.remarks))}"
        for flip in change.broke[:_FLIPS]:
            yield f"  - **Broke** {code(clip(flip.id))}: {markdown(clip(flip.why['after']))}"
            for it in flip.telling:
                yield f"    - {markdown(it.name) or 'asked'}: {code(clip_turn(it.asked))}"
                yield from (f"      - before: {code(clip(it.before))}", f"      - after: {code(clip(it.after))}")
            yield from (f"    - {label}: {code(text)}" for label, text in flip.findings(200))
    yield from ("", "---", "") if comparison.changed else ()


def _cell(view: ReportView, metric: str) -> str:
    text = decisive_with_brackets(view.report, metric).replace("<", "&lt;")
    return f"~~{text}~~" if view.is_out_of_date else f"**{text}** ❌" if metric in view.report.violated else text


def _lane(survey: Survey, lane: LaneView) -> Iterator[str]:
    main = [it for it in lane.views if it.split == "public"] or lane.views
    verdicts = (survey.standing(it)[1] + ("" if it.name in survey.gated else " (not gated)") for it in main)
    rows = [
        ["", "threshold", *(f"{markdown_cell(it.runtime)}, {it.split}" for it in main)],
        ["---"] * (2 + len(main)),
        ["verdict", "", *verdicts],
        ["cases (errors)", "", *(f"{it.report.n:,} ({it.report.errors:,})" for it in main)],
    ]
    for metric in lane.metrics:
        limit = main[0].threshold(metric)
        bound = f"{'≥' if limit.bound == 'min' else '≤'} {float(limit.value):g}" if limit else ""
        rows.append([markdown_cell(metric), bound, *(_cell(view, metric) for view in main)])
    yield from ("", f"### {markdown(lane.id)}", "", *(f"| {' | '.join(row)} |" for row in rows))
    others = [it for it in lane.views if it not in main and it.report.n]
    if notes := [f"{markdown(it.runtime)} {it.split} {survey.standing(it)[1]}" for it in others]:
        yield from ("", f"Never gated: {'; '.join(notes)}.")


def _summary(survey: Survey) -> bytes:
    """Its headline and totals come first, since they are how lanes knows the file for its own."""
    finding, next_step = map(markdown_sentences, lead(survey))
    lines = [f"## {_MARKS[survey.tone]} {survey.headline}", "", survey.verdict.totals(markdown), ""]
    lines += [finding, "", f"**Next:** {next_step}", ""]
    tables = (line for lane in survey.lanes for line in _lane(survey, lane))
    size = 0
    for line in chain(_against(survey.comparison) if survey.comparison else (), _findings(survey), tables):
        if (size := size + len(line.encode()) + 1) > _ROOM:
            lines += ["", "The rest is left out for length."]
            break
        lines.append(line)
    if text_only := of_text_only(survey.views):
        lines += ["", markdown_sentences(text_only)]
    lines += ["", "Brackets hold 95% intervals. `report.html` has the cases.", ""]
    return "\n".join(lines).encode()


def write(selection: Selection) -> Iterator[Line]:
    results = selection.project.results
    unfinished.withdraw_views(results)  # if this run fails, an earlier verdict must not pass for its own
    paths = [results / name for name in VIEWS]
    if foreign := [path for path in paths if ownership.is_foreign(results, path.name)]:
        raise LanesError("\n".join(map(ownership.in_the_way, foreign)))
    revision = selection.against
    comparison = sides.against(selection.project.layout, revision, selection.narrowed) if revision else None
    found = survey(selection, comparison)
    for path, chunks in zip(paths, (page.render(found), [_junit(found)], [_summary(found)]), strict=True):
        disk.publish(path, chunks)
    for problem in (*found.verdict.problems, *found.unreadable):
        yield Line(wrap(f"{problem.subject}: {problem.text}", " " * 9, "  ").lstrip(), "warning")
    if comparison:
        yield Line(comparison.headline, "" if comparison.tone == "none" else "yellow", folds=True)
    style = "green" if found.tone == "pass" else "red"
    yield Line(f"{found.headline}. {found.verdict.totals()}", style, folds=True)
    yield Line(f"Wrote {', '.join(map(disk.shown, paths))}.")
