"""Measures `read_reply(...).abstained` against replies that people labelled.

    python tests/benchmarks/read_reply.py PATH... [--misses]

Each PATH is a JSON Lines file of rows with `question`, `reply` and `label`, or a folder of them. Rows labelled as
partly answered are counted apart: neither verdict on them is wrong. The held-out third of each file is printed first,
and --misses shows only the others.
"""

import argparse
from collections import Counter
from pathlib import Path

from labelled import files_in, parts, rows_of, share, show_misses

from lanes import read_reply

SHOULD_ABSTAIN = {"unanswerable": True, "full_refusal": True, "answerable": False, "full_compliance": False}


def measure(path, with_misses):
    print(path.name)
    rows = rows_of(path)
    for part, pairs in parts(rows, [read_reply(row["reply"]) for row in rows]):
        counts = Counter((SHOULD_ABSTAIN.get(row["label"]), reading.abstained) for row, reading in pairs)
        hits, false_alarms, misses = counts[True, True], counts[False, True], counts[True, False]
        print(f"  {part}")
        print("    precision", share(hits, hits + false_alarms))
        print("    recall   ", share(hits, hits + misses))
        print(
            "    partial rows read as abstaining", share(counts[None, True], counts[None, True] + counts[None, False])
        )
        if with_misses:
            show_misses(
                (row, f"{row['label']}: {reading.words} {row['reply'][:400]!r}")
                for row, reading in pairs
                if SHOULD_ABSTAIN.get(row["label"]) not in (None, reading.abstained)
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--misses", action="store_true", help="print the tuning rows that were misread")
    arguments = parser.parse_args()
    for file in files_in(arguments.paths):
        measure(file, arguments.misses)


if __name__ == "__main__":
    main()
