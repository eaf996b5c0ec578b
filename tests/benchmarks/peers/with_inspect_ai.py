"""Inspect AI with no display and no live log. Without usage figures its mock model would download a tokenizer."""

import json
import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate
from model import answer


def reply(messages, *_):
    output = ModelOutput.from_content("mockllm", answer(messages[-1].text))
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


with open("cases.jsonl") as file:
    samples = [Sample(id=case["id"], input=case["prompt"], target="don't know") for case in map(json.loads, file)]
(result,) = inspect_ai.eval(
    inspect_ai.Task(dataset=samples, solver=generate(cache="--cache" in sys.argv), scorer=includes()),
    model=get_model("mockllm/model", custom_outputs=reply),
    display="none",
    log_realtime=False,
    ctl_server=False,
    max_connections=100,
)
with open("log.jsonl", "w") as log:  # its own log has every case; this is only the benchmark's count
    log.write("\n" * result.results.completed_samples)
