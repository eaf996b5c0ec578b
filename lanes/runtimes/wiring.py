"""The settings that fit lanes to a function or a server: templates, addresses, headers, and paths in its output."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from lanes.errors import LanesError, suggest
from lanes.runtimes.kinds import in_a_worker
from lanes.runtimes.protocol import RuntimeStopped
from lanes.runtimes.settings import TEXT, Hearing, Launch, Shape
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.worker import placeholders
from lanes.system.credentials import is_dummy, is_secret, is_secret_field, names_a_secret
from lanes.types.reply import FIELDS
from lanes.types.runtime import Runtime

REPLY = Shape(
    lambda value: all(map(TEXT.accepts, value.values() if isinstance(value, dict) else [value])),
    'a path like "data.answer", or a table like { surface = "data.answer", sources = "data.docs[].text" }',
)
_A_TEST = "\"type == 'finish'\""
UNTIL = Shape(TEXT.accepts, f"a test for a stream's last event, like {_A_TEST}")
REPLACE = Shape(
    lambda value: isinstance(value, bool) or TEXT.accepts(value),
    "true, or a test for the events that hold the whole text so far, like \"type == 'final'\"",
)
HEADERS = Shape(
    lambda value: isinstance(value, dict) and all(isinstance(text, str) for text in value.values()),
    'a table of texts, like { Authorization = "Bearer {env:APP_KEY}" }',
)
_HEADER_TEXT = r"([!-~]([ -~]*[!-~])?)?"
_SET_FOR_US = ("content-length", "transfer-encoding")
VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"


def paths_of(reply: str | Mapping[str, str]) -> Mapping[str, str]:
    """The setting `reply`, as a path for each field."""
    if isinstance(reply, str):
        return {"surface": reply} if reply else {}
    return reply


def _check_path(where: str, path: str, example: str) -> None:
    import jmespath
    from jmespath.exceptions import JMESPathError

    try:
        jmespath.compile(path)
    except (JMESPathError, RecursionError):
        raise LanesError(f'{where}: "{path}" is not JMESPath; write it like {example}') from None


def check_reply(runtime: Runtime, *templates: Any) -> None:
    """With the tests for a stream's events. `templates` are the settings that may hold {conversation}."""
    for name in ("until", "replace"):
        if (test := runtime.own.get(name)) and isinstance(test, str):
            _check_path(f"{runtime.where}: `{name}`", test, _A_TEST)
    where, paths = f"{runtime.where}: `reply`", paths_of(runtime.own.get("reply", ""))
    for name, path in paths.items():
        if name not in (known := [*FIELDS, "usage", "conversation"]):
            raise LanesError(f'{where}: a reply has no field "{name}"; {suggest(name, known)}')
        _check_path(
            where, path, '"choices[0].text" (no "$.", and double quotes around a name that holds a hyphen or a space)'
        )
    if paths and "surface" not in paths:
        raise LanesError(f'{where} has no path for the text; add one, like surface = "data.answer"')
    if "conversation" in paths and "conversation" not in placeholders.used(*templates):
        remedy = 'put it where the service wants it, like conversation_id = "{conversation}"'
        raise LanesError(f"{where} finds a `conversation` that would never be sent back; {remedy}")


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
                known = [f"{{{it}}}" for it in ([*allowed, "env:NAME"] if variables else allowed)]
                literal = f"For the braces themselves, write {{{{{name}}}}}"
                raise LanesError(f"{where} takes no {{{name}}}; it takes {', '.join(known)}. {literal}")
            elif name in placeholders.LISTS and text != f"{{{name}}}":
                raise LanesError(f'{where}: {{{name}}} is a list; make it a whole value, like {name} = "{{{name}}}"')


def check_asks(runtime: Runtime, setting: str, *templates: Any) -> None:
    if placeholders.used(*templates).isdisjoint({"text", "messages"}):
        remedy = 'put {text} where the question goes, in single braces, like { message = "{text}" }'
        raise LanesError(f"{runtime.where}: `{setting}` would never send the question; {remedy}")


def hearing(*templates: Any) -> Hearing:
    return "text" if placeholders.used(*templates).isdisjoint({*placeholders.LISTS, "conversation"}) else "messages"


def is_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        has_host = bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return url.scheme in ("http", "https") and has_host and not re.search(r"[\s#]", text)


def keys_in(query: str) -> list[str]:
    """Those that are named so. Any other is only masked."""
    named = (value for name, value in parse_qsl(query) if is_secret_field(name) and names_a_secret(name))
    return [value for value in named if not is_dummy(value)]


def holds_a_secret(text: str) -> bool:
    """Written out, and not as a placeholder."""
    address, _, query = placeholders.PLACEHOLDER.sub("{it}", text).partition("?")
    user = address.partition("://")[2].partition("/")[0].rpartition("@")[0]
    return any(secret and not placeholders.used(secret) for secret in [user.rpartition(":")[2], *keys_in(query)])


def check_headers(runtime: Runtime, allowed: Collection[str] = ()) -> None:
    """No message quotes a value, which may be a key."""
    check_template(runtime, "headers", allowed)
    for name, text in runtime.own["headers"].items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or name.lower() in _SET_FOR_US:
            raise LanesError(f'{runtime.where}: `headers` cannot hold "{name.partition(":")[0]}"; correct or remove it')
        if not re.fullmatch(_HEADER_TEXT, text):
            remedy = "keep it to plain ASCII on one line, with no space at either end"
            raise LanesError(f'{runtime.where}: `headers`: "{name}" has a character that no header has; {remedy}')


def _settings_in(templates: Any) -> Iterator[str]:
    for field, text in placeholders.texts(templates):
        if not is_secret_field(field):
            yield from (name for name in placeholders.variables(text) if not is_secret(name))


def server_ingredients(observer: Observer, *templates: Any) -> dict[str, str]:
    """A variable that names a model or a tenant changes the replies. Rotating a key must cost none."""
    return observer.inputs("env", _settings_in(list(templates)))


def server_launch(runtime: Runtime, root: Path, settings: Mapping[str, Any], *templates: Any) -> Launch:
    """`templates` are the settings, beside `headers`, that may name variables."""
    names = placeholders.variables(settings["headers"], *templates)
    for name in names:
        value = os.environ.get(name, "").strip()
        shown = f"${name}" if name.isupper() else "a variable that its settings name"  # or it may be the key itself
        if not value:
            raise RuntimeStopped(f"{shown} is not set; export it")
        if name in placeholders.variables(settings["headers"]) and not re.fullmatch(_HEADER_TEXT, value):
            raise RuntimeStopped(f"{shown} has a character that no key or header has; export it again")
    launch = in_a_worker(runtime, root, {**settings, "timeout": runtime.timeout})
    return launch._replace(may_be_down=True, meters_itself=True)
