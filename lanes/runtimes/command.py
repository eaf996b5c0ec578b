"""The `command` kind: any program that speaks the JSON Lines protocol."""

import os
import shutil
from collections.abc import Sequence

from lanes.errors import LanesError
from lanes.runtimes.settings import TEXT, Kind, Launch, Shape
from lanes.runtimes.versions.digests import ABSENT
from lanes.runtimes.versions.observer import Observer
from lanes.types.runtime import Runtime


def locate(program: str, root: str) -> str | None:
    """The file that would run, for a process that starts in the project's root."""
    if os.sep in program:
        return os.path.join(root, os.path.expanduser(program))
    return shutil.which(program, path=os.pathsep.join(os.path.join(root, folder) for folder in os.get_exec_path()))


def files_named_in(arguments: Sequence[str], observer: Observer) -> dict[str, str]:
    named = [os.path.normpath(text) for argument in arguments for text in (argument, argument.partition("=")[2])]
    files = [place for place in named if os.path.isfile(observer.path(place)) and not observer.is_ours(place)]
    return observer.inputs("file", files)


def _ingredients(runtime: Runtime, observer: Observer) -> dict[str, str]:
    program, *arguments = runtime.own["command"]
    path = locate(program, observer.root)
    return {"the program": observer.files.of(path) if path else ABSENT, **files_named_in(arguments, observer)}


def _launch(runtime: Runtime, _root: object) -> Launch:
    program, *arguments = runtime.own["command"]
    return Launch([os.path.expanduser(program), *arguments], runtime.concurrency)


def _check(runtime: Runtime) -> None:
    if not (runtime.watch or runtime.version):
        raise LanesError(
            f"{runtime.where}: lanes cannot see what a command reads, so it would reuse stale replies; "
            'list those files, like watch = ["src/**"], or set a `version` that you change with them'
        )


def is_command(value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return TEXT.accepts(value[0]) and all(isinstance(word, str) and "\0" not in word for word in value)


KIND = Kind(
    shapes={"command": Shape(is_command, 'the program and its arguments, like ["node", "bot.js"] (no shell is used)')},
    defaults={},
    launch=_launch,
    ingredients=_ingredients,
    unseen="is a command",
    check=_check,
)
