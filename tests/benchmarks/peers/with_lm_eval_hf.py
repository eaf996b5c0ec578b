"""lm-eval's `hf` back end through its Python API, with no bundled tasks to index, no bootstrap and no cache."""

import json
import sys
from pathlib import Path

import datasets
import lm_eval
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks import TaskManager

name, batch_size, limit = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
prompts = json.loads(Path("prompts.json").read_text())


class Untied(HFLM):
    def _create_model(self, *given, **named):
        """lm-eval ties the weights again after loading. flan-t5 has separate ones, and then repeats one word."""
        super()._create_model(*given, **named)
        self._model.tie_weights = lambda: None


# Without `max_length`, it would cut a prompt at T5's 512 tokens.
model = Untied(name, device="cpu", dtype="float32", batch_size=batch_size, max_length=10**6)
generation = {"until": [], "do_sample": False, "max_gen_toks": limit}
if model.backend == "seq2seq":  # or it would add the prompt's length to the limit for the reply
    generation["max_length"] = 1 + limit
task = {
    "task": "conversations",
    "custom_dataset": lambda **_: datasets.DatasetDict(test=datasets.Dataset.from_dict({"prompt": prompts})),
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "prompt",
    "doc_to_target": lambda _: "",
    "generation_kwargs": generation,
    "process_results": lambda _, replies: {"refused": float("not know" in replies[0])},
    "metric_list": [{"metric": "refused", "aggregation": "mean", "higher_is_better": True}],
}
results = lm_eval.simple_evaluate(
    model=model, tasks=[task], task_manager=TaskManager(include_defaults=False), bootstrap_iters=0, verbosity="ERROR"
)
log = [
    {"tokens": model.tok_batch_encode([sample["arguments"][0][0]])[0][0].tolist(), "reply": sample["resps"][0][0]}
    for sample in sorted(results["samples"]["conversations"], key=lambda sample: sample["doc_id"])
]
Path("log.json").write_text(json.dumps(log))
