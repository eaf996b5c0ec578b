"""Models with a few thousand random weights, saved as real ones are, and the engine asked in this process."""

from lanes.runtimes.chat import CHAT_DEFAULTS

PAD, END, START, IMAGE = 0, 1, 2, 3
WORDS = [f"w{number}" for number in range(40)]
SIZES = {
    **{"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 8},
    **{"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.4},
    **{"pad_token_id": PAD, "eos_token_id": END, "bos_token_id": START, "tie_word_embeddings": False},
}
_T5 = {"d_kv": 8, "d_ff": 64, "num_decoder_layers": 2, "decoder_start_token_id": PAD, "initializer_factor": 3.0}
_WINDOW = {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention"]}
_BART = {"decoder_layers": 2, "decoder_attention_heads": 4, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64}
_OWN = {
    "bart": {**_BART, "init_std": 0.4},
    "gemma2": _WINDOW,
    "gemma3_text": _WINDOW,
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 5},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "mistral": {"sliding_window": 5},
    "mt5": _T5,
    "opt": {"ffn_dim": 64, "word_embed_proj_dim": 32, "init_std": 0.4},
    "recurrent_gemma": {"block_types": ["recurrent", "attention"], "lru_width": 32, "attention_window_size": 5},
    "t5": _T5,
    "trocr": {**_BART, "init_std": 0.4},
}


def tokenizer(special=(), **options):
    """Each of `WORDS` is a token, and any other word is the first of them."""
    import tokenizers
    import transformers

    marks = ["<pad>", "<end>", "<start>", "<image>", *special]
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({it: at for at, it in enumerate(marks + WORDS)}, "w0"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    words.add_special_tokens(marks)
    words.add_tokens(WORDS)  # for Qwen, which is always given a tokenizer of its own class
    return transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", eos_token="<end>", **options)


def save(folder, kind="llama", **changes):
    """Gives the model, which is then in the folder."""
    import torch
    import transformers

    torch.manual_seed(0)
    words = tokenizer()
    settings = {**SIZES, "vocab_size": len(words), **_OWN.get(kind, {}), **changes}
    config = transformers.AutoConfig.for_model(kind, **settings)
    auto = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    auto.from_config(config).save_pretrained(folder)
    words.save_pretrained(folder)
    return auto.from_pretrained(folder)


def ask(model, conversations, **changes):
    """Each conversation's replies, or its error."""
    from lanes.runtimes.worker.transformers import start

    settings = {"model": str(model), "revision": None, "device": "cpu", "max_tokens": 12, "batch_size": 4}
    engine = start({**CHAT_DEFAULTS, "system_prompt": "", **settings, **changes})
    size = changes.get("batch_size", settings["batch_size"])
    return [it for first in range(0, len(conversations), size) for it in engine.converse(conversations[first:][:size])]
