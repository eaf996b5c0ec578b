"""Seeded runs of made-up runtimes through the real tally and `lanes diff --alpha`.

python tests/paying/simulation.py [RUNS]
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict

from lanes.build.status import Status
from lanes.reports.clusters import Clusters
from lanes.reports.report import Report, Row, Transcript
from lanes.reports.tally import Tally
from lanes.types.lane import Lane, Metric
from lanes.views.changes import compare, exit_code, judged
from lanes.views.reports import ReportView

CASES = 400
METRICS = ("right", "brief", "sourced")
LANE = Lane({}, None, None, list(map(Metric, METRICS)))
BLANK = {**dict.fromkeys(Report.__struct_fields__, 0), "thresholds": {}, "samples": 1}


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
        row["conversations"] = [Transcript([{"surface": ""}], (str(number),))]
        if not (together and number % cluster):
            luck = [rng.random() for _ in range(samples)]
        checks = [dict(zip(METRICS, (it < chance, rng.random() < 0.9, rng.random() < 0.6), strict=True)) for it in luck]
        drawn = [Row(**row, checks=it, passed=it["right"]) for it in checks]
        rows.append(Row.of_samples(drawn) if samples > 1 else drawn[0])
        tally.add(rows[-1], clusters.of(rows[-1]))
    made = Report(**BLANK | asdict(tally.figures()[0]))
    return MadeUp("mine", "lane/v1", "public", Path(), made, Status(), cases=tuple(rows))


def diffed(before, after):
    compared = compare(before, after, LANE.metrics, 0, ["public"], noisy=True)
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
    found = (report(rng, chances(rng, 0.8, cluster), samples, cluster).report.evidence["right"] for _ in range(runs))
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
