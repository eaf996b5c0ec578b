"""Ages and sizes as people write them: 7d, 500MB."""

import re
from collections.abc import Mapping

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
BYTES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12}


def parse(text: str, units: Mapping[str, int]) -> float | None:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]+)", text.strip().lower())
    return float(found[1]) * units[found[2]] if found and found[2] in units else None
