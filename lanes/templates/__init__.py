"""The files that `lanes init` writes."""

from pathlib import Path


def template(name: str) -> bytes:
    return (Path(__file__).parent / f"{name.lstrip('.')}.txt").read_bytes()
