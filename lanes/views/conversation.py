"""One row of a report, for the terminal."""

from collections.abc import Iterator

from lanes.grading.reasoning import as_graded
from lanes.reports.report import Row, Transcript
from lanes.system.text import Line, clip, clip_turn, wrap

_SIGNALS = ("answer", "grounding_source", "proposals", "refused", "truncated")


def _line(label: str, text: str, limit: int) -> Line:
    return Line(wrap(clip(text, limit) or "(empty)", f"    {label:<9} "))


def transcript(record: Transcript) -> Iterator[Line]:
    """One conversation with nothing cut, and only its last reply."""
    *taught, asked = record.turns
    said = [("taught", text) for text in taught] + [("asked", part) for part in asked.split("\n\n")]
    for label, text in [*said, ("replied", as_graded(record.replies[-1]).surface)]:
        yield _line(label, text, max(200, len(text)))


def lines(row: Row, *, whole: bool = False) -> Iterator[Line]:
    """With `whole`, every turn and signal. Otherwise only each conversation's last turn."""
    limit = 2000 if whole else 200
    verdict, style = ("ok", "green") if row.passed else ("ERROR" if row.error else "FAIL", "red")
    passes = f" (passed {row.passes} of {len(row.samples)})" if row.samples else ""
    yield Line(wrap(clip(f"{row.id}{passes}: {row.why}", 400), f"  {verdict} ", "    "), style)
    for record in row.conversations:
        if record.name:
            yield Line(f"    [{record.name}]", "dim")
        turns, replies = record.turns, record.replies
        if not whole and len(turns) > 1:
            yield _line("taught", " ".join(turns[:-1]), 2 * limit)
        for index in range(0 if whole else len(turns) - 1, len(turns)):
            last = index == len(turns) - 1
            yield _line("asked" if last else "said", clip_turn(turns[index], limit), limit)
            if replies and (last or replies[index]["surface"]):
                yield _line("replied", as_graded(replies[index]).surface, limit)
        signals = [f"{name}={replies[-1][name]}" for name in _SIGNALS if replies and name in replies[-1]]
        if whole and signals:
            yield _line("signals", ", ".join(signals), limit)
    if row.expected:
        yield _line("expected", row.expected, limit)
    if whole and row.words:
        yield _line("because", ", ".join(f'"{words}"' for words in row.words), limit)
