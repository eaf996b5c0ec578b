"""Stops at once, and cleanly, on Ctrl-C and SIGTERM.

Every write is atomic and every runtime's process has a reaper, so SIGKILL is safe too. It can leave only an edition
behind, in the cache or in an index, and the next run replaces that.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_cleanups: dict[Callable[[], None], None] = {}
_stopping = threading.Event()


def register(cleanup: Callable[[], None]) -> None:
    _cleanups[cleanup] = None


def unregister(cleanup: Callable[[], None]) -> None:
    _cleanups.pop(cleanup, None)


def say(text: str) -> None:
    """From a cleanup, which may have interrupted a print."""
    with suppress(OSError):
        os.write(2, f"\n{text}\n".encode(errors="replace"))


def yield_if_stopping() -> None:
    """Holds another thread for good once the cleanups have begun, since they pull the ground from under it."""
    if _stopping.is_set():
        threading.Event().wait()


def _stop(number: int, _frame: object) -> None:
    """The latest first. A second signal ends the cleanup that is under way, and goes on with the rest."""
    _stopping.set()
    while _cleanups:
        _cleanups.popitem()[0]()
    say("Interrupted. To go on from the replies that were saved, run it again with reask=none.")
    os._exit(128 + number)


@contextmanager
def as_the_way_out() -> Iterator[None]:
    """For a block that runs until the user ends it. The command then goes on."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, signal.default_int_handler) for number in _SIGNALS if is_main}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def handle_signals() -> None:
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            signal.signal(number, _stop)
