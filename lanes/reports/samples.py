"""A case that was asked several times, as one row of a report.

The row reads as its worst sample, so whatever shows one reply shows the one that matters. `samples` holds them all.
"""

from collections.abc import Iterator, Sequence

from lanes.reports.stored import Head, Row

_OF_THE_CASE = ("id", "groups", "expected", "cluster")


def _own(sample: Row) -> Row:
    own = {name: value for name, value in sample.items() if name not in _OF_THE_CASE}
    own["conversations"] = [{name: it[name] for name in it if name != "turns"} for it in sample["conversations"]]
    return own


def merged(samples: Sequence[Row]) -> Row:
    worst = min(samples, key=lambda sample: (not sample["error"], sample["passed"]))
    return {**worst, "passes": sum(bool(it["passed"]) for it in samples), "samples": list(map(_own, samples))}


def samples_of(row: Row) -> Iterator[Row]:
    """Each as a whole row. A case that was asked once is its only sample."""
    if "samples" not in row:
        yield row
        return
    shared = {name: row[name] for name in _OF_THE_CASE if name in row}
    for sample in row["samples"]:
        pairs = zip(row["conversations"], sample["conversations"], strict=True)
        yield {**sample, **shared, "conversations": [{"turns": asked["turns"], **said} for asked, said in pairs]}


def is_flaky(row: Row) -> bool:
    return "samples" in row and 0 < row["passes"] < len(row["samples"])


def mean_checks(row: Row) -> dict[str, float]:
    """The case's part in each metric that applies to it, over its samples."""
    values: dict[str, list[float]] = {}
    for sample in row.get("samples", [row]):
        for name, check in sample["checks"].items():
            if check is not None:
                values.setdefault(name, []).append(check)
    return {name: sum(checks) / len(checks) for name, checks in values.items()}


def always_right(head: Head) -> float | None:
    """The share of cases that passed in every sample. None where each was asked once."""
    evidence = head.get("always_right")
    return evidence["count"] / evidence["of"] if evidence and evidence["of"] else None
