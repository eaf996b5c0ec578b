"""Measures real assistants, sound and with a fault put in, on a lane made from a folder of Markdown documents.

python tests/benchmarks/documents/assistants.py DOCUMENTS WORK [extracts | writes]

It needs the `transformers` extra. WORK is a folder for the project, whose cache lets a run be resumed. It prints a
table, with the gate's diagnosis of each assistant. Name a reader to run only that one.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

FAULTS = {"sound": "", "stale": 'stale_index = "docs"', "one": "passages = 1", "never": "may_refuse = false"}
METRICS = ("answer_recall", "fabrication_rate", "remembered_rate", "declined_rate", "source_recall")


def run(work, command, *arguments):
    program = Path(sys.executable).with_name(command)
    done = subprocess.run([program, *arguments], cwd=work, capture_output=True, text=True)
    if command == "lanes" and done.returncode:
        sys.exit(done.stdout + done.stderr)
    return " ".join((done.stdout + done.stderr).split())


def settings(reader, fault):
    options = ", ".join(filter(None, [f'reader = "{reader}"', FAULTS[fault]]))
    return (
        f'[tool.lanes.runtimes.{reader}_{fault}]\nkind = "python"\ntarget = "assistant:answer"\nversion = "1"\n'
        f'input = {{ question = "{{text}}", folder = "{{documents}}" }}\noptions = {{ {options} }}\ntimeout = 600\n'
    )


def main():
    documents, work = map(Path, sys.argv[1:3])
    runtimes = [(reader, fault) for reader in sys.argv[3:] or ("extracts", "writes") for fault in FAULTS]
    if not work.exists():
        shutil.copytree(documents, work / "docs")
        run(work, "lanes", "init", "--no-cases")
        run(work, "lanes", "generate", "handbook", "--documents", "docs")
    shutil.copy(Path(__file__).with_name("assistant.py"), work)
    (work / "pyproject.toml").write_text("[tool.lanes]\n" + "\n".join(settings(*it) for it in runtimes))
    print("| assistant |", " | ".join(METRICS), "| unsure | diagnosis |")
    for name in map("_".join, runtimes):
        said = run(work, "doit", "gate", f"runtime={name}")
        report = json.loads((work / f"results/{name}/handbook/v1_public.json").read_text())
        diagnosis = " ".join(re.findall(r"/public: (its? [^.]*\.)", said))
        figures = " | ".join(f"{report['metrics'][it]:.2f}" for it in METRICS)
        print(f"| {name} | {figures} | {report['unsure']} of {report['n']} | {diagnosis} |", flush=True)


if __name__ == "__main__":
    main()
