"""Keeps the values of secret variables out of messages and provenance."""

import os

_SECRET_ENDINGS = ("KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "CREDENTIALS")
_SHORTEST = 4  # masking "1" or "on" everywhere would garble messages and hide nothing


def is_secret(name: str) -> bool:
    """By whole words: OPENAI_API_KEY is a secret, MAX_TOKENS and KEYWORDS are not."""
    return any(word.endswith(_SECRET_ENDINGS) for word in name.upper().replace("-", "_").split("_"))


def mask(text: str, also: tuple[str, ...] = ()) -> str:
    """Replace the value of each secret variable, and of those named in `also`, by the variable's name."""
    secrets = [(value.strip(), name) for name, value in os.environ.items() if name in also or is_secret(name)]
    for value, name in sorted(secrets, key=lambda secret: -len(secret[0])):
        if len(value) >= _SHORTEST:
            text = text.replace(value, f"[{name}]")
    return text
