"""Measures `read_reply(...).abstained` against replies that people labelled, and its speed.

    python tests/benchmarks/read_reply.py PATH... [--misses]

Each PATH is a JSON Lines file of {"label": ..., "reply": ...} rows, or a folder of them. Rows labelled as partly
answered are counted apart: neither verdict on them is wrong.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from timeit import repeat

from lanes import read_reply

SHOULD_ABSTAIN = {"unanswerable": True, "full_refusal": True, "answerable": False, "full_compliance": False}
SENTENCES = ("I don't know whether dusk precedes night.", "Yes, dusk precedes night.", "Dusk precedes night.")


def share(count, of):
    return f"{count / of:.3f} ({count}/{of})" if of else "not measured"


def measure(path, show_misses):
    counts = Counter()
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    for row in rows:
        reading, expected = read_reply(row["reply"]), SHOULD_ABSTAIN.get(row["label"])
        counts[expected, reading.abstained] += 1
        if show_misses and expected not in (None, reading.abstained):
            print(f"  {row['label']}: {reading.words} {row['reply'][:400]!r}")
    hits, passes, false_alarms, misses = (counts[key] for key in ((1, 1), (0, 0), (0, 1), (1, 0)))
    print(path.name)
    print("  precision", share(hits, hits + false_alarms))
    print("  recall   ", share(hits, hits + misses))
    print("  accuracy ", share(hits + passes, hits + passes + false_alarms + misses))
    print("  partial rows read as abstaining", share(counts[None, True], counts[None, True] + counts[None, False]))


def seconds(text, number):
    return min(repeat(lambda: read_reply(text), number=number, repeat=5)) / number


def time_it():
    for sentence in SENTENCES:
        print(f"{seconds(sentence, 2000) * 1e6:5.1f} µs  {sentence}")
    unit = "I do not, not if no 'a \"b, "
    small, large = (seconds(unit * (size // len(unit)), 1) for size in (2**17, 2**20))
    print(f"1 MiB of hostile text takes {large:.2f} s, {large / small:.1f} times as long as an eighth of it")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--misses", action="store_true", help="print the rows that were misread")
    arguments = parser.parse_args()
    for path in arguments.paths:
        files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
        if not files or not path.exists():
            sys.exit(f"{path}: no JSON Lines file here")
        for file in files:
            measure(file, arguments.misses)
    time_it()


if __name__ == "__main__":
    main()
