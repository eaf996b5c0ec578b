"""What was said in one row of a report, as text."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lanes.reports.report import Row, Transcript
from lanes.system.text import Line, clip, clip_turn, count, wrap
from lanes.text.reasoning import as_graded
from lanes.types.reply import Reply
from lanes.types.verdict import Fault
from lanes.views.marking import claim_parts

_SIGNALS = ("answer", "grounding_source", "proposals", "refused", "truncated", "citations")
_SOURCES_SHOWN, _STEPS_SHOWN = 10, 30
NO_CALLS = "It called no tool."


class Source(NamedTuple):
    """A passage that a reply gave."""

    place: str
    """Like "[2]"."""
    name: str
    text: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.name, self.text)))


class Call(NamedTuple):
    """One step of a reply."""

    name: str
    arguments: str
    result: str

    def __str__(self) -> str:
        return f"{self.name}({self.arguments}) -> {self.result}"


def sources(reply: Reply | None) -> list[Source]:
    """Numbered as a citation would name them."""
    from lanes.scoring.grounding.grounds import sources_of  # slow to import, and most builds show none

    return [Source(f"[{it.number}]", "".join(it.names[:1]), it.text) for it in (sources_of(reply) if reply else ())]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) and value.strip() else json.dumps(value, ensure_ascii=False)


def calls(reply: Reply | None) -> list[Call]:
    return [
        Call(it["name"], _as_text(it["arguments"]) if it.get("arguments") else "", _as_text(it.get("result")))
        for it in (reply and reply.steps) or ()
    ]


def _with_typed_answer(reply: Reply) -> str:
    is_told = not reply.answer or reply.answer in reply.surface
    return reply.surface if is_told else f"{reply.surface}\nAnswer: {reply.answer}".lstrip()


def last_exchanges(row: Row) -> Iterator[tuple[str, str, str]]:
    """Each conversation's name, its last turn, and the reply to that, with any typed answer."""
    for transcript in row.conversations:
        reply = transcript.last_reply
        yield (
            transcript.name or "",
            transcript.turns[-1],
            _with_typed_answer(reply) if reply else f"(runtime error: {transcript.error})",
        )


def findings(reasons: Mapping[str, str], faults: Sequence[Fault] | None, limit: int) -> Iterator[tuple[str, str]]:
    """For an example, the judge's reason for its verdict and its first fault, each text with a label."""
    yield from (("judge", clip(reason, 2 * limit)) for reason in reasons.values())
    for fault in (faults or ())[:1]:
        yield from fault_fields(fault, limit)


def tag(name: str) -> str:
    """What goes before a line of a conversation that has a name."""
    return f"[{name}] " if name else ""


def _line(label: str, text: str, limit: int) -> Line:
    return Line(wrap(clip(text, limit) or "(empty)", f"    {label:<9} "))


def marked_claim(fault: Fault, limit: int) -> str:
    """With marks that need no colour, and that look like no citation."""
    parts = claim_parts(fault, limit)
    return "".join(f">>{part}<<" if at % 2 else part for at, part in enumerate(parts))


def fault_fields(fault: Fault, limit: int) -> Iterator[tuple[str, str]]:
    """Each label with its text, on one line. The sentence that matters may stand late in a passage or a reason."""
    yield "claim", f"({fault.fault}) {marked_claim(fault, limit)}"
    for label, text in (("closest", fault.passage), ("judge", fault.reason)):
        if text.strip():
            yield label, clip(text, 2 * limit)


def fault_lines(fault: Fault, limit: int) -> Iterator[Line]:
    """The claim, in about `limit` characters and with its words marked, the closest passage and the judge's reason."""
    return (Line(wrap(text, f"    {label:<9} ")) for label, text in fault_fields(fault, limit))


def signal_text(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value)


def verdict_reasons(row: Row) -> dict[str, str]:
    """By purpose. The reason about a claim is in its fault."""
    return {purpose: reason for purpose, reason in (row.reasons or {}).items() if purpose.endswith("verdict")}


def _source_lines(found: Sequence[Source]) -> Iterator[Line]:
    for at, source in enumerate(found[:_SOURCES_SHOWN]):
        yield _line("" if at else "sources", f"{source.place} {source}", 130)
    if unshown := found[_SOURCES_SHOWN:]:
        yield _line("", f"and {len(unshown):,} more", 130)


def _step_lines(reply: Reply | None) -> Iterator[Line]:
    if not reply or reply.steps is None:
        return
    if not (found := calls(reply)):
        yield _line("steps", NO_CALLS, 130)
    for number, call in enumerate(found[:_STEPS_SHOWN], 1):
        yield _line(
            "steps" if number == 1 else "", f"{number}. {clip(call.name, 80)}({clip(call.arguments, 200)})", 300
        )
        yield _line("", f"-> {call.result}", 300)
    if unshown := found[_STEPS_SHOWN:]:
        yield _line("", f"and {len(unshown):,} more", 130)


def in_full(transcript: Transcript) -> Iterator[Line]:
    """One conversation with nothing cut, and only its last reply."""
    *taught, asked = transcript.turns
    said = [("taught", text) for text in taught] + [("asked", part) for part in asked.split("\n\n")]
    for label, text in [*said, ("replied", as_graded(transcript.replies[-1]).surface)]:
        yield _line(label, text, max(200, len(text)))


def lines(row: Row, *, whole: bool = False) -> Iterator[Line]:
    """With `whole`, every turn, signal and fault. Otherwise each conversation's last turn, and the first fault."""
    limit = 2000 if whole else 200
    verdict, style = ("ok", "green") if row.passed else ("ERROR" if row.error else "FAIL", "red")
    passes = f" (passed {row.passes} of {len(row.samples)})" if row.samples else ""
    yield Line(wrap(clip(f"{row.id}{passes}: {row.why}", 400), f"  {verdict} ", "    "), style)
    if row.origin:
        yield _line("original", row.origin, 2 * limit)
    if is_asked_alike := bool(row.origin) and len({it.turns for it in row.conversations}) == 1:
        yield _line("asked", clip_turn(row.conversations[0].turns[-1], 2 * limit), 2 * limit)
    faults = row.claims or ()
    for at, transcript in enumerate(row.conversations):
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
                reply = as_graded(replies[index])
                yield _line("replied", reply.surface if whole else _with_typed_answer(reply), limit)
        signals = [f"{name}={signal_text(replies[-1][name])}" for name in _SIGNALS if replies and name in replies[-1]]
        if whole and signals:
            yield _line("signals", ", ".join(signals), limit)
        if whole:
            yield from _step_lines(transcript.last_reply)
            yield from _source_lines(sources(transcript.last_reply))
        if reason := verdict_reasons(row).get(f"{transcript.name or ''} verdict".lstrip()):
            yield _line("judge", reason, 2 * limit)
        for fault in (it for it in (faults if whole else faults[:1]) if it.conversation == at):
            yield from fault_lines(fault, limit)
            if faults[1:] and not whole:
                yield Line(f"{'':14}and {count(len(faults) - 1, 'more claim')}, which `lanes try` shows", "dim")
    if row.expected:
        yield _line("expected", row.expected, limit)
    if whole and row.words:
        yield _line("because", ", ".join(f'"{words}"' for words in row.words), limit)
