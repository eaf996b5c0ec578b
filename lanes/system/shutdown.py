"""Stops at once, and cleanly, on Ctrl-C and SIGTERM.

Nothing relies on this: every write is atomic and every child has a reaper, so SIGKILL is safe too.
"""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

_cleanups: dict[Callable[[], None], None] = {}


def register(cleanup: Callable[[], None]) -> None:
    _cleanups[cleanup] = None


def unregister(cleanup: Callable[[], None]) -> None:
    _cleanups.pop(cleanup, None)


def _stop(number: int, _frame: object) -> None:
    for cleanup in list(_cleanups):
        cleanup()
    with suppress(OSError):
        os.write(2, b"\nInterrupted. To go on from the replies that were saved, run it again with reask=none.\n")
    os._exit(128 + number)


def handle_signals() -> None:
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, _stop)
        signal.signal(signal.SIGTERM, _stop)
