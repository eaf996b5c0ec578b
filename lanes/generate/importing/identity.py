"""What rests on a digest of each question: its id, whether it repeats, and the split that it is dealt to."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, groupby

from blake3 import blake3

from lanes import canonical
from lanes.cases.faults import Fault, Record
from lanes.cases.loading import Cases
from lanes.errors import LanesError
from lanes.generate.importing.table import RowNotes
from lanes.scoring.answers import is_answerable
from lanes.system.text import count
from lanes.types.lane import Case

_ASKED = ("context", "history", "choices")
_PLACE_BITS = 32


def _digest(text: str) -> int:
    return int.from_bytes(blake3(text.encode(errors="surrogatepass")).digest(7))


def _flat(value: object) -> str:
    if isinstance(value, list):
        return "\x1e".join(map(_flat, value))
    return f"{value['role']}\x1d{value['content']}" if isinstance(value, dict) else str(value)


def _asked(case: Case) -> int:
    """A digest of what the runtime is asked, apart from capitals. Ids are made from it, so it must not change."""
    more = [f"\x1f{name}\x1f{_flat(case[name])}" for name in _ASKED if name in case]
    return _digest("".join([case["question"], *more]).lower())


def _whole(case: Case) -> int:
    return _digest("\x1f".join([f"{name}\x1f{_flat(case[name])}" for name in sorted(case) if name != "id"]))


def identified(records: Iterable[Record], notes: RowNotes, *, keeps_copies: bool) -> Iterator[Record]:
    """An id comes from what is asked, so that it outlasts new rows and corrected answers."""
    first: dict[int, int] = {}
    numbers, contents = array("I"), array("Q")
    repeats: dict[int, tuple[int, int]] = {}
    """By their whole content, the rows that ask what an earlier one asks: the first of them, and how many came."""
    for number, case in records:
        if not isinstance(case, Fault):
            key, content, notes.number, copies = _asked(case), _whole(case), number, 0
            at = first.setdefault(key, len(numbers))
            if at == len(numbers):
                numbers.append(number)
                contents.append(content)
            else:
                original, copies = repeats.get(content, (numbers[at], 1) if content == contents[at] else (number, 0))
                repeats[content], key = (original, copies + 1), content
                if copies and not keeps_copies:
                    note = "it is a copy of {} and was left out; a copy would count as more evidence"
                    notes.add(note, notes.places.other(original))
                    continue
                remedy = "" if copies or "any_reply" in case else "; keep one, with | between its answers"
                notes.add("the question is also on {}" + remedy, notes.places.other(numbers[at]))
            case["id"] = case["id"] or (f"q{key:014x}-{copies + 1}" if copies else f"q{key:014x}")
        yield number, case


def _ranked(cases: Cases, seed: str) -> list[int]:
    """For each case: its cluster's rank under the seed, whether it is answerable, and its place, as one number."""
    ranked = []
    for at, case in enumerate(cases):
        rank = _digest(f"{seed}\x1f{case.get('cluster') or _asked(case)}")
        ranked.append((rank << 1 | is_answerable(case)) << _PLACE_BITS | at)
    ranked.sort()
    return ranked


def _clusters(ranked: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Whether all the cases of each have an answer, and their places."""
    for _, group in groupby(ranked, lambda it: it >> _PLACE_BITS + 1):
        members = list(group)
        yield members[0] >> _PLACE_BITS & 1, [it & (1 << _PLACE_BITS) - 1 for it in members]


class Splits:
    """Each split gets its share of the unanswerable cases too, as far as the clusters allow."""

    def __init__(self, cases: Cases, rest: str, shares: Mapping[str, float], seed: str) -> None:
        self._cases, self._names = cases, [rest, *shares]
        self._split_of = array("B", bytes(len(cases)))
        ranked = _ranked(cases, seed) if shares else []
        sizes = [0, 0]
        for kind, places in _clusters(ranked):
            sizes[kind] += len(places)
        for split, share in enumerate(shares.values(), 1):
            taken = self._deal(ranked, split, 0, share * sizes[0])
            self._deal(ranked, split, 1, max(1, round(share * len(cases))) - taken)
        for name in self._names:
            if not self.size(name):
                clusters = count(sum(1 for _ in _clusters(ranked)), "question or cluster", "questions or clusters")
                remedy = "add rows, ask for other shares, or choose smaller clusters with --map cluster=COLUMN"
                raise LanesError(f"the {name} split would be empty, with only {clusters} to deal; {remedy}")

    def _deal(self, ranked: list[int], split: int, kind: int, room: float) -> int:
        """Takes each cluster that brings the split nearer to its size."""
        taken = 0
        for its_kind, places in _clusters(ranked):
            if room - taken <= 0.5:
                break
            if its_kind == kind and not self._split_of[places[0]] and len(places) < 2 * (room - taken):
                taken += len(places)
                for at in places:
                    self._split_of[at] = split
        return taken

    def size(self, split: str) -> int:
        return self._split_of.count(self._names.index(split))

    def holds(self, split: str) -> Iterator[bool]:
        """For each case."""
        return map(self._names.index(split).__eq__, self._split_of)

    def json_lines(self, split: str) -> Iterator[bytes]:
        return (canonical.escape_line_breaks(line) + b"\n" for line in compress(self._cases.spool, self.holds(split)))
