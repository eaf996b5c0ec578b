"""The kinds of runtime. Each is a module of that name with a `KIND`, imported only when it is configured."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from lanes.runtimes import worker
from lanes.runtimes.settings import Kind, Launch
from lanes.runtimes.versions import unseen
from lanes.runtimes.versions.places import is_built_in
from lanes.system.process import own_program
from lanes.types.reply import FIELDS
from lanes.types.runtime import Reask, Runtime

KINDS = ("python", "command", "http", "openai", "transformers", "recorded", "core")


def kind_of(name: str) -> Kind:
    kind: Kind = import_module(f"{__package__}.{name}").KIND
    return kind


def unseen_causes(runtime: Runtime, traced: Iterable[str], *, undated: bool) -> list[str]:
    """Why its version hash may miss a change. Replies that are `undated` come from a release that traced less."""
    earlier = undated and runtime.kind == "python" and not is_built_in(runtime.own["target"])
    causes = [kind_of(runtime.kind).unseen, *unseen.causes(traced), unseen.EARLIER if earlier else ""]
    return list(filter(None, [*causes, unseen.LOADS if runtime.load else ""]))


def is_reasked(runtime: Runtime, causes: Iterable[str], reask: Reask, *, is_measured: bool = True) -> bool:
    """A judge or a baseline, and a runtime with a `max_age`, are asked again only when the command says so."""
    if reask in ("all", "none"):
        return reask == "all"
    is_due = reask == "unseen" or (is_measured and runtime.max_age is None)
    return is_due and bool(unseen.undeclared(runtime, causes))


def calls_a_server(runtime: Runtime, traced: Iterable[str]) -> bool:
    """Then each reply may cost money."""
    return not {unseen.SERVER, unseen.NETWORK}.isdisjoint(unseen_causes(runtime, traced, undated=False))


def in_a_worker(runtime: Runtime, root: Path, settings: Mapping[str, Any], in_flight: int = 0) -> Launch:
    """Its engine is the module under worker/ that has the kind's name, whose `start(settings)` returns an `Engine`."""
    in_flight = in_flight or runtime.concurrency
    hello = {
        "engine": f"{worker.__name__}.{runtime.kind}",
        "settings": settings,
        "root": str(root),
        "in_flight": in_flight,
        "timeout": runtime.timeout,
    }
    # It is given the fields of a reply, since importing `Reply` would take names like `tokenize` from the project.
    return Launch(own_program(f"{worker.__name__}.main", " ".join(FIELDS)), in_flight, hello)
