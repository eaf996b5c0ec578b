"""The build's end of the runtime protocol: what counts as an answer, and how it is stored."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import orjson

from lanes import canonical, limits
from lanes.errors import LanesError
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.returned import as_text
from lanes.runtimes.worker.sources import Folders, with_stored_sources
from lanes.runtimes.worker.steps import with_stored_steps
from lanes.system.credentials import names_a_secret, shortened
from lanes.text.reasoning import UNFINISHED, may_hold_reasoning, without_reasoning
from lanes.types.reply import FIELDS

_ERROR_WORDS = ("exception", "timeout", "protocol", "incomplete")

_NO_FOLDERS = Folders()
_LARGEST_NUMBER = 1 << 53
"""Readers of JSON round any that is larger."""
_DESCRIPTIONS: Mapping[type, str] = {str: "text", int: "a count, 0 or more", bool: "true or false"}


class Failure(NamedTuple):
    """A runtime error. Only the word goes into a report."""

    word: str
    details: str


class RuntimeStopped(LanesError):
    """The runtime cannot answer anything."""


def parse(line: bytes) -> dict[str, Any]:
    """Raises ValueError with the reason."""
    try:
        message = canonical.loads_strict(line.decode("utf-8-sig"))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(message, dict):
        raise ValueError("it is not a JSON object")
    return message


def _masked(value: Any, mask: Callable[[str], str], name: str = "", depth: int = 0) -> Any:
    """Of any JSON value. Each text or number is masked after its name, which may be all that gives a secret away."""
    if depth > limits.NESTING:
        raise ValueError(f"a reply is nested deeper than the limit of {limits.NESTING} levels")
    if isinstance(value, list):
        return [_masked(item, mask, name, depth + 1) for item in value]
    if isinstance(value, dict):
        return {mask(key): _masked(item, mask, key, depth + 1) for key, item in value.items()}
    if value is None or isinstance(value, bool):
        return value
    label = f"{name}=" if names_a_secret(name) and mask(name) == name else ""
    text = mask(str(value))
    text = mask(label + text).removeprefix(label) if label else text
    is_too_large = isinstance(value, int) and abs(value) >= _LARGEST_NUMBER
    return value if text == str(value) and not is_too_large else text


def _reply(given: Any, mask: Callable[[str], str], folders: Folders) -> dict[str, Any]:
    if type(given) is str:
        given = {"surface": given}
    elif type(given) is not dict or given.get("surface") is None:
        raise ValueError('a reply must be text, or have a "surface"')
    reply: dict[str, Any] = {}
    for name, value in with_stored_sources(with_stored_steps(given), folders).items():
        if name == "answer":  # a runtime may use the name for an object of its own, which is left out
            value = as_text(value)
        if value is None or name not in FIELDS:
            continue
        wanted = FIELDS[name]
        if type(value) is not wanted or (wanted is int and not 0 <= value < _LARGEST_NUMBER):
            raise ValueError(f'"{name}" is {shortened(repr(value), 60)}; it must be {_DESCRIPTIONS[wanted]}')
        if wanted is not str:
            reply[name] = _masked(value, mask) if wanted is list else value
            continue
        if len(value) > limits.REPLY_CHARACTERS:
            raise ValueError(f'"{name}" is longer than the limit of {limits.REPLY_CHARACTERS:,} characters')
        reply[name] = masked = mask(value)
        if masked != value and name in ("surface", "answer"):
            reply["has_secret"] = True
    return reply


def outcome(
    message: Mapping[str, Any], turns: int, mask: Callable[[str], str] = str, folders: Folders = _NO_FOLDERS
) -> bytes | Failure:
    """The replies of one conversation as canonical JSON, or why there are none."""
    if message.get("error") is not None:
        word = message.get("kind")
        return Failure(word if word in _ERROR_WORDS else "exception", str(message["error"]))
    given = message.get("turns")
    if type(given) is not list or len(given) != turns:
        return Failure("protocol", f'"turns" must be a list with one reply for each turn, {turns} here')
    try:
        replies = [_reply(reply, mask, folders) for reply in given]
        for reply in replies:
            if may_hold_reasoning(reply["surface"]) and without_reasoning(reply["surface"]) is None:
                return Failure("incomplete", UNFINISHED)
        # Copied, because whatever orjson returns holds on to at least 4 KB.
        return bytes(memoryview(orjson.dumps(replies, option=orjson.OPT_SORT_KEYS)))
    except Failed as failure:
        return Failure(failure.word, str(failure))
    except ValueError as error:
        return Failure("protocol", str(error))
    except TypeError:
        return Failure("protocol", "a reply holds half of a character (a lone surrogate); send valid Unicode")
