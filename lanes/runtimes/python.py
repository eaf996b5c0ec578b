"""The `python` kind: the user's own code, in a traced worker."""

import os
import re
import sys
from pathlib import Path

from lanes.runtimes import wiring
from lanes.runtimes.kinds import in_a_worker
from lanes.runtimes.settings import TABLE, TEXT, Kind, Launch, Shape
from lanes.runtimes.versions import digests
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.worker import placeholders
from lanes.types.runtime import Runtime


def _interpreter(_runtime: Runtime, observer: Observer) -> dict[str, str]:
    """The standard library counts by the interpreter's version."""
    paths = [os.path.join(observer.root, path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    return {
        "the Python version": digests.of_value([sys.implementation.name, sys.version_info[:3]]),
        "$PYTHONPATH": digests.of_value([os.path.normpath(path).removeprefix(observer.root) for path in paths]),
    }


def _launch(runtime: Runtime, root: Path) -> Launch:
    settings = {**runtime.own, "reply": wiring.paths_of(runtime.own.get("reply", ""))}
    return in_a_worker(runtime, root, settings)._replace(meters_itself=True, is_traced=True)


def _check(runtime: Runtime) -> None:
    wiring.check_reply(runtime, runtime.own["input"])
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
        "replace": wiring.REPLACE,
    },
    defaults={"options": {}, "input": "", "reply": "", "replace": ""},
    launch=_launch,
    ingredients=_interpreter,
    hears=lambda runtime: wiring.hearing(runtime.own.get("input")),
    check=_check,
)
