"""Shows how far the asking has come: a bar on a terminal, an occasional plain line in a log."""

import sys
import time

from lanes.system import terminal

_BAR_SECONDS = 0.2
_LOG_SECONDS = 15.0
_BAR_WIDTH = 20


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}h{minutes % 60:02}m" if minutes >= 60 else f"{minutes}m{seconds:02}s"


class Progress:
    def __init__(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        self._bar = terminal.is_interactive(sys.stderr)
        self._started = self._shown = time.monotonic()

    def advance(self, done: int) -> None:
        self._done += done
        now = time.monotonic()
        if now - self._shown < (_BAR_SECONDS if self._bar else _LOG_SECONDS):
            return
        self._shown = now
        rate = self._done / (now - self._started)
        pace = (
            f"{rate:,.{2 if rate < 10 else 0}f}/s, {_duration((self._total - self._done) / rate)} left" if rate else ""
        )
        figures = f"{self._done:,}/{self._total:,}, {pace or 'waiting for the first reply'}"
        if self._bar:
            filled = "#" * (_BAR_WIDTH * self._done // self._total)
            terminal.status(f"   [{filled:-<{_BAR_WIDTH}}] {figures}  {self._label}"[:79])
        else:
            terminal.say(f"   {self._label}: {figures}", stream=sys.stderr)

    def close(self) -> None:
        terminal.status("")
