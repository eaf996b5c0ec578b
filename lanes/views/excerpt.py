"""Chooses the cases that the page holds, in one pass over each report and within a fixed size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from lanes.grading.reasoning import as_graded
from lanes.reports.samples import is_flaky, samples_of
from lanes.reports.stored import Row, Unreadable
from lanes.types.lane import COINCIDENCE, counts_against
from lanes.views.metrics import Metrics
from lanes.views.reports import ReportView

ROOM = 32_000_000
"""Bytes of cases in one page."""

_LONGEST = 4000
_EXAMPLES = 3
_FLAKY = 40
_SIGNALS = ("answer", "walk_surface", "grounding_source", "proposals", "refused", "truncated")


@dataclass
class Excerpt:
    failing: list[bytes] = field(default_factory=list)
    passing: list[bytes] = field(default_factory=list)
    failures: int = 0
    """In the whole report."""
    size: int = 0
    examples: dict[str, list[Row]] = field(default_factory=dict)
    """For each metric, the first cases that count against it."""
    flaky: list[tuple[str, int]] = field(default_factory=list)
    """The first cases that passed in only some of their samples, and in how many."""


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]} [{len(text) - _LONGEST:,} more in the report]"


def _cut_turn(turn: str) -> str:
    """Its question is at its end."""
    half, over = _LONGEST // 2, len(turn) - _LONGEST
    return turn if over <= 0 else f"{turn[:half]} [{over:,} more in the report] {turn[-half:]}"


def _conversation(record: Row) -> list[Any]:
    replies = record["replies"]
    notes = {name: _cut(str(replies[-1][name])) for name in _SIGNALS if replies and replies[-1].get(name)}
    for other in ("replay", "baseline"):
        if record.get(other):
            notes[other] = _cut(record[other][-1]["surface"])
    if "error" in record:
        notes["runtime error"] = record["error"]
    surfaces = [_cut(as_graded(reply).surface) for reply in replies]
    return [record.get("name", ""), list(map(_cut_turn, record["turns"])), surfaces, notes]


def _packed(row: Row, against: list[str]) -> bytes:
    """The fields that report.js unpacks, as JSON that cannot end the element that holds it."""
    outcome = "error" if row["error"] else "pass" if row["passed"] else "fail"
    texts = [_cut(row[name]) for name in ("id", "why", "expected")]
    words, conversations = list(map(_cut, row["words"])), list(map(_conversation, row["conversations"]))
    numbers = {name: f"{check:g}" for name, check in row["checks"].items() if type(check) is float}
    conversations[-1][-1].update(numbers)
    if "samples" in row:
        texts[1] += f" (passed {row['passes']} of {len(row['samples'])})"
    groups = [f"{grouping}={name}" for grouping, name in row["groups"].items()]
    return embedded([outcome, *texts, groups, against, words, conversations])


def embedded(value: Any) -> bytes:
    exact = bytes(memoryview(orjson.dumps(value)))  # orjson leaves kilobytes of spare room in what it returns
    return exact.replace(b"<", b"\\u003c")


def _excerpt(report: ReportView, metrics: Metrics, room: int) -> Excerpt:
    excerpt, full = Excerpt(), False
    judged = [(name, report.threshold(name), name in metrics.lower_is_better) for name in metrics.names]
    for row in report.rows():
        against = {
            name: sample
            for sample in samples_of(row)
            for name, limit, lower in judged
            if name != COINCIDENCE and counts_against(sample["checks"].get(name), limit, lower_is_better=lower)
        }
        excerpt.failures += not row["passed"]
        if is_flaky(row) and len(excerpt.flaky) < _FLAKY:
            excerpt.flaky.append((row["id"], row["passes"]))
        for name, sample in against.items():
            if len(examples := excerpt.examples.setdefault(name, [])) < _EXAMPLES:
                examples.append(sample)
        if full and (row["passed"] or not excerpt.passing):
            continue
        kept = excerpt.passing if row["passed"] else excerpt.failing
        kept.append(_packed(row, list(against)))
        excerpt.size += len(kept[-1])
        while excerpt.size > room:  # a failing case takes the place of passing ones
            excerpt.size -= len((excerpt.passing or excerpt.failing).pop())
            full = True
    return excerpt


def excerpt_all(
    reports: Sequence[ReportView], metrics: Mapping[str, Metrics]
) -> tuple[dict[str, Excerpt], dict[str, str]]:
    """Also what is wrong with each damaged report. Small reports leave their unused share to large ones."""
    excerpts, damaged, room = {}, {}, ROOM
    for done, report in enumerate(sorted(reports, key=lambda report: (report.path.stat().st_size, report.name))):
        try:
            excerpts[report.name] = _excerpt(report, metrics[report.lane], room // (len(reports) - done))
            room -= excerpts[report.name].size
        except Unreadable as error:
            damaged[report.name] = str(error)
    return excerpts, damaged
