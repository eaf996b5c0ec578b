"""The declared part of a runtime's version: its settings, its watched files and its variables."""

import glob
import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from lanes.errors import LanesError
from lanes.runtimes.command import files_named_in
from lanes.runtimes.kinds import kind_of
from lanes.runtimes.versions import digests
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.versions.places import is_litter
from lanes.types.runtime import Runtime

PROTOCOL = 1
"""Raise it when a worker would give other replies for the same runtime."""

_HASHED_WHEN_UNSET = ("options", "system_prompt", "turn_by_turn", "max_tokens", "parameters", "unset", "device")
"""Released caches have these in their keys. Any other setting counts only once it differs from its default, so a new
one costs users no replies. So the values in `Kind.defaults` stay as they are, and a better default is put among a
runtime's own settings, as `implied` does for the chat kinds."""


def declared(runtime: Runtime, observer: Observer) -> dict[str, str]:
    """Each ingredient under its own name, so that a rebuild can say which one changed."""
    kind = kind_of(runtime.kind)
    settings = {"kind": runtime.kind, "version": runtime.version, "protocol": PROTOCOL}
    for key, value in runtime.own.items():
        if key not in kind.inert and (key in _HASHED_WHEN_UNSET or value != kind.defaults.get(key)):
            settings[key] = value
    parts = {f"setting:{key}": digests.of_value(value) for key, value in settings.items()}
    parts |= kind.ingredients(runtime, observer)
    variables = [name for name in observer.environment if any(fnmatchcase(name, pattern) for pattern in runtime.env)]
    parts |= observer.inputs("env", variables)
    if runtime.load:  # what it puts in the index is no input, so what that is made from must be
        parts["setting:load"] = digests.of_value(runtime.load)
        parts |= files_named_in(runtime.load, observer)
        parts |= observer.inputs("file", (it for folder in runtime.documents for it in _matches(folder, observer)))
    for pattern in runtime.watch:
        watched = observer.inputs("file", _matches(pattern, observer))
        if not watched:
            raise LanesError(
                f'{runtime.where}: the `watch` pattern "{pattern}" matches no file; '
                "correct it (it is relative to the project's root) or remove it"
            )
        parts |= watched
    return parts


def differing(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*before, *now} if before.get(name) != now.get(name))


def _matches(pattern: str, observer: Observer) -> Iterator[str]:
    """The files that a pattern names, and those inside a folder that it names. Our own output is never an input."""
    pattern, root = os.path.expanduser(pattern), observer.root
    if os.path.exists(os.path.join(root, pattern)):
        pattern = glob.escape(pattern)
    found = glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True)
    if not pattern.endswith("**"):
        for folder in [place for place in found if os.path.isdir(os.path.join(root, place))]:
            found += glob.glob(f"{glob.escape(folder)}/**", root_dir=root, recursive=True, include_hidden=True)
    for place in map(os.path.normpath, found):
        is_stray = is_litter(place) and not (".git" in pattern and ".git" in place.split(os.sep))
        if not is_stray and os.path.isfile(os.path.join(root, place)) and not observer.is_ours(place):
            yield place
