"""Reads a server's complaint: what it says, how long to wait, and whether every other request would meet it too."""

import json
import math
import re
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

KEY, ACCOUNT, ADDRESS = "key", "account", "address"

_BY_STATUS = {401: KEY, 402: ACCOUNT, 403: KEY, 404: ADDRESS, 405: ADDRESS}
_BY_CODE = {"insufficient_quota": ACCOUNT, "invalid_api_key": KEY, "model_not_found": ADDRESS}
_BY_WORDS = {
    KEY: r"api.?key (is )?(not valid|invalid|expired)|(invalid|incorrect|missing|pass a valid) (x-)?api.?key",
    ACCOUNT: r"credit balance is too low|insufficient (credits?|balance|funds)|reached your specified .*usage limits",
}
"""Gemini and Anthropic answer 400 to these, and name no code."""


def decoded(body: bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _fields(found: Any) -> dict[str, str]:
    fields = found if isinstance(found, dict) else {}
    message = fields.get("message") or found
    return {"message": str(message), **{name: str(fields.get(name)) for name in ("code", "type", "param")}}


def error_of(body: bytes) -> dict[str, str]:
    """Its "message", "code", "type" and "param", wherever this server puts them."""
    found = decoded(body)
    found = found[0] if isinstance(found, list) and found else found
    if isinstance(found, dict):
        found = found.get("error") or found.get("detail") or found
    return _fields(found or body.decode(errors="replace"))


def inside(content: Any) -> dict[str, str] | None:
    """The error in a response whose status is 200. A gateway has sent that status before the model fails."""
    match content:
        case {"error": error} if error:
            return _fields(error)
        case {"choices": [{"error": error}, *_]} if error:
            return _fields(error)
    return None


def status_of(error: Mapping[str, str]) -> int | None:
    """The status that an error inside a response stands for."""
    if re.fullmatch(r"[45]\d\d", error["code"]):
        return int(error["code"])
    return 429 if "rate_limit" in error["code"] + error["type"] else None


def cause(status: int, error: Mapping[str, str]) -> str | None:
    """What is at fault, when it is not this one request."""
    if known := _BY_CODE.get(error["code"]) or _BY_CODE.get(error["type"]) or _BY_STATUS.get(status):
        return known
    said = error["message"][:200].lower() if status == 400 and error["message"][:1] not in "[{" else ""  # no echo
    return next((name for name, words in _BY_WORDS.items() if re.search(words, said)), None)


def is_loading(status: int, error: Mapping[str, str]) -> bool:
    return status == 503 and "loading" in error["message"].lower()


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


def wait_asked(headers: Mapping[str, str]) -> float:
    return retry_after(headers.get("retry-after-ms", "")) / 1000 or retry_after(headers.get("retry-after", ""))
