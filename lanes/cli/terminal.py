"""Printing. Only the edges, `doit` and the `lanes` command, import this."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TextIO

from lanes.system.events import Listener
from lanes.system.text import Line, safe, wrap

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "warning": "33", "error": "31"}
_FAULTS = ("warning", "error")
_LOG_SECONDS = 15.0
_FIGURES = "{n:,}/{total:,}, {rate_noinv_fmt}, {remaining} left"

_bars: list[Any] = []


def _is_interactive(stream: TextIO) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def _write(line: Line, stream: TextIO) -> None:
    if stream is None:  # it was closed before we started
        return
    encoding, interactive = stream.encoding or "utf-8", _is_interactive(stream)
    text = f"{line.style}: {line.text}" if line.style in _FAULTS else line.text
    text = safe(wrap(text) if line.folds and interactive else text)
    text = text.replace("##[", "#\\#[").replace("##vso[", "#\\#vso[")  # CI obeys these anywhere in a line
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    if line.style and interactive and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_STYLES[line.style]}m{text}\x1b[0m"
    try:
        with _bars[0].external_write_mode() if _bars else nullcontext():
            print(text, file=stream, flush=True)
    except OSError:  # `doit | head` must still finish, and exit with its verdict
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show(lines: Iterable[Line]) -> None:
    for line in lines:
        _write(line, sys.stderr if line.style in _FAULTS else sys.stdout)


def say(text: str = "", style: str = "") -> None:
    show([Line(text, style)])


def warn(text: str) -> None:
    say(text, "warning")


def _log(label: str, total: int) -> Callable[[int], None]:
    """Progress for a log: a plain line now and then."""
    started = shown = time.monotonic()
    so_far = 0

    def advance(done: int) -> None:
        nonlocal shown, so_far
        so_far += done
        if (now := time.monotonic()) > shown + _LOG_SECONDS:
            from tqdm import tqdm

            shown, figures = now, tqdm.format_meter(so_far, total, now - started, unit="", bar_format=_FIGURES)
            _write(Line(f"   {label}: {figures}"), sys.stderr)

    return advance


class Terminal(Listener):
    """Prints what it hears, and each warning or error once: several tasks may meet the same fault."""

    def __init__(self) -> None:
        self._said: set[Line] = set()

    def say(self, line: Line) -> None:
        if line not in self._said:
            show([line])
        if line.style in _FAULTS:
            self._said.add(line)

    def error(self, text: str) -> None:
        self.say(Line(text, "error"))

    def confirms(self, question: str) -> bool:
        if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
            return False
        show([Line(f"{question} [y/N]", "yellow", folds=True)])
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[int], object]]:
        if not total or not _is_interactive(sys.stderr):
            yield _log(label, total)
            return
        from tqdm import tqdm

        tqdm.set_lock(threading.RLock())  # its own would leave a semaphore behind when we are killed
        layout = f"   [{{bar:20}}] {_FIGURES}  {{desc}}"
        with tqdm(desc=label, total=total, unit="", bar_format=layout, leave=False, miniters=0, smoothing=0) as bar:
            _bars.append(tqdm)
            try:
                yield bar.update
            finally:
                _bars.pop()
