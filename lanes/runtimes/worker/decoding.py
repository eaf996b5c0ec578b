"""Greedy decoding for any model that transformers can generate with, one batch after another."""

import inspect
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

import torch
import transformers

_IGNORE_PADDING = ("bloom", "mpt", "mamba", "mamba2", "falcon_mamba")
"""They take no `position_ids`, and still give the same reply after padding."""


@dataclass(eq=False)
class Job:
    """One prompt, and as much of its reply as there is."""

    prompt: list[int]
    limit: int
    reply: list[int] = field(default_factory=list)
    ended: bool = False
    """The model gave an end token, which is not in `reply`."""
    error: Exception | None = None

    @property
    def is_done(self) -> bool:
        return self.ended or self.error is not None or len(self.reply) == self.limit

    def extend(self, tokens: Iterable[int], ends: Collection[int]) -> None:
        for token in tokens:
            if token in ends:
                self.ended = True
                return
            self.reply.append(token)


def failed(jobs: list[Job], error: Exception) -> list[Job]:
    for job in jobs:
        job.error = error
    return jobs


class Decoder(Protocol):
    waiting: list[Job]
    """The caller adds to it."""

    @property
    def is_hungry(self) -> bool:
        """Whether the next step would take from `waiting`."""

    def step(self) -> list[Job]:
        """Works a little, and gives the jobs that are done."""


def greedy_config(own: Any, tokenizer: Any, special: Collection[int], *, seq2seq: bool) -> Any:
    """Of a model's own settings, only those without which it does not work. The others are its maker's taste.

    A ban on a special token stays: a model may need one on its padding, or on the marks for an image.
    """
    listed = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
    ends = {*listed, tokenizer.eos_token_id} - {None}
    banned = {*(own.suppress_tokens or ()), *(words[0] for words in own.bad_words_ids or () if len(words) == 1)}
    starts = (own.decoder_start_token_id, own.bos_token_id)
    return transformers.GenerationConfig(
        eos_token_id=sorted(ends) or None,
        pad_token_id=tokenizer.pad_token_id if tokenizer.pad_token_id is not None else min(ends, default=0),
        decoder_start_token_id=next((token for token in starts if token is not None), None) if seq2seq else None,
        forced_bos_token_id=own.forced_bos_token_id if seq2seq else None,
        suppress_tokens=sorted(banned.intersection(special) - ends) or None,
    )


def padded(model: Any, rows: list[list[int]], *, left: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """The tokens and their attention mask."""
    width, pad = max(map(len, rows)), model.generation_config.pad_token_id

    def filled(row: list[int], filler: int) -> list[int]:
        gap = [filler] * (width - len(row))
        return gap + row if left else row + gap

    tokens, mask = [filled(row, pad) for row in rows], [filled([1] * len(row), 0) for row in rows]
    return torch.tensor(tokens, device=model.device), torch.tensor(mask, device=model.device)


def steady_length(config: Any) -> float:
    """Past this, LongRoPE changes its frequencies for a whole batch, by the longest row."""
    rope = getattr(config.get_text_config(), "rope_parameters", None) or {}
    return float(rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else "inf")


class WholeBatches:
    is_hungry = True

    def __init__(self, model: Any, size: int) -> None:
        self.waiting: list[Job] = []
        self._model, self._size, self._seq2seq = model, size, bool(model.config.is_encoder_decoder)
        has_positions = "position_ids" in inspect.signature(model.forward).parameters
        can_pad = self._seq2seq or has_positions or model.config.model_type in _IGNORE_PADDING
        self._padded_within = steady_length(model.config) if can_pad else 0

    def _group(self, job: Job) -> tuple[int, int]:
        """Jobs share a batch only if they agree in this."""
        return job.limit, 0 if len(job.prompt) + job.limit <= self._padded_within else len(job.prompt)

    def step(self) -> list[Job]:
        jobs = [job for job in self.waiting if self._group(job) == self._group(self.waiting[0])][: self._size]
        self.waiting = [job for job in self.waiting if job not in jobs]
        try:
            tokens, mask = padded(self._model, [job.prompt for job in jobs], left=not self._seq2seq)
            rows = self._model.generate(input_ids=tokens, attention_mask=mask, max_new_tokens=jobs[0].limit)
        except Exception as error:
            return failed(jobs, error)
        for job, row in zip(jobs, rows[:, 1 if self._seq2seq else tokens.shape[1] :].tolist(), strict=True):
            job.extend(row, self._model.generation_config.eos_token_id or ())
        return jobs
