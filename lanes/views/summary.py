"""results/summary.md, for a pull request or a CI job's summary."""

from collections.abc import Iterator, Sequence
from itertools import chain

from lanes.pipeline.status import State
from lanes.system.text import clip, clip_turn, count
from lanes.views.escaping import code, markdown, markdown_cell
from lanes.views.metrics import by_lane, with_interval
from lanes.views.reports import ReportView, last_exchanges
from lanes.views.survey import Survey, is_floor

_ROOM = 60_000  # GitHub takes 65,536 characters in a comment
_MARKS = {"pass": "✅", "fail": "❌", "error": "⛔"}
_FLOORS = 3


def _findings(survey: Survey) -> Iterator[str]:
    for problem in survey.verdict.problems:
        yield f"- **Could not measure** {markdown(problem.subject)}: {markdown(problem.text)}"
    for name, checks in survey.violations.items():
        floors = [check for check in checks if is_floor(check)]
        yield f"- **Failed** {markdown(name)}"
        yield from (f"  - {markdown(check.text)}" for check in checks[: len(checks) - len(floors) + _FLOORS])
        if len(floors) > _FLOORS:
            yield f"  - and {count(len(floors) - _FLOORS, 'more group')} below the floor"
        if row := survey.example(name):
            yield f"  - For example {code(clip(row.id))}: {markdown(clip(row.why))}"
            for label, asked, replied in last_exchanges(row):
                yield f"    - {markdown(label) or 'asked'}: {code(clip_turn(asked))} → {code(clip(replied))}"
    for subject, text in survey.verdict.noise:
        yield f"- **Within noise** {markdown(subject)}: {markdown(text)}"
    for omission in survey.verdict.omissions:
        yield f"- **Not enforced** {markdown(omission.subject)}: {markdown(omission.text)}"
    for problem in survey.unreadable:
        yield f"- **Left out** {markdown(problem.subject)}: {markdown(problem.text)}"


def _cell(report: ReportView, metric: str) -> str:
    text = with_interval(report.estimate(metric)).replace("<", "&lt;")
    failed = metric in report.head.violated
    return f"~~{text}~~" if report.state is State.OUT_OF_DATE else f"**{text}** ❌" if failed else text


def _lane(survey: Survey, lane: str, reports: Sequence[ReportView]) -> Iterator[str]:
    main = [it for it in reports if it.split == "public"] or reports
    rows = [
        ["", "threshold", *(f"{markdown_cell(it.runtime)}, {it.split}" for it in main)],
        ["---"] * (2 + len(main)),
        ["verdict", "", *(survey.standing(it)[1] + " (not gated)" * (it.name not in survey.gated) for it in main)],
        ["cases (errors)", "", *(f"{it.head.n:,} ({it.head.errors:,})" for it in main)],
    ]
    for metric in survey.metrics[lane].names:
        limit = main[0].threshold(metric)
        bound = f"{'≥' if limit.bound == 'min' else '≤'} {float(limit.value):g}" if limit else ""
        rows.append([markdown_cell(metric), bound, *(_cell(report, metric) for report in main)])
    yield from ("", f"### {markdown(lane)}", "", *(f"| {' | '.join(row)} |" for row in rows))
    others = [it for it in reports if it not in main and it.head.n]
    if notes := [f"{markdown(it.runtime)} {it.split} {survey.standing(it)[1]}" for it in others]:
        yield from ("", f"Never gated: {'; '.join(notes)}.")


def render(survey: Survey) -> bytes:
    lines = [f"## {_MARKS[survey.tone]} {survey.headline}", ""]
    lines += [survey.verdict.totals(markdown), ""]
    tables = (line for lane, reports in by_lane(survey.reports).items() for line in _lane(survey, lane, reports))
    size = 0
    for line in chain(_findings(survey), tables):
        if (size := size + len(line.encode()) + 1) > _ROOM:
            lines += ["", "The rest is left out for length."]
            break
        lines.append(line)
    lines += ["", "Brackets hold 95% intervals. `report.html` has the cases.", ""]
    return "\n".join(lines).encode()
