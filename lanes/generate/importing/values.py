"""Reads what a cell or a JSON value holds: a text, passages, messages, or the name of a choice. Raises Fault."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from lanes import canonical
from lanes.cases import cells
from lanes.cases.faults import Fault
from lanes.scoring.grading.choices import LETTERS, spelling, unlettered
from lanes.system.text import clip

_STRUCTURE = re.compile(r"""\s*(\[\s*(["'{[\]]|array\(|np\.)|\{\s*["'])""")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "bot", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}


def text(value: Any) -> str:
    if type(value) is str:
        return value.strip()
    if isinstance(value, dict):
        raise Fault(f"is an object ({clip(', '.join(value), 80)}); name the part that you mean, by a path in --map")
    if isinstance(value, (list, tuple)):
        raise Fault("holds more than one value; name the one that you mean by a path in --map, or join lists with []")
    return cells.text(value)


def switch(value: Any) -> bool | None:
    return cells.switch(text(value))


def parsed(cell: str) -> Any:
    """JSON, or what a data frame writes."""
    with suppress(ValueError, RecursionError):
        return canonical.loads_strict(cell)
    try:
        return cells.from_data_frame(cell)
    except ValueError:
        if re.search(r"\s\.\.\.,?\s", cell):
            raise Fault('is a list that NumPy has shortened with "..."; export it as JSON Lines or Parquet') from None
        problem = f"begins with {cell.lstrip()[0]}, and is not JSON"
        raise Fault(f"{problem}; correct it or, if it is a text, give --no-split") from None


def looks_structured(value: Any) -> bool:
    return type(value) is str and bool(_STRUCTURE.match(value))


def structured(value: Any) -> Any:
    """The list or the object that a cell spells, or else the cell."""
    if looks_structured(value):
        with suppress(Fault):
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


def source_named(item: Any) -> str:
    """An expected source: its id if it has one, or else its words."""
    if isinstance(item, dict):
        keys = ("doc_uri", "id", "doc_id", "document_id", "source", "url", "page_content", "text", "content", "title")
        item = next((item[key] for key in keys if item.get(key) not in (None, "")), item)
    return text(item)


def tool_named(item: Any) -> str:
    """An expected call, as DeepEval, Ragas or OpenAI writes it."""
    if isinstance(item, dict):
        call = item["function"] if isinstance(item.get("function"), dict) else item
        item = _first(call, "name", "tool_name", "tool")
    if not (name := text(item)):
        raise Fault('has a tool without a name; write names, or objects that have a "name"')
    return name


def _content(value: Any) -> str:
    if not isinstance(value, list):
        return text(value)
    parts = [part.get("text") if isinstance(part, dict) else part for part in value]
    if not all(isinstance(part, str) for part in parts):
        raise Fault("has a message with a part that is not text, like an image; leave that row out")
    return "\n".join(map(str, parts)).strip()


def _message(item: Any) -> dict[str, str]:
    if isinstance(item, list) and len(item) == 2:
        item = {"role": item[0], "content": item[1]}
    role = _first(item, "role", "from", "type", "speaker") if isinstance(item, dict) else None
    if role is None:
        raise Fault('is a list, and not of messages; give each a "role" and a "content"')
    if str(role).lower() not in _ROLES:
        raise Fault(f'has a message from "{clip(str(role), 40)}"; a history holds only user, assistant and system')
    return {"role": _ROLES[role.lower()], "content": _content(_first(item, "content", "value", "text"))}


def messages(value: Any) -> list[dict[str, str]]:
    value = parsed(value) if type(value) is str and value.strip() else value
    if not isinstance(value, list) and text(value):
        raise Fault('is not a list; write messages, each with a "role" and a "content"')
    return list(map(_message, value)) if isinstance(value, list) else []


ANSWER_WAYS = ("text", "letter", "index0", "index1")
"""How an answer may name one of the choices."""
_LETTERS = list(LETTERS)
_SYNONYMS = {"true": "yes", "false": "no"}


class LabelledChoices(list[str]):
    """Choices that the file gives labels of its own, which need not be A, B and C in order."""

    def __init__(self, texts: Iterable[str], labels: Iterable[str]) -> None:
        super().__init__(texts)
        self.labels = [label.upper() for label in labels]


def choice_named(way: str, answer: str, choices: Sequence[str]) -> int | None:
    """Which choice the answer names, when it is read in this way."""
    if way == "text":
        if answer in choices:
            return choices.index(answer)
        spelt, said = list(map(spelling, unlettered(choices))), spelling(answer)
        return next((spelt.index(it) for it in (said, _SYNONYMS.get(said)) if it in spelt), None)
    if way == "letter":
        labels = choices.labels if isinstance(choices, LabelledChoices) else _LETTERS
        at = labels.index(answer.upper()) if answer.upper() in labels else -1
    else:
        digits = answer.removesuffix(".0")
        at = int(digits) - int(way[-1]) if digits.isdecimal() and len(digits) < 3 else -1
    return at if 0 <= at < len(choices) else None


def way_of(rows: Iterable[tuple[str, Sequence[str]]]) -> str | None:
    """From each answer and its choices: the one way that fits them all. None leaves it to each row."""
    ways, differ = list(ANSWER_WAYS), set[frozenset[str]]()
    for answer, choices in rows:
        places = {way: at for way in ways if (at := choice_named(way, answer, choices)) is not None}
        if "letter" in places and isinstance(choices, LabelledChoices):  # a label "1" is no index
            places = {way: at for way, at in places.items() if not way.startswith("index")}
        ways = list(places)
        if not ways:
            return None
        if len(ways) > 1:
            differ.update(frozenset((one, other)) for one in ways for other in ways if places[one] != places[other])
    if any(pair.issubset(ways) for pair in differ):
        meanings = ("a choice's text", "a letter", "an index from 0", "an index from 1")
        could = " or ".join(meanings[ANSWER_WAYS.index(way)] for way in ways)
        raise Fault(f"each answer could be {could}; give {' or '.join(f'--answer-is {way}' for way in ways)}")
    return ways[0]
