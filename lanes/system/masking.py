"""Keeps the values of secret variables out of messages and provenance."""

import os
from collections.abc import Mapping
from functools import lru_cache

_SECRET_ENDINGS = ("KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "CREDENTIALS")
_SHORTEST = 4  # masking "1" or "on" everywhere would garble messages and hide nothing
SHORTEST_KEY = 8
"""A shorter API key is a placeholder, like "none" or "ollama", and may stand in a reply as an ordinary word."""

_learned: set[tuple[str, str]] = set()


@lru_cache(maxsize=1024)
def is_secret(name: str) -> bool:
    """By whole words: OPENAI_API_KEY is a secret, MAX_TOKENS and KEYWORDS are not."""
    return any(word.endswith(_SECRET_ENDINGS) for word in name.upper().replace("-", "_").split("_"))


def is_secret_field(name: str) -> bool:
    """For the name of a setting, a header or a parameter. Which variables are secret is part of users' cache keys."""
    return is_secret(name) or name.lower().replace("_", "-").rpartition("-")[2] in ("authorization", "auth", "cookie")


def secrets(also: tuple[str, ...] = ()) -> dict[str, str]:
    """This process's secret variables, and those named in `also`."""
    return {name: value for name, value in os.environ.items() if name in also or is_secret(name)}


def learn(values: Mapping[str, object]) -> None:
    """Mask these too: what is named like a secret among a runtime's options, or among a worker's own variables."""
    for name, value in values.items():
        if isinstance(value, Mapping):
            learn(value)
        elif isinstance(value, str) and is_secret_field(name) and "{env:" not in value:
            _learned.add((name, value))


def mask(text: str, also: tuple[str, ...] = ()) -> str:
    """Replace the value of each secret by its name."""
    for name, value in sorted({*secrets(also).items(), *_learned}, key=lambda secret: (-len(secret[1]), secret)):
        if len(value.strip()) >= _SHORTEST:
            text = text.replace(value.strip(), f"[{name}]")
    return text
