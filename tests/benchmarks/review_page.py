"""How `lanes review --web` grows with the number of replies: python tests/benchmarks/review_page.py [REPLIES ...]

Needs playwright, and chromium on PATH. Each time is by the clock, and the least of five.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.page import QUIET
from driver import Project
from review.desk import Helpdesk, served

PASSAGE = "You may post an item back to us within a month, and we pay for that. " * 8


def stocked(folder, size):
    desk = Helpdesk(Project(folder)).stock(size * 2 // 3, size - size * 2 // 3)
    desk.replies = {
        id: {"surface": said, "sources": [f"{PASSAGE} We are in Derby."]} for id, said in desk.replies.items()
    }
    desk.write().project.run("doit", code=2, timeout=3600)
    return desk.project


def times(browser, project):
    """From the command to the first reply on the screen, and from a key to the next reply."""
    with browser.new_page() as page:
        start = time.perf_counter()
        with served(project) as address:
            page.goto(address)
            page.wait_for_selector("#item h1")
            opened = time.perf_counter()
            for _ in range(5):
                page.keyboard.press("c")
                page.wait_for_selector("body[aria-busy=false]")
            return opened - start, (time.perf_counter() - opened) / 5


def main():
    sizes = [int(it) for it in sys.argv[1:]] or [100, 10_000]
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        projects = [stocked(Path(scratch, str(size)), size) for size in sizes]
        rounds = [[times(browser, project) for project in projects] for _ in range(5)]
        best = [[min(it) for it in zip(*each, strict=True)] for each in zip(*rounds, strict=True)]
        for size, (opens, verdict) in zip(sizes, best, strict=True):
            print(f"{size:>9,} replies: opens in {opens:.2f} s ({opens / best[0][0]:.2f}×), a verdict {verdict:.3f} s")


if __name__ == "__main__":
    main()
