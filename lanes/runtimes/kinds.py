"""The kinds of runtime. Each is a module of that name with a `KIND`, imported only when it is configured."""

from collections.abc import Iterable
from importlib import import_module

from lanes.runtimes.settings import Kind
from lanes.types.runtime import Reask, Runtime
from lanes.versions import unseen

KINDS = ("python", "command", "http", "openai", "transformers", "recorded", "core")


def kind_of(name: str) -> Kind:
    kind: Kind = import_module(f"lanes.runtimes.{name}").KIND
    return kind


def unseen_causes(runtime: Runtime, traced: Iterable[str], *, undated: bool) -> list[str]:
    """Why its version hash may miss a change. Replies that are `undated` come from a release that traced less."""
    earlier = undated and runtime.kind == "python" and not runtime.own["target"].startswith("lanes.")
    return list(filter(None, [kind_of(runtime.kind).unseen, *unseen.causes(traced), unseen.EARLIER * earlier]))


def is_reasked(runtime: Runtime, causes: Iterable[str], reask: Reask, *, is_measured: bool = True) -> bool:
    """A judge or a baseline, and a runtime with a `max_age`, are asked again only when the command says so."""
    if reask in ("all", "none"):
        return reask == "all"
    is_due = reask == "unseen" or (is_measured and runtime.max_age is None)
    return is_due and bool(unseen.undeclared(runtime, causes))


def calls_a_server(runtime: Runtime, traced: Iterable[str]) -> bool:
    """Then each reply may cost money."""
    return not {unseen.SERVER, unseen.NETWORK}.isdisjoint(unseen_causes(runtime, traced, undated=False))
