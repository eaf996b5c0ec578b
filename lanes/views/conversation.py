"""What was said in one row of a report, as text."""

from collections.abc import Iterator

from lanes.reports.report import Row, Transcript
from lanes.system.text import Line, clip, clip_turn, wrap
from lanes.text.reasoning import as_graded

_SIGNALS = ("answer", "grounding_source", "proposals", "refused", "truncated")


def last_exchanges(row: Row) -> Iterator[tuple[str, str, str]]:
    """Each conversation's name, its last turn, and the reply to that."""
    for transcript in row.conversations:
        reply = transcript.last_reply
        yield (
            transcript.name or "",
            transcript.turns[-1],
            reply.surface if reply else f"(runtime error: {transcript.error})",
        )


def tag(name: str) -> str:
    """What goes before a line of a conversation that has a name."""
    return f"[{name}] " if name else ""


def _line(label: str, text: str, limit: int) -> Line:
    return Line(wrap(clip(text, limit) or "(empty)", f"    {label:<9} "))


def in_full(transcript: Transcript) -> Iterator[Line]:
    """One conversation with nothing cut, and only its last reply."""
    *taught, asked = transcript.turns
    said = [("taught", text) for text in taught] + [("asked", part) for part in asked.split("\n\n")]
    for label, text in [*said, ("replied", as_graded(transcript.replies[-1]).surface)]:
        yield _line(label, text, max(200, len(text)))


def lines(row: Row, *, whole: bool = False) -> Iterator[Line]:
    """With `whole`, every turn and signal. Otherwise only each conversation's last turn."""
    limit = 2000 if whole else 200
    verdict, style = ("ok", "green") if row.passed else ("ERROR" if row.error else "FAIL", "red")
    passes = f" (passed {row.passes} of {len(row.samples)})" if row.samples else ""
    yield Line(wrap(clip(f"{row.id}{passes}: {row.why}", 400), f"  {verdict} ", "    "), style)
    if row.origin:
        yield _line("original", row.origin, 2 * limit)
    if is_asked_alike := bool(row.origin) and len({it.turns for it in row.conversations}) == 1:
        yield _line("asked", clip_turn(row.conversations[0].turns[-1], 2 * limit), 2 * limit)
    for transcript in row.conversations:
        if transcript.name:
            yield Line(f"    [{transcript.name}]", "dim")
        if transcript.edit:
            yield _line("edition", transcript.edit, 2 * limit)
        turns, replies = transcript.turns, transcript.replies
        if not whole and len(turns) > 1:
            yield _line("taught", " ".join(turns[:-1]), 2 * limit)
        for index in range(0 if whole else len(turns) - 1, len(turns)):
            last = index == len(turns) - 1
            if not is_asked_alike:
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
