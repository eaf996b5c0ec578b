"""Measures how often `answers/v2` agrees with people, with the rules alone and with the judge `nli`, and their speed.

    python tests/benchmarks/verdicts.py PATH... [--no-judge] [--tolerance FILE=1%] [--project DIR] [--misses]

Each PATH is a JSON Lines file, or a folder of them. A row has `question`, `answer` (a list), `reply` and `label`:
correct, wrong or abstained. It may have any other field of a case, and a `language`. Files of other rows are passed
over. In a file that labels no reply `abstained`, a refusal is `wrong`.

The rows go through a real build, in a scratch project. Give --project to keep its cache between runs. The held-out
third of each file is printed first, and --misses shows only the others.
"""

import argparse
import json
import os
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from labelled import files_in, parts, rows_of, share, show_misses

import lanes
from lanes.scoring.answers import question_of
from lanes.scoring.grading.rules import rule

FIELDS = ("question", "answer", "context", "choices", "all_of", "tolerance", "must_not_say")
VERDICTS = {"correct", "wrong", "abstained"}
SETTINGS = '[tool.lanes.runtimes.logged]\nkind = "python"\ntarget = "logged:Logged"\nsignals = []\ngate = false\n'
RUNTIME = """
import json, pathlib
REPLIES = json.loads(pathlib.Path("replies.json").read_text())
def Logged():
    return lambda text: REPLIES[int(text.split()[1])]
"""


def case_of(number, row, tolerance):
    """Rows may share a question, so each one's history tells the runtime which reply to give."""
    case = {"tolerance": tolerance, **{name: row[name] for name in FIELDS if name in row}}
    return {"id": str(number), "history": [{"role": "system", "content": str(number)}], **case}


def built(root, rows, tolerance, contract):
    """The report's row for each row, and the CPU seconds that the build took."""
    root.mkdir(parents=True, exist_ok=True)
    (root / "pyproject.toml").write_text(SETTINGS)
    (root / "logged.py").write_text(RUNTIME)
    (root / "replies.json").write_text(json.dumps([row["reply"] for row in rows]))
    for language in {row.get("language", "en") for row in rows}:
        folder = root / "cases" / language / "v1"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "contract.toml").write_text(f'format = 1\nlike = "answers/v2"\nlanguage = "{language}"\n{contract}')
        cases = [case_of(at, row, tolerance) for at, row in enumerate(rows) if row.get("language", "en") == language]
        (folder / "public.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    before = sum(os.times()[2:4])
    reports = lanes.run("build", root).reports.values()
    graded = [row for report in reports for row in json.loads(report.path.read_bytes())["cases"]]
    return sorted(graded, key=lambda row: int(row["id"])), sum(os.times()[2:4]) - before


def compare(grader, rows, graded, with_misses):
    refusals = {} if any(row["label"] == "abstained" for row in rows) else {"abstained": "wrong"}
    for part, pairs in parts(rows, graded):
        said = [(row, refusals.get(it.get("verdict"), it.get("verdict", "unsure")), it) for row, it in pairs]
        decided = [(row, verdict, it) for row, verdict, it in said if verdict != "unsure"]
        misses = [(row, it) for row, verdict, it in decided if verdict != row["label"]]
        bad = sum(row["label"] != ("abstained" if row["answer"] == ["UNANSWERABLE"] else "correct") for row, _ in pairs)
        print(f"  {grader}, {part}")
        print("    decided             ", share(len(decided), len(pairs)))
        print("    agreement, of those ", share(len(decided) - len(misses), len(decided)))
        print("    bad replies passed  ", share(sum(it["passed"] for _, it in misses), bad))
        if with_misses:
            show_misses(
                (row, f"{row['label']}, but {it['why']}: {row['answer'][:3]} {row['reply'][:300]!r}")
                for row, it in misses
            )


def time_rules(rows, tolerance):
    cases = [case_of(at, row, tolerance) for at, row in enumerate(rows)]
    seconds = []
    for case, row in zip(cases, rows, strict=True):
        start = time.process_time()
        rule(question_of(case), lanes.Reply(row["reply"]))
        seconds.append(time.process_time() - start)
    length = statistics.median(len(row["reply"]) for row in rows)
    print(f"    {statistics.median(seconds) * 1000:.2f} ms for a reply (the median; it has {length:.0f} characters)")


def measure(path, root, arguments):
    rows = rows_of(path)
    labels = {row.get("label") for row in rows}
    if not all("answer" in row for row in rows) or not labels <= VERDICTS:
        return
    print(path.name)
    tolerance = dict(pair.split("=") for pair in arguments.tolerance).get(path.name)
    graded, rules_seconds = built(root, rows, tolerance, "")
    compare("rules", rows, graded, arguments.misses)
    time_rules(rows, tolerance)
    if arguments.judge:
        graded, seconds = built(root, rows, tolerance, 'judge = "nli"')
        compare("rules and nli", rows, graded, arguments.misses)
        if judged := sum("judge" in row for row in graded):
            print(
                f"    {(seconds - rules_seconds) / judged:.2f} CPU seconds for each of {judged} replies, with start-up"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--no-judge", action="store_false", dest="judge")
    parser.add_argument("--tolerance", action="append", default=[], metavar="FILE=T", help="for that file's rows")
    parser.add_argument("--project", type=Path, metavar="DIR")
    parser.add_argument("--misses", action="store_true", help="print the tuning rows on which it disagrees")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for file in files_in(arguments.paths):
            measure(file, (arguments.project or Path(scratch)) / file.stem, arguments)


if __name__ == "__main__":
    main()
