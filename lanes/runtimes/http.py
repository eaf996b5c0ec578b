"""The `http` kind: a web service with its own JSON, in one piece or as a stream."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qsl

from lanes.errors import LanesError
from lanes.runtimes import wiring
from lanes.runtimes.protocol import RuntimeStopped
from lanes.runtimes.settings import TEXT, Kind, Launch, Shape
from lanes.runtimes.versions import unseen
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.worker import placeholders
from lanes.types.runtime import Runtime

_ADDRESS = 'an address like "http://127.0.0.1:8000/chat"'
_METHODS = ("POST", "GET", "PUT")


def _check_url(runtime: Runtime) -> None:
    """No message quotes the address, which may hold a key."""
    url, where = runtime.own["url"], runtime.where
    wiring.check_template(runtime, "url", ("text", "conversation"))
    address = url.partition("?")[0]
    if "text" in placeholders.used(address):
        raise LanesError(f'{where}: in `url`, {{text}} may stand only in the query, like "...?q={{text}}"')
    if not placeholders.variables(address) and not wiring.is_address(url):
        raise LanesError(f"{where}: `url` must be {_ADDRESS}")
    if wiring.holds_a_secret(url):
        raise LanesError(
            f"{where}: `url` holds a password or a key; put it in a variable, and write {{env:NAME}} there"
        )


def _templates(runtime: Runtime) -> list[object]:
    return [runtime.own[name] for name in ("url", "body", "headers")]


def _check(runtime: Runtime) -> None:
    _check_url(runtime)
    wiring.check_template(runtime, "body", placeholders.OF_A_CALL)
    wiring.check_asks(runtime, "body", runtime.own["body"], runtime.own["url"])
    wiring.check_headers(runtime, ["conversation"])
    wiring.check_reply(runtime, *_templates(runtime))


def _ingredients(runtime: Runtime, observer: Observer) -> Mapping[str, str]:
    address, _, query = runtime.own["url"].partition("?")
    return wiring.server_ingredients(
        observer, address, dict(parse_qsl(query)), runtime.own["body"], runtime.own["headers"]
    )


def _launch(runtime: Runtime, root: Path) -> Launch:
    own = runtime.own
    settings = {**own, "reply": wiring.paths_of(own["reply"])}
    launch = wiring.server_launch(runtime, root, settings, own["url"], own["body"])
    if not wiring.is_address(placeholders.filled_url(own["url"], {"text": "", "conversation": "0"})):
        raise RuntimeStopped(f"with its variables filled in, `url` must be {_ADDRESS}")
    return launch


KIND = Kind(
    shapes={
        "url": Shape(TEXT.accepts, _ADDRESS),
        "method": Shape(lambda value: value in _METHODS, '"POST", "GET" or "PUT"'),
        "body": Shape(
            lambda value: isinstance(value, (dict, list)) or value in ("{text}", "{messages}"),
            'a table like { message = "{text}" }, not JSON in quotes',
        ),
        "headers": wiring.HEADERS,
        "reply": wiring.REPLY,
        "until": wiring.UNTIL,
        "replace": wiring.REPLACE,
    },
    defaults={"method": "POST", "body": {}, "headers": {}, "reply": "", "until": "", "replace": ""},
    launch=_launch,
    ingredients=_ingredients,
    signals=frozenset(),
    hears=lambda runtime: wiring.hearing(*_templates(runtime)),
    unseen=unseen.SERVER,
    check=_check,
)
