"""Digests of files, remembered so that unchanged weights are not read again.

Workers import this, so it keeps to light imports.
"""

import json
import os
import stat
import time

from blake3 import blake3

ABSENT = "absent"
FOLDER = "folder"

_SETTLED_NANOSECONDS = 2_000_000_000
_WORTH_SAVING_BYTES = 4096

Signature = tuple[int, int, int, int]


def of_bytes(data: bytes) -> str:
    return blake3(data).hexdigest(16)


def of_value(value: object) -> str:
    """JSON delimits the fields, so no two different values share an input."""
    return of_bytes(json.dumps(value, sort_keys=True, default=str).encode())


def signature(status: os.stat_result) -> Signature:
    """ctime catches an mtime that was put back."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(status: os.stat_result) -> bool:
    """Whether another edit would have to change the signature, even on a file system with a coarse clock."""
    return time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLED_NANOSECONDS


class FileDigests:
    def __init__(self, saved: bytes | None = None) -> None:
        rows = json.loads(saved) if saved else []
        self._known: dict[str, tuple[Signature, str]] = {path: (tuple(seen), value) for path, seen, value in rows}
        self.has_news = False

    def of(self, path: str) -> str:
        """The digest of the file's content, or a word for whatever else is there."""
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return FOLDER if stat.S_ISDIR(status.st_mode) else "special"
            known = self._known.get(path)
            if known and known[0] == signature(status):
                return known[1]
            settled = is_settled(status)
            hasher = blake3()
            with open(path, "rb", buffering=0) as file:
                while chunk := file.read(min(status.st_size + 1, 1 << 20)):
                    hasher.update(chunk)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return ABSENT
        except OSError:
            return "unreadable"
        value = hasher.hexdigest(16)
        if settled:
            self._known[path] = signature(status), value
            self.has_news |= status.st_size >= _WORTH_SAVING_BYTES
        return value

    def dump(self) -> bytes:
        rows = [
            (path, seen, value)
            for path, (seen, value) in list(self._known.items())
            if seen[0] >= _WORTH_SAVING_BYTES and os.path.exists(path)
        ]
        return json.dumps(rows).encode()
