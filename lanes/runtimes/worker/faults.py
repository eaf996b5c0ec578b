"""Reads a server's complaint: what it says, how long to wait, and whether every other request would meet it too.

It also notices a prompt that a server has cut without complaining. The word lists are model-written.
"""

import json
import math
import re
import time
from collections.abc import Mapping, Sequence
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

from lanes.runtimes.worker.engine import Failed, Message
from lanes.runtimes.worker.returned import field

KEY, ACCOUNT, QUOTA, ADDRESS = "key", "account", "quota", "address"

_SMALLEST_CONTEXT = 512
_MORE_CONTEXT = "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)"
_READ = 4000
"""How many characters of a complaint are searched."""
_BY_STATUS = {401: KEY, 402: ACCOUNT, 403: KEY, 404: ADDRESS, 405: ADDRESS}
_BY_CODE = {
    KEY: r"invalid_api_key",
    ACCOUNT: r"insufficient_\w*quota|exceeded_current_quota|budget_exceeded|billing_|balance_exh|(spend|usage)_limit",
    ADDRESS: r"model_not_found",
}
_BY_WORDS = {
    KEY: r"api.?key (is )?(not valid|invalid|expired)|(invalid|incorrect|missing|pass a valid) (x-)?api.?key",
    ACCOUNT: r"credit balance is too low|insufficient[ _](credits?|balance|funds|quota)|reached your specified .*usage"
    r"|credits are depleted|(out of|all available) credits|spend(ing)? (limit|cap)|budget has been exceeded",
}
"""Gemini and Anthropic answer 400 to these, and xAI 403 or 429, and name no code."""
_LONG_QUOTA = r"(per|/)[ _-]?(1 )?(day|week|month)|daily|weekly|monthly|\b[rt]pd\b|\blimit: 0\b(?!\.\d)"
_SHORT_QUOTA = r"(per|/)[ _-]?(1 )?(sec|min)"
_FLAGGED = (
    r"moderation|flagged|guardrail|content.?(filter|polic|management|safety)|usage (guidelines|polic)"
    r"|safety.?(check|system)"
    r"|\b(prompt|input|content|question|message|topic)\b[^.]{0,40}(blocked|violat|prohibited|inappropriate|unsafe)"
)
_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_SPAN = r"(\d{1,9}(?:\.\d{1,12})?) ?(ms|mil|s|m|h|d)[a-z]*,? ?"


def decoded(body: bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _fields(found: Any) -> dict[str, str]:
    fields = found if isinstance(found, dict) else {}
    message = fields.get("message") or found
    more = {name: str(fields.get(name)) for name in ("code", "type", "param", "details", "metadata", "retry_after")}
    return {"message": str(message), **more}


def error_of(body: bytes) -> dict[str, str]:
    """Its "message", "code" and the like, wherever this server puts them."""
    found = decoded(body)
    found = found[0] if isinstance(found, list) and found else found
    if isinstance(found, dict):
        inner = found.get("error") or found.get("detail") or found
        found = {**found, "message": f"{inner} {found.get('message', '')}".strip()} if isinstance(inner, str) else inner
    return _fields(found or body.decode(errors="replace"))


def inside(content: Any) -> dict[str, str] | None:
    """The error in a response whose status is 200. A gateway has sent that status before the model fails."""
    match content:
        case {"error": str(error), "message": str(message)} if error:
            return _fields({**content, "message": f"{error}: {message}"})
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


def _said(error: Mapping[str, str]) -> str:
    """Nothing if it is a list or a table, since a validator's complaint quotes the case."""
    return "" if error["message"].startswith(("[", "{")) else error["message"][:_READ].lower()


def is_flagged(status: int, error: Mapping[str, str]) -> bool:
    """A filter refused this one prompt."""
    return status in (400, 403, 422, 451) and bool(re.search(_FLAGGED, f"{error['code'].lower()} {_said(error)}"))


def is_too_large(status: int, error: Mapping[str, str]) -> bool:
    """This one request is more than the whole rate limit, so no wait would let it through."""
    sizes = re.search(r"limit:? (\d{1,15}),(?: used:? \d+,)? requested:? ~?(\d{1,15})", _said(error))
    return status == 429 and ("request too large" in _said(error) or bool(sizes and int(sizes[2]) > int(sizes[1])))


def _is_spent(error: Mapping[str, str]) -> bool:
    """A quota for a day or more. Gemini names it only in its details, and asks for a short wait all the same."""
    said = error["message"][:_READ].lower()
    named = re.search(_LONG_QUOTA, said) and not re.search(_SHORT_QUOTA, said)
    return bool(named or re.search("PerDay|_daily", error["details"] + error["metadata"]))


def cause(status: int, error: Mapping[str, str]) -> str | None:
    """What is at fault by the server's own words, when it is not this one request."""
    said = _said(error)[:300] if status in (400, 403, 429) else ""
    for patterns, text in ((_BY_CODE, f"{error['code']} {error['type']}"), (_BY_WORDS, said)):
        for name, pattern in patterns.items():
            if re.search(pattern, text):
                return name
    return QUOTA if status == 429 and _is_spent(error) else None


def usual_cause(status: int) -> str | None:
    return _BY_STATUS.get(status)


def may_be_billed(status: int) -> bool:
    """A server that timed out or failed may have had its model's reply by then. One that is overloaded has not."""
    return status < 300 or status == 408 or (status >= 500 and status not in (503, 529))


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


def _wait_in_words(error: Mapping[str, str]) -> float:
    """Like "try again in 9m38.5s" or "retry after 20 seconds". Gemini has a `retryDelay` among its details."""
    text = f"{_said(error)} {error['details'][:_READ].lower()}"
    found = re.search(rf"(?:(?:try again|retry) (?:in|after) |retrydelay\W+)((?:{_SPAN})+)", text)
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_SPAN, found[1])) if found else 0


def wait_asked(status: int, headers: Mapping[str, str], error: Mapping[str, str]) -> float:
    in_headers = retry_after(headers.get("retry-after-ms", "")) / 1000 or retry_after(headers.get("retry-after", ""))
    if in_headers or status not in (429, 503):
        return in_headers
    return retry_after(error["retry_after"]) or _wait_in_words(error)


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


def check_completion_prompt(content: Any, messages: Sequence[Message]) -> str:
    """Raises Failed if the prompt was plainly cut, and gives a warning if it may have been."""
    tokens, texts = field(field(content, "usage"), "prompt_tokens"), [it["content"] for it in messages]
    check_prompt_was_read(tokens, texts)
    if type(tokens) is not int or tokens < 1:
        return ""
    words = _words(texts)
    if words < _SMALLEST_CONTEXT or tokens >= words * (1.25 if _fills_context(tokens) else 0.9):
        return ""
    return f"{_too_few(tokens, words)}, so it may have dropped the start. {_MORE_CONTEXT}, then run `doit reask=all`"
