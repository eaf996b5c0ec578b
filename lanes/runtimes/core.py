"""The `core` kind: a checkout of CORE, run by an interpreter of its own.

Unlike CORE's runners, lanes counts a turn that raises as an error, ignores `articulation_surface`, compares every turn
of a replay, finds leaks by parsed facts, and reads refusals by its own rules. CORE's `pack_mutation_proposal` is our
`proposals`, and its `case_count`, `overall_pass`, `case_details` and `by_class` are our `n`, `passed`, `cases` and
`groups`.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import cache
from glob import escape, glob
from pathlib import Path

from lanes.errors import LanesError
from lanes.runtimes.command import locate
from lanes.runtimes.settings import TEXT, Kind, Launch
from lanes.runtimes.versions import digests
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.versions.places import site_folders
from lanes.system.text import clip
from lanes.types.runtime import Runtime

_BRIDGE = os.path.join(os.path.dirname(__file__), "worker", "core_bridge.py")
_FLAGS = ("-B", "-P")  # no bytecode in the checkout, and no module of the project in place of CORE's
_NOT_READ = ("__pycache__", "node_modules")
_PROBE = "import json, sys; print(json.dumps([sys.version_info[:3], sys.path]))"


def _checkout(runtime: Runtime, root: str) -> str:
    path = os.path.realpath(os.path.join(root, os.path.expanduser(runtime.own["path"])))
    if not os.path.isfile(os.path.join(path, "chat", "runtime.py")):
        raise LanesError(
            f'{runtime.where}: `path` is "{runtime.own["path"]}", which has no chat/runtime.py; '
            "name the root of a CORE checkout, from the project's root"
        )
    return path


@cache
def _interpreter(where: str, python: str, root: str) -> tuple[str, list[int], list[str]]:
    """Its file, its version and its folders of packages."""
    program = locate(python, root) or python
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    try:
        probe = [program, *_FLAGS, "-c", _PROBE]
        done = subprocess.run(probe, cwd=root, env=environment, input=b"", capture_output=True, timeout=60, check=True)
        version, paths = json.loads(done.stdout.strip().rpartition(b"\n")[2])
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        stderr = (getattr(error, "stderr", None) or b"").decode(errors="replace")
        reason = getattr(error, "strerror", None) or clip(stderr, 100) or "it did not answer as Python does"
        raise LanesError(
            f'{where}: cannot run `python`, "{python}" ({reason}); name a Python 3.12 that has numpy'
        ) from None
    return program, version, site_folders(paths)


def _sources(checkout: str, observer: Observer) -> Iterator[str]:
    """Every file that CORE might read. The project may itself live in the checkout."""
    seen = {os.path.realpath(observer.outputs.cases), os.path.join(checkout, "core-rs", "target")}
    for folder, folders, names in os.walk(checkout, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or "pyvenv.cfg" in names or observer.is_ours(real):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_READ)
        yield from (
            path
            for name in sorted(names)
            if name[0] != "." and not observer.is_ours(path := os.path.join(folder, name))
        )


def _ingredients(runtime: Runtime, observer: Observer) -> dict[str, str]:
    checkout = _checkout(runtime, observer.root)
    tops: dict[str, list[str]] = {}
    for path in _sources(checkout, observer):
        place = path[len(checkout) + 1 :]
        tops.setdefault(place.partition(os.sep)[0], []).extend((place, observer.files.of(path)))
    _, version, sites = _interpreter(runtime.where, runtime.own["python"], observer.root)
    records = [
        path for site in sites for end in ("*.dist-info/RECORD", "*.pth") for path in glob(f"{escape(site)}/{end}")
    ]
    return {
        **{f"CORE's {top}": digests.of_value(content) for top, content in tops.items()},
        **observer.inputs("env", (name for name in os.environ if name.startswith("CORE_"))),
        "the Python version": digests.of_value(version),
        "the interpreter's set of packages": digests.of_value(sorted(map(observer.files.of, records))),
        "the bridge to CORE": observer.files.of(_BRIDGE),
    }


def _launch(runtime: Runtime, root: Path) -> Launch:
    program, _, _ = _interpreter(runtime.where, runtime.own["python"], str(root))
    hello = {"checkout": _checkout(runtime, str(root))}
    return Launch([program, *_FLAGS, _BRIDGE], 1, hello, {"PYTHONPATH": None, "PYTHONDONTWRITEBYTECODE": "1"})


def _check(runtime: Runtime) -> None:
    if runtime.concurrency != 1:
        raise LanesError(f"{runtime.where}: CORE holds one conversation at a time; set `workers`, not `concurrency`")


KIND = Kind(
    shapes={"path": TEXT, "python": TEXT},
    defaults={},
    launch=_launch,
    ingredients=_ingredients,
    inert=frozenset({"path", "python"}),  # what they hold counts, and not where they are
    check=_check,
)
