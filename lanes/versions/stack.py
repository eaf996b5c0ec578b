"""Who is calling, inside a worker."""

import sys
from collections.abc import Iterator
from types import CodeType, FrameType


def callers() -> Iterator[tuple[str, FrameType]]:
    """From the one that raised the event outwards, each with its module's name."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if not (module := str(frame.f_globals.get("__name__", ""))).startswith("lanes.versions."):
            yield module, frame
        frame = frame.f_back


def names_in(code: CodeType) -> tuple[str, ...]:
    """The modules, globals and attributes that it or any function in it uses."""
    return sum((names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)), code.co_names)
