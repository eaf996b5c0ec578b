"""Sends shards to the workers of a Dask cluster, and believes only those that run our version of the runtime."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from lanes.asking.guard import Guard
from lanes.errors import LanesError
from lanes.project.config import layout_near
from lanes.runtimes.child import Result
from lanes.runtimes.declared import declared, differing
from lanes.runtimes.meter import Meter, Spending
from lanes.runtimes.pool import Pool
from lanes.runtimes.protocol import RuntimeStopped
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.manifest import Manifest
from lanes.runtimes.versions.observer import Observer, summarise
from lanes.system import events
from lanes.system.masking import mask
from lanes.system.text import clip
from lanes.types.runtime import Request, Runtime

_SHARD_SECONDS = 1.0
"""Long enough to dwarf Dask's few milliseconds for a task, short enough that a dead worker costs little."""
_LARGEST_SHARD = 2000
_PATIENCE_SECONDS = 30
_TICK_SECONDS = 0.2
_SET_BY_DASK = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_TRIM_THRESHOLD_")
"""Its nanny sets these in each worker. They stay so, unless they turn out to be inputs of the runtime."""
_IDLE_SECONDS = 60
"""A build that was killed cannot release its processes, so they are released when it has been silent this long."""

_files = FileDigests()


class _ShardAnswered(NamedTuple):
    results: list[Result]
    events: list[Sequence[str]]
    """All that the runtime has read on this worker, for the build to compare with its own checkout."""
    spent: Spending


class _ShardRefused(NamedTuple):
    reason: str
    inputs: Sequence[str] = ()
    """Those that differ."""


def _differs(names: Sequence[str]) -> _ShardRefused:
    return _ShardRefused(f"its runtime version hash differs ({summarise(names)})", names)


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


def _release(build: str) -> None:
    lease = _leases.pop(build, None)
    if lease:
        with lease.lock:
            if lease.timer:
                lease.timer.cancel()
            lease.pool.close()


def _answer(
    build: str,
    runtime: Runtime,
    expected: Mapping[str, str],
    environment: Mapping[str, str | None],
    seed: int,
    requests: list[Request],
) -> _ShardAnswered | _ShardRefused:
    """Runs on a Dask worker: one shard, through the runtime in that machine's own checkout."""
    if build in _leases and _leases[build].environment != environment:
        _release(build)
    lease = _leases[build] = _leases.get(build) or _Lease(runtime, environment)
    with lease.lock:
        if lease.timer:
            lease.timer.cancel()
        try:
            if changed := differing(expected, declared(runtime, lease.observer)):
                return _differs(changed)
            spent = lease.pool.meter.spent = Spending()
            results = [result for some in lease.pool.send(iter(requests), seed, patient=True) for result in some]
            changed = differing(expected, declared(runtime, lease.observer))
            changed += Manifest(lease.events).changed(lease.observer)
            return _differs(changed) if changed else _ShardAnswered(results, list(lease.events), spent)
        except LanesError as error:
            return _ShardRefused(str(error))
        finally:
            lease.timer = threading.Timer(_IDLE_SECONDS, _release, [build])
            lease.timer.daemon = True
            lease.timer.start()


class _Sent(NamedTuple):
    future: Any
    requests: list[Request]
    at: float
    environment: Mapping[str, str | None]


class Cluster:
    """A `Transport`. Each worker runs one shard at a time, with the runtime's `workers` and `concurrency`."""

    def __init__(self, address: str, guard: Guard, meter: Meter) -> None:
        if guard.runtime.has_budget:
            raise LanesError(f"{guard.runtime.where}: a budget cannot be held on a cluster; leave out scheduler=")
        try:
            import distributed
        except ImportError:
            raise LanesError('scheduler= needs dask.distributed; install lanes with its "dask" extra') from None
        self._dask: Any = distributed
        self._address, self._guard, self.meter = address, guard, meter
        self._smallest_shard = guard.runtime.workers * guard.runtime.concurrency
        self._build = os.urandom(8).hex()
        self._client: Any = None
        self._refused: set[str] = set()
        self._sizes: dict[str, int] = {}
        self._environment: Mapping[str, str | None] = {}

    def send(self, requests: Iterator[Request], seed: int, *, patient: bool = False) -> Iterator[list[Result]]:
        try:
            self._client = self._client or self._dask.Client(self._address, set_as_default=False, timeout=10)
            yield from self._send(requests, seed)
        except (OSError, ValueError) as error:
            raise RuntimeStopped(
                f"cannot use the Dask scheduler at {self._address} ({clip(str(error))}); "
                "start it, or leave out scheduler= to ask here. The replies so far are cached"
            ) from None

    def _send(self, requests: Iterator[Request], seed: int) -> Iterator[list[Result]]:
        again: deque[Request] = deque(islice(requests, 1))
        sent: dict[str, _Sent] = {}
        last_staffed = time.monotonic()
        while again or sent:
            if self._client.status != "running":
                raise OSError("the connection was lost")
            alive = set(self._client.nthreads())
            for worker in sent.keys() - alive:
                lost = sent.pop(worker)
                lost.future.cancel()
                again.extend(lost.requests)
            usable = alive - self._refused
            if usable:
                last_staffed = time.monotonic()
            elif alive or time.monotonic() - last_staffed > _PATIENCE_SECONDS:
                problem = "every worker was refused" if alive else "it has no workers"
                raise RuntimeStopped(
                    f"{self._address}: {problem}; start each worker in a checkout that equals this one"
                )
            for worker in sorted(usable - sent.keys()):
                size = self._sizes.get(worker, self._smallest_shard)
                again.extend(islice(requests, max(0, size + 1 - len(again))))  # one more shows that work is left
                if some := [again.popleft() for _ in range(min(size, len(again)))]:
                    # As a partial, the arguments are not searched for Dask's keys and nested tasks.
                    version = self._guard.runtime, self._guard.declared, self._environment
                    task = partial(_answer, self._build, *version, seed, some)
                    future = self._client.submit(task, key=f"lanes-{os.urandom(8).hex()}", workers=[worker])
                    sent[worker] = _Sent(future, some, time.monotonic(), self._environment)
            yield self._collect(sent, again)

    def _collect(self, sent: dict[str, _Sent], again: deque[Request]) -> list[Result]:
        deadline = time.monotonic() + _TICK_SECONDS
        while not any(it.future.done() for it in sent.values()) and time.monotonic() < deadline:
            time.sleep(0.005)
        results = []
        for worker in [worker for worker, it in sent.items() if it.future.done()]:
            done = sent.pop(worker)
            outcome = self._outcome(done.future)
            if isinstance(outcome, _ShardAnswered):
                self._guard.manifest.apply(outcome.events)
                results += outcome.results
                self.meter.spent += outcome.spent
                fits = int(len(done.requests) * _SHARD_SECONDS / (time.monotonic() - done.at))
                self._sizes[worker] = max(self._smallest_shard, min(fits, 8 * len(done.requests), _LARGEST_SHARD))
                continue
            again.extend(done.requests)
            if outcome and not done.environment and any(f"env:{name}" in outcome.inputs for name in _SET_BY_DASK):
                self._environment = {name: os.environ.get(name) for name in _SET_BY_DASK}
            elif outcome:
                self._refused.add(worker)
                events.warn(f"refused the worker at {worker}: {mask(outcome.reason)}")
        return results

    def _outcome(self, future: Any) -> _ShardAnswered | _ShardRefused | None:
        """None when the shard was lost with its worker."""
        try:
            outcome: _ShardAnswered | _ShardRefused = future.result(timeout=10)
        except (TimeoutError, self._dask.CancelledError, self._dask.KilledWorker):
            future.cancel()
            return None
        except Exception as error:
            return _ShardRefused(f"{type(error).__name__}: {error}; install this version of lanes there")
        if isinstance(outcome, _ShardAnswered) and (changed := Manifest(outcome.events).changed(self._guard.observer)):
            return _differs(changed)
        return outcome

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(Exception):  # the workers release their processes by themselves in the end
                client.run(_release, self._build, on_error="ignore")
            client.close()
