"""What work has to say before it has a result: notes, warnings and progress. The edge decides who hears them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from lanes.system.text import Line


class Listener:
    """This one shows nothing, and keeps the warnings."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def say(self, line: Line) -> None:
        if line.style == "warning" and line.text not in self.warnings:
            self.warnings.append(line.text)

    def confirms(self, question: str) -> bool:
        """False where there is nobody to ask."""
        return False

    def progress(self, label: str, total: int) -> AbstractContextManager[Callable[[int], object]]:
        """Gives a function to call with how many more conversations are done."""
        return nullcontext(lambda done: None)


_listener: ContextVar[Listener] = ContextVar("listener")


def listener() -> Listener:
    return _listener.get(None) or Listener()


@contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    """For this thread."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def note(text: str, style: str = "") -> None:
    listener().say(Line(text, style))


def warn(text: str) -> None:
    note(text, "warning")
