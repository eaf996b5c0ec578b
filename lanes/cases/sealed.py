"""Opens a holdout that was encrypted with age. The plain text exists only in memory."""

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


def unseal(stream: BinaryIO, path: Path) -> BinaryIO:
    identities, sealed = _identities(), stream.read()
    try:
        return io.BytesIO(pyrage.decrypt(sealed, identities))
    except (pyrage.DecryptError, OSError) as error:
        raise LanesError(
            f"{shown(path)}: cannot open it with the key in ${HOLDOUT_KEY} ({error}); "
            "use the key that it was sealed to, or restore the file if it is damaged"
        ) from None
