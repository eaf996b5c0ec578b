"""A model's two passes, for the architectures whose rows can move between batches: over prompts, and one token on."""

import inspect
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, Protocol

import torch
import transformers
from transformers.modeling_outputs import BaseModelOutput

from lanes.runtimes.worker.decoding import padded, steady_length
from lanes.runtimes.worker.key_values import KeyValues, states_of

# All that these remember of a row is keys and values, of one shape in each layer, and padding on the left changes
# nothing. The tests compare each with `generate`.
CAUSAL = (
    *("gemma", "gemma2", "gemma3_text", "gpt2", "gpt_neo", "gpt_neox", "granite", "llama", "mistral"),
    *("olmo", "olmo2", "opt", "phi", "phi3", "qwen2", "qwen3", "smollm3", "stablelm"),
)
SEQ2SEQ = ("t5", "mt5")

_WORTH_A_PASS = 64
"""Fewer tokens than this are read again sooner than the model is called once more."""

Row = Sequence[torch.Tensor]
"""What a model remembers of one prompt and its reply: states for each of the `KeyValues` of a batch."""


class Passes(Protocol):
    def batch(self, size: int) -> list[KeyValues]:
        """An empty one."""

    def read(self, prompts: list[list[int]]) -> tuple[torch.Tensor, list[Row]]:
        """The logits of each reply's first token, and each prompt's row."""

    def advance(self, batch: list[KeyValues], tokens: list[int]) -> torch.Tensor:
        """Adds a token to each row, and gives the logits of the next."""


def _cache_name(model: Any) -> str:
    """It differs among the versions of transformers."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


def _shared(*prompts: list[int]) -> int:
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*prompts, strict=False)))


class _Causal:
    """Does not read again what a batch of prompts shares with the batch before, such as the system prompt."""

    def __init__(self, model: Any) -> None:
        self._model, self._cache = model, _cache_name(model)
        tokens, _ = padded(model, [[0]], left=True)
        self._empty = states_of(model(input_ids=tokens, use_cache=True)[self._cache], 0, 0)
        self._known: list[int] = []
        self._known_states = self._empty

    def batch(self, size: int) -> list[KeyValues]:
        return [KeyValues(self._empty, size)]

    def _call(self, states: KeyValues, added: list[list[int]]) -> torch.Tensor:
        tokens, _ = padded(self._model, added, left=True)
        cache, mask = states.extend([len(row) for row in added])
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        inputs = {"input_ids": tokens, "attention_mask": mask, "position_ids": positions, self._cache: cache}
        return self._model(**inputs, use_cache=True, logits_to_keep=1).logits[:, -1]

    def read(self, prompts: list[list[int]]) -> tuple[torch.Tensor, list[Row]]:
        shared = _shared(*(prompt[:-1] for prompt in prompts))
        known = _shared(prompts[0][:shared], self._known)
        if (shared - known) * (len(prompts) - 1) >= _WORTH_A_PASS:
            self.read([prompts[0][:shared]])
            known = shared
        # A shorter prompt reads some known tokens again in place of padding, which would leave a gap in its row.
        width = max(map(len, prompts)) - known
        states = KeyValues(self._empty, len(prompts), spare=0)
        states.reserve(known, width)
        for prompt in prompts:
            states.append(self._known_states[:, :, :, : len(prompt[:-width])])
        logits = self._call(states, [prompt[-width:] for prompt in prompts])
        self._known, self._known_states = prompts[-1], states[len(prompts) - 1].clone()
        return logits, [[states[row]] for row in range(len(prompts))]

    def advance(self, batch: list[KeyValues], tokens: list[int]) -> torch.Tensor:
        return self._call(batch[0], [[token] for token in tokens])


class _Seq2Seq:
    """A row holds the states of the reply, and those with which the decoder attends to the prompt."""

    def __init__(self, model: Any) -> None:
        self._model, self._cache = model, _cache_name(model)
        self._empty = self.read([[0]])[1][0][0][:, :, :, :0]

    def batch(self, size: int) -> list[KeyValues]:
        return [KeyValues(self._empty, size), KeyValues(self._empty, size, spare=0)]

    def read(self, prompts: list[list[int]]) -> tuple[torch.Tensor, list[Row]]:
        tokens, mask = padded(self._model, prompts, left=False)
        starts = torch.full_like(tokens[:, :1], self._model.generation_config.decoder_start_token_id)
        output = self._model(input_ids=tokens, attention_mask=mask, decoder_input_ids=starts, use_cache=True)
        own, cross = output[self._cache].self_attention_cache, output[self._cache].cross_attention_cache
        rows: list[Row] = [[states_of(own, at, 1), states_of(cross, at, len(it))] for at, it in enumerate(prompts)]
        return output.logits[:, -1], rows

    def advance(self, batch: list[KeyValues], tokens: list[int]) -> torch.Tensor:
        own, own_mask = batch[0].extend([1] * len(tokens))
        cross, mask = batch[1].extend([0] * len(tokens))
        # With its states in the cache, only the shape of the encoder's output is read.
        encoded = self._empty.new_zeros(()).expand(*mask.shape, self._model.config.d_model)
        inputs = {
            "encoder_outputs": BaseModelOutput(last_hidden_state=encoded),
            "attention_mask": mask,
            "decoder_input_ids": torch.tensor(tokens, device=mask.device)[:, None],
            "decoder_attention_mask": own_mask,
            self._cache: transformers.EncoderDecoderCache(own, cross),
        }
        return self._model(**inputs, use_cache=True).logits[:, -1]


@torch.inference_mode()  # type: ignore[untyped-decorator]
def passes_of(model: Any) -> Passes | None:
    if model.config.model_type in CAUSAL and steady_length(model.config) == float("inf"):
        return _Causal(model)
    if model.config.model_type in SEQ2SEQ and model.generation_config.forced_bos_token_id is None:
        return _Seq2Seq(model)
    return None
