"""Gives ids to cases that have none, and finds those that repeat."""

from array import array
from collections.abc import Iterable, Iterator

from blake3 import blake3

from lanes.cases.faults import Fault, Record
from lanes.importing.remarks import Remarks
from lanes.types.lane import Case

_ASKED = ("context", "history", "choices")


def _digest(text: str) -> int:
    return int.from_bytes(blake3(text.encode(errors="surrogatepass")).digest(7))


def _flat(value: object) -> str:
    if isinstance(value, list):
        return "\x1e".join(map(_flat, value))
    return f"{value['role']}\x1d{value['content']}" if isinstance(value, dict) else str(value)


def asked(case: Case) -> int:
    """A digest of what the runtime is asked, apart from capitals. Ids are made from it, so it must not change."""
    more = [f"\x1f{name}\x1f{_flat(case[name])}" for name in _ASKED if name in case]
    return _digest("".join([case["question"], *more]).lower())


def _whole(case: Case) -> int:
    return _digest("\x1f".join([f"{name}\x1f{_flat(case[name])}" for name in sorted(case) if name != "id"]))


def identified(records: Iterable[Record], remarks: Remarks, *, keeps_copies: bool) -> Iterator[Record]:
    """An id comes from what is asked, so that it outlasts new rows and corrected answers."""
    first: dict[int, int] = {}
    numbers, contents = array("I"), array("Q")
    later: dict[int, list[int]] = {}
    """By their whole content, the rows that ask what an earlier one asks."""
    for number, case in records:
        if not isinstance(case, Fault):
            key, content, remarks.number, suffix = asked(case), _whole(case), number, ""
            at = first.setdefault(key, len(numbers))
            if at == len(numbers):
                numbers.append(number)
                contents.append(content)
            else:
                seen = later.setdefault(content, [numbers[at], 1] if content == contents[at] else [number, 0])
                seen[1] += 1
                if seen[1] > 1 and not keeps_copies:
                    remark = "it is a copy of {} and was left out; a copy would count as more evidence"
                    remarks.add(remark, remarks.places.other(seen[0]))
                    continue
                remedy = "; keep one, with | between its answers" * (seen[1] == 1)
                remarks.add("the question is also on {}" + remedy, remarks.places.other(numbers[at]))
                key, suffix = content, f"-{seen[1]}" * (seen[1] > 1)
            case["id"] = case["id"] or f"q{key:014x}{suffix}"
        yield number, case
