"""Ages and sizes as people write them: 7d, 500MB."""

import re
from collections.abc import Mapping

from lanes.system.text import count

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
BYTES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12}


def age(seconds: float) -> str:
    """In its largest whole unit, like "3 hours"."""
    units = {"day": SECONDS["d"], "hour": SECONDS["h"], "minute": SECONDS["m"]}
    name, size = next((unit for unit in units.items() if seconds >= unit[1]), ("second", 1))
    return count(int(seconds // size), name)


def parse(text: str, units: Mapping[str, int]) -> float | None:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]+)", text.strip().lower())
    return float(found[1]) * units[found[2]] if found and found[2] in units else None
