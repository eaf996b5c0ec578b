"""Runs a runtime's `load`, which replaces its index with a folder of documents."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from lanes.errors import LanesError
from lanes.runtimes.handover import DOCUMENTS
from lanes.system import shutdown
from lanes.system.confinement import CONFINED
from lanes.system.masking import Secrets
from lanes.system.text import quoted
from lanes.types.runtime import Runtime

_TIMEOUTS = 5
_BYTES_READ = 1 << 16
_LINES_SHOWN = 15
_COARSE_CLOCK = 20_000_000
"""In nanoseconds. A file's times lag behind the clock by less than this."""


class LoadFailed(LanesError):
    pass


def _run(argv: list[str], root: Path, seconds: float, output: int) -> str:
    """Gives what went wrong. What it leaves running when it succeeds, such as a server, stays."""
    try:
        process = subprocess.Popen(
            argv, cwd=root, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    except OSError as error:
        return f"cannot start {argv[0]} ({error.strerror})"

    def kill() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    shutdown.register(kill)
    try:
        return f"exited with status {process.returncode}" if process.wait(seconds) else ""
    except subprocess.TimeoutExpired:
        return f"did not end within {seconds:g} s, which is {_TIMEOUTS} times `timeout`"
    finally:
        if process.poll() != 0:
            kill()
            process.wait()
        shutdown.unregister(kill)


def load(runtime: Runtime, root: Path, cases: str, folder: str, what: str) -> range:
    """Gives the times, in nanoseconds, between which it wrote its files. Raises LoadFailed."""
    argv = [os.path.expanduser(runtime.load[0]), *runtime.load[1:]]
    began = time.time_ns() - _COARSE_CLOCK
    with open(os.devnull, "w+b") if CONFINED.get() else tempfile.TemporaryFile() as output:
        filled = [word.replace(DOCUMENTS, folder) for word in argv]
        if not (problem := _run(filled, root, _TIMEOUTS * runtime.timeout, output.fileno())):
            return range(began, time.time_ns() + 1)
        start = max(0, output.seek(0, os.SEEK_END) - _BYTES_READ)
        output.seek(start)
        printed = Secrets.in_project(root, cases, runtime.own).mask(output.read().decode(errors="replace"))
    lines = printed.strip().splitlines()[bool(start) :][-_LINES_SHOWN:]  # a cut may have halved a secret
    said = quoted("\n".join(line[-300:] for line in lines))
    raise LoadFailed(f'runtime "{runtime.name}": `load` {problem}, on {what}\n{said}'.strip())
