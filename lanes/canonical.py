"""The one spelling of JSON that is hashed and pinned: UTF-8, sorted keys, no spaces, Python's floats."""

import json
from collections import Counter
from typing import Any

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":")).encode


class Real(float):
    """A float read from a user's file. orjson refuses the subclass, so the standard library always spells it."""


def dumps(value: Any) -> bytes:
    """orjson with sorted keys gives the same bytes, faster, for values that hold no plain float."""
    return _encode(value).encode()


def escape_line_breaks(data: bytes) -> bytes:
    """Escape the three characters that JSON allows raw but that editors and `str.splitlines` end a line on."""
    if data.isascii():
        return data
    for character in "\x85\u2028\u2029":
        data = data.replace(character.encode(), b"\\u%04x" % ord(character))
    return data


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        key = next(key for key, times in Counter(key for key, _ in pairs).items() if times > 1)
        raise ValueError(f'"{key}" is given twice; keep one')
    return value


def _real(text: str) -> Real:
    value = Real(text)
    if value - value != 0:
        raise ValueError(f"{text[:20]} is not a number that JSON can hold; put it in quotes or use null")
    return value


STRICT = json.JSONDecoder(object_pairs_hook=_object, parse_float=_real, parse_constant=_real)


def loads_strict(text: str) -> Any:
    """Parses text that someone else wrote. Raises ValueError where a lenient parser would guess."""
    if text[:1] == "{":  # the usual line has no white space for `decode` to look for
        value, end = STRICT.raw_decode(text)
        if text[end:] in ("\n", ""):
            return value
    return STRICT.decode(text)
