"""The `transformers` kind beside lm-eval's `hf` back end, in one run. Needs Linux and the `transformers` extra.

    python tests/benchmarks/local_model.py [--models A,B] [--cases 12] [--batch-size 8] [--max-tokens 64]

Both get the same model, tokens, precision, batch size and token limit, and ask each conversation once. Each is timed as
a whole command, in turns, and the least time counts. lm-eval gets a throwaway environment that borrows this one's torch
and transformers, unless --environments names a folder in which to keep it.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import torch
import transformers
from speed import ENVIRONMENT, HERE, PEERS, REPOSITORY, run

from lanes.runtimes.chat import CHAT_DEFAULTS
from lanes.runtimes.worker.chat_format import ChatFormat
from lanes.runtimes.worker.dialogue import Dialogue

MODELS = "HuggingFaceTB/SmolLM2-135M-Instruct,google/flan-t5-small"
LANES = "fabrication_control/v1,fabrication_control/v2,compositionality/v1,compositionality/v2"


def peer_python(environments):
    folder = environments / "lm-eval-hf"
    python = folder / "bin/python"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        (next(folder.glob("lib/*/site-packages")) / "shared.pth").write_text(str(Path(torch.__file__).parents[1]))
        subprocess.run([python, "-m", "pip", "install", "-q", PEERS["lm-eval"], "accelerate"], check=True)
    return python


def write_project(folder, model, options):
    for lane in options.lanes.split(","):
        (folder / "cases" / lane).mkdir(parents=True)
        with (REPOSITORY / "cases" / lane / "public.jsonl").open() as lines:
            (folder / "cases" / lane / "public.jsonl").write_text("".join(islice(lines, options.cases)))
    shutil.copy(REPOSITORY / "dodo.py", folder)
    settings = {"kind": "transformers", "model": model, "gate": False, "deterministic": False, "answer_line": False}
    settings |= {"batch_size": options.batch_size, "max_tokens": options.max_tokens}
    lines = [f"{name} = {json.dumps(value)}\n" for name, value in settings.items()]
    (folder / "pyproject.toml").write_text("".join(["[tool.lanes.runtimes.mine]\n", *lines]))


def our_replies(folder, chat_format):
    """By the prompt that the model was given."""
    replies = {}
    for report in sorted(folder.glob("results/mine/*/*_public.json")):
        for case in json.loads(report.read_text())["cases"]:
            for conversation in case["conversations"]:
                prompt = chat_format.prompt(Dialogue(conversation["turns"], CHAT_DEFAULTS).messages())
                replies[prompt] = conversation["replies"][-1]["surface"] if conversation.get("replies") else None
    return replies


def compare(folder, model, python, options):
    transformers.AutoModel.from_pretrained(model)  # downloads it, since the timed commands are offline
    chat_format = ChatFormat(transformers.AutoTokenizer.from_pretrained(model))
    write_project(folder, model, options)
    peer = (python, HERE / "peers/with_lm_eval_hf.py", model, str(options.batch_size), str(options.max_tokens))
    ours, theirs = [], []
    for _ in range(options.rounds):
        for name in ("cache", "results"):
            shutil.rmtree(folder / name, ignore_errors=True)
        ours.append(run(folder, sys.executable, "-m", "doit"))
        replies = our_replies(folder, chat_format)
        (folder / "prompts.json").write_text(json.dumps(list(replies)))
        theirs.append(run(folder, *peer))
    log = json.loads((folder / "log.json").read_text())
    assert [it["tokens"] for it in log] == list(map(chat_format.encode, replies)), "the prompts' tokens differ"
    equal = sum(it["reply"].strip() == reply for it, reply in zip(log, replies.values(), strict=True))
    assert equal > 0.9 * len(log), f"only {equal} replies are equal, so the two did different work"
    cells = [model, f"{equal} of {len(log)}"]
    for measure in ("cpu", "wall"):
        mine, other = (min(getattr(cost, measure) for cost in costs) for costs in (ours, theirs))
        cells.append(f"**{other / mine:.2f}×** ({mine:.1f} s, {other:.1f} s)")
    cells.append(", ".join(f"{max(cost.megabytes for cost in costs):,.0f}" for costs in (ours, theirs)))
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--models", default=MODELS)
    parser.add_argument("--lanes", default=LANES)
    parser.add_argument("--cases", type=int, default=12, help="the first so many of each lane's public split")
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--max-tokens", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--environments", type=Path)
    options = parser.parse_args()
    ENVIRONMENT.update(OMP_NUM_THREADS=str(options.threads), PYTHONPATH=str(REPOSITORY))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    versions = f"torch {torch.__version__}, transformers {transformers.__version__}"
    print(f"{versions}, threads {options.threads}, load {os.getloadavg()[0]:.1f}\n")
    print("| Model | Equal replies | CPU time (lanes, lm-eval) | Wall time | Peak MB |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        python = peer_python((options.environments or Path(scratch)).absolute())
        for number, model in enumerate(options.models.split(",")):
            compare(Path(scratch) / str(number), model, python, options)


if __name__ == "__main__":
    main()
