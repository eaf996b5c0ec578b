"""One process of a runtime, and the conversations that it owes us."""

import json
import os
import select
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from lanes import canonical, limits
from lanes.runtimes import protocol
from lanes.runtimes.meter import Meter
from lanes.runtimes.protocol import Failure, RuntimeStopped
from lanes.runtimes.settings import Launch
from lanes.runtimes.worker.sources import Folders
from lanes.system import events
from lanes.system.credentials import shortened
from lanes.system.masking import Secrets
from lanes.system.process import Process
from lanes.types.runtime import Request, Runtime

_QUEUED_SECONDS = 0.05
"""How much work waits in a child's pipe: enough to keep it busy, too little to starve another."""
_MOST_QUEUED = 2000
_GRACE_SECONDS = 2
_TOO_LONG = Failure("protocol", f"it wrote a line longer than the limit of {limits.MESSAGE_BYTES // limits.MIB} MiB")


Result = tuple[Request, bytes | Failure]
OnTrace = Callable[[Sequence[Sequence[str]]], None]


class Child:
    def __init__(
        self,
        runtime: Runtime,
        launch: Launch,
        folders: Folders,
        seed: int,
        on_trace: OnTrace,
        meter: Meter,
        secrets: Secrets,
    ) -> None:
        self._runtime, self.launch, self._on_trace, self._meter = runtime, launch, on_trace, meter
        self._secrets, self._folders = secrets, folders
        files = [meter.budget.file] if meter.budget and launch.meters_itself else []
        changed = {**os.environ, "PYTHONHASHSEED": str(seed), **launch.environment}
        environment = {name: value for name, value in changed.items() if value is not None}
        try:
            self.process = Process(launch.argv, Path(folders.root), environment, files)
        except OSError as error:
            raise RuntimeStopped(f"cannot start {launch.argv[0]} ({error.strerror})") from None
        self.born = time.monotonic()
        self.ready = launch.hello is None
        self.outbox = bytearray(b"" if self.ready else json.dumps(launch.hello, default=str).encode() + b"\n")
        self.owed: dict[str, Request] = {}
        self.answered = 0
        self.alone = False
        """It has been given a conversation that must not share the process."""
        self.broken: Failure | None = None
        self.fatal: str | None = None
        """Why the run must stop, once the replies that came before have been handed on."""
        self._inbox = bytearray()
        self._began: dict[str, float] = {}
        self._first_in_flight: dict[str, float] = {}
        """For the latency of a program that does not report it."""
        self._keeps_time = False
        self._sent = 0
        self._held: list[bytes] = []
        self._pace = (self.born, 0)

    def begin_work(self) -> None:
        self._pace = (time.monotonic(), self.answered)

    def room(self) -> int:
        """How many more conversations to give it now."""
        self.alone = self.alone and bool(self.owed)
        if self.alone:
            return 0
        queued = 0
        if self.launch.hello is not None and not self._runtime.has_budget:
            since, before = self._pace
            rate = (self.answered - before) / max(time.monotonic() - since, 1e-3)
            queued = min(_MOST_QUEUED, int(rate * _QUEUED_SECONDS))
        return self.launch.in_flight + queued - len(self.owed)

    def give(self, requests: Sequence[Request]) -> None:
        for request in requests:
            if not (self.launch.meters_itself or self._meter.admits_conversation()):
                break
            self._sent += 1  # the id is a counter, so a runtime learns nothing about a case from it
            self.owed[str(self._sent)] = request
            turns = request.payload.encode() or orjson.dumps(request.turns)
            self._held.append(b'{"id":"%d","turns":%b}\n' % (self._sent, turns))

    def send(self) -> None:
        """Write what fits, and start the clocks of the conversations that are now in flight."""
        if self.ready:
            self.outbox += canonical.escape_line_breaks(b"".join(self._held))
            self._held.clear()
            now = time.monotonic()
            self._began = {id: self._began.get(id, now) for id in islice(self.owed, self.launch.in_flight)}
            if not self.launch.meters_itself and (self.answered or self.launch.hello):  # or it may still be starting
                self._first_in_flight = {id: self._first_in_flight.get(id, now) for id in self._began}
        if self.outbox:
            self.process.write(self.outbox)

    def receive(self) -> list[Result]:
        """The results that have arrived. Sets `broken` when the process can no longer be trusted or has ended."""
        data = self.process.read()
        if data is None:
            return []
        if not data:
            self._ended()
            return []
        self._inbox += data
        results = []
        if b"\n" in data:
            *lines, rest = bytes(self._inbox).split(b"\n")
            self._inbox = bytearray(rest)
            results = [result for line in lines if (result := self._on_line(line))]
        if len(self._inbox) > limits.MESSAGE_BYTES:
            self.broken = _TOO_LONG
        self.answered += len(results)
        return results

    def drain(self) -> None:
        """Take in what it says on its way out, such as the files that it saves at exit."""
        self.process.read_stderr()
        if self.ready:
            self.receive()

    def _on_line(self, line: bytes) -> Result | None:
        ours = self.launch.hello is not None
        if len(line) > limits.MESSAGE_BYTES:
            self.broken = _TOO_LONG
            return None
        try:
            try:
                message = orjson.loads(line) if ours else protocol.parse(line)
            except orjson.JSONDecodeError:  # a lone surrogate, which should fail only its own conversation
                message = protocol.parse(line)
        except ValueError as error:
            if line.strip():
                self._fault(line, f"that is not a message ({error}); logs belong on stderr")
            return None
        if ours and "id" not in message:
            self._on_notice(message)
            return None
        request = self.owed.pop(str(message.get("id")), None)
        if request is None:
            self._fault(line, 'whose "id" is not that of an open request; copy the id from the request')
            return None
        if "over_budget" in message and self.launch.meters_itself:
            self._meter.reached = self._meter.reached or message["over_budget"]
            self._meter.note_calls(message, is_answered=False)
            return None
        outcome = protocol.outcome(message, len(request.turns), self._secrets.mask_reply, self._folders)
        if self.launch.meters_itself:
            self._meter.note_calls(message, type(outcome) is bytes)
        else:
            began = self._first_in_flight.get(str(message["id"]))
            self._meter.note_conversation(message, began and time.monotonic() - began, type(outcome) is bytes)
        return request, outcome

    def _fault(self, line: bytes, problem: str) -> None:
        shown = shortened(line.decode(errors="replace"), 200)
        self.broken = self.broken or Failure("protocol", f"it wrote a line {problem}\n{shown}")

    def _on_notice(self, message: dict[str, Any]) -> None:
        self._secrets.learn_variables(message.get("variables", {}))
        if "fatal" in message:
            self.fatal = self.fatal or message["fatal"]
            self._meter.note_calls(message, is_answered=False)
        if "warning" in message:
            events.warn(f'runtime "{self._runtime.name}": {message["warning"]}')
        if "ready" in message:
            self.ready, self._keeps_time = True, message.get("keeps_time", False)
            self.begin_work()
        self._on_trace(message.get("trace", ()))

    def _ended(self) -> None:
        code = self.process.exit_code(patience=1)
        how = "closed its stdout" if code is None else f"exited with status {code}"
        if code is not None and code < 0:
            how = f"was killed by signal {-code}"
        if not self.ready:
            raise RuntimeStopped(f"it {how} while starting\n{self.process.take_stderr()}")
        if self._inbox.strip():
            self.broken = self.broken or Failure("protocol", f"it {how} in the middle of a line")
        self.broken = self.broken or Failure("exception", f"it {how} without replying")

    def check_time(self, startup: float) -> None:
        """Call when nothing is waiting to be read. `startup` is allowed to a program that cannot say it is ready."""
        now, timeout = time.monotonic(), self._runtime.timeout
        if self.process.exit_code() is not None:  # a child of its own may be holding the pipe open
            if not select.select([self.process.stdout], [], [], 0)[0]:
                self._ended()
        elif not self.ready and now - self.born > self._runtime.startup_timeout:
            raise RuntimeStopped(
                f"it did not start within {self._runtime.startup_timeout:g} s; raise `timeout`, "
                f"as start-up may take five times that\n{self.process.take_stderr()}"
            )
        elif began := [at for id, at in self._began.items() if id in self.owed]:
            slack = startup if self.launch.hello is None and not self.answered else 0
            grace = _GRACE_SECONDS if self._keeps_time else 0
            if now - began[0] > timeout + slack + grace:
                self.broken = Failure("timeout", f"no reply within {timeout:g} s; raise `timeout` if it needs longer")

    def lost(self) -> list[str]:
        """The conversations that it was working on when it broke."""
        if self.answered and self.process.exit_code() == 0 and not self._inbox.strip():
            return []  # it may have left after its last reply, so a fresh process gets to decide
        return list(islice(self.owed, self.launch.in_flight))

    def suspects(self) -> list[str]:
        """Those of them that may have broken it."""
        is_late = self.broken and self.broken.word == "timeout" and not self._keeps_time
        return self.lost()[:1] if is_late else self.lost()
