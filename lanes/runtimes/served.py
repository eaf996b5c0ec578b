"""What the `openai` and `http` kinds share: addresses, headers, and the variables that fill them."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from lanes.errors import LanesError
from lanes.runtimes import wiring
from lanes.runtimes.protocol import RuntimeStopped
from lanes.runtimes.python import worker
from lanes.runtimes.settings import Launch, Shape
from lanes.runtimes.worker import placeholders
from lanes.system.credentials import is_dummy, names_a_secret
from lanes.system.masking import is_secret, is_secret_field
from lanes.types.runtime import Runtime
from lanes.versions.observer import Observer

HEADERS = Shape(
    lambda value: isinstance(value, dict) and all(isinstance(text, str) for text in value.values()),
    'a table of texts, like { Authorization = "Bearer {env:APP_KEY}" }',
)
_HEADER_TEXT = r"([!-~]([ -~]*[!-~])?)?"
_SET_FOR_US = ("content-length", "transfer-encoding")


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
    wiring.check_template(runtime, "headers", allowed)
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


def ingredients(observer: Observer, *templates: Any) -> dict[str, str]:
    """A variable that names a model or a tenant changes the replies. Rotating a key must cost none."""
    return observer.inputs("env", _settings_in(list(templates)))


def launch(runtime: Runtime, root: Path, engine: str, settings: Mapping[str, Any], *templates: Any) -> Launch:
    """`templates` are the settings, beside `headers`, that may name variables."""
    names = placeholders.variables(settings["headers"], *templates)
    for name in names:
        value = os.environ.get(name, "").strip()
        shown = f"${name}" if name.isupper() else "a variable that its settings name"  # or it may be the key itself
        if not value:
            raise RuntimeStopped(f"{shown} is not set; export it")
        if name in placeholders.variables(settings["headers"]) and not re.fullmatch(_HEADER_TEXT, value):
            raise RuntimeStopped(f"{shown} has a character that no key or header has; export it again")
    own = {**settings, "timeout": runtime.timeout}
    return worker(runtime._replace(own=own), root, engine)._replace(may_be_down=True, has_tab=True)
