"""The `openai` kind: any server that offers chat completions."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lanes.errors import LanesError
from lanes.runtimes import wiring
from lanes.runtimes.chat import CHAT_DEFAULTS, CHAT_SHAPES
from lanes.runtimes.settings import TABLE, TEXT, TEXTS, Kind, Launch, Shape
from lanes.runtimes.versions import unseen
from lanes.system.credentials import is_dummy
from lanes.types.runtime import Runtime

_STANDARD = ("temperature", "max_tokens", "stream_options")
_OURS = ("model", "messages", "n")
_LONG_KEY = 8
"""A shorter one may stand in a setting by chance."""
_USE_A_VARIABLE = "put the key in an environment variable, and name that in `api_key_env`"


def _check_url(where: str, base_url: str) -> None:
    """No message quotes the address, which may hold a key."""
    if not wiring.is_address(base_url):
        raise LanesError(f'{where}: `base_url` must be an address like "http://127.0.0.1:8080/v1"')
    url = urlsplit(base_url)
    if "@" in url.netloc or wiring.keys_in(url.query):
        raise LanesError(f"{where}: `base_url` holds a password or a key; {_USE_A_VARIABLE}")
    if url.path.rstrip("/").endswith("/chat/completions"):
        raise LanesError(f"{where}: leave /chat/completions out of `base_url`; lanes adds it")


def _check(runtime: Runtime) -> None:
    own, where = runtime.own, runtime.where
    _check_url(where, own["base_url"])
    if not re.fullmatch(f"({wiring.VARIABLE})?", own["api_key_env"]):
        raise LanesError(f"{where}: `api_key_env` is not the name of a variable; {_USE_A_VARIABLE}")
    key = os.environ.get(own["api_key_env"], "").strip()
    for name, value in own.items():
        if len(key) >= _LONG_KEY and not is_dummy(key) and (key in str(value) or key in unquote(str(value))):
            raise LanesError(f"{where}: `{name}` holds the key itself; remove it there, as lanes sends it in a header")
    for name in own["parameters"]:
        if name in _OURS or name == "max_tokens":
            advice = "lanes sets it" if name in _OURS[1:] else f"it is a setting of its own, so write {name} = ..."
            raise LanesError(f'{where}: `parameters` cannot hold "{name}"; {advice}')
    for name in own["unset"]:
        if name not in _STANDARD or name in own["parameters"]:
            raise LanesError(
                f'{where}: `unset` names "{name}"; it takes "temperature", "max_tokens" or "stream_options", '
                "if not in `parameters`"
            )
    wiring.check_json(runtime, "parameters")
    wiring.check_headers(runtime)
    if own["api_key_env"] and "authorization" in map(str.lower, own["headers"]):
        raise LanesError(f"{where}: `api_key_env` and `headers` both set Authorization; keep one")


def _launch(runtime: Runtime, root: Path) -> Launch:
    own = runtime.own
    bearer = {"Authorization": f"Bearer {{env:{own['api_key_env']}}}"} if own["api_key_env"] else {}
    standard = {"temperature": 0, "max_tokens": own["max_tokens"]}
    if own["parameters"].get("stream") and "data_sources" not in own["parameters"]:  # with those, Azure rejects it
        standard["stream_options"] = {"include_usage": True}
    body = {name: value for name, value in standard.items() if name not in own["unset"]}
    settings = {**own, "body": {**body, **own["parameters"], "model": own["model"]}, "headers": own["headers"] | bearer}
    return wiring.server_launch(runtime, root, settings)


KIND = Kind(
    shapes={
        "base_url": Shape(TEXT.accepts, 'the server\'s address, like "http://127.0.0.1:8080/v1"'),
        **CHAT_SHAPES,
        "api_key_env": Shape(TEXT.accepts, "the name of an environment variable"),
        "headers": wiring.HEADERS,
        "parameters": TABLE,
        "unset": TEXTS,
    },
    defaults={**CHAT_DEFAULTS, "api_key_env": "", "headers": {}, "max_tokens": 1024, "parameters": {}, "unset": []},
    launch=_launch,
    ingredients=lambda runtime, observer: wiring.server_ingredients(observer, runtime.own["headers"]),
    inert=frozenset({"api_key_env"}),
    signals=frozenset(),
    unseen=unseen.SERVER,
    check=_check,
)
