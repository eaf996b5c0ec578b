"""The styles and scripts that stand inside a page."""

import base64
import hashlib
from pathlib import Path
from typing import NamedTuple

_HERE = Path(__file__).parent


class Asset(NamedTuple):
    text: str
    hash: str
    """By which the page's policy allows it."""


def joined(*names: str) -> Asset:
    text = "".join((_HERE / name).read_text(encoding="utf-8") for name in names)
    return Asset(text, f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}")
