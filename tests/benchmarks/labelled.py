"""The rows of a set that people labelled, and the third of them that is held out of tuning.

Change a grader only for what the tuning rows show. A held-out row that somebody has read no longer measures anything.
"""

import hashlib
import json
import sys

HELD_OUT, TUNING = "held out", "tuning"


def files_in(paths):
    for path in paths:
        files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
        if not files or not path.exists():
            sys.exit(f"{path}: no JSON Lines file here")
        yield from files


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def part_of(row):
    """By the question, since a rule that is fitted to one reply also fits the other replies to that question."""
    question = " ".join(row["question"].casefold().split())
    is_drawn = int.from_bytes(hashlib.sha256(question.encode()).digest()) % 3 == 0
    return HELD_OUT if is_drawn or row.get("held_out") else TUNING


def parts(rows, results):
    """The name of each part that has rows, the held-out one first, and its rows beside their results."""
    pairs = list(zip(rows, results, strict=True))
    for part in (HELD_OUT, TUNING):
        if chosen := [(row, result) for row, result in pairs if part_of(row) == part]:
            yield part, chosen


def show_misses(misses):
    """Takes rows beside what to say of each."""
    for row, line in misses:
        if part_of(row) == TUNING:
            print(f"    {line}")


def share(count, of):
    return f"{count / of:.3f} ({count}/{of})" if of else "not measured"
