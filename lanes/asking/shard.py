"""What runs on a Dask worker: one shard of conversations, through the runtime in that machine's own checkout."""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lanes.errors import LanesError
from lanes.project.config import layout_near
from lanes.runtimes.child import Result
from lanes.runtimes.declared import declared, differing
from lanes.runtimes.pool import Pool
from lanes.types.runtime import Request, Runtime
from lanes.types.spending import Spending
from lanes.versions.digests import FileDigests
from lanes.versions.manifest import Manifest
from lanes.versions.observer import Observer, summarise

_IDLE_SECONDS = 60
"""A build that was killed cannot release its processes, so they are released when it has been silent this long."""

_files = FileDigests()


class Answered(NamedTuple):
    results: list[Result]
    events: list[Sequence[str]]
    """All that the runtime has read on this worker, for the build to compare with its own checkout."""
    spent: Spending


class Refusal(NamedTuple):
    reason: str
    inputs: Sequence[str] = ()
    """Those that differ."""


def differs(names: Sequence[str]) -> Refusal:
    return Refusal(f"its runtime version hash differs ({summarise(names)})", names)


class _Lease:
    """The runtime's processes on this worker, kept between the shards of one build."""

    def __init__(self, runtime: Runtime, environment: Mapping[str, str | None]) -> None:
        self.environment, layout = environment, layout_near()
        self.observer = Observer(str(layout.root), _files, layout.outputs)
        changed = {**self.observer.environment, **environment}
        self.observer.environment = {name: value for name, value in changed.items() if value is not None}
        self.events: list[Sequence[str]] = []
        self.pool = Pool(runtime, self.observer, self.events.extend, environment=environment)
        self.lock = threading.Lock()
        self.timer: threading.Timer | None = None


_leases: dict[str, _Lease] = {}


def release(build: str) -> None:
    lease = _leases.pop(build, None)
    if lease:
        with lease.lock:
            if lease.timer:
                lease.timer.cancel()
            lease.pool.close()


def answer(
    build: str,
    runtime: Runtime,
    expected: Mapping[str, str],
    environment: Mapping[str, str | None],
    seed: int,
    requests: list[Request],
) -> Answered | Refusal:
    if build in _leases and _leases[build].environment != environment:
        release(build)
    lease = _leases[build] = _leases.get(build) or _Lease(runtime, environment)
    with lease.lock:
        if lease.timer:
            lease.timer.cancel()
        try:
            if changed := differing(expected, declared(runtime, lease.observer)):
                return differs(changed)
            spent = lease.pool.meter.spent = Spending()
            results = [result for some in lease.pool.send(iter(requests), seed, patient=True) for result in some]
            changed = differing(expected, declared(runtime, lease.observer))
            changed += Manifest(lease.events).changed(lease.observer)
            return differs(changed) if changed else Answered(results, list(lease.events), spent)
        except LanesError as error:
            return Refusal(str(error))
        finally:
            lease.timer = threading.Timer(_IDLE_SECONDS, release, [build])
            lease.timer.daemon = True
            lease.timer.start()
