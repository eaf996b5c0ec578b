"""Measures how a lane of documents scales: `lanes generate` on two sizes of folder, and the writing of an edition.

python tests/benchmarks/documents/scale.py [--pages SMALL LARGE] [--like compositionality]

It prints ratios of CPU time within one run, and exits 1 if a run fails, grows a fifth faster than the folder, or takes
1 GB. The pages have about 300 words, and most of their values recur. The wordings are model-written.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lanes.documents.editions import editions_of
from lanes.documents.folder import Documents
from lanes.project.layout import Layout

THINGS = "order invoice licence report backup contract device account shipment review permit claim booking audit"
FACTS = [
    "The {name} {thing} must be renewed within {days} days of the notice.",
    "Each {name} {thing} costs ${price} per month.",
    "A surcharge of {percent}% applies to a late {name} {thing}.",
    "Teams can keep up to {count} {thing}s in {name}.",
    "The {name} {thing} is due on {month} {day}.",
    "Support for a {name} {thing} replies within {hours} hours, unless the {other} is closed.",
]
PROSE = [
    "Ask your manager before you change the {thing}, and keep a copy with the {other}.",
    "If the {name} {thing} is missing, the team will contact you and explain what to do next.",
    "This page describes how {name} handles each {thing} and who is responsible for the {other}.",
    "Most people find it easier to prepare the {other} first, because the {thing} depends on it.",
]


def page(pick, names):
    """Four values in five are common ones."""

    def value(common, highest):
        return pick.choice(common) if pick.random() < 0.8 else int(highest ** pick.random()) + 2

    def sentence(wordings):
        return pick.choice(wordings).format(
            name=pick.choice(names),
            thing=pick.choice(THINGS.split()),
            other=pick.choice(THINGS.split()),
            days=value((7, 14, 30, 60, 90), 400),
            price=f"{value((10, 25, 49, 100), 90_000):,}",
            percent=value((5, 10, 20), 90),
            count=value((20, 50, 100), 9000),
            hours=value((4, 24, 48), 90),
            month=pick.choice(("January", "March", "June", "October")),
            day=value((2, 15), 26),
        )

    lines = [f"# {names[0]} guide"]
    for name in names[1:]:
        lines += [f"## {name}", " ".join(map(sentence, (PROSE, FACTS, PROSE))), f"{sentence(PROSE)} {sentence(PROSE)}"]
        lines += [f"- {sentence(FACTS)}\n- {sentence(FACTS)}"]
    return "\n\n".join(lines) + "\n"


def write_pages(folder, size):
    pick = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    names = ["".join(pick.choices(syllables, k=3)).title() for _ in range(size)]
    for number in range(size):
        path = folder / f"part-{number // 100}" / f"page-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page(pick, pick.sample(names, 4)), encoding="utf-8")


def generate(root, like):
    """The CPU seconds and the peak bytes of the real command."""
    (root / "dodo.py").touch()
    command = [sys.executable, "-m", "lanes", "generate", "big", "--documents", "docs", "--like", like]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("lanes generate FAILED")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def least_seconds(write, folder):
    times = []
    for _ in range(3):
        started = time.process_time()
        write(folder)
        times.append(time.process_time() - started)
        shutil.rmtree(folder)
    return min(times)


def edition_against_a_copy(root, cases):
    """Both editions, with the parsing of the pages that they edit, against two copies."""

    def copy(folder):
        for name in "ab":
            shutil.copytree(root / "docs", folder / name)

    def edit(folder):
        for name, edition in editions_of(documents, cases, (), root / "cache", is_sealed=False).items():
            edition.write(folder / name)

    documents = Documents(Layout(root, root / "cases", root / "results", root / "cache"), "docs")
    return least_seconds(edit, root / "editions") / least_seconds(copy, root / "copies")


def measure(size, like):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_pages(root / "docs", size)
        seconds, peak = generate(root, like)
        lines = (root / "cases/big/v1/public.jsonl").read_text(encoding="utf-8").splitlines()
        ratio = edition_against_a_copy(root, [json.loads(line) for line in lines])
    print(
        f"{size:6,} pages {seconds:6.1f} s {peak / 2**20:5.0f} MiB {len(lines):4} cases; edition {ratio:.1f} x copytree"
    )
    return seconds, peak


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs=2, default=(1000, 10_000), metavar=("SMALL", "LARGE"))
    parser.add_argument("--like", default="fabrication")
    arguments = parser.parse_args()
    (small, _), (large, peak) = (measure(size, arguments.like) for size in arguments.pages)
    growth = arguments.pages[1] / arguments.pages[0]
    print(f"{growth:.0f} x the pages take {large / small:.1f} x the time")
    sys.exit(large / small > 1.2 * growth or peak >= 1e9)
