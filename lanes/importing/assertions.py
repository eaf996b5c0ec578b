"""promptfoo's assertions, where they mean an answer, a refusal or something that must not be said."""

import csv
import re
from collections.abc import Iterable, Mapping
from typing import Any

from lanes.importing import values
from lanes.importing.values import BadCell
from lanes.scoring.answers import UNANSWERABLE
from lanes.system.text import clip

_MEANINGS = {
    "equals": "all_of",
    **{f"{case}contains{many}": "all_of" for case in ("", "i") for many in ("", "-all")},
    **{f"{case}contains-any": "answer" for case in ("", "i")},
    **{f"not-{case}contains{many}": "must_not_say" for case in ("", "i") for many in ("", "-any")},
}
_IN_A_CELL = re.compile(r"(?s)(?P<type>[a-z][a-z0-9-]*)(\([\d.]*\))?:(?!//)(?P<value>.*)|(?P<bare>[a-z]+(-[a-z]+)+)")
_HARMLESS = frozenset({"type", "value", "metric", "description"})


def _of_cell(cell: str) -> dict[str, Any]:
    """A cell that names no type is what the reply must equal."""
    found = _IN_A_CELL.fullmatch(cell)
    return (
        {"type": found["type"] or found["bare"], "value": found["value"]}
        if found
        else {"type": "equals", "value": cell}
    )


def filled(value: Any, variables: Mapping[str, Any]) -> Any:
    """With the variables put in. Raises BadCell for what only promptfoo could work out."""
    if isinstance(value, list):
        return [filled(it, variables) for it in value]
    if isinstance(value, str):
        value = re.sub(r"\{\{ *(\w+) *\}\}", lambda it: values.text(variables.get(it[1])) or it[0], value)
        if re.search(r"^\s*file://|\{\{|\{%", value):
            raise BadCell(f'has a template or a file in place of a text, "{clip(value, 40)}"; write the text itself')
    return value


def _texts(kind: str, value: Any, variables: Mapping[str, Any]) -> list[str]:
    value = filled(value, variables)
    if isinstance(value, str) and kind.endswith(("-any", "-all")):
        value = filled(next(csv.reader([value.strip().replace("\n", " ")], skipinitialspace=True)), {})
    texts = list(map(values.text, value if isinstance(value, list) else [value]))
    if not (texts and all(texts)):
        raise BadCell(f'has "{kind}" with a blank value; fill it in')
    return texts


def fields(cells: Iterable[Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a case that say what is expected. Raises BadCell."""
    given = [it for cell in cells for it in (cell if isinstance(cell, list) else [cell]) if it not in (None, "")]
    found: dict[str, list[list[str]]] = {"answer": [], "all_of": [], "must_not_say": []}
    for assertion in (it if isinstance(it, dict) else _of_cell(values.text(it)) for it in given):
        kind = str(assertion.get("type"))
        if unread := sorted(assertion.keys() - _HARMLESS):
            raise BadCell(f'has an assertion with "{clip(unread[0], 40)}", which lanes cannot honour; remove it')
        if kind == "is-refusal":
            found["answer"].append([UNANSWERABLE])
        elif field := _MEANINGS.get(kind):
            found[field].append(_texts(kind, assertion.get("value"), variables))
        else:
            remedy = "remove it, or use equals, contains, contains-any, contains-all, not-contains or is-refusal"
            raise BadCell(f'has the assertion "{clip(kind, 40)}", which lanes cannot enforce; {remedy}')
    items, forbidden = (
        [*dict.fromkeys(it for texts in found[name] for it in texts)] for name in ("all_of", "must_not_say")
    )
    if len(found["answer"]) + bool(items) > 1:
        raise BadCell("has contains-any or is-refusal beside another assertion of what is said; keep one")
    if not (found["answer"] or items or forbidden):
        raise BadCell("has no assertion; add one, or leave the row out")
    expected = {"answer": (*found["answer"], items)[0]} if len(items) < 2 else {"all_of": items}
    return (expected if found["answer"] or items else {"any_reply": True}) | (
        {"must_not_say": forbidden} if forbidden else {}
    )
