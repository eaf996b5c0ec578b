"""A shared cache: a folder or an object store that holds copies of the folders of replies, under the same names.

Blobs are immutable and named by digest, so machines need no lock and can only add to one another's work.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from lanes.cache import blobs, dates
from lanes.errors import LanesError
from lanes.system import disk, events
from lanes.system.masking import mask
from lanes.system.text import clip

_BLOB = re.compile(r"[0-9a-f]{32}\.manifest|[0-9a-f]{32}-[0-9a-f]{32}\.pack|" + dates.NAME.pattern)
_T = TypeVar("_T")


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def names(self, folder: str) -> list[str]:
        if not self._path.parent.is_dir():  # an unmounted share must not look like an empty cache
            raise OSError(f"there is no folder {self._path.parent}")
        return os.listdir(self._path / folder) if (self._path / folder).exists() else []

    def get(self, name: str) -> bytes:
        return (self._path / name).read_bytes()

    def put(self, name: str, data: bytes) -> None:
        disk.replace(self._path / name, [data])


class _Bucket:
    def __init__(self, url: str) -> None:
        try:
            from obstore.store import from_url
        except ImportError:
            raise LanesError('`remote_cache` needs obstore; install lanes with its "s3" extra') from None
        retries: Any = {"max_retries": 2, "retry_timeout": timedelta(seconds=20)}
        options: Any = {"connect_timeout": timedelta(seconds=5), "timeout": timedelta(seconds=30)}
        if any(os.environ.get(name, "").startswith("http://") for name in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL")):
            options["allow_http"] = True
        self._store = from_url(url, client_options=options, retry_config=retries)

    def names(self, folder: str) -> list[str]:
        return [entry["path"].rpartition("/")[2] for page in self._store.list(folder) for entry in page]

    def get(self, name: str) -> bytes:
        return bytes(self._store.get(name).bytes())

    def put(self, name: str, data: bytes) -> None:
        self._store.put(name, data, use_multipart=False)


@dataclass
class Remote:
    """Never stops a build: after its first failure it warns, and then behaves as if it were empty."""

    root: Path
    place: str
    read_only: bool
    _down: bool = False
    _listed: dict[str, set[str]] = field(default_factory=dict)

    @cached_property
    def _store(self) -> _Folder | _Bucket:
        return _Bucket(self.place) if "://" in self.place else _Folder(self.root / Path(self.place).expanduser())

    def _try(self, action: Callable[[_Folder | _Bucket], _T]) -> _T | None:
        try:
            return None if self._down else action(self._store)
        except LanesError:
            raise
        except FileNotFoundError:  # pruned since it was listed
            return None
        except Exception as error:  # obstore raises many kinds
            self._down = True
            first = str(error).strip().partition("\n")[0]
            said = re.findall(r"<(?:Code|Message)>([^<]+)<", str(error))  # S3's own words, on a later line
            cause = clip(mask(": ".join(list(dict.fromkeys(said))[:2]) or first), 300)
            events.warn(f"cannot use the shared cache {self.place}; going on without it ({cause})")
            return None

    def _folder(self, version: str) -> str:
        return f"v{blobs.FORMAT}/replies/{version}"

    def names(self, version: str) -> set[str]:
        if version not in self._listed:
            found = self._try(lambda store: store.names(self._folder(version)))
            self._listed[version] = set(filter(_BLOB.fullmatch, found or ()))
        return self._listed[version]

    def get(self, version: str, name: str) -> bytes | None:
        if name not in self.names(version):
            return None
        data = self._try(lambda store: store.get(f"{self._folder(version)}/{name}"))
        if data is not None and not blobs.is_intact(name, data):
            events.warn(f"{name} in the shared cache is damaged; going on without it")
            self.names(version).discard(name)  # so that a sound copy replaces it
            return None
        return data

    def share(self, folder: Path) -> None:
        """Send what the shared copy of a folder lacks, manifests and dates before the packs that need them."""
        if self.read_only or not folder.is_dir():
            return
        news = set(filter(_BLOB.fullmatch, os.listdir(folder))) - self.names(folder.name)
        for name in sorted(news, key=lambda name: (name.endswith(".pack"), name)):
            if not self._down and (data := blobs.read(folder / name)) is not None:
                self._send(folder.name, name, data)

    def _send(self, version: str, name: str, data: bytes) -> None:
        self._try(lambda store: store.put(f"{self._folder(version)}/{name}", data))
        self.names(version).add(name)
