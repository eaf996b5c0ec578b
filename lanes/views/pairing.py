"""Pairs the cases of two reports, and counts how they differ."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import msgspec
import orjson
from blake3 import blake3

from lanes.reports.clusters import Clusters
from lanes.reports.report import Row, Transcript
from lanes.reports.statistics import Sums, units
from lanes.reports.stored import decode_row
from lanes.system.text import clip
from lanes.types.verdict import UNSURE, Fault
from lanes.views.conversation import calls, findings, last_exchanges, sources, verdict_reasons
from lanes.views.reports import ReportView


@dataclass
class Moves:
    """What became of one metric's checks, in the paired cases."""

    up: int = 0
    down: int = 0
    dropped: int = 0
    """It applied to them before, and no longer does."""
    _alone: Counter[int] = field(default_factory=Counter)
    """How many independent cases moved by each amount."""
    _clusters: dict[object, list[int]] = field(default_factory=dict)

    def add(self, before: float, after: float | None, cluster: object) -> None:
        if after is None:
            self.dropped += 1
            return
        self.up += after > before
        self.down += after < before
        if cluster is None:
            self._alone[units(after - before)] += 1
        else:
            self._clusters.setdefault(cluster, []).append(units(after - before))

    @property
    def is_clustered(self) -> bool:
        return bool(self._clusters)

    @property
    def totals(self) -> list[int]:
        """Of each cluster that moved. Thirds that cancel leave a unit or two of rounding, which is no move."""
        together = (sum(moves) for moves in self._clusters.values() if abs(sum(moves)) > len(moves))
        return [*filter(None, self._alone.elements()), *together]

    @property
    def differences(self) -> Sums:
        sums = Sums()
        for moved, times in self._alone.items():
            sums.add(1, moved, times)
        for moves in self._clusters.values():
            sums.add(len(moves), sum(moves))
        return sums


@dataclass(frozen=True)
class FlippedReply:
    name: str
    asked: str
    before: str
    after: str
    lost: Sequence[str]
    """The sources and results of tools that only the earlier reply had."""
    gained: Sequence[str]


@dataclass(frozen=True)
class Flip:
    """A case that passes on one side only. Its fields are keys of `--json`."""

    id: str
    expected: str
    why: Mapping[str, str]
    conversations: list[FlippedReply]
    claims: Sequence[Fault]
    """Of the side that fails, like `reasons`."""
    reasons: Mapping[str, str]

    def findings(self, limit: int) -> Iterator[tuple[str, str]]:
        return findings(self.reasons, self.claims, limit)

    @property
    def telling(self) -> list[FlippedReply]:
        """The conversations that changed, or else all of them."""
        return [it for it in self.conversations if it.before != it.after or it.lost or it.gained] or self.conversations


@dataclass
class Pairing:
    cases: Counter[str] = field(default_factory=Counter)
    """Of "paired", "added", "removed", "edited" and "new_errors"; and among the paired, "broke", "mended" and
    "unsure"."""
    metrics: defaultdict[str, Moves] = field(default_factory=lambda: defaultdict(Moves))
    flips: Mapping[str, list[Flip]] = field(default_factory=lambda: {"broke": [], "mended": []})
    unpaired: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Ids: failing cases "removed" or replaced, or "edited" to expect their reply; and those an edit left "failing"."""


def _turns(row: Row) -> list[tuple[str, ...]]:
    return [transcript.turns for transcript in row.conversations]


def question_of(row: Row) -> bytes:
    """What a case is, whatever its id and its groups."""
    return blake3(orjson.dumps([_turns(row), row.expected])).digest(16)


def _decoded(held: bytes | None) -> Row | None:
    return decode_row(held) if held else None


def _pairs(before: ReportView, after: ReportView) -> Iterator[tuple[Row | None, Row | None]]:
    """By id and content; what is left, by content; and the rest, by id.

    It reads both in step, so a case is held only until its partner comes: hardly any, unless ids or order changed.
    """
    waiting: tuple[dict[str, bytes], dict[str, bytes]] = {}, {}
    for both in zip_longest(before.rows(), after.rows()):
        if both[0] and both[1] and both[0].id == both[1].id and question_of(both[0]) == question_of(both[1]):
            yield both
            continue
        for side, row in enumerate(both):
            if row is None:
                continue
            partner = _decoded(waiting[1 - side].get(row.id))
            if partner and question_of(partner) == question_of(row):
                del waiting[1 - side][row.id]
                yield (partner, row) if side else (row, partner)
            else:
                waiting[side][row.id] = msgspec.json.encode(row)
    olds, news = waiting
    by_question: defaultdict[bytes, list[str]] = defaultdict(list)
    for id, held in reversed(olds.items()):
        by_question[question_of(decode_row(held))].append(id)
    for id in list(news):
        if ids := by_question.get(question_of(new := decode_row(news[id]))):
            del news[id]
            yield decode_row(olds.pop(ids.pop())), new
    for id in {**olds, **news}:
        yield _decoded(olds.get(id)), _decoded(news.get(id))


def _changed_sources(old: Transcript, new: Transcript) -> tuple[list[str], list[str]]:
    was, now = (dict.fromkeys(map(str, (*sources(it), *calls(it)))) for it in (old.last_reply, new.last_reply))
    return [clip(it, 400) for it in was if it not in now], [clip(it, 400) for it in now if it not in was]


def flip_of(old: Row, new: Row) -> Flip:
    changed = map(_changed_sources, old.conversations, new.conversations)
    exchanges = zip(last_exchanges(old), last_exchanges(new), changed, strict=True)
    replies = [FlippedReply(name, asked, was, now, *moved) for (name, asked, was), (_, _, now), moved in exchanges]
    why, failing = {"before": old.why, "after": new.why}, old if new.passed else new
    return Flip(new.id, new.expected, why, replies, failing.claims or [], verdict_reasons(failing))


def _is_unsure(row: Row) -> bool:
    return row.has_unsure_claim or any(it.verdict == UNSURE for it in row.samples or [row])


def pair(before: ReportView, after: ReportView, limit: int | None, sampled: Collection[str]) -> Pairing:
    """Keeps the first `limit` cases that flipped each way. In the `sampled` metrics, an unsure case is not compared."""
    found, clusters = Pairing(), Clusters()
    for row in after.rows():
        clusters.note(row)
    clusters.join_copies(after.rows)
    for old, new in _pairs(before, after):
        if old is None or new is None or question_of(old) != question_of(new):
            found.cases["added" if old is None else "removed" if new is None else "edited"] += 1
            found.cases["new_errors"] += bool(new and new.error)
            if old and not old.passed and (new is None or new.passed):
                found.unpaired["edited" if new and _turns(old) == _turns(new) else "removed"].append(old.id)
            elif old and new and old.passed and not new.passed:
                found.unpaired["failing"].append(new.id)
            continue
        found.cases["paired"] += 1
        found.cases["new_errors"] += bool(new.error and not old.error)
        checks, cluster = new.mean_checks(), clusters.of(new)
        unknown = sampled if sampled and (_is_unsure(old) or _is_unsure(new)) else ()
        is_reworded = bool(unknown) and old.replies() != new.replies()
        # The sample spoke for the old reply, and does not for a new one that plainly fails.
        fell = is_reworded and before.report.passed and not (new.passed or _is_unsure(new))
        found.cases["unsure"] += is_reworded and not fell
        for name, check in old.mean_checks().items():
            if name not in unknown:
                found.metrics[name].add(check, checks.get(name), cluster)
        if fell or (old.passed != new.passed and not unknown):
            way = "mended" if new.passed else "broke"
            found.cases[way] += 1
            if limit is None or len(found.flips[way]) < limit:
                found.flips[way].append(flip_of(old, new))
    return found
