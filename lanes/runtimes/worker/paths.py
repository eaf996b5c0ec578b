"""The reply in what a function or a service returned, by the JMESPath paths of the setting `reply`."""

from collections.abc import Callable, Mapping
from math import isfinite
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from lanes.runtimes.worker import agents, returned
from lanes.runtimes.worker.messages import speaker
from lanes.runtimes.worker.returned import ABSENT, as_text, field, misshapen
from lanes.runtimes.worker.steps import stored_steps

_LOOSE: Mapping[str, tuple[Callable[[object], object], str]] = {
    "answer": (as_text, "a text or a number"),
    "steps": (stored_steps, "a list of messages, or of objects with `name`, `arguments` and `result`"),
}
"""The build checks the other fields. It leaves these out if they mean something else, which a path must not find."""
_TEXTS = ("content", "text")
_IN_A_CALL = ("tool_calls", "function_call", "input")
"""A path through these may take its answer from a call, as structured output, and no result follows that."""


def _listed(value: Any) -> Any:
    return list(value) if type(value) is tuple else value


class Search(TreeInterpreter):
    """Reads attributes as well as keys, and tells a field that is null from one that is not there.

    What is `around` the value is found as its fields, where it has none of that name.
    """

    def __init__(self, path: str, value: object, around: Mapping[str, object] = {}) -> None:
        super().__init__()
        self._root, self._around = _listed(value), around
        self.passed: list[object] = []
        self.read: set[tuple[int, str]] = set()
        self._missed = False
        try:
            self.found = _listed(self.visit(jmespath.compile(path).parsed, self._root))
        except JMESPathError as error:  # its message quotes the value
            name = getattr(error, "function_name", "a function")
            raise misshapen(f'`reply`: in "{path}", {name} cannot take what it was given', value) from None
        self.is_missing = self._missed and self.found in (None, []) and "||" not in path

    def visit_field(self, node: Mapping[str, Any], value: Any) -> Any:
        self.passed.append(value)
        self.read.add((id(value), node["value"]))
        found = field(value, node["value"], ABSENT)
        if found is ABSENT and value is self._root:
            found = self._around.get(node["value"], ABSENT)
        self._missed |= found is ABSENT and value is not None
        return None if found is ABSENT else _listed(found)


def surface_of(found: Any) -> dict[str, Any] | None:
    if returned.is_message(found):
        return returned.of_message(found)
    if isinstance(found, list) and found and all(isinstance(part, str) for part in found):
        return {"surface": "\n".join(found)}
    is_number = isinstance(found, int) or (isinstance(found, float) and isfinite(found))
    text = as_text(found) if is_number else returned.text_of(found)
    return None if text is None else {"surface": text}


def reply_by_paths(value: object, paths: Mapping[str, str]) -> dict[str, Any]:
    """Raises Failed, with the shape of the value, where a path finds nothing."""
    reply: dict[str, Any] = {}
    searches = {name: Search(path, value) for name, path in paths.items()}
    holders = [value, *searches["surface"].passed, searches["surface"].found]
    read = {it for search in searches.values() for it in search.read}
    # A filter looks at every message. How the others ended says nothing of the one that it picks.
    others = agents.earlier_messages(holders) - {id(holders[-1])} - {it for it, name in read if name in _TEXTS}
    holders = [holder for holder in holders if id(holder) not in others]
    agents.charge([{"usage": searches["usage"].found}] if "usage" in paths else holders)
    interpreted = {it for name, search in searches.items() if name != "steps" for it in search.read}
    for holder in holders:  # listing a model's own calls as steps does not make its message an answer
        returned.check_is_answer([holder], interpreted if speaker(holder) else read)
    if "steps" not in paths and not any(name in _IN_A_CALL for _, name in read):
        reply |= agents.steps_beside(holders)
    for name, path in paths.items():
        if name != "surface":
            search = searches[name]
            if search.is_missing:
                raise misshapen(f'`reply`: "{path}" finds nothing; correct it, or add || `null` if it may lack', value)
            reply[name] = search.found
            if name in _LOOSE and search.found is not None:
                convert, description = _LOOSE[name]
                reply[name] = convert(search.found)
                if reply[name] is None:
                    raise misshapen(f'`reply`: "{path}" must find {description}', value)
    search = searches["surface"]
    if "truncated" not in paths:
        reply["truncated"] = returned.is_cut_off(holders, read) or None
    if search.found is None and not search.is_missing and reply.get("refused") is True:
        return {**reply, "surface": ""}
    surface = surface_of(search.found)
    if surface is None:
        raise misshapen(f'`reply`: "{paths["surface"]}" finds no text; correct the path', value)
    return {**reply, **surface}
