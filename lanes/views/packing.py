"""One row of a report as the page's script takes it: its evidence, within a fixed size."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from lanes.english import is_question
from lanes.grading.reasoning import as_graded
from lanes.reports.report import Row, StoredReply, Transcript
from lanes.types.verdict import UNSURE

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
        parts += [gap.format(begin - shown) * (begin > shown), text[begin:stop]]
        shown = stop
    return "".join([*parts, gap.format(len(text) - shown).rstrip() * (shown < len(text))])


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
    one, other = ("…" * bool(start) + it[start : start + 400] for it in (one, other))
    return f"The replay differed here, in {'its text' if name == 'surface' else name}.\nFirst: {one}\nThen: {other}"


def _faults(row: Row, record: Transcript) -> Iterator[tuple[int, str]]:
    """At the turn that shows each."""
    replies = record.replies
    if row.checks.get("replay_determinism") is False:
        pairs = enumerate(zip(replies, record.replay or (), strict=False))
        yield from [(at, _difference(first, again)) for at, (first, again) in pairs if first != again][:3]
    if row.checks.get("premises_stored_rate") is False:
        for at, reply in enumerate(replies[:-1]):
            if not reply.get("proposals") and not is_question(record.turns[at]):
                yield at, "This premise was not stored."


def _conversation(row: Row, record: Transcript) -> list[Any]:
    replies = record.replies
    last = replies[-1] if replies else {}
    notes = {name: _cut(str(last[name])) for name in _SIGNALS if last.get(name)}
    if last.get("sources"):
        notes["sources"] = _cut("\n\n".join(last["sources"]))
    if record.baseline:
        notes["baseline"] = _cut(record.baseline[-1]["surface"])
    if record.error is not None:
        notes["runtime error"] = record.error
    surfaces = [_cut(as_graded(reply).surface, row.words) for reply in replies]
    packed = [record.name or "", list(map(_cut_turn, record.turns)), surfaces, notes]
    return packed if row.passed else [*packed, list(_faults(row, record))]


def _outcome(row: Row) -> str:
    return "error" if row.error else "pass" if row.passed else UNSURE if row.verdict == UNSURE else "fail"


def _sample(row: Row) -> list[Any]:
    replies = (it.replies[-1] for it in row.conversations if it.replies)
    return [_outcome(row), _cut(row.why), [around(as_graded(it).surface, row.words, 400) for it in replies]]


def packed(row: Row, against: Sequence[str]) -> bytes:
    """The fields that list.js unpacks."""
    texts = map(_cut, (row.id, row.why, row.expected))
    conversations = [_conversation(row, record) for record in row.conversations]
    conversations[-1][3].update({name: f"{check:g}" for name, check in row.checks.items() if type(check) is float})
    groups = [f"{grouping}={name}" for grouping, name in row.groups.items()]
    more: dict[str, object] = {name: it for name, it in (("by", row.by), ("judge", row.judge)) if it}
    if row.samples:
        more["samples"] = list(map(_sample, row.each_sample()))
    fields = [_outcome(row), *texts, groups, against, list(map(_cut, row.words)), conversations]
    return embedded([*fields, more] if more else fields)


def embedded(value: Any) -> bytes:
    """As JSON that cannot end the element that holds it."""
    exact = bytes(memoryview(orjson.dumps(value)))  # orjson leaves kilobytes of spare room in what it returns
    return exact.replace(b"<", b"\\u003c")
