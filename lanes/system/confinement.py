"""The switch that keeps a holdout's text in memory. `lanes.build.holdouts` sets it, and says who obeys it."""

import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar

CONFINED = ContextVar("confined", default=False)

_alone = threading.RLock()  # two threads that overlapped would each put back the other's silence


@contextmanager
def muted() -> Iterator[None]:
    """Drops all that is printed, also by child processes and by log handlers that kept the real streams."""
    with _alone, ExitStack() as undo, open(os.devnull, "wb") as nowhere:
        for number, stream in ((1, sys.stdout), (2, sys.stderr)):
            stream.flush()
            real = os.dup(number)
            undo.callback(os.close, real)
            undo.callback(os.dup2, real, number)
            undo.callback(stream.flush)
            os.dup2(nowhere.fileno(), number)
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
