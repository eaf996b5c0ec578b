"""The cases that the page holds, as its script takes them: chosen in one pass over a report, within a fixed size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from lanes.english import is_question
from lanes.reports.report import Row, StoredReply, Transcript, floor_name
from lanes.reports.stored import DamagedReport
from lanes.system.text import clip
from lanes.types.lane import COINCIDENCE, Metric
from lanes.types.verdict import UNSURE, Fault
from lanes.views.conversation import NO_CALLS, calls, signal_text, sources, verdict_reasons
from lanes.views.marking import Span, around, claim_parts, first_spans, spans_in_reply
from lanes.views.reports import LaneView, ReportView

ROOM = 32_000_000
"""Bytes of cases in one page."""

_EXAMPLES = 3
_FLAKY = 40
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


def _outcome(row: Row) -> str:
    return "error" if row.error else "pass" if row.passed else UNSURE if row.verdict == UNSURE else "fail"


def _sample(row: Row) -> list[Any]:
    said = ((it.last_reply.surface, row.faults_of(at)) for at, it in enumerate(row.conversations) if it.last_reply)
    return [_outcome(row), _cut(row.why), [around(it, telling_spans(it, row, faults), 400) for it, faults in said]]


def _packed(row: Row, against: Sequence[str]) -> bytes:
    """The fields that list.js unpacks."""
    texts = map(_cut, (row.id, row.why, row.expected))
    conversations = [_conversation(row, at) for at in range(len(row.conversations))]
    conversations[-1][3].update({name: f"{check:g}" for name, check in row.checks.items() if type(check) is float})
    groups = [f"{grouping}={name}" for grouping, name in row.groups.items()]
    known = {"by": row.by, "judge": row.judge, "reasons": verdict_reasons(row), "hasUnsureClaim": row.has_unsure_claim}
    more: dict[str, object] = {name: it for name, it in known.items() if it}
    if row.origin:
        more |= {"origin": _cut(row.origin), "edits": [_cut(it.edit or "") for it in row.conversations]}
    if row.samples:
        more["samples"] = list(map(_sample, row.each_sample()))
    fields = [_outcome(row), *texts, groups, against, list(map(_cut, row.words)), conversations]
    return embedded([*fields, more] if more else fields)


def embedded(value: Any) -> bytes:
    """As JSON that cannot end the element that holds it."""
    exact = bytes(memoryview(orjson.dumps(value)))  # orjson leaves kilobytes of spare room in what it returns
    return exact.replace(b"<", b"\\u003c")


@dataclass
class Excerpt:
    failing: list[bytes] = field(default_factory=list)
    passing: list[bytes] = field(default_factory=list)
    failures: int = 0
    """In the whole report."""
    size: int = 0
    examples: dict[str, list[Row]] = field(default_factory=dict)
    """For each metric and floor, the first cases that count against it."""
    flaky: list[tuple[str, int]] = field(default_factory=list)
    """The first cases that passed in only some of their samples, and in how many."""


def _excerpt(view: ReportView, metrics: Iterable[Metric], room: int) -> Excerpt:
    excerpt, full = Excerpt(), False
    judged = [
        metric._replace(threshold=view.threshold(metric.name)) for metric in metrics if metric.name != COINCIDENCE
    ]
    for row in view.rows():
        against = {
            metric.name: sample
            for sample in row.each_sample()
            for metric in judged
            if metric.counts_against(sample.checks.get(metric.name))
        }
        excerpt.failures += not row.passed
        if row.is_flaky and len(excerpt.flaky) < _FLAKY:
            excerpt.flaky.append((row.id, row.passes or 0))
        for name, sample in against.items():
            floors = (floor_name(name, *group) for group in row.groups.items())
            for threshold in (name, *filter(view.report.thresholds.__contains__, floors)):
                if len(examples := excerpt.examples.setdefault(threshold, [])) < _EXAMPLES:
                    examples.append(sample)
        if full and (row.passed or not excerpt.passing):
            continue
        kept = excerpt.passing if row.passed else excerpt.failing
        kept.append(_packed(row, list(against)))
        excerpt.size += len(kept[-1])
        while excerpt.size > room:  # a failing case takes the place of passing ones
            excerpt.size -= len((excerpt.passing or excerpt.failing).pop())
            full = True
    return excerpt


def excerpt_all(lanes: Sequence[LaneView]) -> tuple[dict[str, Excerpt], dict[str, str]]:
    """Also what is wrong with each damaged report. Small reports leave their unused share to large ones."""
    excerpts, damaged, room = {}, {}, ROOM
    metrics = {lane.id: lane.metrics.values() for lane in lanes}
    views = sorted((view for lane in lanes for view in lane.views), key=lambda it: (it.path.stat().st_size, it.name))
    for done, view in enumerate(views):
        try:
            excerpts[view.name] = _excerpt(view, metrics[view.lane], room // (len(views) - done))
            room -= excerpts[view.name].size
        except DamagedReport as error:
            damaged[view.name] = str(error)
    return excerpts, damaged
