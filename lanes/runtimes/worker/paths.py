"""The reply in what a function or a service returned, by the JMESPath paths of the setting `reply`."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from lanes.runtimes.worker import returned
from lanes.runtimes.worker.metering import meter
from lanes.runtimes.worker.returned import ABSENT, LOOSE_FIELDS, as_text, field, misshapen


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
    reply, searches = {}, {name: Search(path, value) for name, path in paths.items()}
    holders = [value, *searches["surface"].passed, searches["surface"].found]
    meter().charge(*([{"usage": searches["usage"].found}] if "usage" in paths else holders))
    read = {it for search in searches.values() for it in search.read}
    returned.check_is_answer(holders, read)
    for name, path in paths.items():
        if name != "surface":
            search = searches[name]
            if search.is_missing:
                raise misshapen(f'`reply`: "{path}" finds nothing; correct it, or add || `null` if it may lack', value)
            loose = LOOSE_FIELDS.get(name)  # the build checks the other fields, and would drop these in silence
            if loose and search.found is not None and loose.convert(search.found) is None:
                raise misshapen(f'`reply`: "{path}" must find {loose.description}', value)
            reply[name] = search.found
    search = searches["surface"]
    if "truncated" not in paths:
        reply["truncated"] = returned.is_cut_off(holders, read) or None
    if search.found is None and not search.is_missing and reply.get("refused") is True:
        return {**reply, "surface": ""}
    surface = surface_of(search.found)
    if surface is None:
        raise misshapen(f'`reply`: "{paths["surface"]}" finds no text; correct the path', value)
    return {**reply, **surface}
