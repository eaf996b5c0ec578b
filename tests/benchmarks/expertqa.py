"""Turns ExpertQA (Malaviya and others) into rows for `claims.py`, all of which are held out.

    python tests/benchmarks/expertqa.py data/lfqa/{rand,domain}_{test,val}.jsonl > expertqa.jsonl

Those files are in chaitanyamalaviya/ExpertQA, at commit 1aa7ba8. Its experts labelled each sentence against the
passages that it cites, so a row is one such sentence, from the two systems that read passages before they answered.
"""

import json
import re
import sys
from pathlib import Path

from labelled import rows_of

SYSTEMS = ("rr_gs_gpt4", "rr_sphere_gpt4")
LABELS = {"Complete": "supported", "Partial": "unsupported", "Incomplete": "unsupported"}
CITATION = re.compile(r" ?\[\d+(?:, ?\d+)*\]")
NUMBER_OF_THE_NEXT_ITEM = re.compile(r"(?<=[.:])\s+\d+\.\s*$")


def sentences(example):
    for claim in (it for system in SYSTEMS for it in example["answers"].get(system, {}).get("claims", ())):
        passages = "\n\n".join(it.partition("\n")[2].strip() for it in claim["evidence"]).strip()  # below each address
        if passages and claim["support"] in LABELS:
            reply = NUMBER_OF_THE_NEXT_ITEM.sub("", CITATION.sub("", claim["claim_string"]))
            yield {
                "question": example["question"],
                "context": passages,
                "reply": reply,
                "label": LABELS[claim["support"]],
            }


if __name__ == "__main__":
    examples = {it["question"]: it for path in sys.argv[1:] for it in rows_of(Path(path))}  # the splits overlap
    for question in sorted(examples):
        for row in sentences(examples[question]):
            print(json.dumps(row | {"held_out": True}))
