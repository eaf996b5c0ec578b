"""Reads the TOML that users write, and checks its keys."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lanes.errors import LanesError, suggest
from lanes.runtimes.settings import Shape
from lanes.system.disk import shown
from lanes.system.masking import mask
from lanes.system.text import clip

_NAME = re.compile(r"\w[\w.-]{0,79}")


def _look_alike(text: str, error: Exception) -> str:
    """Names what a word processor or a web page put at the place of the error, which is hard to see."""
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if found.isascii() else f"; retype the {unicodedata.name(found, 'odd character').lower()} there"


def read(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))  # Windows PowerShell writes UTF-16
        return tomllib.loads(text := re.sub(r"\r\n?", "\n", text))
    except OSError as error:
        raise LanesError(f"{shown(path)}: cannot read it ({error.strerror})") from None
    except UnicodeDecodeError:
        raise LanesError(f"{shown(path)}: it is not UTF-8; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise LanesError(f"{shown(path)}: it is not valid TOML: {error}{_look_alike(text, error)}") from None


def check(where: str, table: Mapping[str, Any], shapes: Mapping[str, Shape]) -> None:
    for key, value in table.items():
        if key not in shapes:
            raise LanesError(f'{where}: there is no setting "{key}"; {suggest(key, shapes)}')
        if not shapes[key].accepts(value):
            # Text is described, not repeated, since a misplaced API key would otherwise reach a log.
            given = "this text" if isinstance(value, str) else clip(mask(repr(value)), 60)
            raise LanesError(f"{where}: `{key}` must be {shapes[key].description}, not {given}")


def check_name(where: str, what: str, name: str) -> None:
    """Names become folders under results/ and cache/, and parts of task names."""
    if not _NAME.fullmatch(name) or len(name.encode()) > 120:
        raise LanesError(
            f'{where}: "{name}" cannot name a {what}; use up to 80 letters, digits, "_", "-" and ".", '
            "beginning with a letter or digit"
        )
