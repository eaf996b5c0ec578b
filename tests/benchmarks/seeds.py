"""How often `doit stress` passes an honest runtime, and how well twins hide which is which.

python tests/benchmarks/seeds.py [SEEDS]
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from driver import Project
from stress.bots import LOOKUP, ORDERED, with_bot
from twin_labels import V2, shipped

from lanes.build.audit.counting import uneven_share
from lanes.build.stress.variants import trials, understood


def codes(bot, commands, settings=""):
    with tempfile.TemporaryDirectory() as folder:
        project = with_bot(Project(folder), bot, settings, lanes=V2, size=432)
        if not bot:
            project.configure("")
        for command in commands:
            yield project.doit(*command, code=None, timeout=3600).code
            project.run("rm", "-r", "cache")  # so that the public replies are drawn anew too


def main(seeds):
    for lane in V2:
        public = shipped(lane, "public")
        fresh = [uneven_share(next(trials(lane, understood(public), str(n))).cases) for n in range(seeds)]
        print(f"{lane}: counts differ in {uneven_share(public):.3f} of public pairs, ", end="")
        print(f"and in {min(fresh):.3f} to {max(fresh):.3f} of fresh ones", flush=True)
    for name, bot in (("looks the cases up", LOOKUP), ("needs the public order", ORDERED)):
        print(f"{name}: gate and stress exit {list(codes(bot, [['gate'], ['stress', 'seed=1']]))}", flush=True)
    commands = [["stress", f"seed={seed}"] for seed in range(1, seeds + 1)]
    for name, bot, settings in (
        ("reference", "", ""),
        ("right 90% of the time", "sometimes(0.9)", "deterministic = false"),
    ):
        print(f"{name}: passes {list(codes(bot, commands, settings)).count(0)} of {seeds} seeds", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
