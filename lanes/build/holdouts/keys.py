"""Encrypts a holdout with age, and opens it. What is opened exists only in memory."""

import io
import os
import re
from pathlib import Path
from typing import Any, BinaryIO

import pyrage

from lanes.errors import LanesError
from lanes.project.selection import HOLDOUT_KEY
from lanes.system.disk import shown

_KEY_START = re.compile(r"(?=age1[a-z0-9]{58}|(?:(?<!sk-)ssh-|sk-ssh-|(?<!sk-)ecdsa-|sk-ecdsa-)[\w@.-]+\s+AAAA)")

WITHOUT_PASSPHRASE = "on a copy of the private key, run `ssh-keygen -p -N '' -f COPY`"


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
    except (pyrage.IdentityError, UnicodeDecodeError) as error:
        is_age = data.lstrip().startswith((b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED"))
        if is_age or "decrypted first" in str(error) or b"ENCRYPTED" in data:
            how = "decrypt it with `age -d`" if is_age else WITHOUT_PASSPHRASE
            raise LanesError(
                f"the key named in ${HOLDOUT_KEY} has a passphrase, which lanes cannot ask for; "
                f"{how}, and name that file"
            ) from None
        found = []
    if not found:
        raise LanesError(f"the file named in ${HOLDOUT_KEY} holds no age identity; {remedy}")
    return found


def recipients(text: str) -> list[Any]:
    """Each key in the text of one file of public keys, or of several joined, with or without line breaks between them.

    No message repeats the text, which may be a secret key by mistake.
    """
    remedy = "give the age1... line that `age-keygen -y IDENTITY_FILE` prints, or an ssh-ed25519 or ssh-rsa public key"
    if re.search("SECRET-KEY|PRIVATE KEY", text.upper()):
        raise LanesError(f"--to is a secret key; {remedy}")
    lines = [line for line in map(str.strip, text.replace("\ufeff", "").splitlines()) if not line.startswith("#")]
    found = [key for line in lines for part in _KEY_START.split(line) if (key := part.strip(" ,;\t"))]
    made = []
    for number, key in enumerate(found or [""], 1):
        try:
            made.append((pyrage.ssh if key.startswith("ssh-") else pyrage.x25519).Recipient.from_str(key))
        except pyrage.RecipientError:
            which = f"--to: number {number} of its {len(found)} keys" if len(found) > 1 else "--to"
            raise LanesError(f"{which} is not a public key that lanes can seal to; {remedy}") from None
    return made


def is_ssh(recipient: object) -> bool:
    return isinstance(recipient, pyrage.ssh.Recipient)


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
