"""Lets one piece of code drive both plain and async callables of the user's."""

import threading
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

_COROUTINE_FLAG = 0x80  # inspect.CO_COROUTINE, without importing inspect

T = TypeVar("T")


def is_async(function: object) -> bool:
    return bool(getattr(getattr(function, "__code__", None), "co_flags", 0) & _COROUTINE_FLAG)


async def settled(value: Any) -> Any:
    return await value if isinstance(value, Awaitable) else value


class Loop:
    """A lasting loop on its own thread, for a target that shows itself to be async only once it is called."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: Any = None

    async def settled(self, value: Any) -> Any:
        """Blocks the calling thread instead of yielding, so that `finish` can run its callers."""
        if not hasattr(value, "__await__"):
            return value
        import asyncio

        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(settled(value), self._loop).result()


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that never yields. No loop runs on this thread, so the user's code may start its own."""
    try:
        work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    raise RuntimeError("it yielded")
