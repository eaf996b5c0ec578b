"""`lanes diff` for a terminal or a CI log."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from lanes.reports.report import rate
from lanes.system.text import Line, clip, clip_turn, count, wrap
from lanes.views.changes import LEVEL, Change, MetricChange, exit_code, is_worse
from lanes.views.conversation import tag
from lanes.views.figures import columns
from lanes.views.pairing import Flip, FlippedReply

_SOURCES_SHOWN = 2


def _row(name: str, it: MetricChange) -> list[str]:
    rates = ["-" if value is None else rate(value) for value in (it.before, it.after)]
    if it.p is None or not (it.worse or it.better):
        return [clip(name, 40), *rates, "", "", "", ""]
    p, reading = it.p, "noise?" if it.is_noise else "worse" if is_worse(it) else "better"
    if it.corrected_p is not None and reading != "better":
        p, reading = it.corrected_p, "worse" if it.beyond_noise else "noise?"
    return [clip(name, 40), *rates, f"{it.worse:,}", f"{it.better:,}", "<0.001" if p < 0.001 else f"{p:.3f}", reading]


def _table(metrics: Mapping[str, MetricChange]) -> Iterator[Line]:
    rows = [["", "before", "after", "worse", "better", "p", ""], *(_row(*item) for item in metrics.items())]
    widths, gap = columns(rows)
    for name, *cells in rows:
        line = gap.join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        yield Line(line.rstrip(), {"worse": "red", "better": "green"}.get(cells[-1], "" if name else "dim"))


def _exchange(it: FlippedReply) -> Iterator[tuple[str, str]]:
    yield "asked", clip(tag(it.name) + clip_turn(it.asked, 180))
    replies = {"both": it.after} if it.before == it.after else {"before": it.before, "after": it.after}
    yield from ((label, clip(reply)) for label, reply in replies.items())
    for label, sources in (("lost", it.lost), ("gained", it.gained)):
        yield from ((label, clip(source, 130)) for source in sources[:_SOURCES_SHOWN])
        if unshown := sources[_SOURCES_SHOWN:]:
            yield label, f"and {count(len(unshown), 'more source')}"


def flip_lines(flip: Flip, *, is_mended: bool) -> Iterator[Line]:
    """What stands under the line that names it."""
    fields = [field for it in flip.telling for field in _exchange(it)]
    if is_mended:
        fields.append(("was", clip(flip.why["before"], 400)))
    for name, text in (*fields, *flip.findings(200)):
        yield Line(wrap(text or "(empty)", f"    {name:<8}"))


def _flips(label: str, style: str, flips: Sequence[Flip], total: int) -> Iterator[Line]:
    for flip in flips:
        yield Line(wrap(clip(f"{flip.id}: {flip.why['after']}", 400), f"  {label} ", "    "), style)
        yield from flip_lines(flip, is_mended=label == "mended")
    if total > len(flips):
        yield Line(
            f"  {count(total - len(flips), 'more case' if flips else 'case')} {label.lower()}; --limit shows more.",
            "dim",
        )


def _change(change: Change) -> Iterator[Line]:
    names = " -> ".join(dict.fromkeys(filter(None, (change.before, change.after))))
    yield Line("\n" + wrap(names, "", "  "), "bold")
    if any(change.cases.values()):
        counts = [f"{change.cases[name]:,} {name}" for name in ("added", "removed", "edited") if change.cases[name]]
        yield Line(wrap(", ".join([f"{count(change.cases['paired'], 'case')} paired", *counts]), "  "))
    for note in change.notes:
        yield Line(wrap(note, "  ", "    "), "yellow")
    if change.metrics:
        yield from _table(change.metrics)
    yield from _flips("BROKE", "red", change.broke, change.cases["broke"])
    yield from _flips("mended", "green", change.mended, change.cases["mended"])
    for label, texts in (("Regression", change.regressions), ("Could not compare", change.problems)):
        if texts:
            yield Line(wrap(f"{label}: {'; '.join(texts)}.", "  ", "    "), "red")


def _sensitivity(changes: Sequence[Change]) -> Iterator[Line]:
    yield Line("The smallest worsening that it could have seen, four times in five:")
    for change in changes:
        sizes = [
            f"{clip(name, 40)} {rate(it.smallest_visible) if it.smallest_visible else 'unknown'}"
            for name, it in change.metrics.items()
            if it.paired
        ]
        yield Line(wrap(f"{change.after}: {', '.join(sizes)}", "  ", "    "))


def _legend(alpha: float | None) -> str:
    if alpha:
        test = "For a worsening, p is of a one-sided paired test over clusters, corrected for the number of metrics"
    else:
        test = "p is McNemar's exact test, by clusters where there are any, or for a mean the paired t test"
    noise = f'"noise?" marks a change that chance could explain (p >= {alpha or LEVEL:g})'
    return f"worse and better count paired cases. {test}, and {noise}."


def lines(
    before: str, after: str, changes: Sequence[Change], counted: Collection[str], alpha: float | None
) -> Iterator[Line]:
    yield Line(wrap(f"Before: {before}. After: {after}."))
    unchanged = [change for change in changes if change.is_unchanged]
    for change in changes:
        if not change.is_unchanged:
            yield from _change(change)
    yield Line()
    if any(it.worse or it.better for change in changes for it in change.metrics.values()):
        yield Line(wrap(_legend(alpha)), "dim")
    if alpha and (tested := [change for change in changes if change.split in counted and change.cases["paired"]]):
        yield from _sensitivity(tested)
    noted: dict[str, list[str]] = {}
    for change in unchanged:
        for note in change.notes:
            noted.setdefault(note, []).append(str(change.after))
    for note, names in noted.items():
        which = ", ".join(names) if len(names) < 5 else count(len(names), "report")
        yield Line(wrap(f"{which}: {note}.", "", "  "), "yellow")
    code = exit_code(changes, counted)
    splits = " and ".join(counted)
    if any(change.regressions for change in changes if change.split in counted):
        text = f"Regression in {splits}{', and not all of it could be compared' if code == 2 else ''}."
    elif code:
        text = f"Could not compare all of {splits}."
    else:
        text = f"No regression in {splits}{' beyond noise' if alpha else ''}."
    text += f" {sum(bool(change.metrics) for change in unchanged):,} of {count(len(changes), 'report')} unchanged."
    if others := dict.fromkeys(it.split for it in changes if it.split not in counted and it.regressions):
        text += f" Worse in {' and '.join(others)}, which only --split makes count."
    yield Line(wrap(text), "red" if code else "green")
