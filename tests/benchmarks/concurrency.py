"""The `openai` kind against a loopback server that answers in 100 ms: how near it comes to the ideal rate.

python tests/benchmarks/concurrency.py [CONCURRENCY] [CASES]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from driver import FABRICATION, Project, fabrication_case
from runtimes.chat_server import completion, running

LATENCY = 0.1
TARGET = 0.85


def build(folder, settings, cases, latency):
    """The report, the seconds from the first request to the last reply, and the seconds of the whole `doit`."""
    project = Project(folder)
    project.cases(FABRICATION, "public", map(fabrication_case, range(cases)))
    with running() as server:
        server.respond = lambda it: time.sleep(latency) or it.send(completion(f"I don't know. {it.prompt}"))
        project.configure(server.settings(settings))
        began = time.monotonic()
        project.doit(timeout=3600)
        whole = time.monotonic() - began
    assert len(server.heard) == cases
    return project.report_path().read_bytes(), server.heard[-1][2] + latency - server.heard[0][2], whole


def main(concurrency=32, cases=6400):
    ideal = concurrency / LATENCY
    print(f"{cases:,} cases, concurrency {concurrency}, ideal {ideal:,.0f}/s, load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        # The same replies, without the wait. With that report in place, the second build needs no budget.
        serial, _, _ = build(folder, f"max_calls = {cases}", cases, 0)
        report, asking, whole = build(folder, f"concurrency = {concurrency}", cases, LATENCY)
    for label, seconds in (("while asking", asking), ("the whole doit", whole)):
        print(f"{label:15} {cases / seconds:6.0f}/s, {cases / seconds / ideal:.0%} of the ideal")
    print(f"the report's bytes {'equal' if report == serial else 'DIFFER FROM'} the serial run's")
    return 0 if report == serial and cases / whole >= TARGET * ideal else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
