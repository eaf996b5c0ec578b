"""How each report was made. It names times and machines, so it is neither pinned nor committed."""

import json
import platform
import time
from collections.abc import Mapping
from typing import Any

import lanes
from lanes.project.selection import Job
from lanes.system import disk
from lanes.system.masking import is_secret, mask

FILE = "provenance.json"


def _masked(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {mask(key): "[masked]" if is_secret(key) else _masked(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_masked, value))
    return mask(value) if isinstance(value, str) else value


def record(job: Job, sha256: str, runtimes: Mapping[str, Mapping[str, Any]]) -> None:
    """`runtimes` describes the runtime, and its baseline if one was used."""
    path = job.path.parent.parent / FILE
    try:
        reports = dict(json.loads(disk.read(path) or b"")["reports"])
    except (ValueError, KeyError, TypeError, RecursionError):
        reports = {}
    reports[job.report] = {
        "sha256": sha256,
        "built": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "lanes": lanes.__version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "runtimes": {name: _masked(description) for name, description in runtimes.items()},
    }
    disk.publish(path, [json.dumps({"reports": reports}, indent=1, sort_keys=True, default=str).encode(), b"\n"])
