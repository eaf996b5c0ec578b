"""Speaks the worker's protocol for CORE. A script for CORE's own interpreter, so it imports nothing of lanes."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import SourceFileLoader
from typing import Any

_WALK_TOKENS = 8  # what CORE's own runners give a turn


def _compile_from_source(checkout: str) -> None:
    """The version hash covers sources, and bytecode left in the checkout can be older than they are."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if loader.path.startswith(os.path.join(checkout, "")) and "site-packages" not in loader.path:
            return loader.source_to_code(loader.get_data(loader.path), loader.path)
        return usual(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _load(checkout: str) -> Callable[[list[str]], list[dict[str, Any]]]:
    _compile_from_source(checkout)
    sys.path.insert(0, checkout)
    new_runtime = import_module("chat.runtime").ChatRuntime
    new_pipeline = import_module("core.cognition.pipeline").CognitiveTurnPipeline

    def converse(turns: list[str]) -> list[dict[str, Any]]:
        runtime = new_runtime(no_load_state=True)  # otherwise conversations share state, on disk in the checkout
        pipeline = new_pipeline(runtime)
        replies = []
        for turn in turns:
            logged = len(runtime.turn_log)
            result = pipeline.run(turn, max_tokens=_WALK_TOKENS)
            replies.append(
                {
                    "surface": result.surface,
                    "walk_surface": result.walk_surface,
                    "trace_hash": result.trace_hash,
                    "proposals": int(result.pack_mutation_proposal is not None),
                    "grounding_source": runtime.turn_log[-1].grounding_source if runtime.turn_log[logged:] else None,
                }
            )
        return replies

    return converse


def main() -> None:
    requests, output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(**message: object) -> None:
        print(json.dumps(message), file=output, flush=True)

    try:
        converse = _load(json.loads(requests.readline())["checkout"])
    except Exception:
        version = ".".join(map(str, sys.version_info[:2]))
        problem = f"CORE does not load under Python {version}; `python` must be a Python 3.12 that has numpy"
        return send(fatal=f"{problem}\n{traceback.format_exc(-2)}")
    send(ready=True)
    for request in map(json.loads, requests):
        try:
            send(id=request["id"], turns=converse(request["turns"]))
        except Exception:
            send(id=request["id"], error=traceback.format_exc(-4))


if __name__ == "__main__":
    main()
