"""A lane whose replies are mostly prose, and a reviewer who knows which of them are right."""

import csv
import json
import re
import signal
from contextlib import contextmanager

LANE = "faq/v1"
REVIEWS = f"cases/{LANE}/reviews.jsonl"
WRONG = "Sadly"
"""How a reply begins that a reviewer finds wrong."""


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(path, verdicts, **dialect):
    rows = [{**row, "verdict": verdict} for row, verdict in zip(sheet(path), verdicts, strict=True)]
    with path.open("w", encoding=dialect.pop("encoding", "utf-8"), newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def verdict_on(row):
    return "wrong" if row["reply"].startswith(WRONG) else "correct"


class Helpdesk:
    def __init__(self, project):
        self.project, self.cases, self.replies = project, [], {}

    def add(self, id, answer, reply, **fields):
        self.cases.append({"id": id, "question": f"What about {id}?", "answer": [answer], **fields})
        self.replies[id] = reply

    def stock(self, unsure=0, passing=0, failing=0, *, bad=0, passing_wrongly=0, contract="", settings=""):
        """`bad` of the unsure replies are wrong, and so are some that the rules pass."""
        for number in range(unsure):
            said = "Sadly, posting it back inside a month is not free." if number < bad else "Post it back, for free."
            self.add(f"u{number}", "You can send it back by post within a month, for free.", said)
        for number in range(passing):
            self.add(f"p{number}", "Derby", "Sadly, it is in Derby." if number < passing_wrongly else "In Derby.")
        for number in range(failing):
            self.add(f"f{number}", "Derby", "In Leeds.")
        return self.write(contract, settings)

    def write(self, contract="", settings=""):
        top, _, thresholds = contract.partition("[thresholds]")
        text = f'format = 1\nlike = "answers/v2"\n{top}\n[thresholds]\nrefusal_recall = false\n{thresholds}'
        self.project.write(f"cases/{LANE}/contract.toml", text)
        self.project.cases(LANE, "public", self.cases)
        self.project.write("replies.json", json.dumps(self.replies).encode())
        top = "import json\nREPLIES = json.load(open('replies.json'))"
        self.project.bot("return REPLIES[text.split()[-1][:-1]]", top=top, settings=settings)
        return self

    def offered(self, *options):
        (self.project / "offered.csv").unlink(missing_ok=True)
        self.project.lanes("review", "faq", "--export", "offered.csv", *options)
        return sheet(self.project / "offered.csv")

    def review(self, rows, verdict=verdict_on):
        self.project.write("filled.csv", "key,verdict\n" + "".join(f"{it['key']},{verdict(it)}\n" for it in rows))
        return self.project.lanes("review", "faq", "--from", "filled.csv")

    def saved(self):
        path = self.project / REVIEWS
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def report(self):
        return self.project.report(LANE)


@contextmanager
def served(project, *options, lane="faq"):
    """Gives the address. Ctrl-C must then end the server well."""
    with project.start("lanes", "review", lane, "--web", *options) as process:
        try:
            first = process.stdout.readline()
            address = re.search(r"http://\S+", first)
            assert address, first + process.stdout.read()
            yield address[0]
            process.send_signal(signal.SIGINT)
            out = process.communicate(timeout=30)[0]
            assert process.returncode == 0 and "Traceback" not in out, out
        finally:
            process.kill()
