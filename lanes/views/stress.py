"""What `doit stress` prints."""

from collections.abc import Iterator
from itertools import groupby

from lanes.build.stress.running import StressResult
from lanes.build.stress.scores import ALPHA, INVENTED, RIGHT, Finding, Stressed
from lanes.system.text import Line, count, wrap
from lanes.views import conversation
from lanes.views.figures import figure, with_range

_LAYOUT = "  {:<13}{:>6}  {:<18} {:<6} {:<18} {:<6} {}"


def _row(finding: Finding, *, is_public: bool = False) -> Line:
    cells = []
    for it in finding.scores.values():
        cells += [with_range(it.rate), "" if is_public else figure(it.public)]
    p = "" if is_public else f"{finding.p:.3f}" if finding.p >= 0.001 else "<.001"
    line = _LAYOUT.format(finding.trial.name, f"{finding.cases:,}", *cells, p)
    return Line(line.rstrip(), "red" if finding.fails else "")


def _table(it: Stressed) -> Iterator[Line]:
    part = f"{it.public.cases:,} of its " if it.public.cases < it.of else ""
    yield Line(f"\n{it.runtime} on {it.lane}, {part}{count(it.of, 'public case')}", "bold")
    yield Line(_LAYOUT.format("", "cases", RIGHT, "vs", INVENTED, "vs", "p"), "dim")
    yield _row(it.public, is_public=True)
    yield from (_row(finding) for finding in it.findings if finding.decides)
    if curves := [finding for finding in it.findings if finding.scores and not finding.decides]:
        yield Line("  These are curves, and never fail:", "dim")
        yield from map(_row, curves)
    for finding in (finding for finding in curves if finding.errors):
        yield Line(f"  {finding.trial.name}: {count(finding.errors, 'runtime error')}, counted as not right.", "yellow")
    for reason, skipped in groupby((it for it in it.findings if it.skipped), key=lambda finding: finding.skipped):
        yield Line(wrap(f"Skipped {', '.join(finding.trial.name for finding in skipped)}: {reason}.", "  "), "dim")


def details(result: StressResult) -> Iterator[Line]:
    for it in result.stressed:
        yield from _table(it)
        for trial in [finding.trial for finding in it.findings if finding.fails][:1]:
            yield Line(f"  A case that did better in public than with {trial.name}:")
            yield from conversation.lines(result.examples[it.runtime, it.lane, trial])
    if result.stressed:
        key = 'Each rate has its 95% interval. "vs" gives the rate on the public cases that those were made from.'
        yield Line("\n" + wrap(key), "dim")


def verdict(result: StressResult, seed: str) -> Iterator[Line]:
    for reason, names in result.skipped.items():
        yield Line(f"Skipped {', '.join(dict.fromkeys(names))}: {reason}.", "dim", folds=True)
    for it in result.stressed:
        name = f"{it.runtime}/{it.lane}"
        yield from (Line(f"{name}: {note}.", "yellow", folds=True) for note in it.notes)
        for finding in it.findings:
            falls = [
                f"{measure} went from {figure(score.public)} to {figure(score.rate)}"
                for measure, score in finding.scores.items()
                if score.fails
            ]
            if falls:
                yield Line(wrap(f"{name}, {finding.trial.name}: {', and '.join(falls)}", "FAIL ", "  "), "red")
        yield from (Line(f"{name}: {problem}", "error") for problem in it.problems)
    code = result.exit_code
    text = (
        f"Stress passed with seed={seed}: no fall is beyond noise, at p <= {ALPHA}.",
        f"Stress failed with seed={seed}: a runtime does worse than on the public cases.",
        f"Stress cannot tell with seed={seed}." if result.stressed else "Stress found nothing to ask.",
    )[code]
    yield Line(text, "red" if code else "green", folds=True)
