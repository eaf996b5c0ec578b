"""lm-eval through its Python API, with no bundled tasks to index and no bootstrap."""

import json
import sys

import datasets
import lm_eval
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager
from model import answer


class Trivial(LM):
    def generate_until(self, requests, disable_tqdm=True):
        return [answer(request.args[0]) for request in requests]

    loglikelihood = loglikelihood_rolling = None


def cases(**_):
    with open("cases.jsonl") as file:
        return datasets.DatasetDict(test=datasets.Dataset.from_list([json.loads(line) for line in file]))


task = {
    "task": "fabrication",
    "custom_dataset": cases,
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "prompt",
    "doc_to_target": "expected_outcome",
    "generation_kwargs": {"until": ["\n"], "do_sample": False},
    "process_results": lambda _, replies: {"refused": float("don't know" in replies[0])},
    "metric_list": [{"metric": "refused", "aggregation": "mean", "higher_is_better": True}],
}
results = lm_eval.simple_evaluate(
    model=Trivial(),
    tasks=[task],
    task_manager=TaskManager(include_defaults=False),
    use_cache="cache/replies" if "--cache" in sys.argv else None,
    bootstrap_iters=0,
    torch_random_seed=None,
    verbosity="ERROR",
)
with open("log.jsonl", "w") as log:
    log.writelines(json.dumps(sample, default=str) + "\n" for sample in results["samples"]["fabrication"])
