"""How many reviews settle a gate, and how often wrongly: python tests/benchmarks/settling.py [--runs N]

Each run draws a new order as a build does, for one threshold. The reviewer wants a pass: they look after every review,
stop at the first pass, and go on through any failure until the count itself decides.
"""

import argparse
import random
import statistics
from fractions import Fraction
from multiprocessing import Pool
from typing import NamedTuple

from lanes.reports.sampling import Draw
from lanes.reports.sequential import BAD, GOOD, OPEN, Question
from lanes.reports.tickets import DONE, Ticket
from lanes.types.lane import RISK, Lane, Metric, Threshold


class Row(NamedTuple):
    unsure: int
    allowed: int
    bad: int
    copies: int = 1
    """Of each bad reply, as the samples of one case or the cases of one cluster may be."""
    skips: bool = False
    """The reviewer skips each bad reply."""
    mends: bool = False
    """The bad replies among the first 60 are taken out, and so many are bad after that."""


ROWS = [
    *(Row(100, 7, bad) for bad in (0, 2, 8)),
    *(Row(680, 50, bad) for bad in (0, 14, 51, 140)),
    Row(680, 50, 51, copies=17),
    Row(680, 50, 51, skips=True),
    Row(680, 50, 56, mends=True),
]


def drawn(row, replies):
    metric = Metric("bad", threshold=Threshold("max", Fraction(row.allowed, len(replies))), lower_is_better=True)
    lane = Lane({}, None, None, [metric._replace(is_graded=True)])
    tickets = [Ticket(OPEN, OPEN, "", OPEN, ("", name, name)) for name in replies]
    return [replies[at] for at in Draw(lane, tickets).unsure]


def run(row, seed):
    """Whether it passed, after how many reviews, and after how many it was first shown red."""
    salt = random.Random(f"{row} {seed}").getrandbits(64)
    replies = [f"bad {at // row.copies} {salt}" if at < row.bad else f"good {at} {salt}" for at in range(row.unsure)]
    order, known, red = drawn(row, replies), {}, None
    if row.mends:
        found = [it for it in order[:60] if it.startswith("bad")][: row.bad - row.allowed - 1]
        known = {it: BAD if it.startswith("bad") else GOOD for it in order[:60] if it not in found}
        order = drawn(row, [it for it in replies if it not in found])
    places, marks = {}, [known.get(it, OPEN) for it in order]
    for at, reply in enumerate(order):
        places.setdefault(reply, []).append(at)
    for reviews, reply in enumerate((it for it in places if it not in known), 1):
        for at in places[reply]:
            marks[at] = GOOD if reply.startswith("good") else OPEN if row.skips else BAD
        if marks.count(BAD) > row.allowed:
            break
        if row.skips and reviews < len(places):
            continue  # after a skip, the test itself looks at every length of the sample
        outcome = Question("".join(marks), row.allowed, row.allowed, RISK, RISK).outcome()
        if outcome and outcome.passes:
            return True, reviews, red
        red = red or (reviews if outcome else None)
    return False, reviews, red or reviews


def check(wrong, seed):
    """Of 1,000 passes, so many are wrong, and 20 are reviewed. Whether the gate is red, and the interval is right."""
    metric = Metric("bad", threshold=Threshold("max", Fraction(1, 20)), lower_is_better=True, is_graded=True)
    tickets = [Ticket(GOOD, GOOD, "", GOOD, ("", f"{at} {seed}", "")) for at in range(1000)]
    draw = Draw(Lane({}, None, None, [metric]), tickets)
    for at in draw.to_check():
        tickets[at].now, tickets[at].replies = BAD if at < wrong else GOOD, DONE
    found = draw.findings()
    return found.requirements["bad"].refuted, found.corrected["bad"].low <= wrong / 1000 <= found.corrected["bad"].high


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    runs = parser.parse_args().runs
    print("| Unsure | Bad ones allowed | Truly bad | Passes | Median reviews | Ever red |")
    with Pool() as pool:
        for row in ROWS:
            passed, reviews, red = zip(*pool.starmap(run, [(row, seed) for seed in range(runs)]), strict=True)
            how = "".join(f", {name}" for name, default in Row._field_defaults.items() if getattr(row, name) != default)
            median = statistics.median(it or other for it, other in zip(red, reviews, strict=True))
            cells = [*row[:2], f"{row.bad}{how}", f"{sum(passed) / runs:.1%}", f"{median:.0f}"]
            print("|", " | ".join(map(str, cells)), f"| {sum(map(bool, red)) / runs:.1%} |", flush=True)
        print("\n| Wrong passes of 1,000, where 50 are allowed | Red | Intervals that hold the truth |")
        for wrong in (10, 50, 200, 300, 500):
            red, holds = zip(*pool.starmap(check, [(wrong, seed) for seed in range(runs)]), strict=True)
            print(f"| {wrong} | {sum(red) / runs:.1%} | {sum(holds) / runs:.1%} |")


if __name__ == "__main__":
    main()
