"""Fills placeholders like {text} into a setting. They fill JSON values, once, so a case's own braces stay text."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

OF_A_CALL = ("text", "messages", "history", "conversation", "documents")
LISTS = ("messages", "history")
"""Each of these stands alone, as a whole value."""
ENV = "env:"
CONVERSATION = "{conversation}"

PLACEHOLDER = re.compile(r"\{(?P<doubled>\{)?(?P<name>env:[^{}]*|[A-Za-z_]\w*)(?(doubled)\})\}")


def texts(template: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Each text in it, after the name of the field that holds it."""
    if isinstance(template, str):
        yield field, template
    elif isinstance(template, dict):
        for name, value in template.items():
            yield from texts(value, name)
    elif isinstance(template, list):
        for value in template:
            yield from texts(value, field)


def used(*templates: Any) -> set[str]:
    found = (found for _, text in texts(list(templates)) for found in PLACEHOLDER.finditer(text))
    return {it["name"] for it in found if not it["doubled"]}


def variables(*templates: Any) -> list[str]:
    return sorted(name.removeprefix(ENV) for name in used(*templates) if name.startswith(ENV))


def _value(name: str, values: Mapping[str, Any]) -> str:
    if name.startswith(ENV):
        return os.environ[name.removeprefix(ENV)].strip()
    return "" if values[name] is None else str(values[name])


def filled(template: Any, values: Mapping[str, Any], escape: Callable[[str], str] = str) -> Any:
    """A field for an id that is yet to be issued is left out."""
    if isinstance(template, dict):
        is_unissued = values.get("conversation") is None
        return {name: filled(it, values) for name, it in template.items() if not (is_unissued and it == CONVERSATION)}
    if isinstance(template, list):
        return [filled(value, values) for value in template]
    if not isinstance(template, str):
        return template
    if template == CONVERSATION:
        return values["conversation"]
    if template[1:-1] in LISTS and PLACEHOLDER.fullmatch(template):
        return [dict(message) for message in values[template[1:-1]]]
    return PLACEHOLDER.sub(lambda it: it[0][1:-1] if it["doubled"] else escape(_value(it["name"], values)), template)


def filled_url(template: str, values: Mapping[str, Any]) -> str:
    from urllib.parse import quote

    address, mark, query = template.partition("?")
    id = {"conversation": quote(_value("conversation", values), safe="")}
    return f"{filled(address, id)}{mark}{filled(query, values, lambda text: quote(text, safe=''))}"
