"""One case as the page's script takes it, with each text cut to a size."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from lanes.english import is_question
from lanes.reports import outcomes
from lanes.reports.report import Row, StoredReply, Transcript
from lanes.system.text import clip
from lanes.types.verdict import Fault
from lanes.views.conversation import NO_CALLS, calls, signal_text, sources, verdict_reasons
from lanes.views.marking import Span, around, claim_parts, first_spans, spans_in_reply
from lanes.views.ranking import RankedCase, RankedSample

_LONGEST = 4000
_MOST_SOURCES = 40
_SIGNALS = ("answer", "walk_surface", "grounding_source", "proposals", "refused", "truncated", "citations")


def _cut(text: str, spans: Iterable[Span] = (), limit: int = _LONGEST) -> str:
    return around(text, spans, limit, " [{:,} more in the report] ")


def telling_spans(reply: str, row: Row, faults: Iterable[Fault]) -> Iterator[Span]:
    """What a cut must keep of a reply: the words at fault, and then those that decided its verdict."""
    yield from (span for fault in faults for span in spans_in_reply(reply, fault)[:1])
    yield from first_spans(reply, row.words)


def _cut_turn(turn: str) -> str:
    """Its question is at its end."""
    half, over = _LONGEST // 2, len(turn) - _LONGEST
    return turn if over <= 0 else f"{turn[:half]} [{over:,} more in the report] {turn[-half:]}"


def _difference(first: StoredReply, again: StoredReply) -> str:
    name = next(name for name in ("surface", *first, *again) if first.get(name) != again.get(name))
    one, other = (str(it.get(name, "(none)")) for it in (first, again))
    same = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))
    start = max(0, same - 100)
    one, other = (("…" if start else "") + it[start : start + 400] for it in (one, other))
    return f"The replay differed here, in {'its text' if name == 'surface' else name}.\nFirst: {one}\nThen: {other}"


def _remarks(row: Row, transcript: Transcript) -> Iterator[tuple[int, str]]:
    """At the turn that shows each."""
    replies = transcript.replies
    if row.checks.get("replay_determinism") is False:
        pairs = enumerate(zip(replies, transcript.replay or (), strict=False))
        yield from [(at, _difference(first, again)) for at, (first, again) in pairs if first != again][:3]
    if row.checks.get("premises_stored_rate") is False:
        for at, reply in enumerate(replies[:-1]):
            if not reply.get("proposals") and not is_question(transcript.turns[at]):
                yield at, "This premise was not stored."


def _sources(transcript: Transcript, faults: Sequence[Fault]) -> list[tuple[str, str, str]]:
    """They share the room of one text, and keep the passages that are closest to its faults."""
    found = sources(transcript.last_reply)
    shown, closest = found[:_MOST_SOURCES], [fault.passage for fault in faults]
    sizes = [len(it.text) for it in shown]
    limit = _LONGEST if sum(sizes) <= _LONGEST else _LONGEST // len(shown)
    packed = [(it.place, clip(it.name), _cut(it.text, first_spans(it.text, closest), limit)) for it in shown]
    rest = [("", "", f"[{len(found) - len(shown):,} more in the report]")] if len(found) > len(shown) else []
    return packed + rest


def _steps(transcript: Transcript, faults: Sequence[Fault]) -> list[tuple[str, str, str]]:
    """Their arguments and results share the room of two texts."""
    found = calls(transcript.last_reply)
    shown, closest = found[:_MOST_SOURCES], [fault.passage for fault in faults]
    size = sum(len(it.arguments) + len(it.result) for it in shown)
    limit = _LONGEST if size <= 2 * _LONGEST else _LONGEST // len(shown)
    packed = [
        (clip(it.name), _cut(it.arguments, (), limit), _cut(it.result, first_spans(it.result, closest), limit))
        for it in shown
    ]
    rest = [(f"[{len(found) - len(shown):,} more in the report]", "", "")] if len(found) > len(shown) else []
    return packed + rest


def _claim(fault: Fault, reply: str) -> list[Any]:
    return [fault.fault, claim_parts(fault, _LONGEST), fault.passage, fault.reason, spans_in_reply(reply, fault)]


def _conversation(row: Row, at: int) -> list[Any]:
    transcript, faults = row.conversations[at], row.faults_of(at)
    last = transcript.replies[-1] if transcript.replies else {}
    notes: dict[str, object] = {name: _cut(signal_text(last[name])) for name in _SIGNALS if last.get(name)}
    if last.get("sources"):
        notes["sources"] = _sources(transcript, faults)
    if last.get("steps") is not None:
        notes["[steps]"] = _steps(transcript, faults) or NO_CALLS  # a scorer may have a number named "steps"
    if transcript.baseline:
        notes["baseline"] = _cut(transcript.baseline[-1]["surface"])
    if transcript.error is not None:
        notes["runtime error"] = transcript.error
    surfaces = [_cut(it.surface, telling_spans(it.surface, row, faults)) for it in transcript.graded()]
    packed = [transcript.name or "", list(map(_cut_turn, transcript.turns)), surfaces, notes]
    if row.passed and not faults:
        return packed
    return [*packed, list(_remarks(row, transcript)), [_claim(fault, surfaces[-1]) for fault in faults]]


def _in_full(sample: RankedSample) -> tuple[list[str], list[Any], dict[str, object]]:
    """Its deciding words, its conversations, and what else is known of it."""
    row = sample.row
    conversations = [_conversation(row, at) for at in range(len(row.conversations))]
    for name, check in row.checks.items():
        if type(check) is float:
            conversations[-1][3][name] = f"{check:g}"
    twins = None if row.passed else outcomes.of_twins(row)
    known = {"by": row.by, "judge": row.judge, "reasons": verdict_reasons(row), "twins": twins}
    return list(map(_cut, row.words)), conversations, {name: it for name, it in known.items() if it}


def _in_brief(sample: RankedSample) -> list[Any]:
    row, twins = sample.row, outcomes.of_twins(sample.row)
    replies = [
        [twins.get(it.name or "", ""), around(said, telling_spans(said, row, row.faults_of(at)), 400)]
        for at, it in enumerate(row.conversations)
        for said in [it.last_reply.surface if it.last_reply else "(no reply)"]
    ]
    return [sample.outcome, _cut(row.why), replies]


def _of_samples(case: RankedCase) -> dict[str, object]:
    """Beside the worst, only those that some filter shows are held in full."""
    by_metric, by_outcome = (
        {name: it.number for name, it in shown.items() if it is not case.worst}
        for shown in (case.by_metric, case.by_outcome)
    )
    return {
        "samples": list(map(_in_brief, case.samples)),
        "worst": case.worst.number,
        "byMetric": by_metric,
        "byOutcome": by_outcome,
        "others": {str(at): _in_full(case.samples[at]) for at in sorted({*by_metric.values(), *by_outcome.values()})},
        "varies": case.varies,
    }


def packed(case: RankedCase) -> bytes:
    """The fields that list.js unpacks."""
    row, worst = case.row, case.worst
    words, conversations, more = _in_full(worst)
    if len(case.by_outcome) > 1:
        more["outcomes"] = sorted(case.by_outcome)
    if row.has_unsure_claim:
        more["hasUnsureClaim"] = True
    if row.origin:
        more |= {"origin": _cut(row.origin), "edits": [_cut(it.edit or "") for it in row.conversations]}
    if row.samples:
        more |= _of_samples(case)
    groups = [f"{grouping}={name}" for grouping, name in row.groups.items()]
    texts = map(_cut, (row.id, worst.row.why, row.expected))
    fields = [worst.outcome, *texts, groups, list(case.by_metric), words, conversations]
    return embedded([*fields, more] if more else fields)


def embedded(value: Any) -> bytes:
    """As JSON that cannot end the element that holds it."""
    exact = bytes(memoryview(orjson.dumps(value)))  # orjson leaves kilobytes of spare room in what it returns
    return exact.replace(b"<", b"\\u003c")
