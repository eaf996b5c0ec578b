"""The tokens that a call took, wherever its provider puts them and whatever it calls them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lanes.runtimes.worker.returned import field

Tokens = tuple[int, int]
"""In, and out."""


class _Names(NamedTuple):
    input: str
    output: str
    more_input: tuple[str, ...] = ()
    """What `input` leaves out."""
    more_output: tuple[str, ...] = ()


_OLLAMA = _Names("prompt_eval_count", "eval_count")
_PROVIDERS = (
    _Names("prompt_tokens", "completion_tokens"),  # OpenAI's, which hold the cached tokens already
    _Names("input_tokens", "output_tokens", ("cache_creation_input_tokens", "cache_read_input_tokens")),  # Anthropic's
    _Names("inputTokens", "outputTokens", ("cacheWriteInputTokens", "cacheReadInputTokens")),  # Bedrock's
    _Names("promptTokens", "completionTokens"),
    _Names("promptTokenCount", "candidatesTokenCount", ("toolUsePromptTokenCount",), ("thoughtsTokenCount",)),
    _Names("prompt_token_count", "candidates_token_count", ("tool_use_prompt_token_count",), ("thoughts_token_count",)),
    _Names("prompt_token_count", "generation_token_count"),  # Llama on Bedrock
    _Names("tokens_evaluated", "tokens_predicted"),  # llama.cpp's
    _OLLAMA,
)
_BARE = _Names("input", "output")
"""Only inside a `usage` do these count tokens."""
_TOTALS = ("total_tokens", "totalTokens", "totalTokenCount", "total_token_count")
_USAGES = ("usage", "usage_metadata", "usageMetadata", "token_usage")


def _number(usage: object, name: str) -> int | None:
    value = field(usage, name)
    return (
        int(value) if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 1 << 53 else None
    )


def _tokens(usage: object, names: _Names) -> Tokens | None:
    input, output = _number(usage, names.input), _number(usage, names.output)
    if input is None and names is _OLLAMA:  # it leaves out a zero, for a prompt that it had cached
        input = 0
    if input is None or (output is None and not any(_number(usage, name) for name in names.more_output)):
        return None
    output = (output or 0) + sum(_number(usage, name) or 0 for name in names.more_output)
    more = sum(_number(usage, name) or 0 for name in names.more_input)
    total = next(filter(None, (_number(usage, name) for name in _TOTALS)), 0)
    if total != input + output:  # or a gateway has counted them in `input` too
        input += more
    # A total may hold reasoning that `output` leaves out. Some servers send zeros where they do not count.
    return (input, max(output, total - input)) if input + output else None


def _places(holder: object) -> Iterator[tuple[object, Iterable[_Names]]]:
    for usage in (field(holder, name) for name in _USAGES):
        if usage is not None:
            yield from (
                (it, (*_PROVIDERS, _BARE)) for it in (usage, field(usage, "billed_units"), field(usage, "tokens"))
            )
    if field(holder, "surface") is None:  # lanes' own replies have nothing more, and may come by the million
        yield field(field(holder, "meta"), "billed_units"), _PROVIDERS  # Cohere's
        yield holder, _PROVIDERS


def tokens_in(holders: Iterable[object]) -> Tokens | None:
    """By the first of these that tells. LangChain keeps the provider's own figures in `response_metadata`."""
    for holder in holders:
        for inner in (holder, field(holder, "response_metadata"), field(holder, "llm_output")):
            if inner is not None and not isinstance(inner, str):
                found = (_tokens(place, it) for place, names in _places(inner) if place is not None for it in names)
                if tokens := next(filter(None, found), None):
                    return tokens
    return None
