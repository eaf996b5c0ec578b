"""Imports a million rows from JSON Lines, CSV and Parquet, beside a bare pass over the same rows. Needs pyarrow.

python tests/benchmarks/importing.py [ROWS]
"""

import csv
import json
import sys
import tempfile
from pathlib import Path

import pyarrow
import pyarrow.parquet
from speed import run

BARE = "import json; open('out', 'w').writelines(json.dumps(json.loads(line)) for line in open('q.jsonl'))"


def row(number):
    return {
        "question": f"In which town is depot number {number}?",
        "answer": f"Town {number}" if number % 5 else "UNANSWERABLE",
        "context": f"Depot number {number} is in Town {number}. It opened in May, and holds {number % 97} lorries.",
        "group": f"region {number % 10}",
    }


def write(folder, size):
    rows = list(map(row, range(size)))
    with (folder / "q.jsonl").open("w") as file:
        file.writelines(json.dumps(it) + "\n" for it in rows)
    with (folder / "q.csv").open("w") as file:
        csv.writer(file).writerows([rows[0], *map(dict.values, rows)])
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), folder / "q.parquet")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        run(folder, sys.executable, "-m", "lanes", "init", "--no-cases")
        bare = run(folder, sys.executable, "-c", BARE).cpu
        print("| File | Seconds | CPU time, against parsing and writing the JSON | Peak MB |\n" + "| --- " * 4 + "|")
        for at, given in enumerate(("q.jsonl", "q.csv", "q.parquet", "q.jsonl --holdout 0.2 --dev 0.1")):
            cost = run(folder, sys.executable, "-m", "lanes", "import", f"lane{at}", *given.split())
            print(f"| `{given}` | {cost.wall:.0f} | {cost.cpu / bare:.1f}× | {cost.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
