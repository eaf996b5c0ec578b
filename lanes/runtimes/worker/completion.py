"""Reads what a chat completions server sent back: an answer, a fault to wait out, or a reason to stop."""

import json
import math
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from lanes.grading.reasoning import MORE_TOKENS
from lanes.runtimes.worker.engine import Failed

_KEY = "check the key, and that `api_key_env` names its variable"
_ACCOUNT = "the account has no credit left; run again when it has"
_MODEL = "check `model`, and `base_url`, which usually ends in /v1"
_PARAMETER = "change it in `parameters`, or leave it out with `unset`"
_BY_STATUS = {401: _KEY, 402: _ACCOUNT, 403: _KEY, 404: _MODEL, 405: _MODEL, 407: "check the proxy's settings"}
_BY_CODE = {"insufficient_quota": _ACCOUNT, "invalid_api_key": _KEY, "model_not_found": _MODEL}


class Answer(NamedTuple):
    text: str
    truncated: bool = False
    refused: bool = False


def _decoded(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def error_of(body: bytes) -> dict[str, str]:
    """Its "message", "code", "type" and "param", wherever this server puts them."""
    found = _decoded(body)
    found = found[0] if isinstance(found, list) and found else found
    if isinstance(found, dict):
        found = found.get("error") or found.get("detail") or found
    fields = found if isinstance(found, dict) else {}
    message = fields.get("message") or found or body.decode(errors="replace")
    return {"message": str(message), **{name: str(fields.get(name)) for name in ("code", "type", "param")}}


def remedy(status: int, error: Mapping[str, str], request: Mapping[str, Any]) -> str | None:
    """What the user must do, when every other conversation would fail in the same way."""
    if 300 <= status < 400:
        return "lanes follows no redirect; set `base_url` to the final address"
    if known := _BY_CODE.get(error["code"]) or _BY_CODE.get(error["type"]) or _BY_STATUS.get(status):
        return known
    if status not in (400, 422) or "context" in error["message"].lower():  # one case may be too long
        return None
    if error["param"] == "model":
        return _MODEL
    if error["param"] in request:
        return _PARAMETER
    words = {word.strip("'\"`.,:()") for word in error["message"].split()}
    return _MODEL if request["model"] in words and error["param"] != "messages" else None


def retry_after(value: str) -> float:
    """Seconds to wait, from a Retry-After header: a number or a date. 0 if it is neither."""
    try:
        seconds = float(value)
    except ValueError:
        try:
            date = parsedate_to_datetime(value)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return max(0, seconds) if math.isfinite(seconds) else 0


def answer(body: bytes) -> Answer | None:
    """None when it is no chat completion."""
    match _decoded(body):
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return _answer(message, choice.get("finish_reason"))
    return None


def _answer(message: dict[str, Any], ending: object) -> Answer | None:
    content, refusal, truncated = message.get("content"), message.get("refusal"), ending == "length"
    if isinstance(refusal, str) and refusal.strip():
        return Answer(refusal, truncated, refused=True)
    if ending in ("content_filter", "tool_calls", "function_call", "error", "abort"):
        raise Failed("incomplete", f'the server ended the reply with finish_reason "{ending}"')
    if isinstance(content, list):  # parts, of which reasoning is one type
        parts = [part.get("text") for part in content if isinstance(part, dict) and part.get("type") == "text"]
        content = "".join(part for part in parts if isinstance(part, str)) if parts else None
    if content is not None and not isinstance(content, str):
        return None
    reasoned = message.get("reasoning_content") or message.get("reasoning")
    if content is None or (reasoned and not content.strip()):
        problem = "the reply has reasoning and no answer" if reasoned else "the reply's content is null"
        raise Failed("incomplete", f"{problem}; {MORE_TOKENS}" if truncated else problem)
    return Answer(content, truncated)
