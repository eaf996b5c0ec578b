"""The engine of the `python` kind: `target(**options)` is a fresh conversation, and calling that replies."""

import threading
from collections.abc import Awaitable, Mapping
from functools import reduce
from importlib import import_module
from typing import Any

from lanes.errors import suggest
from lanes.runtimes.worker.engine import Awaiting, Blocking, Engine, Fatal, Replies, Turns

_COROUTINE_FLAG = 0x80  # inspect.CO_COROUTINE, without importing inspect


def _find(target: str) -> Any:
    module_name, _, path = target.partition(":")
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        raise Fatal(f'`target` is "{target}", but there is no module "{error.name}" at the project\'s root') from None
    try:
        return reduce(getattr, path.split("."), module)
    except AttributeError:
        names = [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
        raise Fatal(f'`target` is "{target}", but {module_name} has no "{path}"; {suggest(path, names)}') from None


def _is_async(function: object) -> bool:
    return bool(getattr(getattr(function, "__code__", None), "co_flags", 0) & _COROUTINE_FLAG)


class _Loop:
    """A lasting loop on its own thread, for a target that shows itself to be async only once it is called."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: Any = None

    def settle(self, value: Any) -> Any:
        if not hasattr(value, "__await__"):
            return value
        import asyncio

        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(_settled(value), self._loop).result()


async def _settled(value: Any) -> Any:
    return await value if isinstance(value, Awaitable) else value


def _kept(reply: object) -> object:
    """A runtime may hand back the same dictionary, changed, for its next turn."""
    return reply.copy() if isinstance(reply, dict) else reply


def start(settings: Mapping[str, Any]) -> Engine:
    target, options = settings["target"], settings["options"]
    factory = _find(target)
    nested = any(isinstance(value, (list, dict)) for value in options.values())
    contract = f"{target}(**options) must return a fresh conversation, which is then called with each turn's text"

    def begin() -> Any:
        if nested:  # or one conversation could leave state in them for the next
            from copy import deepcopy
        given = deepcopy(options) if nested else options
        try:
            return factory(**given)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next is None:
                raise Fatal(f"{error}. {contract}") from None
            raise

    def checked(conversation: Any) -> Any:
        if not callable(conversation):
            raise Fatal(f"a {type(conversation).__name__} cannot be called. {contract}")
        return conversation

    async def converse_async(turns: Turns) -> Replies:
        conversation = checked(await _settled(begin()))
        return [_kept(await _settled(conversation(turn))) for turn in turns]

    settle = _Loop().settle

    def converse(turns: Turns) -> Replies:
        conversation = checked(settle(begin()))
        return [_kept(settle(conversation(turn))) for turn in turns]

    if _is_async(factory) or (isinstance(factory, type) and _is_async(factory.__call__)):
        return Awaiting(converse_async)
    return Blocking(converse)
