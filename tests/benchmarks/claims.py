"""Measures `invention_rate` and `supported_rate` against people's labels, and what the exact check costs.

    python tests/benchmarks/claims.py [--support FILE]... [--calculations FILE] [--no-judge] [--project DIR]

A row of a --support file has `question`, `context`, `reply`, a `label` (supported or unsupported), and perhaps the
`model` that replied. Each model's rows are one lane without expected answers, under the default thresholds.

A row of the --calculations file has `question`, `reply` and a `label`. It has no context, so one is made for each
correct reply that shows a calculation: its words, and those of its figures that are not the result of a formula.
Only the figures that it works out are then put to the test.

A row whose context is empty is taken to have retrieved nothing. The rows go through a real build, in a scratch
project. Give --project to keep the judge's verdicts between runs.
"""

import argparse
import json
import re
import resource
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from verdicts import share

import lanes
from lanes.scoring import answers_v2
from lanes.scoring.grounding.known import figures_in
from lanes.scoring.settings import Settings
from lanes.types.lane import Observed, Score

RUNTIME = '[tool.lanes.runtimes.log]\nkind = "recorded"\nfile = "replies.jsonl"\n'
UNLABELLED = "[thresholds]\nanswer_recall = false\nwrong_answer_rate = false\nrefusal_recall = false\n"
DODO = "from lanes.tasks import DOIT_CONFIG, task_lanes\n"
WITHOUT = """
from lanes.scoring import answers_v2
answers_v2.with_claims = lambda lane, *_: lane
"""
FIGURE = re.compile(r"\$?\d[\d,]*(?:\.\d+)?(?: ?(?:%|million|billion|thousand))?")


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_project(root, rows, contract, expectation=lambda row: {"any_reply": True}):
    by_model = defaultdict(list)
    for at, row in enumerate(rows):
        case = {"id": str(at), "question": row["question"], "context": row.get("context", ""), **expectation(row)}
        by_model[re.sub(r"\W", "_", row.get("model", "all").lower())].append(case)
    for model, cases in by_model.items():
        write_lines(root / "cases" / model / "v1" / "public.jsonl", cases)
        (root / "cases" / model / "v1" / "contract.toml").write_text(f'format = 1\nlike = "answers/v2"\n{contract}')
    replies = ({"id": str(at), "reply": row["reply"], "sources": row.get("sources", [])} for at, row in enumerate(rows))
    write_lines(root / "replies.jsonl", replies)
    (root / "pyproject.toml").write_text(RUNTIME)


def built(root, rows, contract=""):
    """Each lane's report, and the checks of each row."""
    write_project(root, rows, contract + UNLABELLED)
    reports = [json.loads(it.path.read_bytes()) for it in lanes.run("build", root).reports.values()]
    checks = {int(row["id"]): row["checks"] for report in reports for row in report["cases"]}
    return reports, [checks[at] for at in range(len(rows))]


def compare(title, rows, reports, flags):
    bad = [flag for row, flag in zip(rows, flags, strict=True) if row["label"] == "unsupported"]
    good = [flag for row, flag in zip(rows, flags, strict=True) if row["label"] == "supported"]
    accuracy = (sum(bad) / len(bad) + 1 - sum(good) / len(good)) / 2
    print(f"  {title}: caught {share(sum(bad), len(bad))}, false alarms {share(sum(good), len(good))}")
    print(f"    balanced accuracy {accuracy:.3f}")
    for report in reports:
        rates = ", ".join(f"{name} {it:.3f}" for name, it in report["metrics"].items() if it is not None)
        print(f"    {report['lane']} {'passes' if report['passed'] else 'fails'}: {rates}")


def support(path, root, has_judge):
    print(path.name)
    rows = rows_of(path)
    reports, checks = built(root, rows)
    compare("invention_rate", rows, reports, [it["invention_rate"] for it in checks])
    if has_judge:
        reports, checks = built(root, rows, 'judge = "nli"\nsupport = true\n')
        compare("supported_rate with nli", rows, reports, [it["supported_rate"] is False for it in checks])


def follows_a_formula(lead):
    """On its own line, or on the one before if that has the same left side."""
    earlier, line = (re.split("[=≈]", it) for it in ["", *filter(str.strip, lead.split("\n"))][-2:])
    goes_on = len(line) == 2 and line[0].strip() in ("", earlier[0].strip())
    formula = earlier[-1] if goes_on else "".join(line[-2:-1])
    return not line[-1].strip(" -($*") and bool(re.search(r"\d\D{0,12}(?:[+*/×÷]|[-x] ) ?[-($]*\d", formula))


def context_of(reply):
    """Empty if it works nothing out."""
    given, worked_out = {}, set()
    for it in FIGURE.finditer(reply):
        digits, is_a_result = re.sub(r"[^\d.]", "", it[0]), follows_a_formula(reply[: it.start()])
        places = len(digits.partition(".")[2])
        is_rounded = any(round(old * by, places) == float(digits) for old in worked_out for by in (1, 100, 1e-3, 0.01))
        if (is_a_result or is_rounded) and digits not in given:
            worked_out.add(float(digits))
        else:
            given[digits] = it[0]
    words = " ".join(re.findall(r"[^\W\d]+", reply))
    return f"{words}.\n" + "\n".join(f"Figure: {it}" for it in given.values()) if worked_out else ""


def calculations(path, root):
    rows = [{**row, "context": context_of(row["reply"])} for row in rows_of(path) if row["label"] == "correct"]
    rows = [row for row in rows if row["context"]]
    flagged = sum(it["invention_rate"] for it in built(root, rows)[1])
    print(f"{path.name}\n  false alarms on correct replies that calculate: {share(flagged, len(rows))}")


def cold_build(root, patch):
    (root / "dodo.py").write_text(f"{DODO}{patch}")
    for folder in ("cache", "results"):
        shutil.rmtree(root / folder, ignore_errors=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "doit", "build"], cwd=root, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def cost(title, root, rows):
    """The replies are read from a file, so no runtime's time hides the check's."""
    rows = [{**row, "model": "all"} for row in rows]
    write_project(root, rows, "", lambda row: {"answer": [row.get("expected") or row["reply"][:200]]})
    runs = [[cold_build(root, patch) for patch in ("", WITHOUT)] for _ in range(5)]
    checked, bare = map(min, zip(*runs, strict=True))
    print(f"A cold build of {len(rows):,} {title} takes {checked / bare:.2f} times as long with the exact check")


def short_replies(number):
    for at in range(number):
        context = f"The Ripon{at} depot lends drills for {at + 2} days. A day costs $12. It opens at 9 am on Mondays."
        others = [f"Shelf {n} holds {at % 90} boxes of nails, and Mei Chen fills it each week. " * 10 for n in range(4)]
        reply = f"You can keep a drill for {at + 2} days at the depot. Each day costs $12 [1]."
        yield {
            "question": f"How long can I keep a drill from depot {at}?",
            "sources": [context, *others],
            "reply": reply,
        }


def seconds(text, sources):
    """Of the added checks alone, with nothing remembered from an earlier run."""
    lane = answers_v2.with_claims(answers_v2.LANE._replace(score=passing), Settings(), lambda case: [case["question"]])
    case = {"id": "1", "question": "What does it cost?"}
    observed = Observed([[lanes.Reply(text, sources=sources)]], conversations=lane.conversations(case))
    return min(repeat(lambda: lane.score(case, observed), setup=figures_in.cache_clear, number=1, repeat=2))


def passing(case, observed):
    return Score(True, {}, "")


def growth():
    def sources(number):
        return [
            " ".join(f"Depot {n} lends tool {at} for ${7 * n + at} a day." for at in range(40)) for n in range(number)
        ]

    units = {
        "copied figures": lambda at: f"Depot 1 lends tool {at % 40} for ${7 + at % 40} a day [2]. ",
        "sums": lambda at: f"In all it is ${at % 40} + ${at % 37} = ${at % 40 + at % 37}.00 on day {at % 39}. ",
        "one sentence": lambda at: f"and {at % 40} dollars ",
        "marks": lambda at: '[("A 1.*`',
    }
    for name, unit in units.items():
        texts = ("".join(map(unit, range(size // len(unit(0))))) for size in (2**17, 2**20))
        small, large = (seconds(text, sources(3)) for text in texts)
        print(f"8 times as much of {name}, 1 MB, takes {large / small:.1f} times as long ({large:.1f} s)")
    reply = "Depot 3 lends tool 5 for 26 dollars [4]. Zeno Quist charges $99,999 at https://tools.example/fees."
    few, many = (seconds(reply, sources(number)) for number in (10, 100))
    print(f"10 times as many sources, 100, take {many / few:.1f} times as long ({many:.2f} s)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--support", action="append", type=Path, default=[], metavar="FILE")
    parser.add_argument("--calculations", type=Path, metavar="FILE")
    parser.add_argument("--no-judge", action="store_false", dest="judge")
    parser.add_argument("--project", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for path in arguments.support:
            support(path, (arguments.project or Path(scratch)) / path.stem, arguments.judge)
            cost("of its rows", Path(scratch, "cost", path.stem), rows_of(path))
        if arguments.calculations:
            calculations(arguments.calculations, Path(scratch, "calculations"))
        rows = [{**row, "expected": f"{at + 2} days"} for at, row in enumerate(short_replies(2000))]
        cost("short replies with five sources each", Path(scratch, "short"), rows)
    growth()


if __name__ == "__main__":
    main()
