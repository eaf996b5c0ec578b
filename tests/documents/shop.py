"""A shop's documents, and an assistant that reads whatever folder it is given."""

import json

from driver import Project

LANE = "shop/v1"
PRICES = {"kettle": 40, "lantern": 85, "hammock": 130, "canoe": 900, "tent": 310, "stove": 64, "compass": 22}
RENTALS = {"kayak": 14, "bicycle": 30, "trailer": 45, "drone": 60, "ladder": 90, "projector": 120}
THINGS = [*PRICES, *RENTALS]

APP = f"""
import re
from pathlib import Path


def read(folder):
    return "\\n".join(path.read_text() for path in sorted(Path(folder).rglob("*.md")))


def reply(question, text):
    thing = next((it for it in {THINGS} if it in question.split("\\n")[-1]), "nothing")
    sentence = "".join(re.findall(rf"(?m)^The {{thing}} .*", text)[:1])
    if schedule := re.search(r"Schedule \\w+", sentence):
        sentence = "".join(re.findall(rf"{{schedule[0]}} is .*", text))
    value = re.search(r"\\$\\d+|\\d+ days", sentence)
    return value[0] if value else "I don't know."


def answer(question, folder):
    with open("calls.log", "a") as log:
        print(folder, file=log)
    return reply(question, read(folder))


def from_the_index(question):
    return reply(question, INDEX)


INDEX = Path("index.txt").read_text() if Path("index.txt").exists() else ""
"""
INGEST = """
import sys
from pathlib import Path

import app

with open("loads.log", "a") as log:
    print(sys.argv[1], file=log)
{fault}
Path("index.txt").write_text(app.read(sys.argv[1]))
"""
MINE = '[tool.lanes.runtimes.mine]\nkind = "python"\n'
BY_INPUT = MINE + 'target = "app:answer"\ninput = { question = "{text}", folder = "{documents}" }\n'
BY_LOAD = MINE + 'target = "app:from_the_index"\nload = ["python", "ingest.py", "{documents}"]\n'


class Shop(Project):
    def stock(self):
        prices = "\n\n".join(f"The {thing} costs ${price}." for thing, price in PRICES.items())
        rentals = "\n\n".join(f"The {thing} rental lasts {days} days." for thing, days in RENTALS.items())
        self.write("docs/prices.md", f"# Prices\n\n{prices}\n")
        self.write("docs/more/rentals.md", f"# Rentals\n\n{rentals}\n")
        self.write("docs/about.md", "# About\n\nWe sell and lend things for the outdoors.\n")
        self.write("app.py", APP)
        self.ingest()
        self.configure(BY_INPUT)
        return self

    def ingest(self, fault=""):
        self.write("ingest.py", INGEST.format(fault=fault))

    def loads(self):
        """The folders that were loaded since the last call, with "real" for the documents themselves."""
        log = self / "loads.log"
        folders = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return ["real" if it == str(self / "docs") else it for it in folders]

    def lines(self, lane=LANE):
        """Of every plain split, by id."""
        paths = sorted((self / "cases" / lane).glob("*.jsonl"))
        return {json.loads(line)["id"]: line for path in paths for line in path.read_text().splitlines()}

    def case_on(self, thing):
        return next(it for it in map(json.loads, self.lines().values()) if thing in it["question"])

    def replace(self, name, old, new):
        assert old in (self / name).read_text()
        self.write(name, (self / name).read_text().replace(old, new))

    def metrics(self, lane=LANE):
        return self.report(lane)["metrics"]
