"""When each pack's replies were given.

A date is a small blob beside its pack, since a file's own time does not survive a copy. The pack depends on its
replies alone, so the same replies given again add only a date, and a sound copy can replace a damaged one.
"""

import re
import time
from collections.abc import Iterable
from pathlib import Path

from lanes.runtimes.versions import digests
from lanes.system import disk

UNDATED = 0
"""The time of a pack from a release that wrote none. Times are milliseconds since 1970."""

NAME = re.compile(r"([0-9a-f]{32}-[0-9a-f]{32})-(\d{1,15})-[0-9a-f]{32}\.date")


def now() -> int:
    return time.time_ns() // 1_000_000


def is_within(given: int, seconds: float | None) -> bool:
    """Whether a reply given then is young enough. One from a clock that is far ahead has no known age."""
    return seconds is None or (given != UNDATED and abs(now() - given) <= 1000 * seconds)


def latest(names: Iterable[str]) -> dict[str, tuple[int, str]]:
    """By a pack's name, its time and the name of the blob that says so."""
    dates = sorted((int(found[2]), found[0], f"{found[1]}.pack") for found in map(NAME.fullmatch, names) if found)
    return {pack: (given, name) for given, name, pack in dates}


def write(pack: Path, given: int) -> None:
    """Before the pack, so that a kill leaves none undated. Raises OSError."""
    text = f"{pack.stem}-{given}"
    disk.replace(pack.with_name(f"{text}-{digests.of_bytes(text.encode())}.date"), [text.encode()])


def tidy(folder: Path) -> None:
    """Drop those that a later one replaces, or whose pack is gone. Raises OSError."""
    names = {path.name for path in folder.iterdir()}
    needed = {name for pack, (_, name) in latest(names).items() if pack in names}
    for name in filter(NAME.fullmatch, names - needed):
        (folder / name).unlink(missing_ok=True)
