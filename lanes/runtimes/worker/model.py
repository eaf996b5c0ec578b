"""The engine of the `transformers` kind: greedy decoding in float32, where batching does not change a reply."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
import transformers

from lanes.runtimes.worker.chat_format import ChatFormat
from lanes.runtimes.worker.decoding import Decoder, Job, WholeBatches, greedy_config
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.runtimes.worker.engine import Engine, Failed, Fatal, Outcome, Stepping, Turns
from lanes.runtimes.worker.passes import passes_of
from lanes.runtimes.worker.rolling import RollingBatch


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
    model.generation_config = greedy_config(model.generation_config, tokenizer, chat.special_tokens, seq2seq=seq2seq)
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


def _no_room(needed: int, room: int) -> Failed:
    advice = "shorten the case or lower `max_tokens`"
    return Failed("exception", f"it needs room for {needed:,} tokens and the model has {room:,}; {advice}")


class _Call(NamedTuple):
    id: str
    dialogue: Dialogue
    prompt: str


class _Conversations:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        model, self._chat = _load(settings)
        self._settings, self._size, self._max_tokens = settings, settings["batch_size"], settings["max_tokens"]
        self._seq2seq = bool(model.config.is_encoder_decoder)
        self._encoder_room = _context(model.config, "encoder") if self._seq2seq else None
        self._decoder_room = _context(model.config, "decoder")
        passes = passes_of(model)
        self._decoder: Decoder = (
            RollingBatch(passes, model.generation_config, self._size) if passes else WholeBatches(model, self._size)
        )
        self._calls: dict[Job, _Call] = {}

    def wanted(self) -> int:
        if self._settings["turn_by_turn"]:  # with more than a batch taking turns, `timeout` would have to be longer
            return int(self._size - len(self._calls))
        return int(self._size - len(self._decoder.waiting)) if self._decoder.is_hungry else 0

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def step(self, arrived: list[tuple[str, Turns]]) -> list[Outcome]:
        outcomes = [self._ask(id, Dialogue(turns, self._settings)) for id, turns in arrived]
        if self._calls:
            outcomes += [self._hear(job) for job in self._decoder.step()]
        return [outcome for outcome in outcomes if outcome]

    def _job(self, tokens: list[int]) -> Job:
        """A prompt that leaves less room than `max_tokens` is still asked, as its reply may end in time."""
        if not tokens:
            raise Failed("exception", "the prompt is empty")
        if self._encoder_room and len(tokens) > self._encoder_room:
            raise _no_room(len(tokens), self._encoder_room)
        if not self._decoder_room:
            return Job(tokens, self._max_tokens)
        taken = 0 if self._seq2seq else len(tokens)
        if taken >= self._decoder_room:
            raise _no_room(taken + self._max_tokens, self._decoder_room)
        return Job(tokens, min(self._max_tokens, self._decoder_room - taken))

    def _ask(self, id: str, dialogue: Dialogue) -> Outcome | None:
        if dialogue.finished:
            return id, dialogue.replies
        try:
            prompt = self._chat.prompt(dialogue.messages())
            job = self._job(self._chat.encode(prompt))
        except Exception as error:
            return id, error
        self._calls[job] = _Call(id, dialogue, prompt)
        self._decoder.waiting.append(job)
        return None

    def _hear(self, job: Job) -> Outcome | None:
        id, dialogue, prompt = self._calls.pop(job)
        if job.error:
            return id, job.error
        if self._decoder_room and not job.ended and job.limit < self._max_tokens:
            return id, _no_room(self._decoder_room - job.limit + self._max_tokens, self._decoder_room)
        try:
            dialogue.hear(self._chat.decode(job.reply, prompt), truncated=not job.ended)
        except Exception as error:
            return id, error
        return self._ask(id, dialogue)


def start(settings: Mapping[str, Any]) -> Engine:
    transformers.logging.set_verbosity_error()
    try:
        conversations = _Conversations(settings)
    except (OSError, ValueError, RuntimeError, AssertionError, ImportError) as error:
        raise Fatal(f'cannot load "{settings["model"]}" on device "{settings["device"]}"\n{error}') from None
    return Stepping(conversations.wanted, conversations.step)
