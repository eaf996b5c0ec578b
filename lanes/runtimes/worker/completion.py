"""Reads what a chat completions server sent back."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lanes.grading.reasoning import MORE_TOKENS
from lanes.runtimes.worker import returned
from lanes.runtimes.worker.engine import Failed, Message

MODEL = "check `model`, and `base_url`, which usually ends in /v1"
_PARAMETER = "change it in `parameters`, or leave it out with `unset`"
_REJECTS = r"deprecated|unsupported|not support|unknown|unrecogni[sz]ed|not (permitted|allowed)|cannot both"

_SMALLEST_CONTEXT = 512
_MORE_CONTEXT = "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)"


class Answer(NamedTuple):
    text: str
    truncated: bool = False
    refused: bool = False


def remedy(status: int, error: Mapping[str, str], request: Mapping[str, Any]) -> str | None:
    """What the user must do, when the server rejects a setting that every request has."""
    if status not in (400, 422) or "context" in error["message"].lower():  # one case may be too long
        return None
    if error["param"] == "model":
        return MODEL
    if error["param"] in request:
        return _PARAMETER
    if error["param"] == "messages":
        return None
    words = {word.strip("'\"`.,:()") for word in error["message"].split()}
    named = sorted(words.intersection(request) - {"model"})
    if named and re.search(_REJECTS, error["message"].lower()):
        return f"it rejects `{named[0]}`; {_PARAMETER}"
    return MODEL if request["model"] in words else None


def answer(content: Any) -> Answer | None:
    """None when it is no chat completion."""
    match content:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return _answer(message, choice, content)
    return None


def _answer(message: dict[str, Any], choice: dict[str, Any], response: object) -> Answer | None:
    content, refusal = message.get("content"), message.get("refusal")
    is_refusal = isinstance(refusal, str) and bool(refusal.strip())
    is_explained = is_refusal and choice.get("finish_reason") == "content_filter"
    truncated = not is_explained and returned.is_cut_off([response, choice, message], remedy="")
    if is_refusal:
        return Answer(str(refusal), truncated, refused=True)
    text = returned.text_of(content)
    if message.get("tool_calls"):  # some servers end these with "stop"
        raise Failed("incomplete", returned.CALLS_A_TOOL)
    if not isinstance(content, (str, list, type(None))):
        return None
    reasoned = message.get("reasoning_content") or message.get("reasoning")
    if text is None or (reasoned and not text.strip()):
        problem = "the reply has reasoning and no answer" if reasoned else "the reply's content is null"
        raise Failed("incomplete", f"{problem}; {MORE_TOKENS}" if truncated else problem)
    return Answer(text, truncated)


def _words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


def _fills_context(tokens: int) -> bool:
    """A prompt that was cut fills a context, or half of one, to within a few tokens."""
    return tokens >= _SMALLEST_CONTEXT and abs(tokens - 2 ** round(math.log2(tokens))) <= 4


def _too_few(tokens: int, words: int) -> str:
    return f"the server counted only {tokens:,} tokens in a prompt of {words:,} words"


def check_prompt_was_read(tokens: object, texts: Sequence[str]) -> None:
    """The count of its tokens is the only sign that Ollama has cut a prompt. A word is at least a token."""
    if type(tokens) is int and _fills_context(tokens) and tokens < (words := _words(texts)):
        raise Failed("incomplete", f"{_too_few(tokens, words)}, so it dropped a part. {_MORE_CONTEXT}")


def unread(content: Any, messages: Sequence[Message]) -> str:
    """Raises Failed if the prompt was plainly cut, and gives a warning if it may have been."""
    tokens, texts = (
        returned.field(returned.field(content, "usage"), "prompt_tokens"),
        [it["content"] for it in messages],
    )
    check_prompt_was_read(tokens, texts)
    if type(tokens) is not int or tokens < 1:
        return ""
    words = _words(texts)
    if words < _SMALLEST_CONTEXT or tokens >= words * (1.25 if _fills_context(tokens) else 0.9):
        return ""
    return f"{_too_few(tokens, words)}, so it may have dropped the start. {_MORE_CONTEXT}, then run `doit reask=all`"
