"""The kinds of runtime. Each is a module with a `KIND`, imported only when it is configured."""

from importlib import import_module

from lanes.runtimes.settings import Kind

KINDS = {
    "python": "lanes.runtimes.python",
    "command": "lanes.runtimes.command",
    "openai": "lanes.runtimes.openai",
    "transformers": "lanes.runtimes.transformers",
    "core": "lanes.runtimes.core",
}


def kind_of(name: str) -> Kind:
    kind: Kind = import_module(KINDS[name]).KIND
    return kind
