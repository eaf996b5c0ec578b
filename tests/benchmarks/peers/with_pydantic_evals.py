"""pydantic-evals with an async task and evaluator (which need no threads) and no progress bar. It has no cache."""

import json
from dataclasses import dataclass

from model import answer
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator


@dataclass
class Refused(Evaluator):
    async def evaluate(self, ctx):
        return "don't know" in ctx.output


async def task(prompt):
    return answer(prompt)


with open("cases.jsonl") as file:
    cases = [Case(name=case["id"], inputs=case["prompt"]) for case in map(json.loads, file)]
report = Dataset(name="fabrication", cases=cases, evaluators=[Refused()]).evaluate_sync(task, progress=False)
with open("log.jsonl", "w") as log:
    for case in report.cases:
        row = {"id": case.name, "prompt": case.inputs, "reply": case.output}
        log.write(json.dumps({**row, "refused": case.assertions["Refused"].value}) + "\n")
