"""How each report was made. It names times and machines, so it is neither pinned nor committed."""

import json
import platform
import time
from collections.abc import Iterable, Mapping
from typing import Any

import lanes
from lanes.asking.inquiry import Usage
from lanes.cache.packs import version_hash
from lanes.project.selection import Job
from lanes.reports.ownership import in_the_way, is_foreign
from lanes.runtimes.versions.observer import describe
from lanes.runtimes.versions.outputs import PROVENANCE
from lanes.system import disk, events
from lanes.system.credentials import names_a_secret
from lanes.system.masking import MASKED, Secrets


def _masked(value: Any, secrets: Secrets) -> Any:
    if isinstance(value, Mapping):
        return {key: MASKED if names_a_secret(key) else _masked(item, secrets) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_masked(item, secrets) for item in value]
    return secrets.mask(value) if isinstance(value, str) else value


def _described(usage: Usage) -> dict[str, Any]:
    inputs = {*usage.declared, *usage.traced}
    return {
        "kind": usage.runtime.kind,
        "settings": usage.runtime.own,
        "version": usage.runtime.version,
        "version_hash": {"declared": version_hash(usage.declared), "traced": version_hash(usage.traced)},
        "inputs": sorted(
            describe(name) for name in inputs if name.startswith(("file:", "env:", "env-like:", "keyed:"))
        ),
        "asked": usage.asked,
        "cached": usage.cached,
        "errors": usage.failures,
    }


def record(job: Job, sha256: str, usages: Iterable[Usage]) -> None:
    results, name = job.lane.layout.results, f"{job.runtime.name}/{PROVENANCE}"
    path = results / name
    if is_foreign(results, name):
        return events.warn(in_the_way(path))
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
        "runtimes": {it.runtime.name: _masked(_described(it), Secrets(it.runtime.own)) for it in usages},
    }
    disk.publish(path, [json.dumps({"reports": reports}, indent=1, sort_keys=True, default=str).encode(), b"\n"])
