"""How `doit report` and its page grow with the number of cases: python tests/benchmarks/page.py [CASES ...]

Needs playwright, and chromium on PATH.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent))

from driver import FABRICATION, MINE, Project, fabrication_case

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def cost(project, *argv):
    """CPU seconds and peak MiB."""
    with project.start(*argv) as process:
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), out
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def measure(browser, project, n):
    with project.cases(FABRICATION, "public", []).open("a") as file:  # a child's peak memory starts at ours
        file.writelines(json.dumps(fabrication_case(number)) + "\n" for number in range(n))
    project.configure(MINE + "signals = []")
    project.write("bot.py", "Bot = lambda: lambda text: 'Yes.' if '7 ' in text else 'I do not know.'")
    (build, _), (report, memory) = cost(project, "doit"), cost(project, "doit", "report")
    path, page = project / "results/report.html", browser.new_page(offline=True)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent(action, *arguments):
        """Milliseconds of CPU on the page's main thread, which other work on the machine hardly changes."""

        def clock():
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        start = clock()
        action(*arguments)
        return 1000 * (clock() - start)

    page.set_default_timeout(120_000)
    opened = spent(page.goto, path.as_uri())
    first, later = (spent(page.fill, "[name=q]", text) for text in ("vurnik12", "vurnik123"))
    print(
        f"{n:>9,} cases: report {report:.1f} s of CPU ({report / build:.2f} of the build), {memory:.0f} MiB; "
        f"page {path.stat().st_size / 1e6:.1f} MB, opens in {opened:.0f} ms, "
        f"first search {first:.0f} ms, next {later:.0f} ms"
    )
    page.close()


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for size in map(int, sys.argv[1:] or (1_000, 100_000)):
            with tempfile.TemporaryDirectory() as folder:
                measure(chromium, Project(folder), size)
