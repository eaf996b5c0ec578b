"""Reads what a cell or a JSON value holds: a text, a list, or messages. Each function raises BadCell."""

import datetime
import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lanes import canonical
from lanes.cases import frames
from lanes.cases.cells import SWITCHES
from lanes.cases.cells import BadCell as BadCell
from lanes.cases.faults import Unclear
from lanes.system.text import clip

Message = dict[str, str]

_STRUCTURE = re.compile(r"""\s*(\[\s*(["'{[\]]|array\(|np\.)|\{\s*["'])""")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "bot", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}


def text(value: Any) -> str:
    if type(value) is str:
        return value.strip()
    if isinstance(value, Unclear):
        raise BadCell(value)
    if value is None or value != value:  # a data frame has NaN for a gap
        return ""
    if isinstance(value, (int, float)):
        return json.dumps(value).removesuffix(".0")
    if isinstance(value, datetime.datetime) and not value.tzinfo and value.time() == datetime.time():
        return str(value.date())  # a data frame has no type for a day
    if isinstance(value, (Decimal, datetime.date, datetime.time)):
        return str(value)
    if isinstance(value, dict):
        raise BadCell(f"is an object ({clip(', '.join(value), 80)}); name the part that you mean, by a path in --map")
    raise BadCell("holds more than one value; name the one that you mean by a path in --map, or join lists with []")


def switch(value: Any) -> bool | None:
    word = text(value).lower().removesuffix(".0")
    if word and word not in SWITCHES:
        raise BadCell(f'is "{clip(word, 40)}"; write true or false')
    return SWITCHES.get(word)


def parsed(cell: str) -> Any:
    """JSON, or what a data frame writes."""
    with suppress(ValueError, RecursionError):
        return canonical.loads_strict(cell)
    try:
        return frames.parse(cell)
    except ValueError:
        if re.search(r"\s\.\.\.,?\s", cell):
            raise BadCell('is a list that NumPy has shortened with "..."; export it as JSON Lines or Parquet') from None
        problem = f"begins with {cell.lstrip()[0]}, and is not JSON"
        raise BadCell(f"{problem}; correct it or, if it is a text, give --no-split") from None


def looks_structured(value: Any) -> bool:
    return type(value) is str and bool(_STRUCTURE.match(value))


def structured(value: Any) -> Any:
    """The list or the object that a cell spells, or else the cell."""
    if looks_structured(value):
        with suppress(BadCell):
            return parsed(value)
    return value


def _first(holder: dict[str, Any], *keys: str) -> Any:
    return next((holder[key] for key in keys if holder.get(key) is not None), None)


def passages(value: Any) -> str | list[str]:
    """ "[1] The fee is ..." is one passage."""
    if looks_structured(value) and value.lstrip().startswith("["):
        value = parsed(value)
    if not isinstance(value, list):
        return text(value)
    inner = (_first(it, "page_content", "text", "content") or it if isinstance(it, dict) else it for it in value)
    return list(filter(None, map(text, inner)))


def _content(value: Any) -> str:
    if not isinstance(value, list):
        return text(value)
    parts = [part.get("text") if isinstance(part, dict) else part for part in value]
    if not all(isinstance(part, str) for part in parts):
        raise BadCell("has a message with a part that is not text, like an image; leave that row out")
    return "\n".join(map(str, parts)).strip()


def _message(item: Any) -> Message:
    if isinstance(item, list) and len(item) == 2:
        item = {"role": item[0], "content": item[1]}
    role = _first(item, "role", "from", "type", "speaker") if isinstance(item, dict) else None
    if role is None:
        raise BadCell('is a list, and not of messages; give each a "role" and a "content"')
    if str(role).lower() not in _ROLES:
        raise BadCell(f'has a message from "{clip(str(role), 40)}"; a history holds only user, assistant and system')
    return {"role": _ROLES[role.lower()], "content": _content(_first(item, "content", "value", "text"))}


def messages(value: Any) -> list[Message]:
    value = parsed(value) if type(value) is str and value.strip() else value
    if not isinstance(value, list) and text(value):
        raise BadCell('is not a list; write messages, each with a "role" and a "content"')
    return list(map(_message, value)) if isinstance(value, list) else []
