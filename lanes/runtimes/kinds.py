"""The kinds of runtime. Each is a module of that name with a `KIND`, imported only when it is configured."""

from importlib import import_module

from lanes.runtimes.settings import Kind

KINDS = ("python", "command", "openai", "transformers", "core")


def kind_of(name: str) -> Kind:
    kind: Kind = import_module(f"lanes.runtimes.{name}").KIND
    return kind
