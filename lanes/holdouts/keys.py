"""Encrypts a holdout with age, and opens it. What is opened exists only in memory."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO

import pyrage

from lanes.errors import LanesError
from lanes.project.selection import HOLDOUT_KEY
from lanes.system.disk import shown


def _identities() -> list[Any]:
    # The variable may hold a key itself by mistake, so no message repeats its value.
    remedy = "set it to the path of an identity file, as `age-keygen` writes"
    if not os.environ.get(HOLDOUT_KEY):
        raise LanesError(f"${HOLDOUT_KEY} is not set; {remedy}")
    try:
        data = Path(os.environ.get(HOLDOUT_KEY, "")).expanduser().read_bytes()
    except OSError as error:
        raise LanesError(f"${HOLDOUT_KEY} names no readable file ({error.strerror}); {remedy}") from None
    try:
        if b"PRIVATE KEY-----" in data:
            return [pyrage.ssh.Identity.from_buffer(data)]
        lines = [line.strip() for line in data.decode("utf-8-sig").splitlines()]
        found = [pyrage.x25519.Identity.from_str(line) for line in lines if line and not line.startswith("#")]
    except (pyrage.IdentityError, UnicodeDecodeError):
        found = []
    if not found:
        raise LanesError(f"the file named in ${HOLDOUT_KEY} holds no age identity; {remedy}")
    return found


def recipient(text: str) -> Any:
    """No message repeats the text, which may be a secret key by mistake."""
    try:
        return (pyrage.ssh if text.strip().startswith("ssh-") else pyrage.x25519).Recipient.from_str(text.strip())
    except pyrage.RecipientError:
        problem = "is a secret key" if "SECRET-KEY" in text.upper() else "is not a public key"
        raise LanesError(f"--to {problem}; give the age1... line that `age-keygen -y IDENTITY_FILE` prints") from None


def seal(data: bytes, recipients: list[Any]) -> bytes:
    return bytes(pyrage.encrypt(data, recipients))


def unseal(path: Path) -> BinaryIO:
    identities = _identities()
    try:
        return io.BytesIO(pyrage.decrypt(path.read_bytes(), identities))
    except (pyrage.DecryptError, OSError) as error:
        raise LanesError(
            f"{shown(path)}: cannot open it with the key in ${HOLDOUT_KEY} ({error}); "
            "use the key that it was sealed to, or restore the file if it is damaged"
        ) from None
