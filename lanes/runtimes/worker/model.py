"""The engine of the `transformers` kind: greedy decoding in float32, where batching does not change a reply."""

import re
from collections.abc import Mapping
from typing import Any

import torch
import transformers
from jinja2 import TemplateError

from lanes.grading import reasoning
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.runtimes.worker.engine import Batching, Engine, Failed, Fatal, Message, Replies, Turns

# A model's own defaults may sample or penalise, and a penalty would count the padding of a batch.
_GREEDY = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}


class _Model:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        name, revision = settings["model"], settings["revision"]
        where = {"revision": revision, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(name, **where)
        self._seq2seq = bool(config.is_encoder_decoder)
        auto = transformers.AutoModelForSeq2SeqLM if self._seq2seq else transformers.AutoModelForCausalLM
        model, loaded = auto.from_pretrained(name, dtype=torch.float32, output_loading_info=True, **where)
        if loaded["missing_keys"]:  # they would be random, and different in each process
            raise ValueError(f"its files hold no weights for {min(loaded['missing_keys'])}")
        self._model = model.to(settings["device"]).eval()
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
        self._tokenizer.padding_side = "right" if self._seq2seq else "left"
        if self._tokenizer.pad_token is None:
            self._tokenizer.pad_token = self._tokenizer.eos_token
        ends = self._model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        special = {id: token.content for id, token in self._tokenizer.added_tokens_decoder.items() if token.special}
        marks = f"{reasoning.TAG}|{reasoning.HARMONY}" if reasoning.CHANNEL in special.values() else reasoning.TAG
        self._marks = {id for id, text in special.items() if re.fullmatch(marks, text)}
        self._unsaid = special.keys() - self._marks
        self._max_tokens: int = settings["max_tokens"]
        self._positions: int | None = getattr(config, "max_position_embeddings", None)

    def _prompt(self, messages: list[Message]) -> str:
        if not self._tokenizer.chat_template:
            return "\n\n".join(message["content"] for message in messages)
        try:
            return str(self._tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))
        except TemplateError:
            if messages[0]["role"] != "system":
                raise
            system, first, *rest = messages  # this template has no system role
            return self._prompt([{**first, "content": f"{system['content']}\n\n{first['content']}"}, *rest])

    def encode(self, messages: list[Message]) -> tuple[list[int], str]:
        """The prompt's tokens, and the start of the reply that the prompt already holds."""
        prompt = self._prompt(messages)
        tokens = self._tokenizer(prompt, add_special_tokens=not self._tokenizer.chat_template)["input_ids"]
        needed = len(tokens) + (0 if self._seq2seq else self._max_tokens)
        if not tokens:
            raise Failed("exception", "the prompt is empty")
        if self._positions and needed > self._positions:
            raise Failed(
                "exception",
                f"it needs room for {needed:,} tokens and the model has {self._positions:,}; "
                "shorten the case or lower `max_tokens`",
            )
        opened = self._tokenizer.chat_template and re.search(f"(?:{reasoning.TAG})$", prompt.rstrip()[-30:])
        return tokens, opened[0] if opened and not any(opened.groups()) else ""

    def _decode(self, tokens: list[int]) -> str:
        """Without the marks around it, which some models have as special tokens, reasoning would pass for the reply."""
        if self._marks.isdisjoint(tokens):
            return str(self._tokenizer.decode(tokens, skip_special_tokens=True))
        return str(self._tokenizer.decode([token for token in tokens if token not in self._unsaid]))

    def generate(self, prompts: list[list[int]]) -> list[tuple[str, bool]]:
        """Each reply, and whether the token limit cut it off."""
        batch = self._tokenizer.pad({"input_ids": prompts}, return_tensors="pt").to(self._model.device)
        with torch.inference_mode():
            rows = self._model.generate(
                **batch,
                **_GREEDY,
                max_new_tokens=self._max_tokens,
                eos_token_id=sorted(self._ends) or None,
                pad_token_id=self._tokenizer.pad_token_id,
            )
        replies = []
        for row in rows[:, 1 if self._seq2seq else batch["input_ids"].shape[1] :].tolist():
            end = next((index for index, token in enumerate(row) if token in self._ends), None)
            replies.append((self._decode(row[:end]), end is None))
        return replies


def start(settings: Mapping[str, Any]) -> Engine:
    transformers.logging.set_verbosity_error()
    try:
        model = _Model(settings)
    except (OSError, ValueError, RuntimeError, AssertionError, ImportError) as error:
        raise Fatal(f'cannot load "{settings["model"]}" on device "{settings["device"]}"\n{error}') from None

    def converse(conversations: list[Turns]) -> list[Replies | Failed]:
        dialogues = [Dialogue(turns, settings) for turns in conversations]
        failures: dict[Dialogue, Failed] = {}
        while waiting := [dialogue for dialogue in dialogues if not dialogue.finished and dialogue not in failures]:
            prompts = {}
            for dialogue in waiting:
                try:
                    prompts[dialogue] = model.encode(dialogue.messages())
                except Failed as failure:
                    failures[dialogue] = failure
            replies = model.generate([tokens for tokens, _ in prompts.values()]) if prompts else []
            for (dialogue, (_, opening)), (text, truncated) in zip(prompts.items(), replies, strict=True):
                try:
                    dialogue.hear(opening + text, truncated=truncated)
                except Failed as failure:
                    failures[dialogue] = failure
        return [failures.get(dialogue, dialogue.replies) for dialogue in dialogues]

    return Batching(converse)
