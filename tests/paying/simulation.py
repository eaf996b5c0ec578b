"""Seeded runs of made-up runtimes through the real tally and `lanes diff --alpha`.

python tests/paying/simulation.py [RUNS]
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from lanes.reports.clusters import Clusters
from lanes.reports.samples import merged
from lanes.reports.tally import Tally
from lanes.types.lane import Lane
from lanes.views.diff.change import compare, exit_code
from lanes.views.diff.noise import judged
from lanes.views.metrics import Metrics
from lanes.views.reports import ReportView

CASES = 400
METRICS = ("right", "brief", "sourced")
LANE = Lane({}, None, None, METRICS, {})


@dataclass(frozen=True)
class MadeUp(ReportView):
    cases: tuple = ()

    def rows(self):
        return iter(self.cases)


def chances(rng, rate, cluster):
    """Each case's chance of being right. With `cluster`, so many cases share one, and they differ widely."""
    if not cluster:
        return [rate] * CASES
    return [it for _ in range(CASES // cluster) for it in [rng.betavariate(2 * rate, 2 * (1 - rate))] * cluster]


def report(rng, chances, samples=1, cluster=0, *, together=False):
    """With `together`, the cases of a cluster share their luck too, as when one retrieval serves them all."""
    rows, tally, clusters = [], Tally(LANE, {}, samples, has_copies=cluster > 1), Clusters()
    for number, chance in enumerate(chances):
        row = {"id": str(number), "groups": {}, "expected": "", "error": None, "why": "", "words": []}
        row |= {"cluster": str(number // cluster)} if cluster > 1 else {}
        row["conversations"] = [{"turns": [str(number)], "replies": [{"surface": ""}]}]
        if not (together and number % cluster):
            luck = [rng.random() for _ in range(samples)]
        checks = [dict(zip(METRICS, (it < chance, rng.random() < 0.9, rng.random() < 0.6), strict=True)) for it in luck]
        drawn = [{**row, "checks": it, "passed": it["right"]} for it in checks]
        rows.append(merged(drawn) if samples > 1 else drawn[0])
        for it in checks:
            tally.add({}, it, False, clusters.of(rows[-1]))
    head = {**tally.summary(0, Counter(), ()), "cases_sha256": "", "truncated": 0}
    return MadeUp("mine", "lane/v1", "public", Path(), head, cases=tuple(rows))


def diffed(before, after):
    compared = compare(before, after, Metrics(METRICS, frozenset()), 0, ["public"], noisy=True)
    return judged([compared], 0.05, ["public"])


def trips(runs, fall=0.0, samples=1, cluster=0, together=False):
    """The share of runs in which `--fail-on-regression --alpha 0.05` exits 1."""
    rng, tripped = random.Random(f"trips {fall} {samples} {cluster}"), 0
    for _ in range(runs):
        before = chances(rng, 0.8, cluster)
        after = [chance * (1 - fall / 0.8) for chance in before]
        sides = (report(rng, it, samples, cluster, together=together) for it in (before, after))
        tripped += exit_code(diffed(*sides), ["public"]) == 1
    return tripped / runs


def coverage(runs, samples, cluster):
    """The share of 95% intervals that hold the true rate."""
    rng = random.Random(f"coverage {samples} {cluster}")
    found = (report(rng, chances(rng, 0.8, cluster), samples, cluster).estimate("right") for _ in range(runs))
    return sum(it.interval[0] <= 0.8 <= it.interval[1] for it in found) / runs


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("| Cases | Intervals that hold the true rate | Trips, unchanged | Trips, from 0.80 to 0.70 |")
    print("| --- | --- | --- | --- |")
    for name, samples, cluster in (
        ("Independent", 1, 0),
        ("Three samples of each", 3, 1),
        ("In clusters of ten", 1, 10),
    ):
        figures = coverage(runs, samples, cluster), *(trips(runs, fall, samples, cluster) for fall in (0, 0.1))
        print(f"| {name} | {' | '.join(f'{it:.1%}' for it in figures)} |", flush=True)
