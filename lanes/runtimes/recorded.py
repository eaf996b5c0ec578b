"""The `recorded` kind: replies that were given elsewhere, in a file. No process runs for it."""

import os
from pathlib import Path

from lanes.errors import LanesError, suggest
from lanes.runtimes.settings import SWITCH, TEXT, Kind, Launch, Shape
from lanes.runtimes.versions.observer import Observer
from lanes.types.runtime import Runtime

COLUMNS = ("id", "question", "reply", "answer", "sources", "citations", "steps", "refused", "truncated", "error")


def file_of(runtime: Runtime, root: str | Path) -> Path:
    path = Path(root, os.path.expanduser(runtime.own["file"]))
    if not path.is_file():
        raise LanesError(
            f'{runtime.where}: `file` is "{runtime.own["file"]}", and there is no such file; give its path from the '
            "project's root. `lanes export LANE FILE` writes one to fill in"
        )
    return path


def _ingredients(runtime: Runtime, observer: Observer) -> dict[str, str]:
    """lanes' own way of reading the file counts too, since reading it again costs nothing."""
    path = file_of(runtime, observer.root)
    return {f"file:{runtime.own['file']}": observer.files.of(str(path)), "lanes itself": observer.own_code("")}


def _launch(runtime: Runtime, _root: Path) -> Launch:
    raise RuntimeError(f"{runtime.name} is played back, and has no process")


def _check(runtime: Runtime) -> None:
    columns = runtime.own["columns"]
    for name in sorted(columns.keys() - set(COLUMNS)):
        problem = f'there is no column "{name}" (our name comes first, then the file\'s)'
        raise LanesError(f"{runtime.where}: `columns`: {problem}; {suggest(name, COLUMNS)}")
    if len(set(columns.values())) < len(columns):
        raise LanesError(f"{runtime.where}: `columns` names one of the file's columns twice; keep one")


KIND = Kind(
    shapes={
        "file": TEXT,
        "columns": Shape(
            lambda value: isinstance(value, dict) and all(map(TEXT.accepts, value.values())),
            'a table like { question = "prompt", reply = "output" }',
        ),
        "empty_is_refusal": SWITCH,
    },
    defaults={"columns": {}, "empty_is_refusal": False},
    launch=_launch,
    ingredients=_ingredients,
    signals=frozenset(),
    hears=lambda runtime: "ids",
    replays=False,
    check=_check,
)
