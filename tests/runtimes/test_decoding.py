"""A local model's reply is its greedy one, whatever its architecture, its own settings and the rest of the batch."""

import json
import random
from importlib.util import find_spec

import pytest
from driver import require
from runtimes.tiny_models import END, IMAGE, SIZES, START, WORDS, ask, save, tokenizer

pytestmark = [pytest.mark.slow, pytest.mark.models]

ARCHITECTURES = [
    *("bart", "bloom", "falcon_mamba", "gemma", "gemma2", "gemma3_text", "gpt2", "gpt_neo", "gpt_neox", "granite"),
    *("lfm2", "llama", "mamba", "mistral", "mpt", "mt5", "olmo", "olmo2", "opt", "phi", "phi3", "qwen2", "qwen3"),
    *("recurrent_gemma", "rwkv", "smollm3", "stablelm", "t5", "trocr"),
]


@pytest.fixture(autouse=True)
def _installed():
    require(find_spec("torch") and find_spec("transformers"), "the transformers extra")


def prompts(count=14):
    """Most begin alike, one is the start of another, and one is a single token."""
    draw = random.Random(1)
    start = draw.choices(WORDS, k=24)
    texts = [start + draw.choices(WORDS, k=draw.randrange(1, 16)) for _ in range(count - 3)]
    return [[" ".join(words)] for words in (*texts[:8], start[:9], ["w7"], WORDS[:20], *texts[8:])]


def alone(model, conversations, ends, limit):
    """What transformers replies to each, without a batch."""
    import torch
    import transformers

    words, replies = transformers.AutoTokenizer.from_pretrained(model.name_or_path), []
    for (text,) in conversations:
        prompt = torch.tensor([words(text)["input_ids"]])
        options = {"max_new_tokens": limit, "eos_token_id": ends, "forced_eos_token_id": None}
        tokens = model.generate(prompt, attention_mask=torch.ones_like(prompt), **options)[0].tolist()
        reply = tokens[1 if model.config.is_encoder_decoder else prompt.shape[1] :]
        ended = reply[-1] in ends
        surface = words.decode(reply[: len(reply) - ended], skip_special_tokens=True).strip()
        replies.append((surface, not ended) if surface or ended else "incomplete")
    return replies


def said(outcomes):
    return [
        getattr(it, "word", it) if isinstance(it, Exception) else (it[-1]["surface"], bool(it[-1]["truncated"]))
        for it in outcomes
    ]


def set_generation(folder, **fields):
    path = folder / "generation_config.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "_from_model_config": False, **fields}))


def assert_batches_change_nothing(folder, model, limit=12, ends=(END, 11, 12, 13)):
    set_generation(folder, eos_token_id=list(ends))
    expected = alone(model, prompts(), list(ends), limit)
    assert len(set(expected)) > 3, "this model says too little to show a fault"
    assert said(ask(folder, prompts(), max_tokens=limit)) == expected
    assert said(ask(folder, prompts()[::-1], max_tokens=limit, batch_size=3)) == expected[::-1]


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_a_reply_in_a_batch_is_the_one_that_transformers_gives_alone(tmp_path, kind):
    assert_batches_change_nothing(tmp_path, save(tmp_path, kind))


@pytest.mark.parametrize("kind", ["llama", "t5"])
def test_a_batch_changes_no_long_reply(tmp_path, kind):
    assert_batches_change_nothing(tmp_path, save(tmp_path, kind), limit=90, ends=[END])


def test_a_long_neighbour_does_not_change_the_frequencies_of_longrope(tmp_path):
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [8.0] * 4, "rope_theta": 100.0}
    model = save(tmp_path, "phi3", rope_parameters=rope, original_max_position_embeddings=34)
    assert_batches_change_nothing(tmp_path, model)


@pytest.mark.parametrize("kind", ["llama", "bloom"])
def test_a_later_turn_is_answered_as_without_a_batch(tmp_path, kind):
    save(tmp_path, kind)
    conversations = [[text, "w3 w4", "w5"][: 1 + at % 3] for at, (text,) in enumerate(prompts(11))]
    replies = ask(tmp_path, conversations, turn_by_turn=True)
    assert list(map(len, replies)) == list(map(len, conversations))
    assert replies == ask(tmp_path, conversations, turn_by_turn=True, batch_size=1)


TASTES = [
    {"min_length": 45, "min_new_tokens": 9, "max_length": 5, "max_new_tokens": 2, "max_time": 1e-9},
    {"forced_eos_token_id": END, "exponential_decay_length_penalty": [1, 9.0]},
    {"stop_strings": ["w2"], "token_healing": True, "return_dict_in_generate": True},
    {"do_sample": True, "num_return_sequences": 2, "num_beams": 3, "temperature": 9.0},
    {"repetition_penalty": 9.0, "no_repeat_ngram_size": 1, "encoder_no_repeat_ngram_size": 1, "guidance_scale": 3.0},
    {"suppress_tokens": [*range(20, 30)], "begin_suppress_tokens": [*range(30, 40)], "bad_words_ids": [[15], [16]]},
    {"sequence_bias": [[[20], 99.0]], "penalty_alpha": 0.6, "top_k": 4, "prompt_lookup_num_tokens": 3},
]


@pytest.mark.parametrize("kind", ["llama", "bloom", "bart"])
def test_a_models_own_taste_in_generation_changes_no_reply(tmp_path, kind):
    expected = alone(save(tmp_path, kind), prompts(), [END, 11, 12], 12)
    assert {reply[1] for reply in expected} >= {True, False}
    plain = (tmp_path / "generation_config.json").read_text()
    for taste in TASTES:
        (tmp_path / "generation_config.json").write_text(plain)
        set_generation(tmp_path, eos_token_id=[END, 11, 12], **taste)
        assert said(ask(tmp_path, prompts())) == expected, taste


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_an_encoder_decoder_keeps_its_first_tokens(tmp_path, kind):
    model, replies = save(tmp_path, kind), []
    for first in ({}, {"decoder_start_token_id": 25}, {"forced_bos_token_id": 30}):
        model.generation_config.update(**first)
        set_generation(tmp_path, **first)
        replies.append(said(ask(tmp_path, prompts())))
        assert replies[-1] == alone(model, prompts(), [END], 12)
    assert replies[0] != replies[1] != replies[2]


@pytest.mark.parametrize("kind", ["llama", "bloom"])
@pytest.mark.parametrize("ban", [{"suppress_tokens": [START, IMAGE]}, {"bad_words_ids": [[START], [IMAGE]]}])
def test_a_ban_on_special_tokens_is_kept(tmp_path, kind, ban):
    model = save(tmp_path, kind)
    free = alone(model, prompts(), [END], 12)
    model.generation_config.update(**ban)
    set_generation(tmp_path, **ban)
    assert said(ask(tmp_path, prompts())) == alone(model, prompts(), [END], 12) != free


def _with_images(folder, room):
    text = {**SIZES, "vocab_size": len(tokenizer()), "max_position_embeddings": room}
    vision = {**SIZES, "image_size": 8, "patch_size": 4}
    return save(folder, "gemma3", text_config=text, vision_config=vision, mm_tokens_per_image=4)


@pytest.mark.parametrize(
    "make",
    [
        lambda folder, room: save(folder, "llama", max_position_embeddings=room),
        lambda folder, room: save(folder, "gpt2", n_positions=room),
        lambda folder, room: save(folder, "mpt", max_seq_len=room),
        _with_images,
    ],
    ids=["max_position_embeddings", "n_positions", "max_seq_len", "text_config"],
)
def test_only_a_conversation_that_outgrows_the_context_fails(tmp_path, make):
    model = make(tmp_path, 30)
    fits, tight, over = ([" ".join(WORDS[:count])] for count in (18, 28, 31))
    outcomes = ask(tmp_path, [fits, tight, over])
    assert said(outcomes[:1]) == alone(model, [fits], [END], 12)
    assert "it needs room for 40 tokens and the model has 30" in str(outcomes[1])
    assert "it needs room for 43 tokens and the model has 30" in str(outcomes[2])
    set_generation(tmp_path, eos_token_id=list(range(len(tokenizer()))))
    assert said(ask(tmp_path, [tight])) == [("", False)]


def test_an_encoder_has_a_limit_only_where_its_positions_are_absolute(tmp_path):
    long = [" ".join(WORDS)]
    model = save(tmp_path / "t5", "t5", n_positions=30)
    assert said(ask(tmp_path / "t5", [long])) == alone(model, [long], [END], 12)
    save(tmp_path / "bart", "bart", max_position_embeddings=30)
    assert "it needs room for 40 tokens and the model has 30" in str(ask(tmp_path / "bart", [long])[0])


@pytest.mark.parametrize("kind", ["llama", "bloom"])
def test_a_prompt_that_breaks_the_model_fails_no_other_batch(tmp_path, kind):
    save(tmp_path, kind, vocab_size=30)
    outcomes = ask(tmp_path, [["w1"], ["w2"], ["w39"], ["w3"], ["w1"], ["w2"]], batch_size=2)
    assert isinstance(outcomes[2], IndexError)
    assert outcomes[:2] == outcomes[4:] == ask(tmp_path, [["w1"], ["w2"]])
