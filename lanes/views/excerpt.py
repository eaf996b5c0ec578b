"""The cases that the page holds, as its script takes them: chosen in one pass over a report, within a fixed size."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from lanes.english import is_question
from lanes.reports.report import Row, StoredReply, Transcript, floor_name
from lanes.reports.stored import DamagedReport
from lanes.types.lane import COINCIDENCE, Metric
from lanes.types.reply import from_stored
from lanes.types.verdict import UNSURE
from lanes.views.reports import LaneView, ReportView

ROOM = 32_000_000
"""Bytes of cases in one page."""

_EXAMPLES = 3
_FLAKY = 40
_LONGEST = 4000
_MOST_WINDOWS = 6
_SIGNALS = ("answer", "walk_surface", "grounding_source", "proposals", "refused", "truncated")


def around(text: str, words: Sequence[str], limit: int, gap: str = " … ") -> str:
    """About `limit` characters: the start, and what stands around each of `words`. `gap` may count what it hides."""
    if len(text) <= limit:
        return text
    patterns = (r"\s+".join(map(re.escape, phrase[:200].split())) for phrase in dict.fromkeys(words) if phrase.strip())
    found = (re.search(rf"(?i)(?<!\w){it}(?!\w)", text) or re.search(f"(?i){it}", text) for it in patterns)
    spans = sorted(match.span() for match in found if match)[:_MOST_WINDOWS]
    if all(end <= limit for _, end in spans):
        spans = []
    share = limit // (1 + len(spans))
    parts, shown = [text[:share]], share
    for start, end in spans:
        begin, stop = max(shown, start - share // 2), max(shown, min(len(text), end + share // 2))
        parts += [gap.format(begin - shown) if begin > shown else "", text[begin:stop]]
        shown = stop
    return "".join([*parts, gap.format(len(text) - shown).rstrip() if shown < len(text) else ""])


def _cut(text: str, words: Sequence[str] = ()) -> str:
    return around(text, words, _LONGEST, " [{:,} more in the report] ")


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


def _faults(row: Row, transcript: Transcript) -> Iterator[tuple[int, str]]:
    """At the turn that shows each."""
    replies = transcript.replies
    if row.checks.get("replay_determinism") is False:
        pairs = enumerate(zip(replies, transcript.replay or (), strict=False))
        yield from [(at, _difference(first, again)) for at, (first, again) in pairs if first != again][:3]
    if row.checks.get("premises_stored_rate") is False:
        for at, reply in enumerate(replies[:-1]):
            if not reply.get("proposals") and not is_question(transcript.turns[at]):
                yield at, "This premise was not stored."


def _conversation(row: Row, transcript: Transcript) -> list[Any]:
    replies = transcript.replies
    last = replies[-1] if replies else {}
    notes = {name: _cut(str(last[name])) for name in _SIGNALS if last.get(name)}
    if last.get("sources"):
        notes["sources"] = _cut("\n\n".join(from_stored(last).passages))
    if transcript.baseline:
        notes["baseline"] = _cut(transcript.baseline[-1]["surface"])
    if transcript.error is not None:
        notes["runtime error"] = transcript.error
    surfaces = [_cut(reply.surface, row.words) for reply in transcript.graded()]
    packed = [transcript.name or "", list(map(_cut_turn, transcript.turns)), surfaces, notes]
    return packed if row.passed else [*packed, list(_faults(row, transcript))]


def _outcome(row: Row) -> str:
    return "error" if row.error else "pass" if row.passed else UNSURE if row.verdict == UNSURE else "fail"


def _sample(row: Row) -> list[Any]:
    replies = filter(None, (it.last_reply for it in row.conversations))
    return [_outcome(row), _cut(row.why), [around(it.surface, row.words, 400) for it in replies]]


def _packed(row: Row, against: Sequence[str]) -> bytes:
    """The fields that list.js unpacks."""
    texts = map(_cut, (row.id, row.why, row.expected))
    conversations = [_conversation(row, transcript) for transcript in row.conversations]
    conversations[-1][3].update({name: f"{check:g}" for name, check in row.checks.items() if type(check) is float})
    groups = [f"{grouping}={name}" for grouping, name in row.groups.items()]
    more: dict[str, object] = {name: it for name, it in (("by", row.by), ("judge", row.judge)) if it}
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
