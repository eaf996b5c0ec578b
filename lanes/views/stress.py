"""What `doit stress` prints."""

from collections.abc import Iterator
from itertools import groupby

from lanes.stress.running import Outcome
from lanes.stress.scores import ALPHA, MEASURES, Finding, Score, Stressed
from lanes.system.text import Line, count, wrap
from lanes.views import conversation

_LAYOUT = "  {:<13}{:>6}  {:<26}{:<26}{}"


def _cell(score: Score, *, is_public: bool) -> str:
    rate = "{:.2f} ({:.2f}-{:.2f})".format(*score.rate)
    return rate if is_public else f"{rate} vs {score.public.value:.2f}"


def _row(finding: Finding, *, is_public: bool = False) -> Line:
    cells = [_cell(finding.scores[measure], is_public=is_public) for measure in MEASURES]
    p = "" if is_public else f"{finding.p:.3f}" if finding.p >= 0.001 else "<.001"
    line = _LAYOUT.format(finding.trial.name, f"{finding.cases:,}", *cells, p)
    return Line(line.rstrip(), "red" if finding.fails else "")


def _table(it: Stressed) -> Iterator[Line]:
    part = f"{it.public.cases:,} of its " * (it.public.cases < it.of)
    yield Line(f"\n{it.runtime} on {it.lane}, {part}{count(it.of, 'public case')}", "bold")
    yield Line(_LAYOUT.format("", "cases", *MEASURES, "p"), "dim")
    yield _row(it.public, is_public=True)
    yield from (_row(finding) for finding in it.findings if finding.decides)
    if curves := [finding for finding in it.findings if finding.scores and not finding.decides]:
        yield Line("  These are curves, and never fail:", "dim")
        yield from map(_row, curves)
    for finding in (finding for finding in curves if finding.errors):
        yield Line(f"  {finding.trial.name}: {count(finding.errors, 'runtime error')}, counted as not right.", "yellow")
    for reason, skipped in groupby((it for it in it.findings if it.skipped), key=lambda finding: finding.skipped):
        yield Line(wrap(f"Skipped {', '.join(finding.trial.name for finding in skipped)}: {reason}.", "  "), "dim")


def details(outcome: Outcome) -> Iterator[Line]:
    for it in outcome.stressed:
        yield from _table(it)
        for trial in [finding.trial for finding in it.findings if finding.fails][:1]:
            yield Line(f"  A case that did better in public than with {trial.name}:")
            yield from conversation.lines(outcome.examples[it.runtime, it.lane, trial])
    if outcome.stressed:
        key = 'Each rate has its 95% interval. "vs" gives the rate on the public cases that those were made from.'
        yield Line("\n" + wrap(key), "dim")


def exit_code(outcome: Outcome) -> int:
    if not outcome.stressed or any(it.problems for it in outcome.stressed):
        return 2
    return int(any(it.fails for it in outcome.stressed))


def verdict(outcome: Outcome, seed: str) -> Iterator[Line]:
    for reason, names in outcome.skipped.items():
        yield Line(f"Skipped {', '.join(dict.fromkeys(names))}: {reason}.", "dim", folds=True)
    for it in outcome.stressed:
        name = f"{it.runtime}/{it.lane}"
        yield from (Line(f"{name}: {note}.", "yellow", folds=True) for note in it.notes)
        for finding in it.findings:
            falls = [
                f"{measure} went from {score.public.value:.3f} to {score.rate.value:.3f}"
                for measure, score in finding.scores.items()
                if score.fails
            ]
            if falls:
                yield Line(wrap(f"{name}, {finding.trial.name}: {', and '.join(falls)}", "FAIL ", "  "), "red")
        yield from (Line(f"{name}: {problem}", "error") for problem in it.problems)
    code = exit_code(outcome)
    text = (
        f"Stress passed with seed={seed}: no fall is beyond noise, at p <= {ALPHA}.",
        f"Stress failed with seed={seed}: a runtime does worse than on the public cases.",
        f"Stress cannot tell with seed={seed}." if outcome.stressed else "Stress found nothing to ask.",
    )[code]
    yield Line(text, "red" if code else "green", folds=True)
