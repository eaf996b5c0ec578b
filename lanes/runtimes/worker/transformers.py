"""The engine of the `transformers` kind: greedy decoding in float32, where batching does not change a reply."""

import inspect
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

import torch
import transformers

from lanes.runtimes.worker.chat_format import ChatFormat
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.runtimes.worker.engine import Batching, Engine, Failed, Fatal, RawReplies, Turns

_IGNORE_PADDING = ("bloom", "mpt", "mamba", "mamba2", "falcon_mamba")
"""They take no `position_ids`, and still give the same reply after padding."""


def _greedy_config(own: Any, tokenizer: Any, special: Collection[int], *, seq2seq: bool) -> Any:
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


def _load(settings: Mapping[str, Any]) -> tuple[Any, ChatFormat]:
    name, where = settings["model"], {"revision": settings["revision"], "trust_remote_code": False}
    seq2seq = bool(transformers.AutoConfig.from_pretrained(name, **where).is_encoder_decoder)
    auto = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
    model, loaded = auto.from_pretrained(name, dtype=torch.float32, output_loading_info=True, **where)
    if loaded["missing_keys"]:  # they would be random, and different in each process
        raise ValueError(f"its files hold no weights for {min(loaded['missing_keys'])}")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
    chat = ChatFormat(tokenizer)
    # Replaced, since `generate` takes from here whatever its arguments leave unset.
    model.generation_config = _greedy_config(model.generation_config, tokenizer, chat.special_tokens, seq2seq=seq2seq)
    return model.to(settings["device"]).eval(), chat


def _context(config: Any, side: str) -> int | None:
    """How many tokens the "encoder" or the "decoder" has room for.

    Not `n_positions`: where that is a limit, transformers gives it under the first of these names, and T5's is none.
    """
    config = (getattr(config, side, None) or config).get_text_config()
    for name in (f"max_{side}_position_embeddings", "max_position_embeddings", "max_seq_len"):
        if (tokens := getattr(config, name, None) or 0) > 0:
            return int(tokens)
    return None


def _longest_padded(model: Any) -> float:
    """The most tokens that a prompt and its reply may have, for padding to change nothing."""
    has_positions = "position_ids" in inspect.signature(model.forward).parameters
    if not (model.config.is_encoder_decoder or has_positions or model.config.model_type in _IGNORE_PADDING):
        return 0
    # Past this length, LongRoPE changes its frequencies for a whole batch, by the longest row.
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    return float(rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else "inf")


def _no_room(needed: int, room: int) -> Failed:
    advice = "shorten the case or lower `max_tokens`"
    return Failed("exception", f"it needs room for {needed:,} tokens and the model has {room:,}; {advice}")


class _ModelCall(NamedTuple):
    dialogue: Dialogue
    prompt: str
    tokens: list[int]
    limit: int
    """The most tokens that the reply may have."""


class _LocalModel:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._model, self._chat = _load(settings)
        self._settings, self._max_tokens = settings, settings["max_tokens"]
        self._seq2seq = bool(self._model.config.is_encoder_decoder)
        self._encoder_room = _context(self._model.config, "encoder") if self._seq2seq else None
        self._decoder_room = _context(self._model.config, "decoder")
        self._longest_padded = _longest_padded(self._model)

    def _next_call(self, dialogue: Dialogue) -> _ModelCall:
        """A prompt that leaves less room than `max_tokens` is still asked, as its reply may end in time."""
        prompt = self._chat.prompt(dialogue.messages())
        tokens, limit = self._chat.encode(prompt), self._max_tokens
        if not tokens:
            raise Failed("exception", "the prompt is empty")
        if self._encoder_room and len(tokens) > self._encoder_room:
            raise _no_room(len(tokens), self._encoder_room)
        if self._decoder_room:
            taken = 0 if self._seq2seq else len(tokens)
            if taken >= self._decoder_room:
                raise _no_room(taken + self._max_tokens, self._decoder_room)
            limit = min(limit, self._decoder_room - taken)
        return _ModelCall(dialogue, prompt, tokens, limit)

    def _group(self, call: _ModelCall) -> tuple[int, int]:
        """Calls are generated together only if they agree in this."""
        may_be_padded = len(call.tokens) + call.limit <= self._longest_padded
        return call.limit, 0 if may_be_padded else len(call.tokens)

    def _generate(self, calls: list[_ModelCall]) -> list[list[int]]:
        model, width = self._model, max(len(call.tokens) for call in calls)

        def padded(row: list[int], filler: int) -> list[int]:
            gap = [filler] * (width - len(row))
            return row + gap if self._seq2seq else gap + row

        tokens = [padded(call.tokens, model.generation_config.pad_token_id) for call in calls]
        mask = [padded([1] * len(call.tokens), 0) for call in calls]
        with torch.inference_mode():
            rows = model.generate(
                input_ids=torch.tensor(tokens, device=model.device),
                attention_mask=torch.tensor(mask, device=model.device),
                max_new_tokens=calls[0].limit,
            )
        return list(rows[:, 1 if self._seq2seq else width :].tolist())

    def _hear(self, call: _ModelCall, generated: list[int]) -> None:
        ends = self._model.generation_config.eos_token_id or ()
        reply = list(takewhile(lambda token: token not in ends, generated))
        truncated = len(reply) == len(generated)
        if truncated and self._decoder_room and call.limit < self._max_tokens:
            raise _no_room(self._decoder_room - call.limit + self._max_tokens, self._decoder_room)
        call.dialogue.hear(self._chat.decode(reply, call.prompt), truncated=truncated)

    def _take_a_turn(self, dialogues: list[Dialogue]) -> dict[Dialogue, Exception]:
        """Gives the error of each that failed."""
        errors: dict[Dialogue, Exception] = {}
        groups: defaultdict[tuple[int, int], list[_ModelCall]] = defaultdict(list)
        for dialogue in dialogues:
            try:
                call = self._next_call(dialogue)
                groups[self._group(call)].append(call)
            except Exception as error:
                errors[dialogue] = error
        for calls in groups.values():
            try:
                rows = self._generate(calls)
            except Exception as error:
                errors |= {call.dialogue: error for call in calls}
                continue
            for call, generated in zip(calls, rows, strict=True):
                try:
                    self._hear(call, generated)
                except Exception as error:
                    errors[call.dialogue] = error
        return errors

    def converse(self, batch: list[Turns]) -> list[RawReplies | Exception]:
        dialogues = [Dialogue(turns, self._settings) for turns in batch]
        errors: dict[Dialogue, Exception] = {}
        while unfinished := [it for it in dialogues if not it.finished and it not in errors]:
            errors |= self._take_a_turn(unfinished)
        return [errors.get(dialogue, dialogue.replies) for dialogue in dialogues]


def start(settings: Mapping[str, Any]) -> Engine:
    transformers.logging.set_verbosity_error()
    try:
        return Batching(_LocalModel(settings).converse)
    except (OSError, ValueError, RuntimeError, AssertionError, ImportError) as error:
        raise Fatal(f'cannot load "{settings["model"]}" on device "{settings["device"]}"\n{error}') from None
