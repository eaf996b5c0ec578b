"""Checks the settings that fit lanes to an interface of the user's: templates of its input, and paths in its output."""

import json
import re
from collections.abc import Collection
from typing import Any

from lanes.errors import LanesError, suggest
from lanes.runtimes.settings import TEXT, Hearing, Shape
from lanes.runtimes.worker import placeholders
from lanes.runtimes.worker.calls import paths_of
from lanes.types.reply import FIELDS
from lanes.types.runtime import Runtime

REPLY = Shape(
    lambda value: all(map(TEXT.accepts, value.values() if isinstance(value, dict) else [value])),
    'a path like "data.answer", or a table like { surface = "data.answer", sources = "data.docs[].text" }',
)
VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"


def check_reply(runtime: Runtime) -> None:
    paths = paths_of(runtime.own.get("reply", ""))
    if not paths:
        return
    import jmespath
    from jmespath.exceptions import JMESPathError

    where = f"{runtime.where}: `reply`"
    for name, path in paths.items():
        if name not in (known := [*FIELDS, "usage"]):
            raise LanesError(f'{where}: a reply has no field "{name}"; {suggest(name, known)}')
        try:
            jmespath.compile(path)
        except (JMESPathError, RecursionError):
            example = 'like "choices[0].text" (no "$.", and double quotes around a name that holds a hyphen or a space)'
            raise LanesError(f'{where}: "{path}" is not JMESPath; write it {example}') from None
    if "surface" not in paths:
        raise LanesError(f'{where} has no path for the text; add one, like surface = "data.answer"')


def check_json(runtime: Runtime, setting: str) -> None:
    try:
        json.dumps(runtime.own[setting], allow_nan=False)
    except (TypeError, ValueError):
        problem = "holds a date, nan or inf, which JSON lacks"
        raise LanesError(f"{runtime.where}: `{setting}` {problem}; put it in quotes") from None


def check_template(runtime: Runtime, setting: str, allowed: Collection[str], *, variables: bool = True) -> None:
    where = f"{runtime.where}: `{setting}`"
    check_json(runtime, setting)
    for _, text in placeholders.texts(runtime.own[setting]):
        for name in sorted(placeholders.used(text)):
            if name.startswith(placeholders.ENV) and variables:
                if not re.fullmatch(VARIABLE, name.removeprefix(placeholders.ENV)):  # it may be the key itself
                    raise LanesError(f"{where}: after {{env: comes the name of a variable, like {{env:APP_KEY}}")
            elif name not in allowed:
                known = [f"{{{it}}}" for it in (*allowed, *["env:NAME"] * variables)]
                literal = f"For the braces themselves, write {{{{{name}}}}}"
                raise LanesError(f"{where} takes no {{{name}}}; it takes {', '.join(known)}. {literal}")
            elif name in placeholders.LISTS and text != f"{{{name}}}":
                raise LanesError(f'{where}: {{{name}}} is a list; make it a whole value, like {name} = "{{{name}}}"')


def check_asks(runtime: Runtime, setting: str, *templates: Any) -> None:
    if placeholders.used(*templates).isdisjoint({"text", "messages"}):
        remedy = 'put {text} where the question goes, in single braces, like { message = "{text}" }'
        raise LanesError(f"{runtime.where}: `{setting}` would never send the question; {remedy}")


def hearing(template: Any) -> Hearing:
    return "text" if placeholders.used(template).isdisjoint(placeholders.LISTS) else "messages"
