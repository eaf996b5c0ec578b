"""The engine of the judge `nli`. A conversation is a premise and a hypothesis, and its reply the model's two scores."""

from collections.abc import Mapping
from typing import Any

import torch
import transformers

from lanes.runtimes.worker.engine import Batching, Engine, Fatal, RawReplies, Turns

_TOKENS = 256
_TOGETHER = 12
"""Pairs of like length that are run at once. On a CPU, more only adds padding."""


def start(settings: Mapping[str, Any]) -> Engine:
    transformers.logging.set_verbosity_error()
    name, where = settings["model"], {"revision": settings["revision"], "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32, **where)
    except (OSError, ValueError, RuntimeError) as error:
        raise Fatal(f'cannot load "{name}"; it is downloaded once from the Hugging Face Hub\n{error}') from None
    labels = [model.eval().config.label2id[label] for label in ("entailment", "contradiction")]

    def converse(pairs: list[Turns]) -> list[RawReplies]:
        encoded = [tokenizer(*pair, truncation=True, max_length=_TOKENS) for pair in pairs]
        order = sorted(range(len(pairs)), key=lambda at: len(encoded[at]["input_ids"]))
        replies: dict[int, RawReplies] = {}
        for first in range(0, len(order), _TOGETHER):
            some = order[first : first + _TOGETHER]
            with torch.inference_mode():
                logits = model(**tokenizer.pad([encoded[at] for at in some], return_tensors="pt")).logits
            for at, (entails, contradicts) in zip(some, logits.softmax(-1)[:, labels].tolist(), strict=True):
                replies[at] = ["", f"{entails:.3f} {contradicts:.3f}"]
        return [replies[at] for at in range(len(pairs))]

    return Batching(converse)
