"""Measures `lanes generate` on a million facts of several shapes: CPU time and peak memory of the real command.

python tests/benchmarks/generate.py [--facts N] [SHAPE...]

It exits 1 if a run fails, or takes a minute or 2 GB. Each time is also given as a multiple of reading the same file
with the standard library's csv.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import combinations, count, islice
from pathlib import Path


def dense(size):
    """A transitive relation, already closed."""
    return ((f"stage_{a}", "precedes", f"stage_{b}") for a, b in combinations(range(int((2 * size) ** 0.5) + 2), 2))


def chain(size):
    return ((f"stage_{n}", "precedes", f"stage_{n + 1}") for n in count())


def hubs(size):
    return ((f"place_{n}", "locatedIn", f"place_{n % 10 if n >= 10 else 'all'}") for n in count())


def tangle(size):
    """A tree under a random symmetric relation, and fifty other relations."""
    pick = random.Random(0).randrange
    for n in range(1, size):
        yield f"place_{n}", "locatedIn", f"place_{n // 3}"
        yield f"place_{pick(size // 3)}", "neighborOf", f"place_{pick(size // 3)}"
        yield f"place_{pick(size // 3)}", f"rank{pick(50)}Of", f"place_{pick(size // 3)}"


def pairs(size):
    """Two new names in every row, which takes the most memory."""
    return ((f"Écrivain numéro {n}", "author_of", f"Сочинение номер {n} в трёх томах") for n in count())


TANGLED = ["--transitive", "locatedIn", "--symmetric", "neighborOf"]
SHAPES = {
    "dense": (dense, ["--transitive", "precedes"]),
    "chain": (chain, ["--transitive", "precedes"]),
    "hubs": (hubs, ["--transitive", "locatedIn"]),
    "tangle": (tangle, TANGLED),
    "tangle-chains": (tangle, [*TANGLED, "--like", "compositionality", "--no-premises"]),
    "pairs": (pairs, []),
}


def measure(name, size):
    rows, flags = SHAPES[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "facts.tsv")
        with path.open("w", encoding="utf-8") as file:
            file.writelines("\t".join(row) + "\n" for row in islice(rows(size), size))
        started = time.process_time()
        with path.open(encoding="utf-8", newline="") as file:
            assert sum(1 for _ in csv.reader(file, delimiter="\t")) == size
        reading = time.process_time() - started
        Path(folder, "dodo.py").touch()
        command = [sys.executable, "-m", "lanes", "generate", "big", "--facts", path.name, "--size", "432", *flags]
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
    seconds, mebibytes = (
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 1024),
    )
    print(f"{name:14} {seconds:5.1f} s  {seconds / reading:4.0f} x csv  {mebibytes:5.0f} MiB", "FAILED" * bool(status))
    return not status and seconds < 60 and mebibytes * 2**20 < 2e9


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--facts", type=int, default=1_000_000)
    arguments = parser.parse_args()
    results = [measure(name, arguments.facts) for name in arguments.shapes or SHAPES]
    sys.exit(not all(results))
