"""The `python` kind: the user's own code, in a traced worker."""

import os
import re
import sys
from pathlib import Path

from lanes.runtimes import wiring
from lanes.runtimes.settings import TABLE, TEXT, Kind, Launch, Shape
from lanes.runtimes.worker import placeholders
from lanes.system.process import own_program
from lanes.types.reply import FIELDS
from lanes.types.runtime import Runtime
from lanes.versions import digests
from lanes.versions.observer import Observer


def worker(runtime: Runtime, root: Path, engine: str, *, traced: bool = False, in_flight: int = 0) -> Launch:
    """Start `lanes.runtimes.worker`. `engine` names a module whose `start(settings)` returns an `Engine`."""
    in_flight = in_flight or runtime.concurrency
    hello = {
        "engine": engine,
        "settings": runtime.own,
        "root": str(root),
        "traced": traced,
        "in_flight": in_flight,
        "timeout": runtime.timeout,
    }
    # It is told the fields of a reply, since importing `Reply` would take names like `tokenize` from the project.
    return Launch(own_program("lanes.runtimes.worker.main", " ".join(FIELDS)), in_flight, hello)


def interpreter(_runtime: Runtime, observer: Observer) -> dict[str, str]:
    """The standard library counts by the interpreter's version."""
    paths = [os.path.join(observer.root, path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    return {
        "the Python version": digests.of_value([sys.implementation.name, sys.version_info[:3]]),
        "$PYTHONPATH": digests.of_value([os.path.normpath(path).removeprefix(observer.root) for path in paths]),
    }


def _launch(runtime: Runtime, root: Path) -> Launch:
    settings = {name: value for name, value in runtime.own.items() if value != ""}
    return worker(runtime._replace(own=settings), root, "lanes.runtimes.worker.target", traced=True)._replace(
        has_tab=True
    )


def _check(runtime: Runtime) -> None:
    wiring.check_reply(runtime)
    if runtime.own["input"] != "":
        wiring.check_template(runtime, "input", placeholders.OF_A_CALL, variables=False)
        wiring.check_asks(runtime, "input", runtime.own["input"])


KIND = Kind(
    shapes={
        "target": Shape(
            lambda value: isinstance(value, str) and bool(re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", value)),
            'a module and a name in it, like "app:answer"',
        ),
        "options": TABLE,
        "input": Shape(
            lambda value: TEXT.accepts(value) or isinstance(value, (dict, list)),
            '"{text}", "{messages}", or a table like { question = "{text}" }',
        ),
        "reply": wiring.REPLY,
    },
    defaults={"options": {}, "input": "", "reply": ""},
    launch=_launch,
    ingredients=interpreter,
    hears=lambda runtime: wiring.hearing(runtime.own.get("input")),
    check=_check,
)
