"""A child process that cannot outlive us, with pipes that never block."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import lanes
from lanes.system import shutdown

_STDERR_KEPT = 16 * 1024


def own_program(module: str, *arguments: str) -> list[str]:
    """Calls a module's `main` in this copy of lanes, whatever the folder or the environment would import as that."""
    start = f"import sys; sys.path.insert(0, sys.argv.pop()); import lanes; del sys.path[0]; from {module} import main"
    return [sys.executable, "-P", "-c", f"{start}; main()", *arguments, str(Path(lanes.__file__).parents[1])]


class Process:
    """Runs in a process group of its own, so that its children die with it and Ctrl-C reaches only us.

    The group's leader is a reaper: a shell that waits on a pipe from us and kills the group when the pipe closes,
    which the kernel sees to however we end.
    """

    def __init__(
        self, argv: Sequence[str], folder: Path, environment: Mapping[str, str], files: Sequence[int] = ()
    ) -> None:
        """It inherits the open `files`."""
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        self._reaper = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -9 0"],
            stdin=pipe,
            stdout=null,
            stderr=null,
            process_group=0,
        )
        try:
            self._child = subprocess.Popen(
                argv,
                cwd=folder,
                env=environment,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                pass_fds=files,
                process_group=self._reaper.pid,
            )
        except BaseException:
            self._reaper.communicate()
            raise
        shutdown.register(self._kill_group)
        self._pipes = [pipe for pipe in (self._child.stdin, self._child.stdout, self._child.stderr) if pipe]
        self.stdin, self.stdout, self.stderr = (pipe.fileno() for pipe in self._pipes)
        for descriptor in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(descriptor, False)
        self._stderr_tail = b""
        self.stderr_open = True

    def write(self, data: bytearray) -> None:
        """Send what fits, and remove that from `data`."""
        try:
            del data[: os.write(self.stdin, data)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            data.clear()

    def read(self) -> bytes | None:
        """What is waiting on stdout: empty at its end, None when there is nothing yet."""
        try:
            return os.read(self.stdout, 1 << 18)
        except BlockingIOError:
            return None

    def read_stderr(self) -> None:
        with suppress(BlockingIOError):
            data = os.read(self.stderr, 1 << 18)
            self.stderr_open = bool(data)
            self._stderr_tail = (self._stderr_tail + data)[-_STDERR_KEPT:]

    def take_stderr(self) -> str:
        """The last lines written to stderr since the previous call."""
        self.read_stderr()
        tail, self._stderr_tail = self._stderr_tail, b""
        text = tail.decode(errors="replace")
        if len(tail) == _STDERR_KEPT:  # the cut may have halved a secret, which masking would then miss
            text = "..." + text[1024:]
        return text

    def exit_code(self, patience: float = 0.0) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._child.wait(patience)
        return None

    def close_stdin(self) -> None:
        self._pipes[0].close()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._reaper.pid, signal.SIGKILL)

    def kill(self) -> None:
        self._kill_group()
        shutdown.unregister(self._kill_group)
        self._child.kill()
        self._child.wait()
        self._reaper.communicate()
        for pipe in self._pipes:
            pipe.close()
