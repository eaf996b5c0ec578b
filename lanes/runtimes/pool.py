"""Shares conversations among a runtime's processes, and replaces those that hang, crash or babble."""

import select
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Protocol

from lanes.runtimes.child import Child, OnTrace, Result
from lanes.runtimes.handover import with_folder
from lanes.runtimes.kinds import kind_of
from lanes.runtimes.meter import Meter
from lanes.runtimes.protocol import Failure, RuntimeStopped
from lanes.runtimes.settings import Launch
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.worker.sources import Folders
from lanes.system import events
from lanes.system.masking import Secrets
from lanes.system.text import quoted
from lanes.types.runtime import Request, Runtime

_TICK_MILLISECONDS = 100
_SORTED_AT_ONCE = 4096
_HOPELESS = 10
"""A runtime that fails this many times and has never answered is miswired, not unlucky."""


class Transport(Protocol):
    """A way to turn conversations into replies."""

    meter: Meter

    def send(self, requests: Iterator[Request], seed: int, *, patient: bool = False) -> Iterator[list[Result]]:
        """Yields results as they come, and an empty list a few times a second while none does.

        Unless `patient`, a runtime that keeps failing and has never answered is stopped. Raises BudgetReached.
        """

    def close(self) -> None: ...


def _length(request: Request) -> int:
    return len(request.payload) or sum(map(len, request.turns))


def _by_length(requests: Iterator[Request]) -> Iterator[Request]:
    """Neighbours of like length need little padding. Requests that come backwards are sorted the other way."""
    while some := list(islice(requests, _SORTED_AT_ONCE)):
        yield from sorted(some, key=_length, reverse=_length(some[0]) > _length(some[-1]))


class Pool:
    """Starts a process only when there is work for it, and keeps it for the next call with the same hash seed."""

    def __init__(
        self,
        runtime: Runtime,
        observer: Observer,
        on_trace: OnTrace,
        *,
        meter: Meter | None = None,
        echo: bool = False,
        environment: Mapping[str, str | None] = {},
        documents: str = "",
    ) -> None:
        """`documents` is the folder that its processes are told."""
        self._documents = documents
        self._runtime, self._observer, self._on_trace, self._echo = runtime, observer, on_trace, echo
        self._root, self._environment = Path(observer.root), environment
        self.meter = meter or Meter(runtime)
        self._children: list[Child] = []
        self._seed = -1
        self._again: deque[Request] = deque()
        self._suspects: deque[Request] = deque()
        self._retried: Counter[Request] = Counter()
        self._startup = runtime.startup_timeout
        self._breakages = 0
        self._last_failure = ""
        self._has_answered = False

    def send(self, requests: Iterator[Request], seed: int, *, patient: bool = False) -> Iterator[list[Result]]:
        self._breakages = 0
        self._retried.clear()
        self.meter.check()
        if seed != self._seed:
            self.close()
            self._seed = seed
        for child in self._children:
            child.begin_work()
        if self._runtime.own.get("batch_size", 1) > 1:
            requests = _by_length(requests)
        try:
            while self._hand_out(requests):
                yield self._settle(self._collect())
                self._stop_if_hopeless(patient)
            self.meter.check()
        except RuntimeStopped as stopped:
            self._kill()
            first, _, rest = self._secrets.mask(str(stopped)).strip().partition("\n")
            if first.startswith("Traceback"):
                first, rest = "it failed while starting", f"{first}\n{rest}"
            raise RuntimeStopped(f'runtime "{self._runtime.name}": {first}\n{quoted(rest)}'.strip()) from None
        except BaseException:
            self._kill()
            raise

    @cached_property
    def _secrets(self) -> Secrets:
        return Secrets.in_project(self._root, self._observer.outputs.cases, self._runtime.own)

    @cached_property
    def _launch(self) -> Launch:
        runtime = with_folder(self._runtime, self._documents) if self._documents else self._runtime
        launch = kind_of(runtime.kind).launch(runtime, self._root)
        more: dict[str, object] = {}
        if launch.is_traced:
            more |= {"digests": self._observer.files.dump().decode(), "outputs": self._observer.outputs}
        if launch.meters_itself and self.meter.budget:
            more["budget"] = self.meter.budget.arguments
        hello = launch.hello and {**launch.hello, **more}
        return launch._replace(hello=hello, environment={**launch.environment, **self._environment})

    def _hand_out(self, requests: Iterator[Request]) -> bool:
        """Fill each child's window. False when nothing is left to wait for."""
        if self.meter.reached:
            for child in self._children:
                child.send()
        for index in range(0 if self.meter.reached else self._runtime.workers):
            if index == len(self._children):
                if not self._again and not self._suspects:
                    self._again.extend(islice(requests, 1))
                if not self._again and not self._suspects:
                    break
                folders = Folders(str(self._root), self._documents)
                self._children.append(
                    Child(self._runtime, self._launch, folders, self._seed, self._on_trace, self.meter, self._secrets)
                )
            child = self._children[index]
            if self._suspects:
                if not child.owed:
                    child.give([self._suspects.popleft()])
                    child.alone = True
            elif (room := child.room()) > 0:
                again = [self._again.popleft() for _ in range(min(room, len(self._again)))]
                child.give([*again, *islice(requests, room - len(again))])
            child.send()
        return any(child.owed for child in self._children)

    def _collect(self) -> list[Result]:
        if all(len(child.owed) > 4 * self._runtime.concurrency + 200 for child in self._children):
            time.sleep(0.003)  # a fast runtime's replies cost far less when read a few hundred at a time
        poll = select.poll()
        for child in self._children:
            poll.register(child.process.stdout, select.POLLIN)
            if child.process.stderr_open:
                poll.register(child.process.stderr, select.POLLIN)
            if child.outbox:
                poll.register(child.process.stdin, select.POLLOUT)
        ready = dict(poll.poll(_TICK_MILLISECONDS))
        results: list[Result] = []
        for child in list(self._children):
            if child.process.stderr in ready:
                child.process.read_stderr()
            arrived = child.receive() if child.process.stdout in ready else []
            if arrived:
                self._startup = min(self._startup, 1 + 3 * (time.monotonic() - child.born))
            for request, outcome in arrived:
                if isinstance(outcome, Failure):
                    outcome = self._explained(child, outcome)
                else:
                    self._has_answered = True
                results.append((request, outcome))
            if child.fatal is not None:
                continue
            if not child.broken:
                child.check_time(self._startup)
            if child.broken:
                results += self._replace(child, child.broken)
            elif self._echo and arrived and (printed := child.process.take_stderr().strip()):
                events.note(quoted(self._secrets.mask(printed)), "dim")
        return results

    def _explained(self, child: Child, failure: Failure, *, broke_it: bool = False) -> Failure:
        """With what the child printed. It also notes whether the failure shows that the runtime works."""
        failure = Failure(failure.word, self._with_stderr(child, failure.details))
        if broke_it or (child.launch.may_be_down and failure.word != "incomplete"):
            self._breakages += 1
            self._last_failure = failure.details
        else:
            self._has_answered = True
        return failure

    def _with_stderr(self, child: Child, details: str) -> str:
        printed = self._secrets.mask(child.process.take_stderr()).strip().splitlines()[-15:]
        lines = [self._secrets.mask(details).strip()[-4000:]]
        if printed:
            lines += ["its stderr ends:", *(line if len(line) <= 300 else f"...{line[-300:]}" for line in printed)]
        return "\n".join(lines)

    def _stop_if_hopeless(self, patient: bool) -> None:
        for child in self._children:
            if child.fatal is not None:
                raise RuntimeStopped(child.fatal)
        # Failures can come back sooner than the good replies that were asked for at the same time.
        enough = _HOPELESS + self._runtime.workers * self._runtime.concurrency - 1
        if self._breakages >= enough and not self._has_answered and not patient:
            last = self._last_failure
            raise RuntimeStopped(f"it failed {self._breakages} times and never answered; the last time:\n{last}")

    def _replace(self, child: Child, failure: Failure) -> list[Result]:
        """Blame a conversation only when it was the one in flight. Several are asked again, one at a time."""
        self.meter.write_off(len(child.lost()))
        if child.launch.meters_itself:  # its own count of these calls is lost with it
            self.meter.spent.calls += len(child.lost())
        suspects = [child.owed.pop(id) for id in child.suspects()]
        blamed: list[Result] = (
            [(suspects.pop(), self._explained(child, failure, broke_it=True))] if len(suspects) == 1 else []
        )
        self._suspects.extend(suspects)
        self._again.extendleft(reversed(child.owed.values()))
        self._children.remove(child)
        child.process.kill()
        return blamed

    def _settle(self, results: list[Result]) -> list[Result]:
        if not self._runtime.retries:
            return results
        final = []
        for request, outcome in results:
            if isinstance(outcome, Failure) and self._retried[request] < self._runtime.retries:
                self._retried[request] += 1
                self._again.append(request)
            else:
                final.append((request, outcome))
        return final

    def _kill(self) -> None:
        while self._children:
            self._children.pop().process.kill()
        self._again.clear()
        self._suspects.clear()

    def close(self) -> None:
        """Let the processes end by themselves, so that they flush what they write, then make sure."""
        for child in self._children:
            child.process.close_stdin()
        deadline = time.monotonic() + 2
        for child in self._children:
            while child.process.exit_code(patience=0.002) is None and time.monotonic() < deadline:
                child.drain()
            child.drain()
        self._kill()
