"""Measures `invention_rate` and `supported_rate` against people's labels.

    python tests/benchmarks/claims.py FILE... [--no-judge] [--project DIR] [--misses]

A row has `question`, `context`, `reply`, a `label` (supported or unsupported), and perhaps the
`model` that replied. Each model's rows are one lane without expected answers, under the default thresholds.

A row whose context is empty is taken to have retrieved nothing. The rows go through a real build, in a scratch
project. Give --project to keep the judge's verdicts between runs. The held-out third of each file is printed first,
and --misses shows only the others. The gates are of all rows, and name none.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from labelled import parts, rows_of, share, show_misses

import lanes

RUNTIME = '[tool.lanes.runtimes.log]\nkind = "recorded"\nfile = "replies.jsonl"\n'
UNLABELLED = "[thresholds]\nanswer_recall = false\nwrong_answer_rate = false\nrefusal_recall = false\n"


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_project(root, rows, contract):
    by_model = defaultdict(list)
    for at, row in enumerate(rows):
        case = {"id": str(at), "question": row["question"], "context": row.get("context", ""), "any_reply": True}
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


def compare(title, rows, reports, flags, with_misses):
    for part, pairs in parts(rows, flags):
        bad = [flag for row, flag in pairs if row["label"] == "unsupported"]
        good = [flag for row, flag in pairs if row["label"] == "supported"]
        print(f"  {title}, {part}: caught {share(sum(bad), len(bad))}, false alarms {share(sum(good), len(good))}")
        if with_misses:
            misses = (row for row, flag in pairs if flag != (row["label"] == "unsupported"))
            show_misses((row, f"{row['label']}: {row['reply'][:300]!r}") for row in misses)
    for report in reports:
        rates = ", ".join(f"{name} {it:.3f}" for name, it in report["metrics"].items() if it is not None)
        print(f"  {report['lane']} {'passes' if report['passed'] else 'fails'}: {rates}")


def measure(path, root, arguments):
    print(path.name)
    rows = rows_of(path)
    reports, checks = built(root, rows)
    compare("invention_rate", rows, reports, [it["invention_rate"] for it in checks], arguments.misses)
    if arguments.judge:
        reports, checks = built(root, rows, 'judge = "nli"\nsupport = true\n')
        flags = [it["supported_rate"] is False for it in checks]
        compare("supported_rate with nli", rows, reports, flags, arguments.misses)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--no-judge", action="store_false", dest="judge")
    parser.add_argument("--project", type=Path, metavar="DIR")
    parser.add_argument("--misses", action="store_true", help="print the tuning rows on which it disagrees")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for path in arguments.files:
            measure(path, (arguments.project or Path(scratch)) / path.stem, arguments)


if __name__ == "__main__":
    main()
